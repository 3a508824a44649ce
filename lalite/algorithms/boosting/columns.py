"""A table as the one matrix of numbers that every booster takes."""

from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lalite.algorithms.tables import as_frame, column_kinds, kind_of

Categories = dict[int, list[Any]]
"""The values seen in each column of categories, by its position. A value's code is its index."""


def categories_of(X: Any, marked: Container[int] = ()) -> Categories:
    """The values of each column of text, and of each `marked` column."""
    if sparse.issparse(X):
        return {}
    chosen = [i for i, kind in enumerate(column_kinds(X)) if kind == "string" or i in marked]
    return {i: sorted(set(_distinct(as_frame(X).iloc[:, i])[1]), key=str) for i in chosen}


def as_numbers(X: Any, categories: Categories) -> Any:
    """Categories as their codes and dates as seconds. Gaps and unseen categories are NaN."""
    if sparse.issparse(X):
        return X.tocsr() if X.dtype.kind == "f" else X.tocsr().astype(float)
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else [X.dtype]
    if not categories and all(isinstance(d, np.dtype) and d.kind in "biuf" for d in dtypes):
        matrix = np.asarray(X)
        return matrix if matrix.dtype in (np.float32, np.float64) else matrix.astype(float)
    matrix = np.empty(X.shape, order="F")
    for i, (_, column) in enumerate(as_frame(X).items()):
        matrix[:, i] = _codes(column, categories[i]) if i in categories else _numbers(column)
    return matrix


def _distinct(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each row's index among the column's distinct values (-1 for a gap), and those values."""
    indices, values = pd.factorize(column)
    return indices, [v if isinstance(v, str | int | float) else str(v) for v in values.tolist()]


def _codes(column: pd.Series, seen: list[Any]) -> np.ndarray:
    indices, values = _distinct(column)
    code_of = {value: code for code, value in enumerate(seen)}
    return np.array([*(code_of.get(value, np.nan) for value in values), np.nan])[indices]


def _numbers(column: pd.Series) -> np.ndarray:
    if kind_of(column) == "date":
        if isinstance(column.dtype, pd.PeriodDtype):
            column = column.dt.start_time
        column = (pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return column.to_numpy(dtype=float, na_value=np.nan)
