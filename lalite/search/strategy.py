"""What the loop asks of a strategy."""

import random
from dataclasses import dataclass
from enum import Enum
from typing import Any

from lalite.graph.nodes import Node
from lalite.search.task import Task
from lalite.search.trial import Outcome, Trial
from lalite.space.forms import Point


class Wait(Enum):
    """A strategy's answer when it must hear of every running trial before it can go on."""

    WAIT = "wait"


WAIT = Wait.WAIT


@dataclass(frozen=True, slots=True)
class Proposal:
    """A point with more to say. `rows` and `orders`, where given, go to the evaluator by name."""

    point: Point
    rows: int | None = None
    """The size of a subsample to try it on. Another size makes it another trial."""
    orders: Any = None
    node: Node | None = None
    """The tree, where it is not the one that the point stands for."""


class Strategy:
    """Proposes points. Budgets, duplicates and evaluation are the loop's business."""

    is_sampler = True
    """A sampler starts with each option's defaults; when it repeats itself, chance takes a turn."""
    learns = True
    """Whether `ask` depends on `tell`, other than after `WAIT`. If not, it is asked far ahead."""
    knows_cost = False
    """Whether `ask` itself proposes only what fits in the time left."""

    def ask(self, rng: random.Random) -> Point | Proposal | Wait | None:
        """The next point to try; None when there are no more.

        `rng` is seeded for this trial. A strategy that has no other source of chance resumes from
        a journal exactly as if it had never stopped.
        """
        raise NotImplementedError

    def note_started(self, point: Point) -> None:
        """Learn that a point has become a trial, which `tell` will report on."""

    def tell(self, trial: Trial) -> None:
        """Learn of a trial. Its score is NaN if it failed, and higher is better."""

    def reserve(self, task: Task, leader: Outcome | None) -> float:
        """The seconds to hold back for the final step: by default, for refitting the leader."""
        if leader is None:
            return 0.0
        return task.refit_cost * (leader.fit_seconds or leader.seconds / len(task.folds))
