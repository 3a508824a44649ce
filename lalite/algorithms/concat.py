"""Joining tables side by side."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from lalite.algorithms.tables import as_frame, column_kinds, dense, row_count
from lalite.errors import DataError


def joined_names(names: Sequence[Sequence[str]], prefixes: Sequence[str]) -> list[str]:
    """Each part's column names in a row, with the part's prefix on those that clash."""
    uses = Counter(name for part in names for name in set(part))
    return [
        f"{prefix}__{name}" if uses[name] > 1 else name
        for part, prefix in zip(names, prefixes, strict=True)
        for name in part
    ]


def side_by_side(parts: Sequence[Any]) -> Any:
    """The parts joined row by row, by position: sparse if any is, a frame if any holds text."""
    if len(rows := {row_count(part) for part in parts}) > 1:
        raise DataError(
            f"Concat needs the same rows from each branch, but got {sorted(rows)} rows."
        )
    tables = [part if getattr(part, "ndim", 0) == 2 else as_frame(part) for part in parts]
    tables = [table for table in tables if table.shape[1]] or tables[:1]
    if len(tables) == 1:
        return tables[0]
    if not all(kind == "number" for table in tables for kind in set(column_kinds(table))):
        frames = [as_frame(dense(table)).reset_index(drop=True) for table in tables]
        return pd.concat(frames, axis=1, ignore_index=True)
    numbers = list(map(_numeric, tables))
    if any(map(sparse.issparse, numbers)):
        return sparse.hstack([sparse.csr_matrix(table) for table in numbers], format="csr")
    return np.hstack(numbers)


def _numeric(table: Any) -> Any:
    if isinstance(table, pd.DataFrame):
        return table.to_numpy(dtype=float, na_value=np.nan)
    return _numeric(as_frame(table)) if table.dtype == np.dtype(object) else table


class NoOp(BaseEstimator):
    """Pass the data on as it is."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """There is nothing to learn."""
        return self

    def transform(self, X: Any) -> Any:
        """The input."""
        return X

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """The input."""
        return X

    def inverse_transform(self, X: Any) -> Any:
        """The input."""
        return X

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The input's names."""
        return None if input_features is None else np.asarray(input_features, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


class ConcatFeatures(NoOp):
    """Join the outputs of a union side by side, row by row. One table passes as it is."""
