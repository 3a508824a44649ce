"""Holding a frame of new rows against the columns that a pipeline was trained on."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from lalite.algorithms.tables import column_kinds
from lalite.errors import DataError, did_you_mean, listed

NUMERAL = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")  # not 007, which no number stands for
SAMPLE = 20
MOST_LABELS = 1000


def kinds_trained_on(X: Any) -> tuple[str, ...] | None:
    """Each column's kind, with two of strings set apart.

    A "code" is a category whose labels are numbers; a "numeral" is text that mostly spells them.
    """
    if not isinstance(X, pd.DataFrame):
        return None
    kinds = enumerate(column_kinds(X))
    return tuple(_kind_of_text(X.iloc[:, i]) if kind == "string" else kind for i, kind in kinds)


def _kind_of_text(column: pd.Series) -> str:
    if (
        isinstance(column.dtype, pd.CategoricalDtype)
        and column.dtype.categories.dtype.kind in "biuf"
    ):
        return "code"
    first = column.array[:SAMPLE].tolist()
    numerals = sum(bool(NUMERAL.fullmatch(str(cell))) for cell in first)
    return "numeral" if 2 * numerals > len(first) else "string"


def labels_in(column: pd.Series) -> tuple[str, ...]:
    """A column's distinct texts, if they are few and repeat; so no names, and no prose."""
    if pd.api.types.infer_dtype(column, skipna=True) not in ("string", "categorical"):
        return ()
    distinct = column.unique()
    if len(distinct) > min(MOST_LABELS, len(column) / 2):
        return ()
    return tuple(str(label) for label in distinct if isinstance(label, str))


def refuse_lone_row(X: Any, known: pd.Index) -> None:
    """Refuse a dict, or a row taken out of a frame, which would be read as a column."""
    are_records = isinstance(X, list) and X and isinstance(X[0], dict)
    if (
        are_records
        or isinstance(X, dict)
        or (isinstance(X, pd.Series) and known.isin(X.index).all())
    ):
        raise DataError(
            f"X must be a table, but is a {type(X).__name__}.\n"
            "Fix: for one row, pass pd.DataFrame([row]); for columns or records, pd.DataFrame(X)."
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
        if convert := CONVERSIONS.get((kind, was)):
            frame = frame.copy(deep=False)
            frame.isetitem(index, convert(frame.iloc[:, index]))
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


def _as_numerals(column: pd.Series) -> pd.Series:
    """A file's reader gives numbers where a batch happens to lack the odd "?" of training."""
    return (
        column.astype(object)
        .map(lambda n: str(n).removesuffix(".0"), na_action="ignore")
        .astype(object)
    )


CONVERSIONS: dict[tuple[str, str | None], Callable[[pd.Series], pd.Series]] = {
    ("string", "number"): _as_numbers,
    ("date", "number"): _as_numbers,
    ("number", "string"): _as_text,
    ("date", "string"): _as_text,
    ("number", "numeral"): _as_numerals,
}
