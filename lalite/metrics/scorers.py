"""The names that `scoring` takes: lalite's own, and scikit-learn's. Higher is always better."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.metrics._scorer import _Scorer

from lalite.errors import ConfigurationError, did_you_mean
from lalite.metrics import forecasting
from lalite.metrics.calibration import brier_parts, brier_score, expected_calibration_error
from lalite.metrics.decisions import (
    answered_accuracy,
    coverage,
    precision_at_recall,
    recall_at_precision,
)
from lalite.metrics.neutral import outer_accuracy

PROBABILITIES = "predict_proba"
ANY_SCORES = ("decision_function", "predict_proba")
NAME_BY_ABBREVIATION = {
    "auc": "roc_auc",
    "mae": "neg_mean_absolute_error",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
}
WITH_LEVEL = re.compile(r"(precision_at_recall|recall_at_precision)_(0?\.\d+|1(?:\.0*)?)")


class ClassScorer(_Scorer):
    """A scorer that tells its metric the model's classes, since a fold's labels may lack one."""

    def _score(self, method_caller: Any, estimator: Any, X: Any, y_true: Any, **given: Any) -> Any:
        wanted = self._response_method
        methods = [wanted] if isinstance(wanted, str) else wanted
        method = next((each for each in methods if hasattr(estimator, each)), methods[-1])
        answers = getattr(estimator, method)(X)
        arguments = {"classes": estimator.classes_, **self._kwargs, **given}
        return self._sign * self._score_func(y_true, answers, **arguments)


def _brier_part(
    y_true: Any, probabilities: Any, *, part: str, classes: Any, sample_weight: Any = None
) -> float:
    parts = brier_parts(y_true, probabilities, classes=classes, sample_weight=sample_weight)
    return float(getattr(parts, part))


def _log_loss(y_true: Any, probabilities: Any, *, classes: Any, sample_weight: Any = None) -> float:
    labels = classes if np.ndim(y_true) == 1 else None
    return float(
        metrics.log_loss(y_true, probabilities, sample_weight=sample_weight, labels=labels)
    )


@cache
def own_scorers() -> dict[str, Any]:
    """lalite's scorers by name."""
    return {
        "neg_log_loss": ClassScorer(_log_loss, -1, {}, PROBABILITIES),
        "neg_brier_score": ClassScorer(brier_score, -1, {}, PROBABILITIES),
        "neg_brier_reliability": ClassScorer(
            _brier_part, -1, {"part": "reliability"}, PROBABILITIES
        ),
        "brier_resolution": ClassScorer(_brier_part, 1, {"part": "resolution"}, PROBABILITIES),
        "neg_brier_uncertainty": ClassScorer(
            _brier_part, -1, {"part": "uncertainty"}, PROBABILITIES
        ),
        "neg_expected_calibration_error": ClassScorer(
            expected_calibration_error, -1, {}, PROBABILITIES
        ),
        "precision_at_recall": ClassScorer(precision_at_recall, 1, {}, ANY_SCORES),
        "recall_at_precision": ClassScorer(recall_at_precision, 1, {}, ANY_SCORES),
        "coverage": ClassScorer(coverage, 1, {}),
        "answered_accuracy": ClassScorer(answered_accuracy, 1, {}),
        "outer_accuracy": metrics.make_scorer(outer_accuracy),
        **forecasting.SCORERS,
    }


def get_scorer_names() -> list[str]:
    """Every name that `scoring` takes."""
    return sorted({*own_scorers(), *metrics.get_scorer_names()})


def get_scorer(name: str) -> Any:
    """The scikit-learn scorer of this name. A level may follow: `precision_at_recall_0.8`."""
    if found := WITH_LEVEL.fullmatch(name):
        metric, level = found.groups()
        arguments = {metric.rpartition("_")[2]: float(level)}
        return ClassScorer(own_scorers()[metric]._score_func, 1, arguments, ANY_SCORES)
    if name in own_scorers():
        return own_scorers()[name]
    if name not in (known := get_scorer_names()):
        advice = did_you_mean(NAME_BY_ABBREVIATION.get(name.lower(), name), known)
        raise ConfigurationError(
            f"{name!r} is not a scorer's name.{advice}\n"
            "Fix: pick one from lalite.metrics.get_scorer_names()."
        )
    return metrics.get_scorer(name)


def scorer_for(scoring: Any, estimator: Any) -> Callable[..., float]:
    """The scorer for a name or a callable; for None, the estimator's own `score`."""
    if isinstance(scoring, str):
        return get_scorer(scoring)
    try:
        return metrics.check_scoring(estimator, scoring)
    except (TypeError, ValueError) as error:
        raise ConfigurationError(f"scoring={scoring!r} cannot be used: {error}") from None
