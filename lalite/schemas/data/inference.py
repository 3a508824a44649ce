"""The type of the caller's data, read in one pass over it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lalite.algorithms.tables import as_frame, column_names, dtypes_of, kind_of, row_count
from lalite.errors import DataError
from lalite.schemas.data.types import Columns, DataType, Target

WIDEST_ITEMIZED = 1000  # a wider array is one run of columns
HEAD = 2000  # values that often settle a question before a pass over them all
SMALL_FRAME = 1_000_000  # cells, up to which a copy costs nothing
Folds = Sequence[np.ndarray]


def type_of(
    X: Any, y: Any = None, weighted: bool = False, folds: Folds = (), count_values: bool = False
) -> DataType:
    """What holds of every training fold, given as row positions; with none, of all the rows."""
    rows = min(map(len, folds), default=row_count(X))
    known = DataType(rows=rows, target=_target(y, folds), weighted=weighted)
    if sparse.issparse(X):
        run = _run_of(X.tocsr().data, X.shape[-1])
        return known._replace(form="table", columns=(run,), sparse=True)
    if (form := _form_of(X)) != "table":
        return known._replace(form=form)
    is_plain = isinstance(X, np.ndarray) and X.dtype.kind in "biuf" and not count_values
    columns = _of_array(X) if is_plain else _of_frame(as_frame(X), folds, count_values)
    return known._replace(form="table", columns=columns)


def _form_of(X: Any) -> str | None:
    dimensions = getattr(X, "ndim", 1)
    if dimensions > 1:
        return "table" if dimensions == 2 else "arrays"
    first = next(iter(X), None)
    if np.ndim(first) > 1 if isinstance(first, np.ndarray) else hasattr(first, "getbands"):
        return "arrays"
    is_row = isinstance(first, list | tuple) and len(first) and np.isscalar(first[0])
    if is_row and not isinstance(first[0], str) and isinstance(X, list):  # type: ignore[index]
        return "table"
    return "table" if np.isscalar(first) else None


def _run_of(values: np.ndarray, width: int) -> Columns:
    return Columns(None, "number", *_gaps_and_sign(values), width)


def _gaps_and_sign(values: np.ndarray) -> tuple[bool, bool]:
    if values.dtype.kind not in "if" or not values.size:
        return False, False
    if values.size > HEAD and all(_gaps_and_sign(values.flat[:HEAD])):
        return True, True
    least = values.min()  # NaN wins, so one pass tells both unless there are gaps
    gaps = bool(least != least)
    return gaps, bool((np.fmin.reduce(values, axis=None) if gaps else least) < 0)


def _of_array(X: np.ndarray) -> tuple[Columns, ...]:
    X = np.asarray(X).reshape(len(X), math.prod(X.shape[1:]))
    whole = _run_of(X, X.shape[1])
    if X.shape[1] > WIDEST_ITEMIZED:
        return (whole,)
    none = [False] * X.shape[1]
    gaps: Any = np.isnan(X).any(axis=0).tolist() if whole.gaps else none
    negative: Any = (X < 0).any(axis=0).tolist() if whole.negative else none
    return tuple(Columns(None, "number", *facts) for facts in zip(gaps, negative, strict=True))


def _of_frame(frame: pd.DataFrame, folds: Folds, count_values: bool) -> tuple[Columns, ...]:
    if not frame.columns.is_unique:
        name = frame.columns[frame.columns.duplicated()][0]
        raise DataError(f"X has several columns named {name!r}.\nFix: rename them.")
    is_named = column_names(frame) is not None
    if not count_values and frame.size <= SMALL_FRAME and all(map(_is_native, dtypes_of(frame))):
        runs = _of_array(frame.to_numpy(dtype=float))  # pandas is slow to hand out each column
        if len(runs) == frame.shape[1]:
            named = zip(frame.columns, runs, strict=True)
            return tuple(Columns(name if is_named else None, *run[1:]) for name, run in named)
    found = []
    for name, values in frame.items():
        column = _column(values)._replace(name=name if is_named else None)
        if count_values and column.kind:
            column = column._replace(distinct=_fewest_distinct(values, folds))
        found.append(column)
    return tuple(found)


def _is_native(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _column(values: pd.Series) -> Columns:
    kind = kind_of(values)
    if kind == "number":
        return _run_of(values.to_numpy() if _is_native(values.dtype) else _floats(values), 1)
    gaps = bool(values.isna().any())
    if kind == "date":
        return Columns(None, kind, gaps)
    if len(values) and hasattr(values.iloc[0], "__len__") and not np.isscalar(values.iloc[0]):
        return Columns()  # images or recordings
    try:
        _floats(values[:20])  # most text gives itself away at once
        return Columns(None, kind, gaps, _gaps_and_sign(_floats(values))[1], is_numeric=True)
    except ValueError:
        labels = getattr(values.dtype, "categories", None)
        return Columns(None, kind, gaps, is_category=labels is not None and len(labels) < 256)
    except TypeError:  # images, lists and other objects
        return Columns()


def _floats(values: pd.Series) -> np.ndarray:
    through = object if values.dtype.kind == "O" else float
    return np.asarray(values.to_numpy(dtype=through, na_value=np.nan), dtype=float)


def _fewest_distinct(values: pd.Series, folds: Folds) -> int | None:
    if values.dtype.kind == "f" and values[:2000].nunique() > 1000:
        return None  # measurements, which are slow to count and which nobody encodes
    return _fewest_codes(pd.factorize(values, use_na_sentinel=False)[0], folds)[0]


def _fewest_codes(codes: np.ndarray, folds: Folds) -> tuple[int, int]:
    """Over the folds, the fewest distinct codes and the fewest rows of a code that is present."""
    counts = [np.bincount(part) for part in [codes[rows] for rows in folds] or [codes]]
    present = [each[each > 0] for each in counts]
    return min(map(len, present)), min(int(each.min(initial=len(codes))) for each in present)


def _target(y: Any, folds: Folds) -> Target:
    if not isinstance(y, np.ndarray) or y.size != len(y) or not y.size or y.dtype.kind in "cV":
        return Target()
    y = y.reshape(-1)
    if y.dtype.kind == "f" and (y != np.floor(y))[np.isfinite(y)].any():
        least = float(np.fmin.reduce(y))
        return Target(is_fractional=True, gaps=bool(np.isnan(y).any()), least=least)
    codes, labels = pd.factorize(y)
    if codes.min() < 0:
        return Target(gaps=True)
    known = Target(len(labels), _fewest_codes(codes, folds)[1])
    try:
        return known._replace(least=float(np.asarray(labels, dtype=float).min()))
    except (TypeError, ValueError):
        return known._replace(is_text=True)
