"""Forecasts of a series that follows a known ARIMA model, with their exact variances."""

import numpy as np
from scipy.linalg import toeplitz

from lalite.algorithms.forecasting.arima.covariance import covariance_band
from lalite.algorithms.forecasting.arima.gaps import Gaps
from lalite.algorithms.forecasting.lags import applied, continued, interpolated

# A forecast is conditioned on this many known values for each lag: earlier ones no longer matter.
MEMORY = 2000


def predicted(
    values: np.ndarray, sides: np.ndarray, difference: np.ndarray, steps: int, spread: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """The next values, and if `spread`, their variances for shocks of unit variance.

    The steps that the past reaches directly are solved for as gaps. Later ones follow by recursion.
    """
    degree = sides.shape[-1] // 2
    ar, ma = sides[:, : degree + 1]
    whole_ar = np.convolve(ar, difference)
    near = min(steps, len(whole_ar))
    if len(values) > (memory := MEMORY * len(whole_ar)):
        values = values[np.flatnonzero(~np.isnan(values))[-memory:][0] :]
    missing = np.concatenate([np.isnan(values), np.ones(near, bool)])
    filled = np.concatenate([interpolated(values), np.full(near, values[-1])])
    differenced = applied(difference, filled)
    filtered = np.convolve(ar, differenced)[: len(differenced)]
    band = covariance_band(sides[None], len(filtered))[0]
    solved = Gaps(missing, difference, degree).filled(band, ar, filtered[None], near * spread)
    filled[missing] += solved.shifts[0]
    mean = filled[-near:]
    if steps > near:
        mean = np.concatenate([mean, continued(whole_ar, filled, np.zeros(steps - near))])
    return mean, _variances(whole_ar, ma, solved.covariance, steps) if spread else None


def _variances(ar: np.ndarray, ma: np.ndarray, covariance: np.ndarray, steps: int) -> np.ndarray:
    """What the future's shocks add, plus what is uncertain of the present, carried forward."""

    def head(polynomial: np.ndarray, length: int) -> np.ndarray:
        return np.concatenate([polynomial, np.zeros(length)])[:length]

    near, none = len(covariance), np.zeros(0)
    filters = [np.tril(toeplitz(head(polynomial, near))) for polynomial in (ar, ma)]
    present = filters[0] @ covariance @ filters[0].T - filters[1] @ filters[1].T
    carried = continued(ar, none, np.eye(near, steps))
    weights = continued(ar, none, head(ma, steps))
    return np.asarray((weights**2).cumsum() + (present @ carried * carried).sum(axis=0))
