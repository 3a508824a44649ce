"""Handing a batch's features to an estimator in the form that it takes."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from scipy import sparse

from lalite.algorithms.tables import dtypes_of, kind_of, one_column
from lalite.errors import DataError
from lalite.pipeline.run.batch import Batch
from lalite.schemas.data.takes import too_large_for_dense
from lalite.schemas.datatypes import LARGEST_DENSE_COPY, Needs


def features_for(needs: Needs, batch: Batch, step: str) -> Any:
    """`X` as a frame, a dense copy or a column of text, as the step needs."""
    X = batch.X
    if needs.form == "text":
        return one_column(X, step)
    if sparse.issparse(X):
        if needs.sparse and (needs.gaps_if_sparse or not np.isnan(X.tocsr().data).any()):
            return X
        if (cells := X.shape[0] * X.shape[1]) > LARGEST_DENSE_COPY:
            raise DataError(too_large_for_dense(step, cells))
        batch = batch.changed(X=X.toarray())
    elif isinstance(X, pd.DataFrame | pd.Series) and needs.form == "table":
        frame = X.to_frame() if isinstance(X, pd.Series) else X
        return _plain_frame(frame, needs) if needs.is_strict else frame
    return batch.framed() if needs.frames else batch.X


def _plain_frame(frame: pd.DataFrame, needs: Needs) -> pd.DataFrame:
    """The frame with the column types and names that scikit-learn can read."""
    if frame.columns.inferred_type in ("mixed", "mixed-integer"):
        frame = frame.rename(columns=str)
    dtypes = dtypes_of(frame)
    if not needs.encodes and all(dtype.kind == "b" for dtype in dtypes):
        return frame.astype(float)
    awkward = [i for i, dtype in enumerate(dtypes) if _is_awkward(dtype)]
    if not awkward or _is_all_text(frame.take(awkward, axis=1)):
        return frame
    frame = frame.copy(deep=False)
    for index in awkward:
        frame.isetitem(index, _plain_column(frame.iloc[:, index]))
    return frame


def _is_all_text(frame: pd.DataFrame) -> bool:
    return bool(infer_dtype(frame.to_numpy().ravel("K"), skipna=False) == "string")


def _is_awkward(dtype: Any) -> bool:
    if isinstance(dtype, np.dtype):
        return dtype.kind == "O"
    return dtype.na_value is pd.NA and dtype.kind != "M"


def _plain_column(column: pd.Series) -> pd.Series:
    """Numbers as floats, and labels of mixed types as text. Every gap is NaN."""
    if column.dtype.kind in "biuf":
        return column.astype(float)
    values = column.to_numpy(dtype=object, na_value=np.nan, copy=True)
    present = ~pd.isna(values)
    if present.any() and kind_of(column) == "number":
        return pd.Series(values.astype(float), column.index)
    if {str} < set(map(type, values[present])):
        values[present] = values[present].astype(str)
    return pd.Series(values, column.index, dtype=object)
