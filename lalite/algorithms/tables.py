"""Rows, columns and kinds of column, alike for frames, arrays, sparse matrices and lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types as dtypes
from scipy import sparse

from lalite.errors import DataError

KINDS = ("number", "string", "date")
KIND_BY_CONTENT = {
    **dict.fromkeys(["boolean", "decimal", "floating", "integer", "mixed-integer-float"], "number"),
    **dict.fromkeys(["date", "datetime", "datetime64", "period"], "date"),
    "empty": "number",
}


def as_table(X: Any) -> Any:
    """Data in a form that every step takes: pandas, NumPy, sparse, or a list of objects."""
    if isinstance(X, np.ndarray | pd.DataFrame | pd.Series) or sparse.issparse(X):
        return X
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    return np.asarray(X) if hasattr(X, "__array__") else X


def row_count(X: Any) -> int:
    """How many rows there are."""
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """The rows at these positions; None stays None."""
    if X is None:
        return None
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.take(rows)
    if sparse.issparse(X):
        return X.tocsr()[rows]
    return X[rows] if isinstance(X, np.ndarray) else [X[row] for row in rows]


def column_names(X: Any) -> np.ndarray | None:
    """A frame's column names, if they are all strings."""
    if isinstance(X, pd.Series):
        return np.array([X.name], dtype=object) if isinstance(X.name, str) else None
    if not isinstance(X, pd.DataFrame):
        return None
    names = np.asarray(X.columns, dtype=object)
    return names if all(isinstance(name, str) for name in names) else None


def as_frame(X: Any, columns: Sequence[Any] | np.ndarray | None = None, index: Any = None) -> Any:
    """A dense table as a DataFrame in which each column has its own type."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        return X.to_frame()
    frame = pd.DataFrame(X, columns=columns, index=index, copy=False)
    return frame.infer_objects() if getattr(X, "dtype", None) == np.dtype(object) else frame


def kind_of(column: Any) -> str:
    """ "number" (integers and Booleans too), "date", or "string" (categories too). Gaps aside."""
    dtype = column.dtype
    if dtypes.is_object_dtype(dtype):
        return KIND_BY_CONTENT.get(dtypes.infer_dtype(column, skipna=True), "string")
    return kind_of_dtype(dtype)


def kind_of_dtype(dtype: Any) -> str:
    """The kind of every column of this type, which is not `object`."""
    if dtype.kind in "biuf":
        return "number"
    return "date" if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype) else "string"


def dtypes_of(frame: pd.DataFrame) -> list[Any]:
    """Each column's type. Every one-row prediction asks, and iterating a Series is slow."""
    return list(frame.dtypes.to_numpy())


def column_kinds(X: Any) -> list[str]:
    """The kind of each column of a two-dimensional table."""
    if isinstance(X, pd.DataFrame):
        types = dtypes_of(X)
        if any(dtype.type is np.object_ for dtype in types):
            return [kind_of(column) for _, column in X.items()]
        return list(map(kind_of_dtype, types))
    if X.dtype == np.dtype(object):
        return [kind_of(X[:, i]) for i in range(X.shape[1])]
    return [kind_of_dtype(X.dtype)] * X.shape[1]


def dense(X: Any) -> Any:
    """A sparse matrix as an array; anything else as it is."""
    return X.toarray() if sparse.issparse(X) else X


def one_column(X: Any, step: str = "A text step") -> np.ndarray:
    """A list, a series or a one-column table of texts as an array, with gaps as empty texts."""
    texts = np.asarray(X, dtype=object)
    if texts.ndim == 2 and texts.shape[1] != 1:
        raise DataError(
            f"{step} takes one column of text, but got {texts.shape[1]} columns.\n"
            f"Fix: pick one first, as in Project(columns=['text']) >> {step}."
        )
    return np.where(pd.isna(texts), "", texts).reshape(-1)
