"""The baselines: the last value, and the last season."""

import numpy as np

from lalite.algorithms.forecasting.base import Forecaster


class SeasonalNaive(Forecaster):
    """Each step repeats the last known value of its season. Regressors are ignored."""

    uses_regressors = False

    def __init__(self, period: int | None = None) -> None:
        self.period = period

    def _learn(self, values: np.ndarray, regressors: np.ndarray) -> None:
        self.period_ = self.period or self.series_.timeline.period
        if len(values) < self.period_:
            raise self._too_short(len(values), self.period_)
        errors = self._errors(values, regressors)
        errors = errors[~np.isnan(errors)]
        self.sigma2_ = float(errors @ errors / len(errors)) if len(errors) else np.nan

    def _ahead(
        self, values: np.ndarray, regressors: np.ndarray, steps: int, spread: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        known = np.flatnonzero(~np.isnan(values))
        latest = np.full(self.period_, -1)
        np.maximum.at(latest, known % self.period_, known)
        latest[latest < 0] = known[-1]  # a season that was never seen repeats the last value
        future = np.arange(len(values), len(values) + steps)
        source = latest[future % self.period_]
        return values[source], np.sqrt(self.sigma2_ * np.ceil((future - source) / self.period_))

    def _errors(self, values: np.ndarray, regressors: np.ndarray) -> np.ndarray:
        period = self.period_
        return np.concatenate([np.full(period, np.nan), values[period:] - values[:-period]])


class Naive(SeasonalNaive):
    """Each step repeats the last known value. Regressors are ignored."""

    def __init__(self) -> None:
        super().__init__(period=1)
