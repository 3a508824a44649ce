"""What every forecaster shares: reading a series, continuing it, and moving on."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags

from lalite.algorithms.forecasting.series import TimeSeries, unpacked
from lalite.algorithms.tables import as_table, row_count
from lalite.errors import ConfigurationError, DataError

LONGEST_FORECAST = 1_000_000
POINT = pd.Index(["mean"])
INTERVAL = pd.Index(["mean", "lower", "upper"])


def check_request(h: Any, level: Any = None) -> None:
    """Refuse a horizon or a level that has no meaning."""
    if isinstance(h, bool) or not isinstance(h, Integral) or not 1 <= int(h) <= LONGEST_FORECAST:
        given = repr(h) if np.isscalar(h) or h is None else f"a {type(h).__name__}"
        raise ConfigurationError(
            f"h is the number of steps to forecast, from 1 to {LONGEST_FORECAST:,}, but is {given}."
            "\nFix: write forecast(12), or forecast(12, X) with regressors."
        )
    if level is not None and not (isinstance(level, Real) and 1 < float(level) < 100):
        raise ConfigurationError(
            f"level is a percentage above 1 and below 100, but is {level!r}.\n"
            "Fix: write level=95 for a 95% interval."
        )


class Forecaster(RegressorMixin, BaseEstimator):
    """An estimator whose rows are consecutive steps.

    A subclass writes `_learn`, `_ahead` and `_errors`. Each is handed values that start and end
    with a known one, and a row of regressors for each.
    """

    uses_regressors: ClassVar[bool] = True
    series_: TimeSeries

    def _learn(self, values: np.ndarray, regressors: np.ndarray) -> None:
        """Estimate the model."""
        raise NotImplementedError

    def _ahead(
        self, values: np.ndarray, regressors: np.ndarray, steps: int, spread: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The next values, and if `spread`, their errors' standard deviations.

        `regressors` goes on for `steps` rows after the values end.
        """
        raise NotImplementedError

    def _errors(self, values: np.ndarray, regressors: np.ndarray) -> np.ndarray:
        """Each step's one-step error; NaN where there is none."""
        raise NotImplementedError

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Learn from a series, as `fit(y)`, or from regressors and a series, as `fit(X, y)`."""
        return self.fit_series(TimeSeries.of(*unpacked(X, y)))

    def fit_series(self, series: TimeSeries) -> Self:
        """Learn from a series that is already checked."""
        self.series_ = series if self.uses_regressors else series.without_regressors()
        span = series.span()
        self._learn(series.values[span], self.series_.regressors[span])
        return self

    def forecast(self, h: int, X: Any = None, level: float | None = None) -> pd.DataFrame:
        """The next `h` steps: `mean`, and with a `level` such as 95, `lower` and `upper`."""
        check_request(h, level)
        mean, deviation = self._following(h, X, level is not None)
        index = self.series_.timeline.index(len(self.series_), h)
        if level is None or deviation is None:
            return pd.DataFrame(mean[:, None], index, POINT.view(), copy=False)
        if np.isnan(deviation).any():
            raise DataError(
                f"The series is too short for {type(self).__name__} to tell how large its errors "
                "are.\nFix: give more values, or forecast without a level."
            )
        reach = ndtri(0.5 + level / 200) * deviation
        return pd.DataFrame(np.array([mean, mean - reach, mean + reach]).T, index, INTERVAL.view())

    def predict(self, X: Any) -> np.ndarray:
        """The mean of the next `len(X)` steps."""
        steps = row_count(as_table(X))
        return self._following(steps, X, False)[0] if steps else np.empty(0)

    def _following(self, h: int, X: Any, spread: bool) -> tuple[np.ndarray, np.ndarray | None]:
        series, span = self.series_, self.series_.span()
        regressors = np.concatenate([series.regressors[span.start :], series.next_regressors(X, h)])
        steps = len(series) - span.stop + h  # gaps at the end are forecast too
        mean, deviation = self._ahead(series.values[span], regressors, steps, spread)
        return mean[-h:], None if deviation is None else deviation[-h:]

    def update(self, new_values: Any, X: Any = None) -> Self:
        """Move on past the values that followed the series, keeping what was estimated."""
        self.series_ = self.series_.extended(new_values, X)
        return self

    @property
    def residuals_(self) -> pd.Series:
        """Each step's one-step error; NaN at gaps and where too few steps come before."""
        series, span = self.series_, self.series_.span()
        errors = np.full(len(series), np.nan)
        errors[span] = self._errors(series.values[span], series.regressors[span])
        return series.labelled(errors)

    def fitted_values(self) -> pd.Series:
        """Each step as it was forecast from the steps before it."""
        return self.series_.values - self.residuals_

    def _too_short(self, count: int, needed: int) -> DataError:
        return DataError(
            f"The series is too short for {self}: it has {count} value(s), and at least {needed} "
            "are needed.\nFix: give more values, lower the orders, or use AutoARIMA or Naive."
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = not self.uses_regressors
        return tags
