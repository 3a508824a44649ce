"""Scoring averaged predictions, for which there is no estimator yet."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from lalite.algorithms.tables import take_rows
from lalite.search.scoring import Measure
from lalite.search.task import Task


class _StandIn(BaseEstimator):
    """Answers a scorer with the opinion that it holds on the rows `X`, and on no others."""

    def __init__(self, opinion: np.ndarray, classes: np.ndarray | None, X: Any = None) -> None:
        self.opinion, self.classes_, self.X = opinion, classes, X

    def _about(self, X: Any) -> np.ndarray:
        if X is not self.X:
            raise LookupError("There are no out-of-fold predictions for these rows.")
        return self.opinion


class _Values(RegressorMixin, _StandIn):
    def predict(self, X: Any) -> np.ndarray:
        return self._about(X)


class _Shares(ClassifierMixin, _StandIn):
    def predict_proba(self, X: Any) -> np.ndarray:
        return np.minimum(self._about(X), 1.0)  # a mean of ones may round to above 1

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(self.classes_)[self._about(X).argmax(axis=1)]


class Referee:
    """The task's scorer for opinions on some of its rows. `classes` is None for regression."""

    def __init__(self, task: Task, rows: np.ndarray, classes: np.ndarray | None) -> None:
        self._task, self._rows, self._classes = task, rows, classes
        self._y, self._weight = task.batch.y[rows], take_rows(task.batch.weight, rows)
        quick = task.scorer.quick
        self._judge = quick.against(self._y, self._weight, classes) if quick else None

    @cached_property
    def _X(self) -> Any:
        return take_rows(self._task.batch.X, self._rows)

    def measure(self, opinion: np.ndarray, by_row: bool = False) -> Measure:
        """The score, higher being better, and each row's part in it if that is asked and known."""
        classes, judge = self._classes, self._judge
        stand_in = (_Values if classes is None else _Shares)(opinion, classes)
        if judge:
            method = next(name for name in judge.methods if hasattr(stand_in, name))
            if judge.takes(answers := getattr(stand_in, method)(None)):
                return Measure(judge.score(answers), judge.row_scores(answers) if by_row else None)
        stand_in.X = self._X
        try:
            with warnings.catch_warnings(action="ignore"):  # the trials have raised them already
                return Measure(self._task.scorer(stand_in, self._X, self._y, self._weight))
        except Exception:
            # It did score the trials, so it wants a real model, or a class that these rows lack.
            return Measure(np.nan)

    def score(self, opinion: np.ndarray) -> float:
        """The score, with NaN as the worst."""
        score = self.measure(opinion).score
        return -np.inf if np.isnan(score) else score
