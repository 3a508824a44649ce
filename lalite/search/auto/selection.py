"""Choosing an ensemble from out-of-fold predictions (Caruana and others, 2004)."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lalite.search.auto.referee import Referee
from lalite.search.task import Task

STEPS = 12
PARTS = 5


class Selection(NamedTuple):
    """Each candidate's weight, and a score that the choice of weights does not flatter."""

    weights: np.ndarray
    score: float


def held_out_rows(task: Task) -> np.ndarray:
    """The rows that a candidate has opinions on, in their order."""
    return np.concatenate([test for _, test in task.folds])


def by_fold(task: Task, values: np.ndarray) -> list[np.ndarray]:
    """Values for the held-out rows, cut into folds."""
    return np.split(values, np.cumsum([len(test) for _, test in task.folds])[:-1])


def select(
    task: Task,
    opinions: Sequence[np.ndarray],
    classes: np.ndarray | None,
    steps: int = STEPS,
    seconds: float = math.inf,
) -> Selection:
    """Select once without each part of the rows, and score that part by the result.

    The weights are the mean of those selections, which is steadier than any one of them.
    """
    rows, deadline = held_out_rows(task), time.monotonic() + seconds
    parts = _parts(task, rows)
    crossed, chosen, labels = np.empty_like(opinions[0]), [], np.unique(parts)
    for done, part in enumerate(labels):
        others = parts != part if len(labels) > 1 else parts == part
        referee, now = Referee(task, rows[others], classes), time.monotonic()
        until = now + (deadline - now) / (len(labels) - done)
        chosen.append(_greedy(referee, [each[others] for each in opinions], steps, until))
        weighted = zip(chosen[-1], opinions, strict=True)
        crossed[parts == part] = sum(w * each[parts == part] for w, each in weighted if w)
    folds = zip(by_fold(task, rows), by_fold(task, crossed), strict=True)
    scores = [Referee(task, fold, classes).measure(said).score for fold, said in folds]
    return Selection(np.mean(chosen, axis=0), float(np.mean(scores)))


def _parts(task: Task, rows: np.ndarray) -> np.ndarray:
    """A part for each held-out row. A row that is held out twice, like a group, stays in one."""
    groups = task.batch.groups
    units = np.unique(rows if groups is None else groups[rows], return_inverse=True)[1]
    return np.asarray(np.random.default_rng(task.seed).permutation(units.max() + 1)[units] % PARTS)


def _greedy(referee: Referee, opinions: list[np.ndarray], steps: int, until: float) -> np.ndarray:
    """Add whichever candidate helps most, again and again. Of equals, the earliest is taken."""
    counts, total = np.zeros(len(opinions)), np.zeros_like(opinions[0])
    for size in range(1, steps + 1):
        best = int(np.argmax([referee.score((total + each) / size) for each in opinions]))
        counts[best] += 1
        total += opinions[best]
        if time.monotonic() > until:
            break
    return counts / counts.sum()
