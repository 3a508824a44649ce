"""Transformations of a regression target. They take `y` of any shape, and keep its gaps."""

from typing import Any, Self

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from lalite.errors import DataError

POWER_RANGE = (-2.0, 2.0)
# A negative power's inverse has a pole, so it stops at this multiple of the largest target.
LARGEST_GROWTH = 10.0


class _PositiveTarget(BaseEstimator):
    """A transformation of `y + shift`, which must be positive."""

    shift: float

    def _shifted(self, y: Any) -> np.ndarray:
        name = type(self).__name__
        try:
            values = np.asarray(y, dtype=float)
        except (TypeError, ValueError):
            raise DataError(
                f"{name} transforms a numeric target, but y holds other values.\n"
                "Fix: leave the step out when predicting classes."
            ) from None
        if (values + self.shift <= 0).any():
            least = np.nanmin(values)
            raise DataError(
                f"{name} needs a target above {0 - self.shift:g}, but y goes down to {least:g}.\n"
                f"Fix: {name}(shift={1 - least:g}) adds that much first, or leave the step out."
            )
        return values + self.shift


class LogTarget(_PositiveTarget):
    """Train the steps that follow on `log(y + shift)`; predictions return to the scale of `y`.

    A mean on the log scale is a median on the original one.

    Parameters
    ----------
    shift : float, default=0.0
        Added to the target first. Use 1 for counts that may be zero.
    """

    def __init__(self, shift: float = 0.0) -> None:
        self.shift = shift

    def fit(self, y: Any) -> Self:
        """Check the target; there is nothing to learn."""
        self._shifted(y)
        self.shift_ = self.shift
        return self

    def transform(self, y: Any) -> np.ndarray:
        """The logarithm."""
        return np.log(self._shifted(y))

    def inverse_transform(self, values: Any) -> np.ndarray:
        """Values on the scale of the target."""
        return np.exp(np.asarray(values, dtype=float)) - self.shift


class BoxCoxTarget(_PositiveTarget):
    """Train the steps that follow on a power of the target that makes it most nearly normal.

    The target is first divided by its geometric mean, so its unit makes no difference.

    Parameters
    ----------
    power : float, default=None
        The Box–Cox lambda. None picks the likeliest from -2 to 2, for each column of `y`.
    shift : float, default=0.0
        Added to the target first. Use 1 for counts that may be zero.
    """

    def __init__(self, power: float | None = None, shift: float = 0.0) -> None:
        self.power = power
        self.shift = shift

    def fit(self, y: Any) -> Self:
        """Find `lambda_`, the power."""
        values = self._shifted(y)
        logs = np.log(values)
        center = np.nanmean(logs, axis=0)
        self.scale_, self.largest_ = np.exp(center), np.nanmax(values, axis=0)
        if self.power is None:
            self.lambda_: Any = np.apply_along_axis(_likeliest_power, 0, logs - center)[()]
        else:
            self.lambda_ = float(self.power)
        return self

    def transform(self, y: Any) -> np.ndarray:
        """The Box–Cox transform."""
        check_is_fitted(self)
        return special.boxcox(self._shifted(y) / self.scale_, self.lambda_)

    def inverse_transform(self, values: Any) -> np.ndarray:
        """Values on the scale of the target; finite even outside the transform's range."""
        check_is_fitted(self)
        power = self.lambda_
        ceiling = special.boxcox(LARGEST_GROWTH * self.largest_ / self.scale_, power)
        values = np.minimum(values, np.where(power < 0, ceiling, np.inf))
        restored = np.where(power * values <= -1, 0.0, special.inv_boxcox(values, power))
        return restored * self.scale_ - self.shift


def _likeliest_power(logs: np.ndarray) -> float:
    """With centred logs, the likelihood is highest where the transform's variance is least."""
    from scipy.optimize import minimize_scalar

    logs = logs[np.isfinite(logs)]
    if len(logs) == 0 or np.ptp(logs) == 0:
        return 1.0

    def variance(power: float) -> float:
        return float(np.var(np.expm1(power * logs) / power if power else logs))

    return float(minimize_scalar(variance, bounds=POWER_RANGE, options={"xatol": 1e-8}).x)
