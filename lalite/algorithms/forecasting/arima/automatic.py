"""ARIMA that chooses its own orders."""

import numpy as np

from lalite.algorithms.forecasting.arima.differences import differences_needed
from lalite.algorithms.forecasting.arima.factors import Orders
from lalite.algorithms.forecasting.arima.likelihood import REDUNDANT
from lalite.algorithms.forecasting.arima.model import ARIMAModel
from lalite.algorithms.forecasting.arima.stepwise import Stepwise
from lalite.algorithms.forecasting.lags import applied, differencing

SHORT = 10


class AutoARIMA(ARIMAModel):
    """Differences by unit-root and seasonal-strength tests, then a stepwise search by AICc.

    The rules are those of R's `auto.arima` without approximation. With no `period`, the dates
    give it.
    """

    def __init__(
        self,
        period: int | None = None,
        max_p: int = 5,
        max_d: int = 2,
        max_q: int = 5,
        max_P: int = 2,
        max_D: int = 1,
        max_Q: int = 2,
    ) -> None:
        self.period = period
        self.max_p, self.max_d, self.max_q = max_p, max_d, max_q
        self.max_P, self.max_D, self.max_Q = max_P, max_D, max_Q

    def _learn(self, values: np.ndarray, regressors: np.ndarray) -> None:
        self.period_ = self.period or self.series_.timeline.period
        count = len(values) - int(np.count_nonzero(np.isnan(values)))
        if count <= regressors.shape[1]:
            raise self._too_short(count, regressors.shape[1] + 1)
        d, D = self._differences_for(values, regressors, count)
        limits = self._limits(count, constant=d + D <= 1)
        likelihood = self._likelihood(values, regressors, d, D, limits)
        search = Stepwise(likelihood, limits, regressors.shape[1])
        self._keep(search.run(is_short=len(values) < SHORT), d, D)

    def _differences_for(
        self, values: np.ndarray, regressors: np.ndarray, count: int
    ) -> tuple[int, int]:
        """Test what the regressors leave unexplained."""
        known = ~np.isnan(values)
        values = values / np.abs(values[known]).max(initial=1e-300)
        if not regressors.shape[1]:
            return differences_needed(values, self.period_, self.max_d, self.max_D)
        varying = regressors[:, np.ptp(regressors, axis=0) > 0]
        varying = (varying - varying.mean(axis=0)) / varying.std(axis=0)
        table = np.column_stack([np.ones(len(values)), varying])
        rest = values - table @ np.linalg.lstsq(table[known], values[known], rcond=None)[0]

        def loses_a_regressor(d: int, D: int) -> bool:
            differenced = applied(differencing(d, D, self.period_), varying.T)
            too_few = count - d - D * self.period_ <= regressors.shape[1] + 1
            return too_few or bool((np.ptp(differenced, axis=1) < REDUNDANT).any())

        most_seasonal = 0 if loses_a_regressor(0, 1) else self.max_D
        d, D = differences_needed(rest, self.period_, self.max_d, most_seasonal)
        while d and loses_a_regressor(d, D):
            d -= 1
        return d, D

    def _limits(self, count: int, constant: bool) -> Orders:
        period, third = self.period_, count // 3
        P, Q = (min(most, third // period) * (period > 1) for most in (self.max_P, self.max_Q))
        # A lag as long as the season would stand in for a seasonal term.
        p = min(self.max_p, third, period - 1 if P else third)
        q = min(self.max_q, third, period - 1 if Q else third)
        return Orders(p, q, P, Q, constant)
