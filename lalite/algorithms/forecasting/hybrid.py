"""Two forecasters, of which the second models what the first misses."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.base import clone

from lalite.algorithms.forecasting.base import Forecaster
from lalite.algorithms.forecasting.series import TimeSeries
from lalite.errors import ConfigurationError

ONE_DEVIATION = 100 * (2 * float(ndtr(1)) - 1)


class Hybrid(Forecaster):
    """The forecast of `first`, plus the forecast by `second` of its one-step errors.

    Both get the regressors. The interval is as wide as that of `first`.
    """

    def __init__(self, first: Any, second: Any) -> None:
        self.first, self.second = first, second

    def fit_series(self, series: TimeSeries) -> Self:
        for name, member in self.get_params(deep=False).items():
            if not hasattr(member, "fitted_values"):
                raise ConfigurationError(
                    f"Hybrid joins two forecasters, and {name}={member!r} is not one.\n"
                    "Fix: write Hybrid(RNN, ARIMA), or Lagged(regressor=...) for a regressor."
                )
        self.series_, X = series, self._table(series, series.regressors)
        self.first_ = clone(self.first).fit(X, series.labelled(series.values))
        self.second_ = clone(self.second).fit(X, series.labelled(self._first_errors()))
        return self

    @staticmethod
    def _table(series: TimeSeries, regressors: np.ndarray) -> pd.DataFrame | None:
        return pd.DataFrame(regressors, columns=series.names) if series.names else None

    def _first_errors(self) -> np.ndarray:
        return np.asarray(self.series_.values - self.first_.fitted_values().to_numpy())

    def _following(self, h: int, X: Any, spread: bool) -> tuple[np.ndarray, np.ndarray | None]:
        X = self._table(self.series_, self.series_.next_regressors(X, h))
        first = self.first_.forecast(h, X, ONE_DEVIATION if spread else None)
        mean = first["mean"].to_numpy() + self.second_.forecast(h, X)["mean"].to_numpy()
        return mean, (first["upper"] - first["lower"]).to_numpy() / 2 if spread else None

    def _errors(self, values: np.ndarray, regressors: np.ndarray) -> np.ndarray:
        errors = self._first_errors() - self.second_.fitted_values().to_numpy()
        return np.asarray(errors[self.series_.span()])

    def update(self, new_values: Any, X: Any = None) -> Self:
        new = slice(len(self.series_), None)
        series = super().update(new_values, X).series_
        X = self._table(series, series.regressors[new])
        self.first_ = copy(self.first_).update(series.values[new], X)
        self.second_ = copy(self.second_).update(self._first_errors()[new], X)
        return self
