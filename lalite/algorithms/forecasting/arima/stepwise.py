"""The stepwise search of Hyndman and Khandakar (2008), with R's order of moves and its limits."""

import math
from collections.abc import Iterator

from lalite.algorithms.forecasting.arima.descent import Descent, advance
from lalite.algorithms.forecasting.arima.factors import Orders, has_roots_beyond, invertible
from lalite.algorithms.forecasting.arima.likelihood import Likelihood

MOVES = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
# A model with a root nearer to the unit circle than this forecasts erratically.
NEAREST_ROOT = 1.01
TOLERANCE = 1e-3
# A candidate is dropped once it would lose even with this much more than its next step promises.
PATIENCE, OPTIMISM, SLACK = 2, 3.0, 1.0
# About as many steps of series as one call can evaluate in the time of its own overhead.
WORK_PER_CALL = 2500


def aicc_penalty(coefficients: int, count: int) -> float:
    """What AICc adds to the deviance; infinite where there are too few values to tell."""
    estimated = coefficients + 1
    spare = count - estimated - 1
    return 2 * estimated * count / spare if spare > 0 else math.inf


class Stepwise:
    """Moves to the first neighbour with a lower AICc, until none has one.

    Neighbours are fitted side by side, but judged in order, so the path is that of fitting each
    in turn.
    """

    def __init__(self, likelihood: Likelihood, limits: Orders, regressors: int) -> None:
        self._likelihood, self._limits, self._regressors = likelihood, limits, regressors
        self._descents: dict[Orders, Descent] = {}
        self._penalties: dict[Orders, float] = {}
        self._beaten: set[Orders] = set()
        self._best, self._bar = Orders(constant=limits.constant), math.inf

    def run(self, is_short: bool) -> Descent:
        """The best model found."""
        constant = self._limits.constant
        usual = (1, 1, 0, 0) if is_short else (2, 2, 1, 1)
        starts = [(0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 1), usual]
        first = [Orders(*map(min, orders, self._limits), constant) for orders in starts]
        while self._improve(list(dict.fromkeys([first[0], Orders(), *first[1:]]))):
            pass
        # As in R, the first moves keep the constant even if white noise without it is ahead.
        centre = self._best._replace(constant=constant)
        while self._improve(list(self._neighbours(centre))):
            centre = self._best
        return self._descent(self._best)

    def _neighbours(self, centre: Orders) -> Iterator[Orders]:
        p, q, P, Q, constant = centre
        most = self._limits
        for ar, ma in MOVES:
            if 0 <= P + ar <= most.P and 0 <= Q + ma <= most.Q:
                yield Orders(p, q, P + ar, Q + ma, constant)
        for ar, ma in MOVES:
            if 0 <= p + ar <= most.p and 0 <= q + ma <= most.q:
                yield Orders(p + ar, q + ma, P, Q, constant)
        if most.constant:
            yield Orders(p, q, P, Q, not constant)

    def _descent(self, orders: Orders) -> Descent:
        if orders not in self._descents:
            self._descents[orders] = Descent(
                self._likelihood, orders, self._limits.width, TOLERANCE
            )
            coefficients = orders.terms + orders.constant + self._regressors
            self._penalties[orders] = aicc_penalty(coefficients, self._likelihood.count)
        return self._descents[orders]

    def _excess(self, descent: Descent) -> float:
        """How far a model's AICc is, so far, above the best."""
        return descent.deviance + self._penalties[descent.orders] - self._bar

    def _improve(self, candidates: list[Orders]) -> bool:
        """Make the first candidate that beats the best the new best, if one does."""
        waiting = [self._descent(orders) for orders in candidates if orders not in self._beaten]
        while waiting := [descent for descent in waiting if not self._is_beaten(descent)]:
            if not (head := waiting[0]).done:
                advance(self._worth_advancing(waiting))
                continue
            self._beaten.add(head.orders)
            if self._is_admissible(head):
                self._best, self._bar = head.orders, head.deviance + self._penalties[head.orders]
                return True
            del waiting[0]
        return False

    def _is_beaten(self, descent: Descent) -> bool:
        if descent.done:
            beaten = not self._excess(descent) < 0
        elif descent.steps >= PATIENCE:
            beaten = self._excess(descent) > OPTIMISM * descent.promise + SLACK
        else:
            beaten = self._penalties[descent.orders] == math.inf
        if beaten:
            self._beaten.add(descent.orders)
        return beaten

    def _worth_advancing(self, waiting: list[Descent]) -> list[Descent]:
        """The first few, up to one that is already winning."""
        chosen, work = [], 0
        for descent in waiting:
            if not descent.done:
                chosen.append(descent)
                work += (descent.orders.terms + 1) * self._likelihood.length
            if work > WORK_PER_CALL or (self._bar < math.inf and self._excess(descent) < 0):
                break
        return chosen

    def _is_admissible(self, descent: Descent) -> bool:
        radii = NEAREST_ROOT, NEAREST_ROOT**self._likelihood.period
        return all(
            has_roots_beyond(polynomial, radius)
            for side in invertible(descent.factors).tolist()
            for polynomial, radius in zip(side, radii, strict=True)
        )
