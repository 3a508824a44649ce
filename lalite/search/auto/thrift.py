"""The strategy that knows cost: good starts first, then time goes where it has paid."""

import math
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from lalite.graph.nodes import Node
from lalite.pipeline.search_space import SearchSpace
from lalite.schemas.domains import Range
from lalite.search.auto.family import Family, family_name
from lalite.search.auto.fold_models import Orders
from lalite.search.auto.library import Candidate, Library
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
PROBE_SECONDS, PROBE_SHARE = 0.7, 0.04
RACING_SHARE = 0.15
FILLING_MISSES = 5  # after so many, a family no longer fills time that a better one cannot use
PATIENCE = 30  # repeats in a row, before a family counts as used up
MOST_RECOVERED = 12
RECOVERY_SHARE = 0.5
LEAST_SECONDS = 1.0
TIDYING_SECONDS = 0.1


class Thrift(Strategy):
    """Each family gets time in proportion to its weight in the ensemble so far.

    Without a time limit it counts trials rather than seconds, so that a seeded run repeats.
    `time_share` is the part of the time left that one trial may take.
    """

    is_sampler = False
    knows_cost = True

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
        size = Size.of(space.planned, task.batch, orders.classes)
        self._first_rows = size.first_rows
        self.keeps_fold_model = size.is_large and len(task.folds) == 1
        """Whether a single best pipeline serves as it is, since a refit would add little."""
        self._budget = clock.elapsed() + clock.left()
        self._families: dict[str, Family] = {}
        self._listed = points(space.form) if space.size < math.inf else iter(())
        for point in self._opening():
            node = space.node_at(point)
            family = Family(point, stops_in_time(node), len(task.folds[0][1]))
            self._families.setdefault(family_name(node), family).queue.append(point)

    def _opening(self) -> Iterator[Point]:
        """The starts that the space has a model for, then each option's defaults."""
        for start in starts(len(self._task.batch), self.orders.classes is not None):
            point = nearest(self._space.form, start)
            if family_name(self._space.node_at(point)) == start.model:
                yield point
        yield from default_points(self._space.form)

    def ask(self, rng: random.Random) -> Proposal | None:
        living = [family for family in self._families.values() if family.repeats < PATIENCE]
        # Until a trial has ended there is no limit on starting one, but still one on its length.
        left = min(self._clock.left_for_trials(), max(LEAST_SECONDS, self._clock.left()))
        seconds = self._time_share * left
        if not all(family.started for family in living):
            seconds /= 2
        for place, family in enumerate(sorted(living, key=self._priority, reverse=True)):
            if place and family.misses > FILLING_MISSES:
                continue
            allowed = self._seconds_for(family, seconds)
            if rows := self._rows_for(family, allowed):
                family.repeats += 1
                return self._proposal(self._next_point(family, rng), rows, allowed)
        if living or (point := next(self._listed, None)) is None:
            return None
        return self._proposal(point, self._rows, seconds)

    def _priority(self, family: Family) -> tuple[bool, bool, float]:
        """Untried families come first. Then the first one grows, whatever a subsample said."""
        grows = family.started == 1 and family is next(iter(self._families.values()))
        promise = LEAST_PROMISE + sum(each.weight for each in self._kept(family))
        promise *= FADING ** -min(family.misses, 100)
        expected = min(family.cost(self._rows), self._clock.left())
        cost = family.spent + expected if self._clock.has_deadline else family.started + 1
        return not family.started, grows and bool(self._first_rows), promise / max(cost, 1e-3)

    def _kept(self, family: Family) -> list[Candidate]:
        return [each for each in self.library.candidates if self._family(each.trial.node) is family]

    def _seconds_for(self, family: Family, seconds: float) -> float:
        if family.is_timed and self._first_rows and not family.started:
            return min(seconds, max(PROBE_SECONDS, PROBE_SHARE * self._budget))
        if family.is_timed and not self._first_rows:
            return min(seconds, LONGEST_SHARE * self._budget)
        if family.is_timed and sum(each.weight for each in self._kept(family)) < 0.5:
            return seconds / 2  # another family leads, and must get its turn
        return seconds

    def _rows_for(self, family: Family, seconds: float) -> int:
        """How many rows the family's next trial can afford; 0 if it is not worth starting."""
        if self._first_rows and not family.started:
            return self._first_rows
        rows = family.affordable_rows(seconds, is_prepared=family.most_rows >= self._rows)
        if rows >= self._rows:
            return self._rows
        if self._first_rows and rows > 0.9 * max(family.most_rows, 2 * self._first_rows):
            return int(rows)
        return 0 if self.library.candidates or self._resumed else self._first_rows or self._rows

    def _next_point(self, family: Family, rng: random.Random) -> Point:
        if family.queue:
            is_probe = self._first_rows and not family.started
            return family.queue[0] if is_probe else family.queue.popleft()
        kept = self._kept(family)
        weights = [c.weight + 0.2 / (rank + 1) ** 2 for rank, c in enumerate(kept)]
        parent = (kept and rng.choices(kept, weights)[0].trial.point) or family.example
        children = iter(lambda: self._near(parent, rng), None)
        for child in islice(children, PATIENCE):
            if self._family(self._space.node_at(child)) is family:
                return child
        return parent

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
            family.learn(trial, trial.rows or self._rows, helped)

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
        if again := [trial.outcome.seconds for trial in self.worth_recovering()]:
            seconds += max(again[0], min(sum(again), RECOVERY_SHARE * self._budget))
        if self.library.mixes or self.keeps_fold_model:
            return seconds
        return seconds + super().reserve(task, leader)
