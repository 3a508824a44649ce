"""The strategy that knows cost: good starts first, then time goes where it has paid."""

import math
import random
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import median
from typing import Any

from lalite.graph.nodes import Leaf, Node, walk
from lalite.pipeline.search_space import SearchSpace
from lalite.schemas.domains import Range
from lalite.search.auto.fold_models import Orders
from lalite.search.auto.library import Library
from lalite.search.auto.selection import by_fold
from lalite.search.auto.sizes import Size
from lalite.search.auto.starts import nearest, starts
from lalite.search.auto.stopping import stops_in_time
from lalite.search.clock import Clock
from lalite.search.strategy import Proposal, Strategy
from lalite.search.task import Task
from lalite.search.trial import Outcome, Trial
from lalite.space.draw import Decision, at_random, default_points, draw, locate, points
from lalite.space.forms import Point

LEAST_PROMISE = 0.08
FADING = 1.4  # each trial in a row that adds nothing divides its family's promise by this
LONGEST_SHARE = 0.35  # of the budget: the last rounds of one model give less than another model
RACING_SHARE = 0.15
PATIENCE = 30  # repeats in a row, before a family counts as used up
MOST_RECOVERED = 12
RECOVERY_SHARE = 0.5
TIDYING_SECONDS = 0.1


@dataclass(eq=False)
class Family:
    """The configurations that end in one kind of model."""

    name: str
    example: Point
    is_timed: bool
    queue: deque[Point] = field(default_factory=deque)
    best: float = -math.inf
    started: int = 0
    misses: int = 0
    repeats: int = 0
    spent: float = 0.0
    most_rows: int = 0
    seconds_per_row: list[float] = field(default_factory=list)

    def cost(self, rows: int) -> float:
        """The seconds that a complete trial is likely to take; 0 until one has shown it."""
        return rows * median(self.seconds_per_row[-3:] or [0.0])


def family_name(node: Node) -> str:
    """The name of a tree's last predictor."""
    leaves = [each for each in walk(node) if isinstance(each, Leaf)]
    return next((leaf.spec.name for leaf in leaves[::-1] if leaf.spec.role == "predictor"), "")


class Thrift(Strategy):
    """Each family gets time in proportion to its weight in the ensemble so far.

    Without a time limit it counts trials rather than seconds, so that a seeded run repeats.
    `time_share` is the part of the time left that one trial may take.
    """

    is_sampler = False

    def __init__(
        self,
        space: SearchSpace,
        task: Task,
        clock: Clock,
        library: Library,
        orders: Orders,
        time_share: float,
    ) -> None:
        self.library, self.orders = library, orders
        self._resumed: list[Trial] = []
        self._space, self._task, self._clock, self._time_share = space, task, clock, time_share
        self._rows = max(len(train) for train, _ in task.folds)
        self._first_rows = Size.of(space.planned, task.batch, orders.classes).first_rows
        self._budget = clock.elapsed() + clock.left()
        self._families: dict[str, Family] = {}
        self._listed = points(space.form) if space.size < math.inf else iter(())
        for point in self._opening():
            node = space.node_at(point)
            family = Family(family_name(node), point, stops_in_time(node))
            self._families.setdefault(family.name, family).queue.append(point)

    def _opening(self) -> Iterator[Point]:
        """The starts that the space has a model for, then each option's defaults."""
        for start in starts(len(self._task.batch), self.orders.classes is not None):
            point = nearest(self._space.form, start)
            if family_name(self._space.node_at(point)) == start.model:
                yield point
        yield from default_points(self._space.form)

    def ask(self, rng: random.Random) -> Proposal | None:
        living = [family for family in self._families.values() if family.repeats < PATIENCE]
        seconds = self._time_share * self._clock.left_for_trials()
        if not all(family.started for family in living):
            seconds /= 2
        for family in sorted(living, key=self._priority, reverse=True):
            if rows := self._rows_for(family, seconds):
                family.repeats += 1
                if family.is_timed and len(self._task.folds) > 1:
                    seconds = min(seconds, LONGEST_SHARE * self._budget)
                return self._proposal(self._next_point(family, rng), rows, seconds)
        if living or (point := next(self._listed, None)) is None:
            return None
        return self._proposal(point, self._rows, seconds)

    def _priority(self, family: Family) -> float:
        if not family.started:
            return math.inf
        ours = (c.weight for c in self.library.candidates if self._family(c.trial.node) is family)
        promise = (LEAST_PROMISE + sum(ours)) * FADING ** -min(family.misses, 100)
        if not self._clock.has_deadline:
            return promise / (family.started + 1)
        return promise / (family.spent + family.cost(self._rows) + 1e-3)

    def _rows_for(self, family: Family, seconds: float) -> int:
        """How many rows the family's next trial can afford; 0 if it is not worth starting."""
        if self._first_rows and not family.started:
            return self._first_rows
        # A model that can stop in time does better with more rows than with more rounds.
        stretch = 1 if not family.is_timed else 4 if self._first_rows else 1.5
        if not self.library.candidates or family.cost(self._rows) <= stretch * seconds:
            return self._rows
        rows = int(stretch * seconds / family.cost(1))
        return rows if self._first_rows and rows > 2 * family.most_rows else 0

    def _next_point(self, family: Family, rng: random.Random) -> Point:
        if family.queue:
            is_probe = self._first_rows and not family.started
            return family.queue[0] if is_probe else family.queue.popleft()
        kept = [c for c in self.library.candidates if self._family(c.trial.node) is family]
        weights = [c.weight + 0.2 / (rank + 1) ** 2 for rank, c in enumerate(kept)]
        parent = (kept and rng.choices(kept, weights)[0].trial.point) or family.example
        children = iter(lambda: self._near(parent, rng), None)
        related = (
            p for p in islice(children, 20) if self._family(self._space.node_at(p)) is family
        )
        return next(related, parent)

    def _near(self, point: Point, rng: random.Random) -> Point:
        """A point that differs a little in most ranges, and in a few choices."""
        trace, by_chance = locate(self._space.form, point) or {}, at_random(rng)

        def decide(decision: Decision) -> Any:
            domain = getattr(decision, "domain", None)
            if decision.label in trace and isinstance(domain, Range):
                position = domain.position(trace[decision.label]) + rng.gauss(0, 0.2)
                return domain.tidy(domain.at(1 - abs(1 - abs(position) % 2)))  # ends reflect
            is_kept = decision.label in trace and rng.random() < 0.6
            return trace[decision.label] if is_kept else by_chance(decision)

        return draw(self._space.form, decide)

    def _proposal(self, point: Point, rows: int, seconds: float) -> Proposal:
        blend, is_whole = self.library.blend, rows >= self._rows
        orders = replace(
            self.orders,
            seconds=seconds,
            may_give_up=blend is not None,
            rival=tuple(by_fold(self._task, blend)) if blend is not None and is_whole else (),
            share=RACING_SHARE if self.library.mixes else 1.0,
        )
        return Proposal(point, None if is_whole else rows, orders)

    def _family(self, node: Node) -> Family | None:
        return self._families.get(family_name(node))

    def note_started(self, point: Point) -> None:
        if point and (family := self._family(self._space.node_at(point))):
            family.started, family.repeats = family.started + 1, 0

    def tell(self, trial: Trial) -> None:
        outcome, helped = trial.outcome, False
        if outcome.payload:
            bare = replace(trial, outcome=replace(outcome, payload=None))
            helped = self.library.add(bare, outcome.payload)
        elif outcome.status == "ok":
            self._resumed.append(trial)
        if family := self._family(trial.node):
            rows = trial.rows or self._rows
            family.spent += outcome.seconds
            if outcome.status == "ok" and outcome.score > family.best and trial.point:
                family.best, family.example = outcome.score, trial.point
            family.misses = 0 if helped else family.misses + 1
            if outcome.status in ("ok", "timeout"):
                overrun = 1 if outcome.status == "ok" else 2
                family.seconds_per_row.append(overrun * outcome.seconds / rows)
                family.most_rows = max(family.most_rows, rows)

    def worth_recovering(self) -> list[Trial]:
        """The resumed trials to train again: each family's best first, then each one's next."""
        places, ranked = Counter[str](), []
        for trial in sorted(self._resumed, key=lambda each: -each.outcome.score):
            places[name := family_name(trial.node)] += 1
            ranked.append((places[name], trial))
        ranked.sort(key=lambda pair: pair[0])
        return [trial for _, trial in ranked[: MOST_RECOVERED if self.library.mixes else 1]]

    def reserve(self, task: Task, leader: Outcome | None) -> float:
        seconds = TIDYING_SECONDS + min(self.library.selection_seconds, self._clock.elapsed() / 10)
        again = sum(trial.outcome.seconds for trial in self.worth_recovering())
        seconds += min(again, RECOVERY_SHARE * self._budget)
        if self.library.mixes or len(task.folds) == 1:
            return seconds
        return seconds + super().reserve(task, leader)
