"""Any regressor as a forecaster: it learns each value from the ones before it."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.base import clone, is_classifier

from lalite.algorithms.forecasting.base import Forecaster
from lalite.algorithms.forecasting.lags import applied, continued, differencing
from lalite.errors import ConfigurationError, DataError

FEWEST_LAGS = 4
HELD_OUT = 0.25
PATHS = 1000
LARGEST_SIMULATION = 10_000_000


class WindowForecaster(Forecaster):
    """Predicts a differenced, standardized series from a window of it, a step at a time.

    Intervals come from simulated paths. Their shocks are as large as the errors of a second fit on
    the latest quarter of the steps, which it never saw: a flexible model's own errors flatter it.
    """

    lags: int | None
    d: int
    D: int
    period: int | None

    def _regressor(self) -> Any:
        """A new estimator, for rows of `lags_` values, oldest first, and then the regressors."""
        raise NotImplementedError

    def _learn(self, values: np.ndarray, regressors: np.ndarray) -> None:
        self.period_ = self.period or self.series_.timeline.period
        if self.D and self.period_ == 1:
            raise DataError(
                f"D={self.D} takes a seasonal difference, but the series' index shows no season.\n"
                "Fix: give a period, as in period=12."
            )
        changes = applied(self._difference, values)
        self.lags_ = self.lags or max(min(max(self.period_, FEWEST_LAGS), len(changes) // 3), 1)
        if np.isfinite(changes[self.lags_ :]).sum() < 2:
            needed = len(self._difference) + self.lags_ + 1
            raise self._too_short(int(np.isfinite(values).sum()), needed)
        self.centre_, self.scale_ = np.nanmean(changes), np.nanstd(changes) or 1.0
        self.regressor_centres_ = regressors.mean(axis=0)
        self.regressor_scales_ = np.where(np.ptp(regressors, axis=0), regressors.std(axis=0), 1.0)
        self.regressor_ = self._regressor().fit(*self._examples(values, regressors)[:2])

    @property
    def _difference(self) -> np.ndarray:
        return differencing(self.d, self.D, self.period_)

    def _standardized(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((applied(self._difference, values) - self.centre_) / self.scale_)

    def _rows(self, windows: np.ndarray, regressors: np.ndarray) -> np.ndarray:
        return np.hstack([windows, (regressors - self.regressor_centres_) / self.regressor_scales_])

    def _filled(self, values: np.ndarray) -> np.ndarray:
        """Gaps take an earlier value: a line across one would give away the value after it."""
        series = pd.Series(values)
        if self.D and series.hasnans:
            series = series.groupby(series.index % self.period_).ffill()
        return np.asarray(series.ffill())

    def _examples(
        self, values: np.ndarray, regressors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows, the targets, and the step of each."""
        targets = self._standardized(values)[self.lags_ :]
        known, first = np.flatnonzero(np.isfinite(targets)), len(values) - len(targets)
        windows = sliding_window_view(self._standardized(self._filled(values)), self.lags_)
        return self._rows(windows[known], regressors[first + known]), targets[known], first + known

    def _errors(self, values: np.ndarray, regressors: np.ndarray) -> np.ndarray:
        rows, targets, steps = self._examples(values, regressors)
        errors = np.full(len(values), np.nan)
        errors[steps] = (targets - self.regressor_.predict(rows)) * self.scale_
        return errors

    def _ahead(
        self, values: np.ndarray, regressors: np.ndarray, steps: int, spread: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        past, future = self._filled(values), regressors[-steps:]
        mean = self._paths(past, future, np.zeros((1, steps)))[0]
        if not spread:
            return mean, None
        size = self._held_out_error(values, regressors)
        if np.isnan(size):
            return mean, np.full(steps, np.nan)
        count = min(PATHS, LARGEST_SIMULATION // steps)
        shocks = np.random.default_rng(0).standard_normal((count, steps))
        shocks = (shocks - shocks.mean(axis=0)) * (size / shocks.std(axis=0))
        return mean, np.sqrt(((self._paths(past, future, shocks) - mean) ** 2).mean(axis=0))

    def _paths(self, past: np.ndarray, future: np.ndarray, shocks: np.ndarray) -> np.ndarray:
        """What follows `past` for each row of shocks."""
        count, lags = len(shocks), self.lags_
        changes = np.hstack([np.tile(self._standardized(past)[-lags:], (count, 1)), shocks])
        for step, regressors in enumerate(future):
            rows = self._rows(changes[:, step : step + lags], np.tile(regressors, (count, 1)))
            changes[:, step + lags] += self.regressor_.predict(rows)
        return continued(self._difference, past, changes[:, lags:] * self.scale_ + self.centre_)

    def _held_out_error(self, values: np.ndarray, regressors: np.ndarray) -> float:
        rows, targets, _ = self._examples(values, regressors)
        if not (held := int(HELD_OUT * len(rows))):
            return np.nan
        earlier = self._regressor().fit(rows[:-held], targets[:-held])
        return float(np.sqrt(np.mean((targets[-held:] - earlier.predict(rows[-held:])) ** 2)))


class Lagged(WindowForecaster):
    """Forecasts with a regressor, `Ridge` by default, that is trained on the last `lags` values.

    With no `lags` it sees a season, or four steps. `d` and `D` difference the series first, which
    lets trees follow a trend.
    """

    def __init__(
        self,
        regressor: Any = None,
        lags: int | None = None,
        d: int = 0,
        D: int = 0,
        period: int | None = None,
    ) -> None:
        self.regressor, self.lags = regressor, lags
        self.d, self.D, self.period = d, D, period

    def _regressor(self) -> Any:
        from sklearn.linear_model import Ridge

        given = Ridge() if self.regressor is None else self.regressor
        if not hasattr(given, "predict") or is_classifier(given) or hasattr(given, "forecast"):
            raise ConfigurationError(
                f"Lagged needs a regressor for tables, and {given!r} is not one.\n"
                "Fix: write Lagged(regressor=Ridge), or another regressor."
            )
        return clone(given)
