"""From one entry of the `scoring` option to a scorer."""

import inspect
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import check_scoring, get_scorer_names, make_scorer

from lalite.errors import ConfigurationError, did_you_mean
from lalite.graph.nodes import Node
from lalite.pipeline.operator import Operator
from lalite.pipeline.traits import tags_of
from lalite.search.held_out import HeldOut
from lalite.search.quick_metrics import QUICK_METRICS, Judge

OWN_METRICS = {"classifier": ("accuracy", ClassifierMixin), "regressor": ("r2", RegressorMixin)}
MetricScorer = type(make_scorer(len))


class Measure(NamedTuple):
    """A score, and each row's part in it if that is known."""

    score: float
    row_scores: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Scorer:
    """`source` defines the score. `quick` gives the same value sooner, wherever it applies.

    With no `scoring`, that is only for a last step whose `score` is the one of `mixin`.
    """

    source: Callable[..., Any]
    quick: type[Judge] | None = None
    mixin: type | None = None

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """A trained estimator's score on these rows."""
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        if weights and not self._takes_weights:
            warnings.warn(
                "The scorer takes no sample_weight, so it counts all rows alike.", stacklevel=2
            )
            weights = {}
        score = self.source(estimator, X, y, **weights)
        if np.ndim(score) or np.asarray(score).dtype.kind not in "biuf":
            raise ConfigurationError(
                f"A scorer must return one number, but this one returned a {type(score).__name__}."
                "\nFix: for several metrics, give scoring a dict of scorers."
            )
        return float(score)

    def measure(self, held_out: HeldOut, by_row: bool = False) -> Measure:
        """A fold's score."""
        if quickly := self._measured_quickly(held_out, by_row):
            return quickly
        test = held_out.test
        y, weight = deepcopy(test.y), deepcopy(test.weight)
        if isinstance(self.source, MetricScorer):  # it only hands X to the estimator
            return Measure(self(held_out.operator(), test.X, y, weight))
        return Measure(self(held_out.plain_operator(), deepcopy(test.X), y, weight))

    def _measured_quickly(self, held_out: HeldOut, by_row: bool) -> Measure | None:
        if self.quick is None:
            return None
        fitted, test, final = held_out.fitted, held_out.test, held_out.fitted.final
        if self.mixin and getattr(type(final), "score", None) is not vars(self.mixin)["score"]:
            return None
        method = next(filter(fitted.offers, self.quick.methods), None)
        judge = self.quick.against(test.y, test.weight, getattr(final, "classes_", None))
        if not (method and judge and judge.takes(answers := held_out.answers(method))):
            return None
        # Errors at successive steps of a forecast go together, so only whole folds are compared.
        by_row = by_row and not fitted.offers("forecast")
        return Measure(judge.score(answers), judge.row_scores(answers) if by_row else None)

    @cached_property
    def _takes_weights(self) -> bool:
        metric = self.source._score_func if isinstance(self.source, MetricScorer) else self.source
        parameters = inspect.signature(metric).parameters.values()
        return any(
            each.name == "sample_weight" or each.kind is each.VAR_KEYWORD for each in parameters
        )


def scorer_for(scoring: Any, planned: Node) -> Scorer:
    """The scorer for a name or a callable; for None, the estimator's own `score`."""
    if isinstance(scoring, str) and scoring not in get_scorer_names():
        raise ConfigurationError(
            f"{scoring!r} is not a scorer's name.{did_you_mean(scoring, get_scorer_names())}\n"
            "Fix: pick one from sklearn.metrics.get_scorer_names()."
        )
    try:
        source = check_scoring(Operator.of(planned), scoring)
    except (TypeError, ValueError) as error:
        raise ConfigurationError(f"scoring={scoring!r} cannot be used: {error}") from None
    if scoring is None and (own := OWN_METRICS.get(tags_of(planned).estimator_type)):
        return Scorer(source, QUICK_METRICS[own[0]], own[1])
    return Scorer(source, QUICK_METRICS.get(scoring) if isinstance(scoring, str) else None)
