"""The exact Gaussian likelihood of a regression with seasonal ARIMA errors."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lalite.algorithms.forecasting.arima.covariance import covariance_band, lagged, whitened
from lalite.algorithms.forecasting.arima.factors import Orders, multiplied
from lalite.algorithms.forecasting.arima.gaps import Gaps
from lalite.algorithms.forecasting.lags import applied, interpolated

# What is left of a series or a regressor, as a share of its size, when only rounding is.
ROUNDING = 1e-13
REDUNDANT = 1e-9
# The most numbers in one stack of covariances: longer series are evaluated a few models at a time.
LARGEST_STACK = 1_000_000
PINNED = 1e100


class Evaluation(NamedTuple):
    """For each model: its uncorrelated residuals, and the regression that was taken out."""

    residuals: np.ndarray
    log_determinants: np.ndarray
    slopes: np.ndarray
    precisions: np.ndarray


class Likelihood:
    """One differenced series. The variance and the regression are concentrated out.

    `regressors` has a row for each. If `has_constant`, the last is the mean or the drift, which a
    model may leave out. `kept` lists those that the ones before them do not already determine.
    """

    def __init__(
        self,
        values: np.ndarray,
        regressors: np.ndarray,
        difference: np.ndarray,
        period: int,
        has_constant: bool,
    ) -> None:
        self.period, self.difference = period, difference
        self._missing = np.isnan(values)
        self._gap_count = int(np.count_nonzero(self._missing))
        self.length = len(values) - len(difference) + 1
        self.count = self.length - self._gap_count
        raw = np.concatenate([interpolated(values)[None], regressors])
        sizes = np.abs(raw).max(axis=1, initial=1e-300)
        columns = applied(difference, raw / sizes[:, None])
        if self._gap_count:  # what a column holds at a gap is no evidence that it varies
            gaps = Gaps(self._missing, difference, 0)
            columns = gaps.filled(np.ones((self.length, 1)), np.ones(1), columns).columns
        self._standardize(columns, sizes)
        self._may_drop_constant = has_constant and len(regressors) - 1 in self.kept
        self._lags: dict[int, np.ndarray] = {}
        self._correlations: dict[bool, np.ndarray] = {}
        self._gaps: dict[int, Gaps] = {}

    def _standardize(self, columns: np.ndarray, sizes: np.ndarray) -> None:
        """Make the regressors orthonormal, and the series their residual, of unit size.

        Derivatives are taken by differences, which a large level or trend would drown.
        """
        self.kept: list[int] = []
        basis, recipes = columns[:0], np.zeros((0, len(columns) - 1))
        for index, column in enumerate(columns[1:]):
            shares = basis @ column
            rest = column - shares @ basis
            if (size := math.sqrt(rest @ rest)) > REDUNDANT * math.sqrt(self.length):
                recipe = -(shares @ recipes)
                recipe[index] = 1 / sizes[index + 1]
                basis = np.concatenate([basis, rest[None] / size])
                recipes = np.concatenate([recipes, recipe[None] / size])
                self.kept.append(index)
        slopes = basis @ columns[0]
        rest = columns[0] - slopes @ basis
        size = math.sqrt(rest @ rest / self.length)
        self.is_exact = size <= ROUNDING
        rest, size = (0 * rest, 1.0) if self.is_exact else (rest, size)
        self.scale = float(size * sizes[0])
        self._columns = np.concatenate([rest[None] / size, basis])
        self._least_squares, self._recipes = slopes / size, recipes * self.scale

    def coefficients(self, slopes: np.ndarray) -> np.ndarray:
        """An evaluation's slopes as a coefficient for each regressor, in the data's units."""
        return np.asarray((slopes + self._least_squares) @ self._recipes)

    def variances(self, precision: np.ndarray) -> np.ndarray:
        """The variance of each coefficient, where the standardized shocks have unit variance."""
        return np.asarray((self._recipes * np.linalg.solve(precision, self._recipes)).sum(axis=0))

    def autocorrelations(self, constant: bool, degree: int) -> np.ndarray:
        """Those of the residuals of least squares, at lags from 0 to at least `degree`."""
        if len(self._correlations.get(constant, ())) <= degree:
            series = self._columns[0]
            if self._may_drop_constant and not constant:
                series = series + self._least_squares[-1] * self._columns[-1]
            products = np.correlate(np.concatenate([series, np.zeros(2 * degree)]), series)
            self._correlations[constant] = products / (products[0] or 1.0)
        return self._correlations[constant]

    def deviance(self, squares: float) -> float:
        """Minus twice the log-likelihood, from the sum of squares of `scaled_residuals`."""
        if squares <= 0:
            return -math.inf
        log_variance = math.log(squares / self.count) + 2 * math.log(self.scale)
        return self.count * (log_variance + 1 + math.log(2 * math.pi))

    def scaled_residuals(
        self, factors: np.ndarray, largest: Orders, constants: Sequence[bool]
    ) -> np.ndarray:
        """Residuals whose least squares are the greatest likelihood: a row for each model."""
        cells = self.length * (largest.degree(self.period) + 1)
        if len(factors) > (step := max(LARGEST_STACK // cells, 1)):
            parts = (slice(start, start + step) for start in range(0, len(factors), step))
            return np.concatenate(
                [self.scaled_residuals(factors[part], largest, constants[part]) for part in parts]
            )
        try:
            residuals, log_determinants, _, _ = self.evaluate(factors, largest, constants)
        except np.linalg.LinAlgError:  # a root so near the unit circle that rounding put it there
            return np.full((len(factors), self.length), np.nan)
        return np.asarray(residuals * np.exp(log_determinants / (2 * self.count))[:, None])

    def evaluate(
        self, factors: np.ndarray, largest: Orders, constants: Sequence[bool]
    ) -> Evaluation:
        """Models whose orders are at most `largest`, each with or without its constant."""
        degree, autoregressive = largest.degree(self.period), largest.p + largest.P > 0
        sides = multiplied(factors, self.period, degree)
        band = covariance_band(sides, self.length, autoregressive)
        ar = sides[:, 0, : degree + 1]
        if autoregressive:
            if degree not in self._lags:
                self._lags[degree] = lagged(self._columns, degree)
            filtered = ar @ self._lags[degree]
        else:
            filtered = self._columns[:, None].repeat(len(ar), axis=1)
        with_gaps = self._fill(band, ar, filtered) if self._gap_count else None
        white, log_determinants = whitened(band, filtered)
        if with_gaps is not None:
            log_determinants = with_gaps + 0 * log_determinants
        if len(white) == 1:
            return Evaluation(white[0], log_determinants, ar[:, :0], band[:, :0, :0])
        return self._regressed(white.transpose(1, 0, 2), log_determinants, constants)

    def _fill(self, band: np.ndarray, ar: np.ndarray, filtered: np.ndarray) -> np.ndarray:
        """Put each model's best values in the gaps, and give its log-determinant."""
        degree = ar.shape[1] - 1
        if degree not in self._gaps:
            self._gaps[degree] = Gaps(self._missing, self.difference, degree)
        log_determinants = np.empty(len(ar))
        for model in range(len(ar)):
            filled = self._gaps[degree].filled(band[model], ar[model], filtered[:, model])
            filtered[:, model], log_determinants[model] = filled.columns, filled.log_determinant
        return log_determinants

    def _regressed(
        self, white: np.ndarray, log_determinants: np.ndarray, constants: Sequence[bool]
    ) -> Evaluation:
        regressors = white[:, 1:]
        products = regressors @ white.transpose(0, 2, 1)
        if self._may_drop_constant and not all(constants):
            # A model with no constant has that coefficient held at zero by an immense penalty.
            penalty = np.where(constants, 0.0, PINNED)
            products[:, -1, -1] += penalty
            products[:, -1, 0] -= penalty * self._least_squares[-1]
        moments, precisions = products[:, :, :1], products[:, :, 1:]
        single = len(self.kept) == 1
        slopes = moments / precisions if single else np.linalg.solve(precisions, moments)
        residuals = white[:, 0] - (slopes * regressors).sum(axis=1)
        return Evaluation(residuals, log_determinants, slopes[..., 0], precisions)
