"""Maximizing the likelihood as least squares, a step at a time, for several models together."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dposv

from lalite.algorithms.forecasting.arima.factors import Orders, factors_at, white_noise
from lalite.algorithms.forecasting.arima.likelihood import Likelihood

NUDGE = 1e-6
# The gain in deviance that a reported fit leaves untaken, and one that is only being compared.
FINE, COARSE = 1e-4, 1e-3
MOST_STEPS = 200
LONGEST_STEP = 1.0
# Damping is in units of a coefficient's curvature at white noise.
START_DAMPING, FIRST_DAMPING = 0.01, 0.003
# Once a step gains less deviance per value than this, the curvature is carried forward.
SLOW_GAIN = 0.02


@lru_cache(maxsize=1024)
def _layout(orders: Orders, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """White noise and its nudged neighbours; what moves each coefficient; an identity matrix."""
    moves = np.eye(4 * width)[orders.slots(width)]
    nudges = np.concatenate([np.zeros((1, 4 * width)), NUDGE * moves])
    return white_noise(width).reshape(-1) + nudges, moves, np.eye(orders.terms)


@lru_cache(maxsize=1024)
def _lag_pattern(orders: Orders, period: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each coefficient's lag and the sign of its effect on a residual; each pair's distance."""
    lags = np.array(orders.lags(period))
    return lags, np.repeat([1.0, -1.0, 1.0, -1.0], orders[:4]), np.abs(lags - lags[:, None])


def first_step(likelihood: Likelihood, orders: Orders) -> np.ndarray:
    """The step from white noise, where the derivatives are just the autocorrelations."""
    if not orders.terms:
        return np.zeros(0)
    lags, signs, distances = _lag_pattern(orders, likelihood.period)
    correlations = likelihood.autocorrelations(orders.constant, orders.degree(likelihood.period))
    curvature = correlations[distances]
    curvature.flat[:: len(lags) + 1] += START_DAMPING
    step = dposv(curvature, correlations[lags])[1] * signs
    return np.asarray(step / -max(math.sqrt(step.dot(step)) / LONGEST_STEP, 1.0))


def _corrected(curvature: np.ndarray, step: np.ndarray, change: np.ndarray) -> np.ndarray:
    """The BFGS update, with Powell's guard, for the change in slope over a step.

    Residuals stay large at the optimum, where Gauss–Newton alone closes in slowly.
    """
    expected = curvature.dot(step)
    seen, assumed = change.dot(step), expected.dot(step)
    if not assumed > 0:
        return curvature
    if seen < 0.2 * assumed:
        share = 0.8 * assumed / (assumed - seen)
        change, seen = share * change + (1 - share) * expected, 0.2 * assumed
    gained, lost = change[:, None] * (change / seen), expected[:, None] * (expected / assumed)
    return np.asarray(curvature + gained - lost)


class Descent:
    """Levenberg–Marquardt for one model. It asks for `points`, and is told their residuals.

    `deviance` is the least so far, and `promise` is how much more the next step expects to gain.
    """

    _slope: np.ndarray
    _curvature: np.ndarray
    _step: np.ndarray

    def __init__(
        self,
        likelihood: Likelihood,
        orders: Orders,
        width: int,
        tolerance: float,
        start: np.ndarray,
    ) -> None:
        self.likelihood, self.orders, self.width = likelihood, orders, width
        self._origin, self._moves, self._identity = _layout(orders, width)
        self._tolerance, self._damping = tolerance, FIRST_DAMPING
        self._trial = self.position = start
        self.deviance = self.promise = math.inf
        self.steps, self.done = 0, False

    @property
    def points(self) -> np.ndarray:
        """The trial point, then that point with each coefficient nudged."""
        return np.asarray(self._origin + self._trial @ self._moves)

    @property
    def factors(self) -> np.ndarray:
        """The best model so far."""
        point = self._origin[0] + self.position @ self._moves
        return np.asarray(factors_at(point.reshape(1, 2, 2, -1))[0])

    def tell(self, residuals: np.ndarray) -> None:
        """Take the residuals at `points`, move there if that is better, and plan the next step."""
        self.steps += 1
        residuals[1:] -= residuals[0]
        products, count = residuals.dot(residuals.T), self.likelihood.count
        deviance = self.likelihood.deviance(squares := products.item(0))
        gain = self.deviance - deviance
        if gain > 0:
            self.position, self.deviance = self._trial, deviance
        if not (self.orders.terms and math.isfinite(self.deviance)):
            self.done = True
            return
        # Half the deviance's gradient, and half its Hessian as Gauss and Newton have it.
        slope = products[0, 1:] * (count / squares / NUDGE)
        if gain > SLOW_GAIN * count:
            self._curvature = products[1:, 1:] * (count / squares / NUDGE**2)
        if math.isfinite(gain):
            self._curvature = _corrected(self._curvature, self._step, self._slope - slope)
        if gain > 0:
            self._slope = slope
            if self.steps > 1:
                self._damping *= max(0.1, 1 - (2 * min(gain / self.promise, 1) - 1) ** 3)
        else:
            self._damping = max(self._damping * 5, FIRST_DAMPING)
        self._plan()

    def finish(self, tolerance: float) -> None:
        """Go on alone from a finished descent, to a finer tolerance."""
        if self.orders.terms and self.promise > tolerance:
            self._tolerance = tolerance
            self._plan()
            while not self.done:
                advance([self])

    def _plan(self) -> None:
        damping = self._damping * self.likelihood.count
        _, step, failed = dposv(self._curvature + damping * self._identity, self._slope)
        length = math.sqrt(step.dot(step))
        self.promise = float(self._slope.dot(step)) + damping * length**2
        if length > LONGEST_STEP:
            share = LONGEST_STEP / length
            step, self.promise = step * share, self.promise * share * (2 - share)
        self._step, self._trial = step, self.position - step
        self.done = failed or not self.promise > self._tolerance or self.steps >= MOST_STEPS


def advance(descents: Sequence[Descent]) -> None:
    """Take one step of each, with a single evaluation of their shared likelihood."""
    first = descents[0]
    if len(descents) == 1:
        largest, points = first.orders, first.points
    else:
        largest = Orders(*map(max, *(descent.orders for descent in descents)))
        points = np.concatenate([descent.points for descent in descents])
    constants: list[bool] = []
    for descent in descents:
        constants += [descent.orders.constant] * (descent.orders.terms + 1)
    factors = factors_at(points.reshape(-1, 2, 2, first.width)[..., : largest.width])
    residuals = first.likelihood.scaled_residuals(factors, largest, constants)
    start = 0
    for descent in descents:
        descent.tell(residuals[start : (start := start + descent.orders.terms + 1)])
