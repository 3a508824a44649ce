"""What a search has learnt of one kind of model: its best point, its worth and its cost."""

import math
from collections import deque
from dataclasses import dataclass, field
from statistics import median

from lalite.graph.nodes import Leaf, Node, walk
from lalite.search.trial import Trial
from lalite.space.forms import Point

# A model that can stop in time does better with more rows than with its last rounds.
STRETCH = 1.2
PREPARING_SHARES = 0.25, 0.6


def family_name(node: Node) -> str:
    """The name of a tree's last predictor."""
    leaves = [each for each in walk(node) if isinstance(each, Leaf)]
    return next((leaf.spec.name for leaf in leaves[::-1] if leaf.spec.role == "predictor"), "")


@dataclass(eq=False)
class Family:
    """The configurations that end in one kind of model. It `is_timed` if it minds a clock."""

    example: Point
    is_timed: bool
    held_out: int
    """The rows that a trial predicts for each fold."""
    queue: deque[Point] = field(default_factory=deque)
    best: float = -math.inf
    started: int = 0
    misses: int = 0
    repeats: int = 0
    spent: float = 0.0
    most_rows: int = 0
    _rates: list[float] = field(default_factory=list)
    _preparing_rate: float = 0.0

    @property
    def _extra_rows(self) -> int:
        # Only an estimate that is too low does harm, and none to a model that minds the clock.
        return self.held_out if self.is_timed else 0

    def learn(self, trial: Trial, rows: int, helped: bool) -> None:
        """Take note of a trial on this many rows."""
        outcome = trial.outcome
        self.spent += outcome.seconds
        self.misses = 0 if helped else self.misses + 1
        if outcome.status == "ok" and outcome.score > self.best and trial.point:
            self.best, self.example = outcome.score, trial.point
        if outcome.status in ("ok", "timeout"):
            seconds = outcome.seconds * (1 if outcome.status == "ok" else 2)
            preparing = outcome.payload.preparing if outcome.payload else 0.0
            self._rates.append(seconds / (rows + self._extra_rows))
            self._preparing_rate = preparing / (rows + self._extra_rows)
            self.most_rows = max(self.most_rows, rows)

    def cost(self, rows: int) -> float:
        """The seconds that a complete trial is likely to take; 0 until one has shown it."""
        return (rows + self._extra_rows) * median(self._rates[-3:] or [0.0])

    def affordable_rows(self, seconds: float, is_prepared: bool) -> float:
        """How many rows a trial can take in this time; `is_prepared` if its front is cached."""
        if not self._rates:
            return math.inf
        rate, preparing = median(self._rates[-3:]), 0.0 if is_prepared else self._preparing_rate
        share = 1.0
        if self.is_timed:
            # Preparing the rows may take most of the time only where it is most of the work.
            share = min(max(preparing / rate, PREPARING_SHARES[0]), PREPARING_SHARES[1])
            rate /= STRETCH
        return seconds / max(rate, preparing / share) - self._extra_rows
