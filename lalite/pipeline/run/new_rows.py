"""Holding a frame of new rows against the columns that a pipeline was trained on."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from lalite.algorithms.tables import column_kinds, dtypes_of
from lalite.errors import DataError, did_you_mean, listed


def kinds_trained_on(X: Any) -> tuple[str, ...] | None:
    """Each column's kind, where "code" is a category whose labels are numbers."""
    if not isinstance(X, pd.DataFrame):
        return None
    return tuple(
        "code" if _is_code(dtype) else kind
        for kind, dtype in zip(column_kinds(X), dtypes_of(X), strict=True)
    )


def _is_code(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind in "biuf"


def refuse_lone_row(X: Any, known: pd.Index) -> None:
    """Refuse a dict, or a row taken out of a frame, which would be read as a column."""
    if isinstance(X, dict) or (isinstance(X, pd.Series) and known.isin(X.index).all()):
        raise DataError(
            f"X must be a table, but is a {type(X).__name__}.\n"
            "Fix: for one row, pass pd.DataFrame([row]); for a dict of columns, pd.DataFrame(X)."
        )


def with_columns(frame: pd.DataFrame, needed: Sequence[str], known: pd.Index) -> pd.DataFrame:
    """The needed columns, in order, or the error that names the missing ones."""
    if missing := [name for name in needed if name not in frame.columns]:
        unknown = [name for name in frame.columns if name not in known]
        raise DataError(
            f"The data lacks the column(s) {listed(map(repr, missing))}, which the pipeline was "
            f"trained on.{did_you_mean(missing[0], unknown)}\nFix: add or rename them."
        )
    return frame[list(needed)]


def with_kinds(frame: pd.DataFrame, trained: Sequence[str | None]) -> pd.DataFrame:
    """The frame with each column of the kind it had in training; None allows any."""
    for index, (kind, was) in enumerate(zip(column_kinds(frame), trained, strict=True)):
        if kind != was and was in ("number", "string"):
            column = frame.iloc[:, index]
            frame = frame.copy(deep=False)
            frame.isetitem(index, _as_numbers(column) if was == "number" else _as_text(column))
    return frame


def _as_numbers(column: pd.Series) -> pd.Series:
    try:
        return column.astype(float)
    except (TypeError, ValueError) as error:
        raise DataError(
            f"The column {column.name!r} held numbers in training, but now does not: {error}.\n"
            "Fix: correct those values, or make them missing."
        ) from None


def _as_text(column: pd.Series) -> pd.Series:
    """pandas gives a column of gaps the type of numbers. Real numbers would match no label."""
    if column.dtype.kind in "iuf" and column.notna().any():
        raise DataError(
            f"The column {column.name!r} held text in training, but now holds numbers.\n"
            "Fix: read it as text, as in pd.read_csv(path, dtype={"
            f"{column.name!r}: str}})."
        )
    return column.astype(object)
