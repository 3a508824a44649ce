"""hyperopt's tree of Parzen estimators, asked only about the decisions on a proposal's way."""

import math
import random
from collections import defaultdict
from typing import Any

import numpy as np
from hyperopt import tpe

from lalite.pipeline.search_space import SearchSpace
from lalite.schemas.domains import Range, Values
from lalite.search.base import Search
from lalite.search.strategy import Strategy
from lalite.space.draw import Decision, at_random, draw, locate
from lalite.space.forms import Point, Space, Sum

# hyperopt's own defaults.
STARTUP_TRIALS, CANDIDATES, GAMMA, PRIOR_WEIGHT = 20, 24, 0.25, 1.0


class Parzen(Strategy):
    """Picks, for each decision, the candidate that is likeliest among good trials over bad ones."""

    def __init__(self, space: Space, seed: int) -> None:
        self._space = space
        self._at_random = at_random(random.Random(seed + 1))
        self._rng = np.random.default_rng(seed)
        self._losses: list[float] = []
        self._answers: dict[str, list[tuple[int, Any]]] = defaultdict(list)

    def tell(self, point: Point, score: float) -> None:
        for label, answer in (locate(self._space, point) or {}).items():
            self._answers[label].append((len(self._losses), answer))
        self._losses.append(math.inf if math.isnan(score) else -score)

    def ask(self) -> Point:
        if len(self._losses) < STARTUP_TRIALS:
            return draw(self._space, self._at_random)
        few = min(math.ceil(GAMMA * math.sqrt(len(self._losses))), tpe.DEFAULT_LF)
        best = set(np.argsort(self._losses, kind="stable")[:few].tolist())

        def decide(decision: Decision) -> Any:
            answers = self._answers[decision.label]
            good = [answer for trial, answer in answers if trial in best]
            bad = [answer for trial, answer in answers if trial not in best]
            if isinstance(decision, Sum):
                return self._index(np.array(decision.weights), good, bad)
            if isinstance(domain := decision.domain, Values):
                indices = ([domain.index(value) for value in side] for side in (good, bad))
                return domain.values[self._index(np.ones(domain.size), *indices)]
            return self._number(domain, good, bad)

        return draw(self._space, decide)

    def _index(self, prior: np.ndarray, good: list[int], bad: list[int]) -> int:
        def chances(seen: list[int]) -> np.ndarray:
            weights = tpe.linear_forgetting_weights(len(seen), tpe.DEFAULT_LF)
            counts = np.bincount(np.array(seen, dtype=int), weights, len(prior))
            smoothed = counts + PRIOR_WEIGHT * len(prior) * prior / prior.sum()
            return np.asarray(smoothed / smoothed.sum())

        below, above = chances(good), chances(bad)
        candidates = self._rng.choice(len(prior), CANDIDATES, p=below)
        return int(candidates[np.argmax(below[candidates] / above[candidates])])

    def _number(self, domain: Range, good: list[float], bad: list[float]) -> Any:
        below, above = (
            tpe.adaptive_parzen_normal([domain.position(v) for v in side], PRIOR_WEIGHT, 0.5, 1.0)
            for side in (good, bad)
        )
        candidates = tpe.GMM1(*below, low=0, high=1, rng=self._rng, size=(CANDIDATES,))
        gain = tpe.GMM1_lpdf(candidates, *below, 0, 1) - tpe.GMM1_lpdf(candidates, *above, 0, 1)
        return domain.tidy(domain.at(float(candidates[np.argmax(gain)])))


class Hyperopt(Search):
    """Search with hyperopt's TPE."""

    def strategy(self, space: SearchSpace, seed: int) -> Strategy:
        return Parzen(space.form, seed)


class HyperoptClassifier(Hyperopt):
    """`Hyperopt`, for a pipeline that ends in a classifier."""
