"""One indicator for each combination of values, so that a linear model can treat each apart."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from lalite.algorithms.columnwise import Columnwise
from lalite.algorithms.tables import kind_of
from lalite.errors import DataError

MOST_COMBINATIONS = 2**62
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class FeatureCross(Columnwise):
    """Cross columns: a sparse indicator for each combination of their values.

    Numbers are put into buckets of equal counts first. A gap is a value of its own. A combination
    that training did not show gives a row of zeros, unless it is hashed.

    Parameters
    ----------
    columns : list of str or int, default=None
        The columns to cross. None crosses all.
    buckets : int, default=10
        The most buckets for a column of numbers. One with no more distinct values keeps them apart.
    n_features : int, default=None
        Hash the combinations into this many columns. None gives each seen combination its own.
    """

    def __init__(
        self, columns: Any = None, buckets: int = 10, n_features: int | None = None
    ) -> None:
        self.columns = columns
        self.buckets = buckets
        self.n_features = n_features

    def fit(self, X: Any, y: Any = None) -> Self:
        """Settle the buckets, the categories and the combinations."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and give the indicators."""
        return self._indicators(self._fit(X))

    def _fit(self, X: Any) -> np.ndarray:
        frame = self._frame(X, reset=True)
        self.positions_ = self._positions(self.columns, frame)
        columns = [frame.iloc[:, position] for position in self.positions_]
        self.levels_ = [self._levels(column) for column in columns]
        if self.n_features is None and np.prod(self._sizes, dtype=float) > MOST_COMBINATIONS:
            raise DataError(
                f"Crossing these {len(columns)} columns gives over {MOST_COMBINATIONS:.0e} "
                "combinations.\nFix: name a few, as in FeatureCross(columns=['a', 'b'])."
            )
        keys = self._keys(frame)
        self.combinations_ = np.sort(pd.unique(keys if self.n_features is None else keys[:0]))
        return keys

    def _levels(self, column: pd.Series) -> np.ndarray:
        """The edges between a column's buckets, or its categories as text."""
        if kind_of(column) != "number":
            return np.sort(_texts(column.dropna().unique()))
        values = _numbers(column)
        values = np.sort(values[np.isfinite(values)])
        distinct = values[np.diff(values, prepend=-np.inf) > 0]
        if len(distinct) <= self.buckets:
            return distinct[:-1] / 2 + distinct[1:] / 2
        edges = values[(np.arange(1, self.buckets) * len(values) - 1) // self.buckets]
        # A value on an edge goes below it, so an edge on the highest value would part nothing.
        return np.unique(np.minimum(edges, distinct[-2]))

    @property
    def _sizes(self) -> list[int]:
        """Each column's codes: its levels, then the top bucket or the unseen, then the gap."""
        return [len(levels) + 2 for levels in self.levels_]

    def _keys(self, frame: pd.DataFrame) -> np.ndarray:
        """A number for each row's combination."""
        keys = np.zeros(len(frame), dtype=np.uint64)
        for position, levels, size in zip(self.positions_, self.levels_, self._sizes, strict=True):
            codes = _codes(frame.iloc[:, position], levels).astype(np.uint64)
            if self.n_features is None:
                keys = keys * np.uint64(size) + codes
            else:
                keys = pd.util.hash_array(keys * GOLDEN_RATIO + codes)
        return keys

    def transform(self, X: Any) -> Any:
        """A sparse matrix with at most a single 1 in each row."""
        return self._indicators(self._keys(self._frame(X, reset=False)))

    def _indicators(self, keys: np.ndarray) -> Any:
        if self.n_features is None:
            width, columns = len(self.combinations_), pd.Index(self.combinations_).get_indexer(keys)
        else:
            width, columns = self.n_features, (keys % np.uint64(self.n_features)).astype(int)
        seen = columns >= 0
        contents = np.ones(seen.sum()), columns[seen], np.append(0, np.cumsum(seen))
        return sparse.csr_matrix(contents, shape=(len(keys), width))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names such as `day=Mon & hour=(8, 12]`; for hashed columns, `day & hour #7`."""
        known = self._names_in(input_features)
        names = [known[position] for position in self.positions_]
        if self.n_features is not None:
            stem = " & ".join(names)
            return np.array([f"{stem} #{i}" for i in range(self.n_features)], dtype=object)
        codes = np.unravel_index(self.combinations_.astype(np.int64), self._sizes)
        words = [
            _words(name, levels)[code]
            for name, levels, code in zip(names, self.levels_, codes, strict=True)
        ]
        return np.array([" & ".join(each) for each in zip(*words, strict=True)], dtype=object)


def _texts(values: Any) -> np.ndarray:
    return np.array(list(dict.fromkeys(map(str, values))), dtype=object)


def _numbers(column: pd.Series) -> np.ndarray:
    try:
        return column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise DataError(
            f"The column {column.name!r} held numbers in training, but now holds other values.\n"
            "Fix: convert it to numbers."
        ) from None


def _codes(column: pd.Series, levels: np.ndarray) -> np.ndarray:
    gap = len(levels) + 1
    if levels.dtype != object:
        values = _numbers(column)
        return np.where(np.isnan(values), gap, np.searchsorted(levels, values))
    rows, distinct = pd.factorize(column)
    found = pd.Index(levels, dtype=object).get_indexer([str(value) for value in distinct])
    return np.append(np.where(found < 0, gap - 1, found), gap)[rows]


def _words(name: str, levels: np.ndarray) -> np.ndarray:
    if levels.dtype == object:
        values = [*levels, "(unseen)"]
    else:
        edges = [-np.inf, *levels, np.inf]
        values = [f"({low:.10g}, {high:.10g}]" for low, high in pairwise(edges)]
    return np.array([f"{name}={value}" for value in [*values, "(missing)"]], dtype=object)
