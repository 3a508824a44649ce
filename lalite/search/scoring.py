"""From one entry of the `scoring` option to a scorer."""

import inspect
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import make_scorer

from lalite.errors import ConfigurationError
from lalite.graph.nodes import Node, edge_leaves
from lalite.metrics import scorers
from lalite.metrics.forecasting import series_scoring
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.traits import tags_of
from lalite.search.held_out import HeldOut
from lalite.search.quick_metrics import QUICK_METRICS, Judge

OWN_METRICS = {"classifier": ("accuracy", ClassifierMixin), "regressor": ("r2", RegressorMixin)}
SAMPLE = 200
OTHER_CLASSES = {
    "roc_auc": "for more than two classes, use 'roc_auc_ovr'",
    **{
        name: f"use '{name}_macro', or name a class: make_scorer({name}_score, pos_label=...)"
        for name in ("f1", "jaccard", "precision", "recall")
    },
}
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
    name: str | None = None

    def check(self, planned: Node, batch: Batch) -> None:
        """Refuse a named metric that can score no model of this target."""
        self._require_answers(planned)
        kind, y = tags_of(planned).estimator_type, batch.y
        is_checkable = self.name and isinstance(self.source, MetricScorer) and kind in OWN_METRICS
        if not is_checkable or np.ndim(y) != 1 or pd.isna(y).any():
            return
        classes = pd.unique(y) if kind == "classifier" else None
        if (self.quick and self.quick.suits(y, classes)) or (
            classes is not None and len(classes) < 2
        ):
            return
        from sklearn.dummy import DummyClassifier, DummyRegressor

        y = y[:SAMPLE] if classes is None else np.concatenate([classes, y[:SAMPLE]])
        X, dummy = np.zeros((len(y), 1)), DummyRegressor() if classes is None else DummyClassifier()
        try:
            with warnings.catch_warnings(action="ignore"):
                self.source(dummy.fit(X, y), X, y)
        except ValueError as error:
            fix = OTHER_CLASSES.get(str(self.name)) if classes is not None else None
            raise ConfigurationError(
                f"scoring={self.name!r} cannot score a {kind} of this target: {error}\n"
                f"Fix: {fix or 'choose a metric that suits the target'}."
            ) from None

    def _require_answers(self, planned: Node) -> None:
        """scikit-learn's metrics of labels cannot read the None of a declined row."""
        is_theirs = self.name and self.name not in scorers.own_scorers()
        of_labels = is_theirs and getattr(self.source, "_response_method", None) == "predict"
        for leaf in edge_leaves(planned, -1) if of_labels and self.name != "accuracy" else ():
            if (label := leaf.spec.overlay.get("declinesWith")) and leaf.values[label] is None:
                raise ConfigurationError(
                    f"scoring={self.name!r} cannot score the rows that {leaf.spec.name} declines.\n"
                    "Fix: score by 'answered_accuracy' or 'coverage', or give "
                    f"{leaf.spec.name} a {label} for those rows."
                )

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

    @property
    def may_inspect(self) -> bool:
        """Whether this is the user's own function, which may look at anything in a model."""
        return not (self.name or self.mixin or isinstance(self.source, MetricScorer))

    @cached_property
    def _takes_weights(self) -> bool:
        metric = self.source._score_func if isinstance(self.source, MetricScorer) else self.source
        parameters = inspect.signature(metric).parameters.values()
        return any(
            each.name == "sample_weight" or each.kind is each.VAR_KEYWORD for each in parameters
        )


def scorer_for(scoring: Any, planned: Node) -> Scorer:
    """The scorer for a name or a callable; for None, the estimator's own `score`."""
    name = scoring if isinstance(scoring, str) else None
    scoring = series_scoring(scoring, planned)
    source = scorers.scorer_for(scoring, Operator.of(planned))
    if callable(scoring):
        _require_scorer_signature(scoring)
    if scoring is None and (own := OWN_METRICS.get(tags_of(planned).estimator_type)):
        return Scorer(source, QUICK_METRICS[own[0]], own[1])
    return Scorer(source, QUICK_METRICS.get(name or ""), name=name)


def _require_scorer_signature(scoring: Callable[..., Any]) -> None:
    try:
        inspect.signature(scoring).bind("estimator", "X", "y")
    except TypeError:
        raise ConfigurationError(
            f"scoring={scoring!r} cannot be called as scoring(estimator, X, y).\n"
            "Fix: wrap a metric of true and predicted values in sklearn.metrics.make_scorer."
        ) from None
