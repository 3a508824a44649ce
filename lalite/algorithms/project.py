"""Picking columns."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from lalite.algorithms.tables import KINDS, as_table, column_kinds, column_names
from lalite.errors import DataError, did_you_mean, listed


def chosen_columns(
    columns: Any, drop_columns: Any, names: Sequence[Any] | None, kinds: Sequence[str]
) -> list[int]:
    """The positions that `Project` keeps, given each column's name and kind."""
    position_of = {name: i for i, name in enumerate([] if names is None else names)}

    def position(column: Any) -> int:
        if isinstance(column, str):
            if column in position_of:
                return position_of[column]
            have = f"The columns are {listed(map(repr, position_of))}." if position_of else ""
            advice = did_you_mean(column, position_of) or f" {have or 'The data has no names.'}"
            if column in KINDS:
                advice = f"\nFix: to pick by kind, write Project(columns={{'type': {column!r}}})."
            raise DataError(f"Project names the column {column!r}, which is not there.{advice}")
        if -len(kinds) <= column < len(kinds):
            return int(column) % len(kinds)
        raise DataError(f"Project asks for column {column}, but the data has only {len(kinds)}.")

    def positions(selection: Any) -> list[int]:
        if isinstance(selection, Mapping):
            wanted = selection["type"]
            wanted = [wanted] if isinstance(wanted, str) else wanted
            return [i for i, kind in enumerate(kinds) if kind in wanted]
        return list(map(position, [selection] if np.ndim(selection) == 0 else selection))

    kept = range(len(kinds)) if columns is None else positions(columns)
    dropped = set() if drop_columns is None else set(positions(drop_columns))
    return [i for i in kept if i not in dropped]


class Project(TransformerMixin, BaseEstimator):
    """Keep some columns, picked by name, by position or by kind.

    Parameters
    ----------
    columns : list of str or int, or dict, default=None
        The columns to keep, or their kind: `{"type": "number"}`, `"string"` or `"date"`.
        None keeps all.
    drop_columns : list of str or int, or dict, default=None
        The columns to leave out, given in the same way.
    """

    def __init__(self, columns: Any = None, drop_columns: Any = None) -> None:
        self.columns = columns
        self.drop_columns = drop_columns

    def fit(self, X: Any, y: Any = None) -> Self:
        """Settle which columns are kept, so that later data gives the same ones."""
        X = _two_dimensional(X)
        names = column_names(X)
        if names is not None:
            self.feature_names_in_ = names
        self.n_features_in_ = X.shape[1]
        listed_names = None if names is None else list(names)
        by_kind = isinstance(self.columns, Mapping) or isinstance(self.drop_columns, Mapping)
        kinds = column_kinds(X) if by_kind else [""] * X.shape[1]
        self.positions_ = chosen_columns(self.columns, self.drop_columns, listed_names, kinds)
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns. A frame needs only those, in any order."""
        check_is_fitted(self)
        X, positions = _two_dimensional(X), self.positions_
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            if not np.array_equal(X.columns, self.feature_names_in_):
                positions = chosen_columns(
                    self.get_feature_names_out(), None, list(X.columns), [""] * X.shape[1]
                )
        elif X.shape[1] != self.n_features_in_:
            raise DataError(
                f"X has {X.shape[1]} features, but Project is expecting {self.n_features_in_} "
                "features as input."
            )
        if isinstance(X, pd.DataFrame):
            return X.take(positions, axis=1)
        return (X.tocsr() if sparse.issparse(X) else X)[:, positions]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The kept columns' names."""
        check_is_fitted(self)
        if input_features is None:
            numbered = [f"x{i}" for i in range(self.n_features_in_)]
            input_features = getattr(self, "feature_names_in_", numbered)
        return np.asarray(input_features, dtype=object)[self.positions_]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def _two_dimensional(X: Any) -> Any:
    X = as_table(X)
    if isinstance(X, pd.Series):
        return X.to_frame()
    if isinstance(X, list | tuple):
        X = np.asarray(X, dtype=object)
    if X.ndim != 2:
        raise DataError("Project needs a table of rows and columns. Reshape your data to 2D.")
    return X
