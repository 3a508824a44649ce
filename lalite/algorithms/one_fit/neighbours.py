"""Nearest neighbours: one query for many neighbours holds the answer for fewer."""

from functools import partial
from typing import Any

import joblib
import numpy as np
from scipy import sparse

from lalite.algorithms.one_fit.base import OneFit, altered

SPARE = 8  # neighbours past the last, to see where a tie with it ends


class Neighbours(OneFit):
    """Where the k-th neighbour ties with the next, which one counts depends on k itself.

    Unless the tied neighbours all have the same target, such rows are asked again for just k.
    """

    keeps_answers = True

    def __init__(self, estimator: Any, reach: Any, X: Any, y: Any, arguments: Any) -> None:
        super().__init__(estimator, reach, X, y, arguments)
        self._queried: str | None = None
        self._distances = self._rows = np.empty((0, 0))

    @classmethod
    def is_exact(cls, alone: Any, value: Any, X: Any) -> bool:
        is_plain = not callable(alone.weights) and alone.metric != "precomputed"
        return is_plain and type(value) is int and (sparse.issparse(X) or type(X) is np.ndarray)

    def covers(self, value: Any) -> bool:
        return True

    def at(self, value: int) -> Any:
        if max(value, self.reach) >= self.fitted.n_samples_fit_ // 2:
            return None  # from there on, scikit-learn picks another algorithm
        alone = self.variant(n_neighbors=value)
        methods = [name for name in ("predict", "predict_proba") if hasattr(alone, name)]
        return altered(alone, **{name: partial(self._answer, alone, name) for name in methods})

    def _answer(self, alone: Any, method: str, X: Any) -> Any:
        k = alone.n_neighbors
        distances, rows = self._nearest(X, k)
        unsure = self._unsure(distances, rows, k)
        # A brute search rounds each distance by where the row lies among those asked about.
        if unsure.any() and (alone._fit_method == "brute" or alone._y.ndim > 1):
            return getattr(alone, method)(X)
        # Uniform weights are given as a function, or scikit-learn might run a query of its own.
        weights = np.ones_like if _votes_equally(alone) else alone.weights
        found = partial(_found, distances[:, :k].copy(), rows[:, :k])
        answers = getattr(altered(alone, kneighbors=found, weights=weights), method)(X)
        if unsure.any():
            answers[unsure] = getattr(alone, method)(np.asarray(X)[unsure])
        return answers

    def _nearest(self, X: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        queried, known = joblib.hash(X), self._rows.shape[1]
        if queried != self._queried or k >= known:
            # Doubling keeps the queries few when larger and larger values are tried.
            count = max(k, self.reach, 2 * known * (queried == self._queried)) + SPARE
            found = self.fitted.kneighbors(X, min(count, self.fitted.n_samples_fit_))
            self._queried, (self._distances, self._rows) = queried, found
        return self._distances, self._rows

    def _unsure(self, distances: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
        unsure: np.ndarray = distances[:, k - 1] == distances[:, k]
        if self.fitted._y.ndim == 1:
            tied = distances[unsure] == distances[unsure, k - 1 : k]
            targets = self.fitted._y[rows[unsure]]
            disagree = (tied & (targets != targets[:, k - 1 : k])).any(axis=1)
            unsure[unsure.copy()] = disagree | tied[:, -1]
        return unsure


def _votes_equally(estimator: Any) -> bool:
    return hasattr(estimator, "classes_") and estimator.weights == "uniform"


def _found(distances: np.ndarray, rows: np.ndarray, X: Any, return_distance: bool = True) -> Any:
    return (distances, rows) if return_distance else rows
