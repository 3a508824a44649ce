"""A strategy's points, after the user's guesses and the defaults, and no configuration twice."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from lalite.graph.nodes import Node, essence, seeded
from lalite.pipeline.search_space import SearchSpace
from lalite.search.strategy import WAIT, Proposal, Strategy, Wait
from lalite.space.draw import at_random, default_points, draw, points
from lalite.space.forms import Point

PATIENCE = 10  # repeats that a sampler may propose in a row before chance takes a turn
MOST_REPEATS = 10_000  # of chance, before an endless space is taken to have nothing new


class Proposals:
    """Trial `n` depends only on the seed, the earlier trials, and what the strategy was told."""

    def __init__(
        self, space: SearchSpace, strategy: Strategy, seed: int, guesses: Sequence[Proposal]
    ) -> None:
        self._space, self._strategy, self._seed = space, strategy, seed
        # By the hash of their essence, which as a key would double a search's memory.
        self._tried: dict[int, tuple[Node, ...]] = {}
        defaults = default_points(space.form) if strategy.is_sampler else ()
        self._opening: Iterator[Point | Proposal] = chain(guesses, defaults)
        self._listed = points(space.form) if space.size < math.inf else None

    def note(self, node: Node, rows: int | None) -> bool:
        """Count a configuration as tried, and say whether it was new."""
        key = hash((bare := essence(node), rows))
        alike = self._tried.get(key, ())
        if is_new := bare not in map(essence, alike):
            self._tried[key] = (*alike, node)
        return is_new

    def next(self, number: int) -> Proposal | Wait | None:
        """A new proposal with its seeded tree; None if the strategy or the space is used up."""
        rng = random.Random(self._seed << 32 | number)
        for candidate in chain(self._opening, self._candidates(rng)):
            if candidate is WAIT:
                return WAIT
            proposal = candidate if isinstance(candidate, Proposal) else Proposal(candidate)
            node = seeded(proposal.node or self._space.node_at(proposal.point), self._seed)
            if self.note(node, proposal.rows):
                return replace(proposal, node=node)
        return None

    def _candidates(self, rng: random.Random) -> Iterable[Point | Proposal | Wait]:
        asked = iter(lambda: self._strategy.ask(rng), None)
        if not self._strategy.is_sampler:
            return asked
        drawn = iter(lambda: draw(self._space.form, at_random(rng)), None)
        last_resort = self._listed or islice(drawn, MOST_REPEATS)
        return chain(islice(asked, PATIENCE), islice(drawn, PATIENCE), last_resort)
