"""The trials whose fold models are kept for the ensemble."""

import time
from dataclasses import dataclass

import numpy as np

from lalite.pipeline.run.model import Model
from lalite.search.auto.fold_models import Payload
from lalite.search.auto.referee import Referee
from lalite.search.auto.selection import PARTS, STEPS, held_out_rows
from lalite.search.task import Task
from lalite.search.trial import Trial

MOST_KEPT = 16
SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
IN_USE = 0.03
NOTABLE_GAIN = 5e-4


@dataclass(eq=False)
class Candidate:
    """A complete trial. `weight` is its share of the running blend."""

    trial: Trial
    models: list[Model]
    opinions: np.ndarray
    weight: float = 0.0


class Library:
    """Keeps the best and the most useful candidates, and a running blend of them.

    The blend stands in for the final ensemble, at the cost of a few scores for each trial.
    Unless it `mixes`, it is the best candidate alone.
    """

    def __init__(self, task: Task, classes: np.ndarray | None, mixes: bool) -> None:
        self.candidates: list[Candidate] = []
        self.blend: np.ndarray | None = None
        self.mixes = mixes
        self._referee = Referee(task, held_out_rows(task), classes)
        self._score, self._scoring_seconds = -np.inf, np.inf

    def add(self, trial: Trial, payload: Payload) -> bool:
        """Mix a trial in as far as that helps, and say whether it helped notably."""
        started, ours, before = time.perf_counter(), payload.opinions, self._score
        theirs = ours if self.blend is None else self.blend
        shares = SHARES if self.mixes and self.blend is not None else (1.0,)
        score, share = max((self._referee.score(theirs + s * (ours - theirs)), s) for s in shares)
        spent = (time.perf_counter() - started) / len(shares)
        self._scoring_seconds = min(self._scoring_seconds, spent)
        candidate = Candidate(trial, payload.models, ours)
        if score > before or self.blend is None:
            for other in self.candidates:
                other.weight *= 1 - share
            self.blend, self._score = theirs + share * (ours - theirs), score
            candidate.weight = share
        self._keep(candidate)
        return bool(score > before and score - before > NOTABLE_GAIN * abs(score))

    def _keep(self, candidate: Candidate) -> None:
        self.candidates.append(candidate)
        self.candidates.sort(key=lambda each: -each.trial.outcome.score)
        if len(self.candidates) > MOST_KEPT:
            rest = reversed(self.candidates[1:])
            self.candidates.remove(min(rest, key=lambda each: max(each.weight, IN_USE)))

    @property
    def selection_seconds(self) -> float:
        """About how long the final selection will take."""
        scores = PARTS * (STEPS if self.mixes else 1) * len(self.candidates)
        return 1.2 * scores * self._scoring_seconds if scores else 0.0
