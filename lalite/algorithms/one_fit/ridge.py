"""Ridge regression: the normal equations are set up once, and solved for each penalty."""

from collections.abc import Collection
from typing import Any

import numpy as np
from scipy import linalg

from lalite.algorithms.one_fit.base import OneFit


class Penalties(OneFit):
    """The direct solver's own arithmetic. Iterative solvers stop short of it, so they fit alone."""

    def __init__(self, estimator: Any, reach: Any, X: Any, y: Any, arguments: Any) -> None:
        super().__init__(estimator, reach, X, y, arguments)
        weight = arguments.get("sample_weight")
        X, y = np.array(X, dtype=float), np.array(y, dtype=float)
        self._x_mean, self._y_mean = np.zeros(X.shape[1]), np.zeros(y.shape[1:])
        if estimator.fit_intercept:
            self._x_mean, self._y_mean = (np.average(each, 0, weight) for each in (X, y))
        X -= self._x_mean
        y = (y - self._y_mean).reshape(len(y), -1)
        if weight is not None:
            root = np.sqrt(weight)[:, np.newaxis]
            X, y = X * root, y * root
        self._gram, self._moments = X.T @ X, X.T @ y
        # The proof that this is the library's arithmetic: its fit is reproduced to the last bit.
        again = self._solved(reach)
        self._agrees = again is not None and np.array_equal(again.coef_, estimator.coef_)

    @classmethod
    def is_exact(cls, alone: Any, value: Any, X: Any) -> bool:
        is_direct = alone.solver in ("auto", "cholesky") and not alone.positive and alone.copy_X
        is_tall = isinstance(X, np.ndarray) and X.ndim == 2 and X.shape[0] >= X.shape[1]
        return is_direct and is_tall and X.dtype != np.float32 and type(value) in (int, float)

    @classmethod
    def widest(cls, value: Any, expected: Collection[Any]) -> Any:
        return value

    def covers(self, value: Any) -> bool:
        return True

    def at(self, value: float) -> Any:
        if value == self.reach:
            return self.fitted
        return self._solved(value) if self._agrees else None

    def _solved(self, alpha: float) -> Any:
        penalized = self._gram.copy()
        penalized.flat[:: len(penalized) + 1] += alpha
        try:
            coef = linalg.solve(penalized, self._moments, assume_a="pos", overwrite_a=True).T
        except linalg.LinAlgError:
            return None
        coef = coef.reshape(self.fitted.coef_.shape)
        return self.variant(
            alpha=alpha, coef_=coef, intercept_=self._y_mean - self._x_mean @ coef.T
        )
