"""What a forecaster would have said at earlier points of a series."""

from typing import Any

import pandas as pd
from sklearn.base import clone

from lalite.algorithms.forecasting.timeline import Timeline
from lalite.errors import UsageError
from lalite.pipeline.run.rolling import rolling_folds
from lalite.pipeline.run.series import series_batch
from lalite.schemas.wording import shortened


def backtest(
    op: Any,
    X: Any,
    y: Any = None,
    *,
    horizon: int | None = None,
    cv: Any = None,
    level: float | None = None,
) -> pd.DataFrame:
    """A row for each step of each fold: `fold`, `step` (from 1), `actual`, and its forecast.

    The folds are those of a search, and `op` is fitted afresh on the steps before each. If `op` is
    itself a search, so is its choice.
    """
    if not hasattr(op, "forecast"):
        raise UsageError(
            f"backtest needs a forecaster, and {shortened(op)} is not one.\n"
            "Fix: use cross_validate for a table, or Lagged(regressor=...) for a series."
        )
    batch = series_batch(X, y, None, None)
    index = Timeline.of(batch.index).index(0, len(batch))
    pieces = []
    for fold, (train, test) in enumerate(rolling_folds(cv, batch, horizon)):
        past, ahead = batch.rows(train), batch.rows(test)
        series = pd.Series(past.y, index[train[0] : test[0]])
        forecast = clone(op).fit(past.X, series).forecast(len(test), ahead.X, level)
        facts = {"fold": fold, "step": range(1, len(test) + 1), "actual": ahead.y}
        pieces.append(pd.DataFrame(facts, forecast.index).join(forecast))
    return pd.concat(pieces)
