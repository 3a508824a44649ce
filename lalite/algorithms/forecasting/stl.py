"""Seasonal-trend decomposition by loess (Cleveland and others, 1990), with R's default windows."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

SEASONAL_WINDOW = 11
PASSES = 2
# Longer smoothers cost little to build beside their use, and much to keep.
LONGEST_KEPT = 1000


class Smoother(NamedTuple):
    """A loess: for each fitted step its neighbours and their weights, and how to join the fits."""

    neighbours: np.ndarray
    weights: np.ndarray
    before: np.ndarray
    share: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        fitted = (values.take(self.neighbours, axis=-1) * self.weights).sum(axis=-1)
        left, right = fitted.take(self.before, axis=-1), fitted.take(self.before + 1, axis=-1)
        return np.asarray(left + self.share * (right - left))


def _smoother(length: int, window: int, linear: bool, beyond: int) -> Smoother:
    """The loess at every step, and at `beyond` more on each side."""
    inner = np.arange(0, length - 1, math.ceil(window / 10))
    at = np.concatenate([np.arange(-beyond, 0), inner, np.arange(length - 1, length + beyond)])
    span = min(window, length)
    neighbours = np.clip(at - window // 2, 0, length - span)[:, None] + np.arange(span)
    offsets = neighbours - at[:, None]
    distances = np.abs(offsets)
    reach = distances.max(axis=1, keepdims=True) + max(window - length, 0) // 2
    weights = (1 - (distances / reach) ** 3) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    if linear:
        centre = (weights * offsets).sum(axis=1, keepdims=True)
        spread = (weights * (offsets - centre) ** 2).sum(axis=1, keepdims=True)
        is_wide = np.sqrt(spread) > 0.001 * (length - 1)
        weights *= 1 - is_wide * centre * (offsets - centre) / np.where(is_wide, spread, 1)
    steps = np.arange(-beyond, length + beyond)
    before = np.minimum(at.searchsorted(steps, "right") - 1, len(at) - 2)
    return Smoother(neighbours, weights, before, (steps - at[before]) / np.diff(at)[before])


_kept_smoother = lru_cache(maxsize=512)(_smoother)


def _loess(values: np.ndarray, window: int, linear: bool, beyond: int = 0) -> np.ndarray:
    length = values.shape[-1]
    build = _kept_smoother if length <= LONGEST_KEPT else _smoother
    return build(length, window, linear, beyond)(values)


def _smoothed_seasons(values: np.ndarray, period: int) -> np.ndarray:
    """Each season's own series smoothed, from a cycle before the start to one after the end."""
    cycles, extra = divmod(len(values), period)
    table = np.zeros((cycles + 3) * period)
    table[: len(values)] = values
    seasons = table.reshape(-1, period).T
    seasons[:extra] = _loess(seasons[:extra, : cycles + 1], SEASONAL_WINDOW, False, 1)
    seasons[extra:, :-1] = _loess(seasons[extra:, :cycles], SEASONAL_WINDOW, False, 1)
    return table[: len(values) + 2 * period]


def decomposed(values: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """The seasonal part and the trend of a series that is longer than two periods."""
    trend_window = math.ceil(1.5 * period / (1 - 1.5 / SEASONAL_WINDOW)) | 1
    cycle = np.full(period, 1 / period)
    low_pass = np.convolve(np.convolve(cycle, cycle), np.full(3, 1 / 3))
    trend = np.zeros(len(values))
    for _ in range(PASSES):
        cycles = _smoothed_seasons(values - trend, period)
        level = _loess(np.convolve(cycles, low_pass, "valid"), period | 1, True)
        seasonal = cycles[period:-period] - level
        trend = _loess(values - seasonal, trend_window, True)
    return seasonal, trend
