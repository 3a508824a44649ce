"""hyperopt's tree of Parzen estimators, asked only about the decisions on a proposal's way."""

import math
import random
from collections import defaultdict
from typing import Any

import numpy as np
from hyperopt import tpe

from lalite.pipeline.search_space import SearchSpace
from lalite.search.base import Search
from lalite.search.clock import Clock
from lalite.search.strategy import Strategy
from lalite.search.task import Task
from lalite.search.trial import Trial
from lalite.space.decisions import answers, decisions, range_of
from lalite.space.draw import Decision, at_random, draw, locate
from lalite.space.forms import Point, Space, Sum

# hyperopt's own defaults.
STARTUP_TRIALS, CANDIDATES, GAMMA, PRIOR_WEIGHT = 20, 24, 0.25, 1.0


class Parzen(Strategy):
    """Picks, for each decision, the candidate that is likeliest among good trials over bad ones."""

    def __init__(self, space: Space) -> None:
        self._space, self._decisions = space, decisions(space)
        self._losses: list[float] = []
        # By label: the trials that made the decision, and the position or index that each took.
        self._history: dict[str, tuple[list[int], list[float]]] = defaultdict(lambda: ([], []))

    def tell(self, trial: Trial) -> None:
        if (trace := locate(self._space, trial.point)) is None:
            return
        for label, answer in trace.items():
            trials, taken = self._history[label]
            domain = range_of(decision := self._decisions[label])
            trials.append(len(self._losses))
            taken.append(domain.position(answer) if domain else answers(decision).index(answer))
        score = trial.outcome.score
        self._losses.append(math.inf if math.isnan(score) else -score)

    def ask(self, rng: random.Random) -> Point:
        if len(self._losses) < STARTUP_TRIALS:
            return draw(self._space, at_random(rng))
        generator = np.random.default_rng(rng.getrandbits(64))
        few = min(math.ceil(GAMMA * math.sqrt(len(self._losses))), tpe.DEFAULT_LF)
        is_good = np.zeros(len(self._losses), dtype=bool)
        is_good[np.argsort(self._losses, kind="stable")[:few]] = True

        def decide(decision: Decision) -> Any:
            trials, taken = self._history[decision.label]
            chosen, seen = is_good[trials], np.array(taken)
            good, bad = seen[chosen], seen[~chosen]
            if domain := range_of(decision):
                return domain.tidy(domain.at(_position(good, bad, generator)))
            listed = answers(decision)
            prior = decision.weights if isinstance(decision, Sum) else np.ones(listed.size)
            return listed.values[_index(np.array(prior), good, bad, generator)]

        return draw(self._space, decide)


def _index(prior: np.ndarray, good: np.ndarray, bad: np.ndarray, rng: np.random.Generator) -> int:
    def chances(seen: np.ndarray) -> np.ndarray:
        weights = tpe.linear_forgetting_weights(len(seen), tpe.DEFAULT_LF)
        counts = np.bincount(seen.astype(int), weights, len(prior))
        smoothed = counts + PRIOR_WEIGHT * len(prior) * prior / prior.sum()
        return np.asarray(smoothed / smoothed.sum())

    below, above = chances(good), chances(bad)
    candidates = rng.choice(len(prior), CANDIDATES, p=below)
    return int(candidates[np.argmax(below[candidates] / above[candidates])])


def _position(good: np.ndarray, bad: np.ndarray, rng: np.random.Generator) -> float:
    below, above = (tpe.adaptive_parzen_normal(seen, PRIOR_WEIGHT, 0.5, 1) for seen in (good, bad))
    # hyperopt's bounded sampler loops in Python; dropping what falls outside draws the same.
    drawn = tpe.GMM1(*below, rng=rng, size=(4 * CANDIDATES,))
    candidates = drawn[(drawn >= 0) & (drawn < 1)][:CANDIDATES]
    gain = tpe.GMM1_lpdf(candidates, *below) - tpe.GMM1_lpdf(candidates, *above)
    return float(candidates[np.argmax(gain)])


class Hyperopt(Search):
    """Search with hyperopt's TPE."""

    def strategy(self, space: SearchSpace, task: Task, clock: Clock) -> Strategy:
        return Parzen(space.form)


class HyperoptClassifier(Hyperopt):
    """`Hyperopt`, for a pipeline that ends in a classifier."""
