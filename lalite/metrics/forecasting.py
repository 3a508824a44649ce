"""Errors of a forecast that can be compared across series. Steps with no true value are skipped."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lalite.errors import ConfigurationError, DataError
from lalite.graph.nodes import Node
from lalite.pipeline.forecasting import history
from lalite.pipeline.run.series import is_forecaster


def _known_pairs(y_true: Any, y_pred: Any) -> tuple[np.ndarray, np.ndarray]:
    actual, forecast = (np.asarray(each, dtype=float).reshape(-1) for each in (y_true, y_pred))
    if len(actual) != len(forecast) or not (known := ~np.isnan(actual)).any():
        raise DataError(
            f"There are {np.isfinite(actual).sum()} known true value(s) in {len(actual)} step(s), "
            f"and {len(forecast)} forecast(s).\nFix: give a forecast for each true value, as in "
            "forecast(h)['mean']."
        )
    return actual[known], forecast[known]


def smape(y_true: Any, y_pred: Any) -> float:
    """The symmetric mean absolute percentage error, from 0 to 200. Two zeros agree."""
    actual, forecast = _known_pairs(y_true, y_pred)
    sizes = np.abs(actual) + np.abs(forecast)
    return float(200 * np.mean(np.abs(actual - forecast) / np.where(sizes == 0, 1, sizes)))


def mase(y_true: Any, y_pred: Any, y_train: Any, period: int = 1) -> float:
    """The mean absolute error, over that of repeating the value `period` steps back in `y_train`.

    Where that baseline makes no error, or has no two steps to compare, the last value stands in,
    and failing that the error is left unscaled.
    """
    if not isinstance(period, int | np.integer) or period < 1:
        raise ConfigurationError(
            f"period must be an integer >= 1, but is {period!r}.\nFix: period=12 suits months."
        )
    actual, forecast = _known_pairs(y_true, y_pred)
    past = np.asarray(y_train, dtype=float).reshape(-1)
    errors = np.abs(actual - forecast).mean()
    for lag in (period, 1):
        changes = np.abs(past[lag:] - past[:-lag])
        if np.nansum(changes) > 1e-12 * np.nansum(np.abs(past)):
            return float(errors / np.nanmean(changes))
    return float(errors)


def neg_smape(estimator: Any, X: Any, y: Any) -> float:
    """Minus the sMAPE, as greater scores are better."""
    return -smape(y, estimator.predict(X))


def neg_mase(estimator: Any, X: Any, y: Any) -> float:
    """Minus the MASE. The period comes from the dates, so it is the same for every candidate."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not hasattr(estimator, "plot_forecast"):
        raise ConfigurationError(
            f"MASE is scaled by a forecaster's series, and {estimator!r} has none.\n"
            "Fix: use 'neg_mean_absolute_error' or 'smape'."
        )
    model = estimator.trained_model("be scored")
    period = model.runner.final.series_.timeline.period
    return -mase(y, estimator.predict(X), history(model), period)


SCORERS: dict[str, Callable[..., float]] = {
    "mase": neg_mase,
    "neg_mase": neg_mase,
    "smape": neg_smape,
    "neg_smape": neg_smape,
}


def series_scoring(scoring: Any, planned: Node) -> Any:
    """The scorer for one of these names, or MASE for a forecaster with none; else `scoring`."""
    if scoring is None and is_forecaster(planned):
        return neg_mase
    return SCORERS.get(scoring, scoring) if isinstance(scoring, str) else scoring
