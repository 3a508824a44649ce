"""ARIMA with given orders, and its special cases."""

import numpy as np

from lalite.algorithms.forecasting.arima.estimation import most_likely
from lalite.algorithms.forecasting.arima.factors import Orders
from lalite.algorithms.forecasting.arima.model import ARIMAModel


class ARIMA(ARIMAModel):
    """Seasonal ARIMA with regressors, by exact maximum likelihood.

    `constant` is a mean, or a drift after one difference. None gives a mean and no drift.
    """

    def __init__(
        self,
        p: int = 0,
        d: int = 0,
        q: int = 0,
        P: int = 0,
        D: int = 0,
        Q: int = 0,
        period: int = 1,
        constant: bool | None = None,
    ) -> None:
        self.p, self.d, self.q = p, d, q
        self.P, self.D, self.Q = P, D, Q
        self.period, self.constant = period, constant

    def _learn(self, values: np.ndarray, regressors: np.ndarray) -> None:
        self.period_, d, D = self.period, self.d, self.D
        constant = d + D == 0 if self.constant is None else self.constant
        orders = Orders(self.p, self.q, self.P, self.Q, constant)
        count = len(values) - int(np.count_nonzero(np.isnan(values)))
        needed = d + D * self.period + orders.terms + constant + regressors.shape[1] + 1
        if count < needed:
            raise self._too_short(count, needed)
        self._keep(most_likely(self._likelihood(values, regressors, d, D, orders), orders), d, D)


class ARMA(ARIMA):
    """`ARIMA` with no differences and no season."""

    def __init__(self, p: int = 1, q: int = 1, constant: bool = True) -> None:
        super().__init__(p=p, q=q, constant=constant)


class AR(ARIMA):
    """An autoregression of order `p`."""

    def __init__(self, p: int = 1, constant: bool = True) -> None:
        super().__init__(p=p, constant=constant)


class MA(ARIMA):
    """A moving average of order `q`."""

    def __init__(self, q: int = 1, constant: bool = True) -> None:
        super().__init__(q=q, constant=constant)
