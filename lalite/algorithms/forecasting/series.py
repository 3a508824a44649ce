"""A series with its regressors and its timeline, read from what the caller gave."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lalite.algorithms.forecasting.timeline import Timeline, is_dated, shown, with_dates_parsed
from lalite.algorithms.tables import as_table, column_kinds, column_names, dense, kind_of
from lalite.errors import DataError, listed


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """`values` may have gaps. `regressors` has a row for each step and a column for each name."""

    values: np.ndarray
    regressors: np.ndarray
    names: tuple[str, ...]
    timeline: Timeline

    @classmethod
    def of(cls, X: Any, y: Any, index: pd.Index | None, names: Any = None) -> "TimeSeries":
        """Check a series and its regressors, as `unpacked` gives them."""
        values = read_history(y)
        regressors = read_regressors(X, len(values))
        names = column_names(X) if names is None else names
        names = [f"x{i}" for i in range(regressors.shape[1])] if names is None else names
        return cls(values, regressors, tuple(names), Timeline.of(index))

    def __len__(self) -> int:
        return len(self.values)

    def span(self) -> slice:
        """The steps from the first value that is known to the last."""
        known = ~np.isnan(self.values)
        return slice(int(known.argmax()), len(known) - int(known[::-1].argmax()))

    def labelled(self, values: np.ndarray) -> pd.Series:
        """A value for each step, under the series' own index."""
        return pd.Series(values, self.timeline.index(0, len(self)), copy=True)

    def without_regressors(self) -> "TimeSeries":
        """The same series alone."""
        return replace(self, regressors=self.regressors[:, :0], names=())

    def next_regressors(self, X: Any, steps: int) -> np.ndarray:
        """The regressors of the steps that follow, in the order of training."""
        self.timeline.require_continued(len(self), X, "X")
        if not self.names:
            return np.empty((steps, 0))
        require_given(X, self.names, steps)
        X = as_table(X)
        if isinstance(X, pd.DataFrame) and set(self.names) <= set(X.columns):
            X = X[list(self.names)]
        regressors = read_regressors(X, steps)
        is_misnamed = (given := column_names(X)) is not None and tuple(given) != self.names
        if regressors.shape[1] != len(self.names) or (is_misnamed and self.names[0] != "x0"):
            raise DataError(
                f"X must have the {len(self.names)} regressor(s) of the fit: "
                f"{listed(map(repr, self.names))}.\nFix: give those columns."
            )
        return regressors

    def extended(self, y: Any, X: Any) -> "TimeSeries":
        """The series with these steps after its last."""
        self.timeline.require_continued(len(self), y, "the new values")
        values = read_values([y] if np.isscalar(y) else y)
        regressors = np.concatenate([self.regressors, self.next_regressors(X, len(values))])
        return replace(self, values=np.concatenate([self.values, values]), regressors=regressors)


def require_given(X: Any, names: Any, steps: int) -> None:
    """Refuse to go on without the regressors' future values."""
    if X is None:
        raise DataError(
            f"The fit used the regressor(s) {listed(map(repr, names))}, so their future values are "
            f"needed.\nFix: pass X with a row for each of the {steps} new step(s)."
        )


def unpacked(X: Any, y: Any) -> tuple[Any, Any, pd.Index | None]:
    """The regressors, the series and its index, from the arguments of `fit(y)` or `fit(X, y)`."""
    X, y = (None, X) if y is None else (X, y)
    indexes = [each.index for each in (y, X) if isinstance(each, pd.Series | pd.DataFrame)]
    indexes = list(map(with_dates_parsed, indexes))
    dated = list(filter(is_dated, indexes))
    if len(dated) == 2 and len(X) == len(y) and len(wrong := np.flatnonzero(dated[0] != dated[1])):
        raise DataError(
            f"X and y have different dates: row {wrong[0]} is at {shown(dated[1][wrong[0]])} in X "
            f"and at {shown(dated[0][wrong[0]])} in y.\nFix: align them, as X.loc[y.index] does."
        )
    return X, y, next(iter(dated + indexes), None)


def _floats(data: Any) -> np.ndarray:
    """A copy as floats, with NaN for every kind of gap."""
    array = np.asarray(data)
    return np.array(
        np.where(pd.isna(array), np.nan, array) if array.dtype == object else array, float
    )


def read_values(y: Any) -> np.ndarray:
    """A copy of one series as floats."""
    values = np.asarray(as_table(y))
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise DataError(
            f"A forecaster takes one series, but got {type(y).__name__} of shape {values.shape}.\n"
            "Fix: call fit(y) with one column, or fit(X, y) with regressors; lalite.forecast_many "
            "takes many series."
        )
    if (
        values.dtype.kind not in "biuf"
        and kind_of(values) != "number"
        and not pd.isna(values).all()
    ):
        raise DataError(
            f"The series must hold numbers, but starts {listed(map(repr, values[:3].tolist()))}.\n"
            "Fix: convert it, as pd.to_numeric(y) does; dates belong in the index."
        )
    values = _floats(values)
    if (infinite := np.isinf(values)).any():
        raise DataError(
            f"The series is infinite at row {infinite.argmax()}.\n"
            "Fix: mend that value, or make it NaN, which is a gap."
        )
    return values


def read_history(y: Any) -> np.ndarray:
    """A series to learn from, as floats."""
    values = read_values(y)
    if np.isnan(values).all():
        state = "all missing (NaN)" if len(values) else "empty"
        raise DataError(f"The series is {state}.\nFix: give at least one value.")
    return values


def read_regressors(X: Any, steps: int) -> np.ndarray:
    """A copy of the regressors as floats, with a row for each step."""
    if X is None or getattr(X, "shape", ()) == (steps, 0):
        return np.empty((steps, 0))
    X = dense(as_table(X))
    table = X.to_frame() if isinstance(X, pd.Series) else X
    if not isinstance(table, pd.DataFrame):
        table = np.asarray(table)
        table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or len(table) != steps:
        raise DataError(
            f"X must have a row for each of {steps} step(s), but has the shape {table.shape}.\n"
            "Fix: give the regressors of exactly those steps."
        )
    labels = getattr(table, "columns", range(table.shape[1]))
    if others := [
        n for n, kind in zip(labels, column_kinds(table), strict=True) if kind != "number"
    ]:
        raise DataError(
            f"Regressors must be numbers, unlike the column(s) {listed(map(repr, others))}.\n"
            "Fix: make dates the index, and put OneHotEncoder before the forecaster for labels."
        )
    regressors = _floats(table)
    if len(wrong := np.argwhere(~np.isfinite(regressors))):
        raise DataError(
            f"The regressor {labels[wrong[0, 1]]!r} is missing or infinite at row {wrong[0, 0]}.\n"
            "Fix: fill it, or put SimpleImputer before the forecaster."
        )
    return regressors
