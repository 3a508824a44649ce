"""Expected improvement under scikit-learn's Gaussian process."""

import math
import random
from typing import Any

import numpy as np
from scipy import optimize, special, stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from lalite.pipeline.search_space import SearchSpace
from lalite.search.base import Search
from lalite.search.clock import Clock
from lalite.search.heard import listening
from lalite.search.strategy import Strategy
from lalite.search.task import Task
from lalite.search.trial import Trial
from lalite.space.decisions import answers, decisions, range_of
from lalite.space.draw import Decision, Trace, at_random, draw, locate
from lalite.space.forms import Point, Space

STARTUP_TRIALS = 10
RETUNE_EVERY = 10  # trials between fits of the kernel's own parameters
MOST_TRIALS = 200  # that the process is fitted to, as its cost grows with the cube
MOST_LENGTH_SCALES = 100  # past this many columns, all share one
DRAWN, PARENTS, CHILDREN = 100, 5, 30  # candidates: by chance, and near each of the best trials


class Columns:
    """Answers as numbers: a range's position, and a column for each entry of a list."""

    def __init__(self, space: Space) -> None:
        self._places: dict[str, tuple[int, Any, Any]] = {}
        idle: list[float] = []
        for label, decision in decisions(space).items():
            domain = range_of(decision)
            listed = None if domain else answers(decision)
            self._places[label] = len(idle), domain, listed
            idle += [0.0] * listed.size if listed else [0.5]
        self._idle = np.array(idle)  # a row on which no decision is active

    def row(self, trace: Trace) -> np.ndarray:
        """One point's row."""
        row = self._idle.copy()
        for label, answer in trace.items():
            start, domain, listed = self._places[label]
            if domain:
                row[start] = domain.position(answer)
            else:
                row[start + listed.index(answer)] = math.sqrt(0.5)  # two entries are 1 apart
        return row


class ExpectedImprovement(Strategy):
    """Models the scores' ranks, so that a few terrible trials do not hide the good region."""

    def __init__(self, space: Space) -> None:
        self._space, self._columns = space, Columns(space)
        self._traces: list[Trace] = []
        self._rows: list[np.ndarray] = []
        self._scores: list[float] = []
        self._running: dict[bytes, np.ndarray] = {}
        self._started: set[bytes] = set()
        self._kernel: Any = None
        self._tuned_on = 0

    def note_started(self, point: Point) -> None:
        if trace := locate(self._space, point):
            row = self._columns.row(trace)
            self._running[row.tobytes()] = row
            self._started.add(row.tobytes())

    def tell(self, trial: Trial) -> None:
        if trace := locate(self._space, trial.point):
            self._traces.append(trace)
            self._rows.append(self._columns.row(trace))
            self._scores.append(np.nan_to_num(trial.outcome.score, nan=-math.inf))
            self._running.pop(self._rows[-1].tobytes(), None)

    def ask(self, rng: random.Random) -> Point:
        if len(self._scores) < STARTUP_TRIALS:
            return draw(self._space, at_random(rng))
        parents = [self._traces[index] for index in _best_first(self._scores)[:PARENTS]]
        starts: list[dict[str, Any]] = [{}] * DRAWN + parents * CHILDREN
        candidates = [self._near(start, rng) for start in starts]
        rows = np.array([self._columns.row(trace) for _, trace in candidates])
        with listening():  # that a kernel's parameter is at its bound is of no interest
            gain = self._expected_gain(rows)
        gain[[row.tobytes() in self._started for row in rows]] = -1
        return candidates[int(np.argmax(gain))][0]

    def _near(self, parent: Trace, rng: random.Random) -> tuple[Point, Trace]:
        """A point that keeps most of the parent's answers, and leaves the rest to chance."""
        trace: Trace = {}
        chance = at_random(rng)
        rate, spread = 2 / (len(parent) + 2), rng.choice((0.03, 0.1, 0.3))

        def decide(decision: Decision) -> Any:
            label, domain = decision.label, range_of(decision)
            if label in parent and rng.random() > rate:
                trace[label] = parent[label]
            elif label in parent and domain:
                position = rng.gauss(domain.position(parent[label]), spread)
                trace[label] = domain.tidy(domain.at(position))
            else:
                trace[label] = chance(decision)
            return trace[label]

        return draw(self._space, decide), trace

    def _expected_gain(self, candidates: np.ndarray) -> np.ndarray:
        if (count := len(self._scores) // RETUNE_EVERY * RETUNE_EVERY) != self._tuned_on:
            self._kernel, self._tuned_on = _tuned_kernel(*self._training(count)), count
        rows, targets = self._training(len(self._scores))
        # Taking running trials to be mediocre keeps parallel proposals apart.
        rows = np.vstack([rows, *self._running.values()])
        targets = np.append(targets, np.zeros(len(self._running)))
        process = GaussianProcessRegressor(self._kernel, optimizer=None).fit(rows, targets)
        mean, spread = process.predict(candidates, return_std=True)
        spread = np.sqrt(np.maximum(spread**2 - self._kernel.k2.noise_level, 1e-12))
        lead = (mean - process.predict(rows).max()) / spread
        return np.asarray(spread * (lead * special.ndtr(lead) + stats.norm.pdf(lead)))

    def _training(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Of the first `count` trials the best and the latest, with ranks as normal scores."""
        scores, half = np.array(self._scores[:count]), MOST_TRIALS // 2
        kept = np.arange(count)
        if count > MOST_TRIALS:
            kept = np.union1d(_best_first(scores)[:half], kept[-half:])
        targets = special.ndtri((stats.rankdata(scores[kept]) - 0.5) / len(kept))
        return np.array([self._rows[index] for index in kept]), targets


def _best_first(scores: Any) -> np.ndarray:
    return np.argsort(np.negative(scores), kind="stable")


def _tuned_kernel(rows: np.ndarray, targets: np.ndarray) -> Any:
    """The likeliest kernel, held near its start by a prior, since there are few trials to go on."""
    width = rows.shape[1]
    length = 0.5 * width**0.25
    lengths = np.full(width, length) if width <= MOST_LENGTH_SCALES else length
    kernel = ConstantKernel(1.0) * Matern(lengths, nu=2.5) + WhiteKernel(0.02)

    def maximize_posterior(unlikelihood: Any, start: np.ndarray, bounds: Any) -> tuple[Any, float]:
        def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = unlikelihood(theta)
            return value + np.sum((theta - start) ** 2) / 2, gradient + theta - start

        found = optimize.minimize(
            loss, start, jac=True, bounds=bounds, method="L-BFGS-B", options={"maxiter": 15}
        )
        return found.x, found.fun

    return GaussianProcessRegressor(kernel, optimizer=maximize_posterior).fit(rows, targets).kernel_


class GaussianProcessSearch(Search):
    """Search by Bayesian optimization with a Gaussian process."""

    def strategy(self, space: SearchSpace, task: Task, clock: Clock) -> Strategy:
        return ExpectedImprovement(space.form)
