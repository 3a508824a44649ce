"""How well probabilities match what happens.

Each function takes `predict_proba`'s answer, or for two classes its second column. `classes`
names the columns; by default they are the labels in `y_true`, sorted.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lalite.errors import ConfigurationError
from lalite.metrics.outcomes import Outcomes


class BrierParts(NamedTuple):
    """`score` is exactly `reliability - resolution + uncertainty`, and no part is negative."""

    score: float
    reliability: float
    resolution: float
    uncertainty: float


def _squared_error(outcomes: Outcomes, probabilities: np.ndarray) -> float:
    errors = outcomes.weight @ (probabilities - outcomes.occurred) ** 2
    return float(errors.sum() / outcomes.weight.sum())


def brier_score(
    y_true: Any, probabilities: Any, *, classes: Any = None, sample_weight: Any = None
) -> float:
    """The mean squared error of the second of two classes' probability, or summed over many."""
    outcomes = Outcomes.of_probabilities(y_true, probabilities, classes, sample_weight)
    return _squared_error(outcomes, outcomes.scores)


def brier_parts(
    y_true: Any, probabilities: Any, *, classes: Any = None, sample_weight: Any = None
) -> BrierParts:
    """The Brier score and its parts, with bins chosen by isotonic regression.

    Reliability is what calibration could remove; resolution is what the ranking gains over the
    base rate; uncertainty is the base rate's own score.
    """
    from sklearn.isotonic import IsotonicRegression

    outcomes = Outcomes.of_probabilities(y_true, probabilities, classes, sample_weight)
    occurred, weight = outcomes.occurred, outcomes.weight
    rates = [
        IsotonicRegression().fit_transform(column, happened, sample_weight=weight)
        for column, happened in zip(outcomes.scores.T, occurred.T, strict=True)
    ]
    score = _squared_error(outcomes, outcomes.scores)
    uncertainty = _squared_error(outcomes, np.average(occurred, axis=0, weights=weight))
    calibrated = min(_squared_error(outcomes, np.column_stack(rates)), score, uncertainty)
    return BrierParts(score, score - calibrated, uncertainty - calibrated, uncertainty)


def reliability_table(
    y_true: Any,
    probabilities: Any,
    *,
    bins: int = 10,
    classes: Any = None,
    sample_weight: Any = None,
) -> pd.DataFrame:
    """For each of equally wide bins that holds rows: `predicted`, `observed` and `count`.

    With two classes these are of the second; with more, of each row's likeliest.
    """
    if not isinstance(bins, int | np.integer) or bins < 1:
        raise ConfigurationError(f"bins must be an integer >= 1, but is {bins!r}.")
    outcomes = Outcomes.of_probabilities(y_true, probabilities, classes, sample_weight)
    claimed, came_true = outcomes.claims()
    which = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], claimed)
    count, predicted, observed = (
        np.bincount(which, outcomes.weight * values) for values in (1, claimed, came_true)
    )
    filled = np.flatnonzero(count)
    count = count[filled]
    columns = {"predicted": predicted[filled] / count, "observed": observed[filled] / count}
    return pd.DataFrame({**columns, "count": count}, index=pd.Index(filled, name="bin"))


def expected_calibration_error(
    y_true: Any,
    probabilities: Any,
    *,
    bins: int = 10,
    classes: Any = None,
    sample_weight: Any = None,
) -> float:
    """The mean gap between predicted and observed rates, over the rows of `reliability_table`."""
    table = reliability_table(
        y_true, probabilities, bins=bins, classes=classes, sample_weight=sample_weight
    )
    return float(np.average(abs(table["predicted"] - table["observed"]), weights=table["count"]))
