"""Transformers that rank columns and keep the first few."""

from collections.abc import Collection
from typing import Any

import numpy as np

from lalite.algorithms.one_fit.base import OneFit

BY_COMPONENT = "components_", "explained_variance_", "explained_variance_ratio_", "singular_values_"


class BestColumns(OneFit):
    """A univariate selector scores every column, and reads `k` only when it transforms."""

    costs_nothing = True

    @classmethod
    def is_exact(cls, alone: Any, value: Any, X: Any) -> bool:
        return True

    @classmethod
    def widest(cls, value: Any, expected: Collection[Any]) -> Any:
        return "all"

    def covers(self, value: Any) -> bool:
        return True

    def at(self, value: Any) -> Any:
        return self.variant(k=value)


class Components(OneFit):
    """PCA's exact solvers find every component, and then drop those that were not asked for."""

    costs_nothing = True

    def __init__(self, estimator: Any, reach: Any, X: Any, y: Any, arguments: Any) -> None:
        self.reach, self.fitted, self._projected = reach, estimator, None
        if _solver(estimator, None, X) == "full":
            # Its `fit_transform` rounds differently from `transform`, and is a slice of this.
            self._projected = estimator.fit_transform(X)
        else:
            estimator.fit(X)

    @classmethod
    def is_exact(cls, alone: Any, value: Any, X: Any) -> bool:
        if not (isinstance(X, np.ndarray) and X.ndim == 2 and alone.copy):
            return False
        is_share = type(value) is float and 0 < value < 1
        is_count = type(value) is int and 1 <= value <= min(X.shape)
        return (value is None or is_share or is_count) and _solver(alone, value, X) is not None

    @classmethod
    def widest(cls, value: Any, expected: Collection[Any]) -> Any:
        return None

    def covers(self, value: Any) -> bool:
        return True

    def at(self, value: Any) -> Any:
        whole = self.fitted
        count = whole.n_components_ if value is None else value
        if type(value) is float:
            count = np.searchsorted(np.cumsum(whole.explained_variance_ratio_), value, "right") + 1
        dropped = whole.explained_variance_[count:]
        kept = self.first(count, *BY_COMPONENT)
        return self.variant(
            n_components=value,
            n_components_=count,
            noise_variance_=dropped.mean() if len(dropped) else 0.0,
            **{name: items.copy("K") for name, items in kept.items()},
        )

    def output(self, estimator: Any, X: Any) -> Any:
        if self._projected is None:
            return estimator.transform(X)
        return self._projected[:, : estimator.n_components_]


def _solver(pca: Any, value: Any, X: np.ndarray) -> str | None:
    """The exact solver that scikit-learn picks for dense data; None if it picks another."""
    if pca.svd_solver != "auto":
        return pca.svd_solver if pca.svd_solver in ("full", "covariance_eigh") else None
    rows, columns = X.shape
    if columns <= 1000 and rows >= 10 * columns:
        return "covariance_eigh"
    is_few = value is not None and 1 <= value < 0.8 * min(rows, columns)
    return None if is_few and max(rows, columns) > 500 else "full"
