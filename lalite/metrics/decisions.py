"""Metrics of cut-offs, and of models that decline some rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_consistent_length

from lalite.algorithms.decisions import are_right, positive_position
from lalite.algorithms.scores import Sweep, reaches
from lalite.errors import ConfigurationError
from lalite.metrics.outcomes import Outcomes


def _answered(y_pred: Any, label: Any, classes: Any) -> np.ndarray:
    answers = pd.Series(np.asarray(y_pred, dtype=object))
    known = answers.notna() if classes is None else answers.isin(classes)
    return np.asarray(known & (answers != label))


def coverage(
    y_true: Any, y_pred: Any, *, label: Any = None, classes: Any = None, sample_weight: Any = None
) -> float:
    """The share of rows that were answered: not with None, `label`, or outside of `classes`."""
    check_consistent_length(y_true, y_pred)
    return float(np.average(_answered(y_pred, label, classes), weights=sample_weight))


def answered_accuracy(
    y_true: Any, y_pred: Any, *, label: Any = None, classes: Any = None, sample_weight: Any = None
) -> float:
    """The accuracy on the rows that `coverage` counts; NaN if there is none."""
    return accuracy_among(_answered(y_pred, label, classes), y_true, y_pred, sample_weight)


def accuracy_among(rows: np.ndarray, y_true: Any, y_pred: Any, sample_weight: Any) -> float:
    """The accuracy on the marked rows; NaN if there is none."""
    check_consistent_length(y_true, y_pred, sample_weight)
    weight = rows * (1.0 if sample_weight is None else np.asarray(sample_weight))
    return float(weight @ are_right(y_true, y_pred) / weight.sum()) if weight.any() else np.nan


def _require_share(name: str, level: float) -> None:
    if not 0 <= level <= 1:
        raise ConfigurationError(f"{name} must be a share from 0 to 1, but is {level!r}.")


def _sweep(y: Any, scores: Any, pos_label: Any, classes: Any, weight: Any, user: str) -> Sweep:
    """As in scikit-learn, a single column is the score of `pos_label`."""
    outcomes = Outcomes.of(y, scores, classes, weight)
    if np.size(scores) == len(scores) and positive_position(outcomes.classes, pos_label, user) == 0:
        outcomes = replace(outcomes, scores=-outcomes.scores)
    return outcomes.sweep(pos_label, user)


def precision_at_recall(
    y_true: Any,
    scores: Any,
    recall: float = 0.9,
    *,
    pos_label: Any = None,
    classes: Any = None,
    sample_weight: Any = None,
) -> float:
    """The best precision of any cut-off that has this recall or more."""
    _require_share("recall", recall)
    sweep = _sweep(y_true, scores, pos_label, classes, sample_weight, "precision_at_recall")
    return float(sweep.precision.max(where=reaches(sweep.recall, recall), initial=0.0))


def recall_at_precision(
    y_true: Any,
    scores: Any,
    precision: float = 0.9,
    *,
    pos_label: Any = None,
    classes: Any = None,
    sample_weight: Any = None,
) -> float:
    """The best recall of any cut-off that has this precision or more; 0 if none has."""
    _require_share("precision", precision)
    sweep = _sweep(y_true, scores, pos_label, classes, sample_weight, "recall_at_precision")
    return float(sweep.recall.max(where=reaches(sweep.precision, precision), initial=0.0))
