"""How many differences a series needs, by the tests that R's `auto.arima` uses."""

import math

import numpy as np

from lalite.algorithms.forecasting.arima.likelihood import ROUNDING
from lalite.algorithms.forecasting.lags import interpolated
from lalite.algorithms.forecasting.stl import decomposed

KPSS_AT_5_PERCENT = 0.463
STRONG_SEASON = 0.64


def kpss(values: np.ndarray) -> float:
    """The KPSS statistic: large where the series does not keep to one level."""
    centred, count = values - values.sum() / len(values), len(values)
    lags = int(3 * math.sqrt(count) / 13)
    variance = centred @ centred
    for lag in range(1, lags + 1):
        variance += 2 * (1 - lag / (lags + 1)) * (centred[lag:] @ centred[:-lag])
    sums = centred.cumsum()
    return float(sums @ sums / (count * variance))


def seasonal_strength(values: np.ndarray, period: int) -> float:
    """The share of the detrended series' variance that is seasonal."""
    filled = interpolated(values)
    seasonal, trend = decomposed(filled, period)
    if filled is not values:  # a straight line across a gap would hide the season there
        filled = interpolated(values - seasonal) + seasonal
        seasonal, trend = decomposed(filled, period)
    detrended = filled - trend
    variance = detrended.var()
    return float(1 - (detrended - seasonal).var() / variance) if variance > ROUNDING**2 else 0.0


def differences_needed(
    values: np.ndarray, period: int, most: int, most_seasonal: int
) -> tuple[int, int]:
    """The numbers of differences and of seasonal differences, for values of size one at most."""
    D = 0
    if most_seasonal and period > 1 and len(values) > 2 * period:
        seen = ~np.isnan(values)
        knows_each_season = np.bincount(seen.nonzero()[0] % period, minlength=period).min() > 0
        has_pairs = (seen[period:] & seen[:-period]).any()
        if knows_each_season and has_pairs and seasonal_strength(values, period) > STRONG_SEASON:
            D, values = 1, values[period:] - values[:-period]
    for d in range(most):
        known = values[~np.isnan(values)]
        # Rounding alone would give a constant series any statistic at all.
        if len(known) < 3 or np.ptp(known) <= ROUNDING or kpss(known) <= KPSS_AT_5_PERCENT:
            return d, D
        values = values[1:] - values[:-1]
    return most, D
