"""The stepwise search of Hyndman and Khandakar (2008), with R's order of moves and its limits."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from lalite.algorithms.forecasting.arima.descent import COARSE, FINE, Descent, advance, first_step
from lalite.algorithms.forecasting.arima.factors import Orders, has_roots_beyond
from lalite.algorithms.forecasting.arima.likelihood import Likelihood

MOVES = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
# A model with a root nearer to the unit circle than this forecasts erratically.
NEAREST_ROOT = 1.01
# A candidate is dropped once it would lose even with this many times the gain that its next step
# promises, and some slack. Where roots may cancel, a long ridge can hide more gain.
OPTIMISM, SLACK, MIXED_SLACK = 3.0, 1.0, 3.0
# So is one that after this many steps, and with this little promise, has a root this near.
STUCK_STEPS, STUCK_PROMISE, STUCK_ROOT = 6, 0.1, 1.005
# About as many steps of series as one call evaluates in the time of its own overhead.
WORK_PER_CALL = 2500


def aicc_penalty(coefficients: int, count: int) -> float:
    """What AICc adds to the deviance; infinite where there are too few values to tell."""
    estimated = coefficients + 1
    spare = count - estimated - 1
    return 2 * estimated * count / spare if spare > 0 else math.inf


@dataclass(eq=False)
class Candidate:
    """A model as far as it has been fitted. Once `is_out`, it can never be the next best."""

    descent: Descent
    penalty: float
    slack: float
    is_out: bool

    @property
    def aicc(self) -> float:
        """The AICc so far."""
        return self.descent.deviance + self.penalty

    def may_beat(self, bar: float) -> bool:
        """Whether it is still worth a step. The bar only falls, so a no is final."""
        descent = self.descent
        if self.is_out or not descent.steps:
            return not self.is_out
        hope = 0.0 if descent.done else OPTIMISM * descent.promise + self.slack
        is_slow = descent.steps >= STUCK_STEPS and descent.promise < STUCK_PROMISE
        self.is_out = not self.aicc - hope < bar or (is_slow and not self.keeps_off(STUCK_ROOT))
        return not self.is_out

    def keeps_off(self, nearest: float) -> bool:
        """Whether all the roots, as those of polynomials in single steps, are beyond a radius."""
        radii = nearest, nearest**self.descent.likelihood.period
        return all(
            has_roots_beyond(polynomial, radius)
            for side in self.descent.factors[..., : self.descent.orders.width].tolist()
            for polynomial, radius in zip(side, radii, strict=True)
        )


class Stepwise:
    """Moves to the first neighbour with a lower AICc, until none has one.

    Neighbours are fitted side by side but judged in order, so the path is that of fitting each in
    turn.
    """

    def __init__(self, likelihood: Likelihood, limits: Orders, regressors: int) -> None:
        self._likelihood, self._limits, self._regressors = likelihood, limits, regressors
        self._candidates: dict[Orders, Candidate] = {}
        self._best, self._bar = Orders(constant=limits.constant), math.inf

    def run(self, is_short: bool) -> Descent:
        """The best model found; white noise if the series is too short to compare any."""
        constant = self._limits.constant
        usual = (1, 1, 0, 0) if is_short else (2, 2, 1, 1)
        starts = [(1, 0, 1, 0), (0, 1, 0, 1), usual]
        first = [Orders._make([*map(min, orders, self._limits), constant]) for orders in starts]
        plain = self._candidate(self._best, None).descent
        if self._candidates[self._best].is_out or self._likelihood.is_exact:
            advance([plain])
            return plain
        first = list(dict.fromkeys([self._best, Orders(), *first]))
        while self._improve([self._candidate(orders, None) for orders in first]):
            pass
        # As in R, the first moves keep the constant even if white noise without it is ahead.
        centre = self._best._replace(constant=constant)
        while True:
            best = self._candidates[self._best].descent
            if not self._improve([self._candidate(each, best) for each in self._around(centre)]):
                best.finish(FINE)
                return best
            centre = self._best

    def _around(self, centre: Orders) -> Iterator[Orders]:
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

    def _candidate(self, orders: Orders, neighbour: Descent | None) -> Candidate:
        """The part of a model, seasonal or not, that it shares with its neighbour starts there.

        The part that changes starts from white noise, as in R, and so tends to R's peak.
        """
        if orders in self._candidates:
            return self._candidates[orders]
        likelihood, fresh = self._likelihood, orders
        start = first_step(likelihood, orders)
        if neighbour and neighbour.orders.constant == orders.constant:
            ours, theirs = orders.p + orders.q, neighbour.orders.p + neighbour.orders.q
            if orders[:2] == neighbour.orders[:2]:
                start[:ours], fresh = neighbour.position[:theirs], Orders(0, 0, *orders[2:])
            elif orders[2:4] == neighbour.orders[2:4]:
                start[ours:], fresh = neighbour.position[theirs:], Orders(*orders[:2])
        penalty = aicc_penalty(orders.terms + orders.constant + self._regressors, likelihood.count)
        descent = Descent(likelihood, orders, self._limits.width, COARSE, start)
        slack = MIXED_SLACK if fresh.is_mixed else SLACK
        self._candidates[orders] = Candidate(descent, penalty, slack, penalty == math.inf)
        return self._candidates[orders]

    def _improve(self, waiting: list[Candidate]) -> bool:
        """Make the first candidate that beats the best the new best, if one does."""
        while waiting := [each for each in waiting if each.may_beat(self._bar)]:
            if not (head := waiting[0]).descent.done:
                advance(self._worth_advancing(waiting))
                continue
            head.is_out = True
            if head.keeps_off(NEAREST_ROOT):
                self._best, self._bar = head.descent.orders, head.aicc
                return True
        return False

    def _worth_advancing(self, waiting: list[Candidate]) -> list[Descent]:
        """The first few, up to one that is already winning."""
        chosen, work = [], 0
        for candidate in waiting:
            if not (descent := candidate.descent).done:
                chosen.append(descent)
                work += (descent.orders.terms + 1) * self._likelihood.length
            if work > WORK_PER_CALL or candidate.aicc < self._bar < math.inf:
                break
        return chosen
