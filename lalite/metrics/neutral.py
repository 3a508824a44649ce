"""A class for the marginal cases, so that a model is not made to guess at them."""

from typing import Any

import numpy as np
import pandas as pd

from lalite.algorithms.tables import as_table
from lalite.errors import ConfigurationError, DataError, listed
from lalite.metrics.decisions import accuracy_among

CLASSES = LOW, NEUTRAL, HIGH = "low", "neutral", "high"


def neutral_class(y: Any, low: float, high: float) -> Any:
    """Grades as classes: "low" up to and with `low`, "high" from `high` on, "neutral" between.

    A Series keeps its index and name.
    """
    if not low < high:
        raise ConfigurationError(
            f"low must be below high, but they are {low!r} and {high!r}.\n"
            "Fix: give the last grade that is low, then the first that is high."
        )
    y = as_table(y)
    grades = pd.to_numeric(pd.Series(y), errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if unknown := np.isnan(grades).sum():
        raise DataError(
            f"{unknown} of the grades are missing or not numbers.\nFix: drop those rows first."
        )
    labels = np.array(CLASSES, dtype=object)[1 - (grades <= low) + (grades >= high)]
    return pd.Series(labels, y.index, name=y.name) if isinstance(y, pd.Series) else labels


def outer_accuracy(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The accuracy on the rows that are truly "low" or "high". To call one neutral is wrong."""
    truth = np.asarray(y_true, dtype=object).reshape(-1)
    if others := [label for label in pd.unique(truth) if label not in CLASSES]:
        raise DataError(
            f"outer_accuracy judges the classes {listed(map(repr, CLASSES))}, but y holds "
            f"{listed(map(repr, others))}.\nFix: make y with lalite.neutral_class."
        )
    return accuracy_among(truth != NEUTRAL, truth, y_pred, sample_weight)
