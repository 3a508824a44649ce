"""Metrics, the scorers that name them, scores by slice, and learning curves."""

from lalite.metrics.calibration import (
    brier_parts,
    brier_score,
    expected_calibration_error,
    reliability_table,
)
from lalite.metrics.decisions import (
    answered_accuracy,
    coverage,
    precision_at_recall,
    recall_at_precision,
)
from lalite.metrics.diagnosis import diagnose
from lalite.metrics.forecasting import mase, smape
from lalite.metrics.neutral import neutral_class, outer_accuracy
from lalite.metrics.scorers import get_scorer, get_scorer_names
from lalite.metrics.slices import by_slice

__all__ = [
    "answered_accuracy",
    "brier_parts",
    "brier_score",
    "by_slice",
    "coverage",
    "diagnose",
    "expected_calibration_error",
    "get_scorer",
    "get_scorer_names",
    "mase",
    "neutral_class",
    "outer_accuracy",
    "precision_at_recall",
    "recall_at_precision",
    "reliability_table",
    "smape",
]
