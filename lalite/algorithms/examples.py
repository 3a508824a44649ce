"""Training examples as one endless, repeatable sequence, from arrays or from a stream."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from lalite.algorithms.tables import as_table, row_count, take_rows
from lalite.errors import DataError

STREAM_FIX = "Fix: pass a function that yields the same (X, y) batches each time it is called."


class Rows(NamedTuple):
    """Some examples."""

    X: Any
    y: Any = None
    weight: Any = None

    @classmethod
    def of(cls, batch: Any) -> "Rows":
        """What a stream yields: `X`, `(X, y)` or `(X, y, sample_weight)`."""
        X, *rest = batch if isinstance(batch, tuple) else (batch,)
        rows = cls(as_table(X), *(None if each is None else np.asarray(each) for each in rest))
        if any(each is not None and len(each) != rows.size for each in rows[1:]):
            raise DataError(f"A batch has {rows.size} rows of X, but not as many of y or weights.")
        return rows

    @property
    def size(self) -> int:
        """How many there are."""
        return row_count(self.X)

    @property
    def weighting(self) -> dict[str, Any]:
        """The keyword argument that passes their weights, if they have any."""
        return {} if self.weight is None else {"sample_weight": self.weight}

    def at(self, positions: np.ndarray) -> "Rows":
        """Copies of the examples at these positions."""
        return Rows(*(take_rows(each, positions) for each in self))


def is_stream(X: Any) -> bool:
    """Whether `X` gives batches rather than rows."""
    if isinstance(X, list | tuple):
        first = X[0] if X else None
        return isinstance(first, tuple) and pd.api.types.is_list_like(first[0])
    return (
        not hasattr(X, "shape")
        and not isinstance(X, str)
        and (callable(X) or isinstance(X, Iterable))
    )


def read(stream: Any) -> Iterator[Rows]:
    """One pass over a function that gives batches, or over a collection of them."""
    if isinstance(stream, Iterator):
        raise DataError(
            f"The stream can be read only once, but training reads it again.\n{STREAM_FIX}"
        )
    batches = map(Rows.of, stream() if callable(stream) else stream)
    return (batch for batch in batches if batch.size)


def digest_of(rows: Rows) -> bytes:
    """Equal for equal examples, in any process."""
    digest = sha256()
    for part in rows:
        for array in _as_numbers(part):
            digest.update(repr((array.shape, array.dtype.str)).encode())
            digest.update(np.ascontiguousarray(array).view(np.uint8).data)
    return digest.digest()


def _as_numbers(part: Any) -> list[np.ndarray]:
    if sparse.issparse(part):
        matrix = part.tocsr()
        return [matrix.data, matrix.indices, matrix.indptr]
    array = np.atleast_1d(np.asarray(0 if part is None else part))
    return [
        array if array.dtype.kind in "biuf" else pd.util.hash_array(array.astype(object).ravel())
    ]


@dataclass(frozen=True)
class Examples:
    """`size` rows, shown again and again. `digest` tells them from any others.

    Arrays are shuffled anew for each pass; a stream's batches come as it gives them.
    """

    source: Any
    size: int
    digest: bytes
    labels: np.ndarray | None
    batch_size: int = 0
    seed: int = 0

    @classmethod
    def of_rows(cls, rows: Rows, labelled: bool, batch_size: int, seed: int) -> "Examples":
        """Examples that fit in memory."""
        rows = rows._replace(X=rows.X.tocsr()) if sparse.issparse(rows.X) else rows
        labels = _labels([rows.y]) if labelled else None
        return cls(rows, rows.size, digest_of(rows), labels, batch_size, seed)

    @classmethod
    def of_stream(cls, stream: Any, labelled: bool, most: int | None) -> "Examples":
        """A stream, read once to count it, or only as far as its `most` rows that will be shown."""
        size, digest, labels = 0, sha256(), None
        for batch in read(stream):
            size += batch.size
            digest.update(digest_of(batch))
            if labelled:
                labels = _labels([batch.y] if labels is None else [labels, batch.y])
            if most is not None and size >= most:
                break
        if size == 0:
            raise DataError(f"The stream gave no rows.\n{STREAM_FIX}")
        return cls(stream, size, digest.digest(), labels)

    def between(self, start: int, marks: list[int]) -> Iterator[Rows]:
        """The batches from example number `start` to the last mark, cut at every mark."""
        position = start - start % self.size
        pending = [mark for mark in marks if mark > start]
        for number in count(start // self.size):
            for rows, positions in self._one_pass(number):
                first, position = position, position + len(positions)
                while start < position:
                    stop = min(position, pending[0])
                    yield rows.at(positions[start - first : stop - first])
                    start = stop
                    if stop == pending[0] and not (pending := pending[1:]):
                        return
            if position != (number + 1) * self.size:
                raise DataError(
                    f"The stream changed its length from one reading to the next.\n{STREAM_FIX}"
                )

    def _one_pass(self, number: int) -> Iterator[tuple[Rows, np.ndarray]]:
        if not isinstance(self.source, Rows):
            return ((batch, np.arange(batch.size)) for batch in read(self.source))
        order = np.random.default_rng([self.seed, number]).permutation(self.size)
        starts = range(0, self.size, self.batch_size)
        return ((self.source, order[first : first + self.batch_size]) for first in starts)


def _labels(columns: list[Any]) -> np.ndarray:
    if any(column is None for column in columns):
        raise DataError("A classifier requires y to be passed, but the target y is None.")
    return np.unique(np.concatenate([pd.unique(column.ravel()) for column in columns]))
