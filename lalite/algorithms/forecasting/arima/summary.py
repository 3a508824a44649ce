"""How sure a fit is of its coefficients, and whether its residuals are noise."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from lalite.algorithms.forecasting.arima.factors import Orders
from lalite.algorithms.forecasting.arima.likelihood import Likelihood

NUDGE = 1e-4


class LjungBox(NamedTuple):
    """A small `p_value` says that the residuals are still correlated."""

    statistic: float
    lags: int
    degrees_of_freedom: int
    p_value: float


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A fit's figures. It prints as a short report."""

    model: str
    coefficients: pd.DataFrame
    sigma2: float
    loglik: float
    aicc: float
    ljung_box: LjungBox

    def __repr__(self) -> str:
        test, table = self.ljung_box, self.coefficients
        rows = table.to_string(float_format="{:.4g}".format) if len(table) else "No coefficients"
        return (
            f"{self.model}\n{rows}\n"
            f"sigma2 {self.sigma2:.4g}, log-likelihood {self.loglik:.2f}, AICc {self.aicc:.2f}\n"
            f"Ljung-Box at {test.lags} lags: Q = {test.statistic:.2f}, "
            f"df = {test.degrees_of_freedom}, p = {test.p_value:.3g}"
        )


def ljung_box(residuals: np.ndarray, period: int, terms: int) -> LjungBox:
    """The test over 10 lags or two seasons, fewer if the series is short. Gaps count as zero."""
    count = int(np.isfinite(residuals).sum())
    lags = max(min(2 * period if period > 1 else 10, round(count / 5)), terms + 3)
    centred = np.nan_to_num(residuals - np.nanmean(residuals))
    if lags >= count or not centred.any():
        return LjungBox(np.nan, lags, lags - terms, np.nan)
    centred /= np.linalg.norm(centred)
    squares = sum((centred[k:] @ centred[:-k]) ** 2 / (count - k) for k in range(1, lags + 1))
    statistic = float(count * (count + 2) * squares)
    return LjungBox(statistic, lags, lags - terms, float(chdtrc(lags - terms, statistic)))


def standard_errors(
    likelihood: Likelihood, orders: Orders, factors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the ARMA terms, from the likelihood's curvature, and those of the regression.

    One is NaN where the likelihood does not pin its coefficient down.
    """
    fit = likelihood.evaluate(factors[None], orders, [orders.constant])
    variance = fit.residuals[0] @ fit.residuals[0] / likelihood.count
    of_slopes = variance * likelihood.variances(fit.precisions[0])
    of_terms = np.full(orders.terms, np.nan)
    if orders.terms and not likelihood.is_exact:
        curvature = _curvature(likelihood, orders, factors)
        if np.isfinite(curvature).all():
            of_terms = np.diag(np.linalg.pinv(curvature))
    terms, slopes = (np.sqrt(np.where(each > 0, each, np.nan)) for each in (of_terms, of_slopes))
    return terms, slopes


def _curvature(likelihood: Likelihood, orders: Orders, factors: np.ndarray) -> np.ndarray:
    """The Hessian of minus the log-likelihood, by central differences."""
    nudges = NUDGE * np.eye(factors.size)[orders.slots(factors.shape[-1])]
    signs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    curvature = np.zeros((orders.terms, orders.terms))
    for i, j in zip(*np.triu_indices(orders.terms), strict=True):
        corners = factors + (signs @ nudges[[i, j]]).reshape(4, *factors.shape)
        residuals = likelihood.scaled_residuals(corners, orders, [orders.constant] * 4)
        deviances = [likelihood.deviance(row @ row) for row in residuals]
        curvature[i, j] = curvature[j, i] = signs.prod(axis=1) @ deviances / (8 * NUDGE**2)
    return curvature
