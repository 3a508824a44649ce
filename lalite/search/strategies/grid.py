"""Every point of a grid, and then finer or shifted grids around the best."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, product
from numbers import Integral
from typing import Any, ClassVar

from lalite.errors import InvalidError
from lalite.graph.nodes import Node, essence, pinned, seeded
from lalite.pipeline.search_space import SearchSpace
from lalite.schemas.domains import Range, Values
from lalite.search.base import Search
from lalite.search.clock import Clock
from lalite.search.strategies.refinement import Axis
from lalite.search.strategy import WAIT, Strategy, Wait
from lalite.search.task import Task
from lalite.search.trial import Trial
from lalite.space.decisions import way_to
from lalite.space.draw import default_points
from lalite.space.forms import Dimension, Point, Product, Space, Sum
from lalite.space.grid import grid_points


class Grid(Strategy):
    """The grid in order, the last step varying fastest; then each round of refinement."""

    is_sampler = learns = False

    def __init__(
        self, space: SearchSpace, task: Task, points: int, rounds: int, is_hurried: bool
    ) -> None:
        self._space, self._task, self._points = space, task, points
        self._scores: dict[Node, float] = {}
        grid = grid_points(space.form, points)
        if is_hurried:  # each option gets a turn before any gets a second
            grid = chain(default_points(_listed(space.form, points)), grid)
        self._refines = rounds > 0
        self._plan = self._refined(grid, rounds) if self._refines else grid

    def ask(self, rng: random.Random) -> Point | Wait | None:
        return next(self._plan, None)

    def tell(self, trial: Trial) -> None:
        if self._refines and trial.outcome.status == "ok":
            self._scores[essence(trial.node)] = trial.outcome.score

    def _refined(self, grid: Iterator[Point], rounds: int) -> Iterator[Point | Wait]:
        best: Point | None = None
        axes: dict[str, Axis] | None = None
        for _ in range(rounds):
            asked = [] if best is None else [best]
            for point in grid:
                asked.append(point)
                yield point
            yield WAIT
            scored = [
                (self._scores[key], p) for p in asked if (key := self._key(p)) in self._scores
            ]
            if not scored:
                return
            best = max(scored, key=lambda pair: pair[0])[1]
            axes = axes or self._axes(best)
            grid = self._around(best, axes)
        yield from grid

    def _key(self, point: Point) -> Node:
        return essence(seeded(self._space.node_at(point), self._task.seed))

    def _axes(self, best: Point) -> dict[str, Axis]:
        dimensions = (d for d in way_to(self._space.form, best) if isinstance(d, Dimension))
        ranges = {d.name: d.domain for d in dimensions if isinstance(d.domain, Range)}
        return {path: Axis(domain, self._points) for path, domain in ranges.items()}

    def _around(self, best: Point, axes: dict[str, Axis]) -> Iterator[Point]:
        def values_of(path: str) -> list[Any]:
            return axes[path].around(best[path], lambda value: self._can_run(best | {path: value}))

        combinations = product(*map(values_of, axes))
        grid = (best | dict(zip(axes, values, strict=True)) for values in combinations)
        return filter(self._can_run, grid)

    def _can_run(self, point: Point) -> bool:
        task = self._task
        try:
            node = pinned(self._space.node_at(point))
            SearchSpace.for_training(node, task.batch, task.folds, task.scorer.source)
        except InvalidError:
            return False
        return True


def _listed(space: Space, points: int) -> Space:
    """The space that holds just the grid."""
    match space:
        case Dimension(domain=domain):
            return replace(space, domain=Values(tuple(domain.grid(points))))
        case Product(factors):
            return Product(tuple(_listed(factor, points) for factor in factors))
        case Sum(cases):
            return replace(space, cases=tuple(_listed(case, points) for case in cases))
    return space


@dataclass(kw_only=True, eq=False, repr=False)
class GridSearch(Search):
    """Try every listed value and `points` values of each range, then `refine` more grids."""

    points: int = 3
    refine: int = 0
    races_by_default: ClassVar[bool] = False

    def check_options(self) -> None:
        super().check_options()
        self.require("points", "an integer >= 1", Integral, least=1)
        self.require("refine", "an integer >= 0", Integral, least=0)

    def strategy(self, space: SearchSpace, task: Task, clock: Clock) -> Strategy:
        return Grid(space, task, int(self.points), self.refine, clock.has_deadline)
