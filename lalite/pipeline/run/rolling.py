"""Folds for a series: each trains on the past, and is tested on the steps that follow it."""

from typing import Any

import numpy as np

from lalite.algorithms.forecasting.timeline import Timeline
from lalite.errors import ConfigurationError, DataError
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import DEFAULT_FOLDS, Fold, cut_folds, require_cv


def rolling_folds(cv: Any, batch: Batch, horizon: Any) -> list[Fold]:
    """Rolling-origin folds of `horizon` steps, or the caller's own if they keep time's order."""
    period = Timeline.of(batch.index).period
    require_cv(cv, fewest=1)
    if cv is None or isinstance(cv, int | np.integer):
        folds = _latest_folds(cv, len(batch), period, horizon)
    elif horizon is not None:
        raise ConfigurationError(
            "horizon and a splitter both set the length of the folds.\n"
            "Fix: give cv a number of folds, or leave horizon out."
        )
    else:
        folds = cut_folds(cv, batch, stratified=False, seed=0)
        _require_ordered(folds)
    known = np.isfinite(batch.y)
    if scorable := [fold for fold in folds if all(known[rows].any() for rows in fold)]:
        return scorable
    raise DataError(
        "Every fold of the backtest is all gaps, so none can be scored.\n"
        "Fix: drop the gaps at the ends of the series."
    )


def _latest_folds(count: Any, length: int, period: int, horizon: Any) -> list[Fold]:
    """Unless more folds are asked for, the first still trains on half of the series."""
    is_whole = isinstance(horizon, int | np.integer) and not isinstance(horizon, bool)
    if horizon is not None and not (is_whole and horizon >= 1):
        raise ConfigurationError(
            f"horizon is the number of steps in each fold, but is {horizon!r}.\n"
            "Fix: give an integer of at least 1, as in horizon=12."
        )
    spare = length // 2
    if horizon is None:
        room = max(spare // (count or DEFAULT_FOLDS), 1)
        horizon = min(room, period if period > 1 else DEFAULT_FOLDS)
    count = count or min(max(spare // horizon, 1), DEFAULT_FOLDS)
    if (first := length - count * horizon) < 2:
        raise DataError(
            f"The series has {length} step(s), too few for {count} fold(s) of {horizon} with "
            "steps to train on.\nFix: give a shorter horizon, a smaller cv, or more values."
        )
    origins = range(first, length, horizon)
    return [(np.arange(origin), np.arange(origin, origin + horizon)) for origin in origins]


def _require_ordered(folds: list[Fold]) -> None:
    for number, (train, test) in enumerate(folds):
        if not (len(train) and len(test)) or (np.diff(np.concatenate([train, test])) != 1).any():
            leaks = len(train) and len(test) and train.max() >= test.min()
            fault = "shuffles the series, or trains on its future" if leaks else "skips steps"
            raise ConfigurationError(
                f"cv {fault} in fold {number}: a forecaster trains on consecutive steps, and is "
                "tested on those just after them.\n"
                "Fix: leave cv out and set horizon=, or use TimeSeriesSplit with no gap."
            )
