"""A strategy's points, with the defaults first and no configuration twice."""

import random
from collections.abc import Iterator
from itertools import chain, islice

from lalite.graph.nodes import Node, essence, seeded
from lalite.pipeline.search_space import SearchSpace
from lalite.search.strategy import Strategy
from lalite.space.draw import at_random, default_points, draw, points
from lalite.space.forms import Point

PATIENCE = 10  # repeats that a strategy may propose in a row before chance takes a turn


def proposals(space: SearchSpace, strategy: Strategy, seed: int) -> Iterator[tuple[Point, Node]]:
    """Each new point with its seeded tree, until the strategy or the space is used up."""
    seen: set[Node] = set()

    def fresh(candidates: Iterator[Point]) -> Iterator[tuple[Point, Node]]:
        for point in candidates:
            node = seeded(space.node_at(point), seed)
            if (key := essence(node)) not in seen:
                seen.add(key)
                yield point, node

    asked = iter(strategy.ask, None)
    if not strategy.is_sampler:
        yield from fresh(asked)
        return
    yield from fresh(default_points(space.form))
    decide = at_random(random.Random(seed))
    drawn = iter(lambda: draw(space.form, decide), None)
    listed = points(space.form) if space.size < float("inf") else drawn
    while len(seen) < space.size:
        candidates = chain(islice(asked, PATIENCE), islice(drawn, PATIENCE), listed)
        if (found := next(fresh(candidates), None)) is None:
            return
        yield found
