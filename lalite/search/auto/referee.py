"""Scoring averaged predictions, for which there is no estimator yet."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from lalite.algorithms.tables import take_rows
from lalite.search.scoring import Measure
from lalite.search.task import Task


class _Values(RegressorMixin, BaseEstimator):
    """Gives a scorer these predictions, whatever it asks about."""

    def __init__(self, opinion: np.ndarray) -> None:
        self.opinion = opinion

    def predict(self, X: Any) -> np.ndarray:
        return self.opinion


class _Shares(ClassifierMixin, BaseEstimator):
    """Gives a scorer these probabilities, whatever it asks about."""

    def __init__(self, opinion: np.ndarray, classes: np.ndarray) -> None:
        self.opinion, self.classes_ = opinion, classes

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.minimum(self.opinion, 1.0)  # a mean of ones may round to above 1

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(self.classes_[self.opinion.argmax(axis=1)])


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
        stand_in = _Values(opinion) if classes is None else _Shares(opinion, classes)
        if judge:
            method = next(name for name in judge.methods if hasattr(stand_in, name))
            if judge.takes(answers := getattr(stand_in, method)(None)):
                return Measure(judge.score(answers), judge.row_scores(answers) if by_row else None)
        return Measure(self._task.scorer(stand_in, self._X, self._y, self._weight))

    def score(self, opinion: np.ndarray) -> float:
        """The score, with NaN as the worst."""
        score = self.measure(opinion).score
        return -np.inf if np.isnan(score) else score
