"""A fitted ARIMA model, however its orders were chosen."""

import warnings

import numpy as np
import pandas as pd

from lalite.algorithms.forecasting.arima.descent import Descent
from lalite.algorithms.forecasting.arima.factors import Orders, multiplied
from lalite.algorithms.forecasting.arima.likelihood import Likelihood
from lalite.algorithms.forecasting.arima.prediction import predicted
from lalite.algorithms.forecasting.arima.stepwise import aicc_penalty
from lalite.algorithms.forecasting.arima.summary import Summary, ljung_box, standard_errors
from lalite.algorithms.forecasting.base import Forecaster
from lalite.algorithms.forecasting.lags import differencing
from lalite.errors import DataError, listed

# The most numbers in one model's covariance: steps times the longest lag.
LARGEST_BAND = 200_000_000


def design(regressors: np.ndarray, differences: int, constant: bool) -> np.ndarray:
    """A row for each regressor, and a last one for the mean or, once differenced, the drift."""
    if not constant:
        return regressors.T
    steps = len(regressors)
    own = np.arange(1.0, steps + 1) if differences else np.ones(steps)
    return np.concatenate([regressors.T, own[None]])


class ARIMAModel(Forecaster):
    """A regression whose errors follow a seasonal ARIMA model.

    `sigma2_` is the shocks' variance of greatest likelihood. Intervals widen it for the number of
    coefficients, as R's do.
    """

    def _likelihood(
        self, values: np.ndarray, regressors: np.ndarray, d: int, D: int, largest: Orders
    ) -> Likelihood:
        """The likelihood for models up to these orders, if the series can bear them."""
        period, known = self.period_, ~np.isnan(values)
        if D and not known.all():
            counts = np.bincount(known.nonzero()[0] % period, minlength=period)
            if counts.min() < D:
                raise DataError(
                    f"One of the {period} seasons has {counts.min()} known value(s), too few for "
                    f"D={D}.\nFix: fill some of its gaps, or take no seasonal difference."
                )
        if (cells := len(values) * largest.degree(period)) > LARGEST_BAND:
            raise DataError(
                f"{len(values):,} steps with lags up to {largest.degree(period):,} make {cells:,} "
                f"covariances; the limit is {LARGEST_BAND:,}.\nFix: fit the latest steps, or give "
                "a long season as sine and cosine regressors."
            )
        rows = design(regressors, d + D, largest.constant)
        return Likelihood(values, rows, differencing(d, D, period), period, largest.constant)

    def _keep(self, best: Descent, d: int, D: int) -> None:
        """Store a finished descent's model."""
        likelihood, orders, regressors = best.likelihood, best.orders, len(self.series_.names)
        self.order_, self.seasonal_order_ = (orders.p, d, orders.q), (orders.P, D, orders.Q)
        self.constant_, self.n_steps_ = orders.constant, likelihood.length + d + D * self.period_
        self.factors_ = best.factors[..., : orders.width].copy()
        fit = likelihood.evaluate(self.factors_[None], orders, [orders.constant])
        rows = regressors + orders.constant
        self.slopes_ = likelihood.coefficients(fit.slopes[0])[:rows]
        squares = float(fit.residuals[0].dot(fit.residuals[0]))
        estimated = orders.terms + sum(row < rows for row in likelihood.kept)
        spare = likelihood.count - estimated
        self.sigma2_ = squares / likelihood.count * likelihood.scale * likelihood.scale
        self.error_size_ = likelihood.scale * (squares / spare) ** 0.5 if spare else np.nan
        self.loglik_ = -best.deviance / 2
        self.aicc_ = best.deviance + aicc_penalty(estimated, likelihood.count)
        if idle := [name for row, name in enumerate(self._names()) if row not in likelihood.kept]:
            warnings.warn(
                f"{listed(map(repr, idle))} adds nothing to the other regressors in the series as "
                "differenced, so its coefficient is 0.",
                stacklevel=2,
            )

    @property
    def _orders(self) -> Orders:
        (p, _, q), (P, _, Q) = self.order_, self.seasonal_order_
        return Orders(p, q, P, Q, self.constant_)

    @property
    def _differences(self) -> tuple[int, int]:
        return self.order_[1], self.seasonal_order_[1]

    def _names(self) -> list[str]:
        """The name of each of `slopes_`."""
        own = "drift" if any(self._differences) else "mean"
        return [*self.series_.names, *[own] * self.constant_]

    def _labelled(self, of_terms: np.ndarray, of_slopes: np.ndarray) -> pd.Series:
        """A value for each coefficient, with the constant before the regressors as in R."""
        first = np.roll(np.arange(len(of_slopes)), int(self.constant_))
        names = [*self._orders.names(), *(self._names()[row] for row in first)]
        return pd.Series([*of_terms, *of_slopes[first]], names, dtype=float)

    @property
    def coef_(self) -> pd.Series:
        """The coefficients by name: `ar1`, `ma1`, `sar1`, `sma1`, `mean`, `drift`, regressors."""
        signed = self.factors_ * np.array([-1, 1])[:, None, None] + 0.0
        return self._labelled(signed.take(self._orders.slots(signed.shape[-1])), self.slopes_)

    def _regression(self, regressors: np.ndarray) -> np.ndarray:
        return np.asarray(self.slopes_ @ design(regressors, sum(self._differences), self.constant_))

    def _ahead(
        self, values: np.ndarray, regressors: np.ndarray, steps: int, spread: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        regression, period = self._regression(regressors), self.period_
        sides = multiplied(self.factors_[None], period, self._orders.degree(period))[0]
        difference = differencing(*self._differences, period)
        mean, variance = predicted(values - regression[:-steps], sides, difference, steps, spread)
        deviation = None if variance is None else self.error_size_ * np.sqrt(variance)
        return mean + regression[-steps:], deviation

    def _errors(self, values: np.ndarray, regressors: np.ndarray) -> np.ndarray:
        orders, errors = self._orders._replace(constant=False), np.full(len(values), np.nan)
        rest = values - self._regression(regressors)
        likelihood = self._likelihood(rest, regressors[:, :0], *self._differences, orders)
        white = likelihood.evaluate(self.factors_[None], orders, [False]).residuals[0]
        errors[-len(white) :] = white * likelihood.scale
        return np.where(np.isnan(values), np.nan, errors)

    def summary(self) -> Summary:
        """The coefficients with standard errors, the fit's measures, and a Ljung–Box test."""
        series, orders, start = self.series_, self._orders, self.series_.span().start
        fitted = slice(start, start + self.n_steps_)
        values, regressors = series.values[fitted], series.regressors[fitted]
        likelihood = self._likelihood(values, regressors, *self._differences, orders)
        errors = self._labelled(*standard_errors(likelihood, orders, self.factors_))
        seasonal = any(self.seasonal_order_) * f"{self.seasonal_order_}[{self.period_}]"
        return Summary(
            f"ARIMA{self.order_}{seasonal}".replace(" ", ""),
            pd.DataFrame({"coefficient": self.coef_, "standard error": errors}),
            self.sigma2_,
            self.loglik_,
            self.aicc_,
            ljung_box(self._errors(values, regressors), self.period_, orders.terms),
        )
