"""The one value that steps exchange."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from lalite.algorithms.tables import as_frame, as_table, column_names, row_count, take_rows
from lalite.errors import DataError

if TYPE_CHECKING:
    from lalite.pipeline.run.runner import Runner
    from lalite.pipeline.run.tie import Tie


@dataclass(frozen=True, eq=False)
class Lineage:
    """How a training batch came about, so that the steps can be fitted again on part of it."""

    source: "Batch"
    steps: tuple["Runner", ...]


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows on their way through a pipeline.

    Libraries work faster on arrays, so a frame's `columns` and `index` travel beside `X` and are
    put back only where a step or the caller needs them. `origin` gives each row's input row: None
    if that is its own position, and -1 for a row that a step made up. After a union, `branches`
    holds the outputs until they are joined, and `X` is None. In a search, `tie` leads to the work
    that other trials have done on the same batch.
    """

    X: Any
    y: Any = None
    weight: np.ndarray | None = None
    groups: np.ndarray | None = None
    origin: np.ndarray | None = None
    columns: np.ndarray | None = None
    index: pd.Index | None = None
    branches: tuple[tuple[str, "Batch"], ...] = ()
    lineage: Lineage | None = None
    tie: "Tie | None" = None

    @classmethod
    def of(cls, X: Any, y: Any = None, weight: Any = None, groups: Any = None) -> "Batch":
        """The caller's data as a batch."""
        X = as_table(X)
        if not hasattr(X, "__len__") or isinstance(X, str) or getattr(X, "ndim", 1) == 0:
            raise DataError(f"X must hold rows, such as a DataFrame or an array, but is {X!r}.")
        if y is not None and not sparse.issparse(y):
            y = np.asarray(as_table(y))
        if weight is not None:
            weight = np.asarray(weight, dtype=float)
            weight = np.full(row_count(X), weight) if weight.ndim == 0 else weight
        groups = None if groups is None else np.asarray(groups)
        for name, values in (("y", y), ("sample_weight", weight), ("groups", groups)):
            if values is not None and values.shape[:1] != (row_count(X),):
                raise DataError(
                    f"X has {row_count(X)} rows, but {name} has the shape {values.shape}: "
                    f"inconsistent numbers of samples.\nFix: give one entry of {name} for each row."
                )
        index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
        return cls(X, y, weight, groups, None, column_names(X), index)

    def changed(self, **fields: Any) -> "Batch":
        """A copy with these fields replaced. It has no tie unless it is given one."""
        copy = object.__new__(Batch)  # `dataclasses.replace` is too slow for one-row predictions
        vars(copy).update(vars(self), tie=None)
        vars(copy).update(fields)
        return copy

    def fields_unlike(self, other: "Batch") -> dict[str, Any]:
        """The data that this batch holds and the other does not."""
        theirs, links = vars(other), ("lineage", "tie")
        return {n: v for n, v in vars(self).items() if v is not theirs[n] and n not in links}

    def holding(self, X: Any, columns: np.ndarray | None) -> "Batch":
        """The same rows with new features."""
        return self.changed(X=X, columns=columns, branches=())

    def rows(self, positions: np.ndarray) -> "Batch":
        """These rows, as an input of their own."""
        if self.tie is None:
            return self._cut(positions)
        positions = np.ascontiguousarray(positions)
        name = self.tie.name, positions.dtype, blake2b(positions.data).digest()
        if (cut := self.tie.cache.get(name)) is None:
            self.tie.cache.put(name, cut := self._cut(positions))
        self.tie.cache.release(name)  # cutting again costs less than fitting again
        return cut.changed(tie=self.tie.named(name))

    def _cut(self, positions: np.ndarray) -> "Batch":
        cut = (take_rows(each, positions) for each in (self.X, self.y, self.weight, self.groups))
        X, y, weight, groups = cut
        index = None if self.index is None else self.index.take(positions)
        return Batch(X, y, weight, groups, None, self.columns, index)

    def framed(self) -> Any:
        """`X` with its names and index back, if it came from a frame and is a dense table."""
        if self.index is None or not (isinstance(self.X, np.ndarray) and self.X.ndim == 2):
            return self.X
        return as_frame(self.X, self.columns, self.index)

    def __len__(self) -> int:
        return len(self.branches[0][1]) if self.branches else row_count(self.X)
