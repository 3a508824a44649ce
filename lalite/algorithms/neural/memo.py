"""Embeddings that this process has already worked out, found by the content of their rows.

A pretrained encoder learns nothing from the rows, so folds, trials and refits can all share them.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from threading import RLock

import numpy as np


class Memo:
    """Keeps up to `most_bytes` of embeddings, and drops those longest unused first."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.rows_embedded = 0
        self._vectors: OrderedDict[Hashable, np.ndarray] = OrderedDict()
        self._bytes = 0
        self._lock = RLock()  # tokenizers too must not be used by two threads at once

    def embeddings(
        self,
        keys: Sequence[Hashable],
        embed: Callable[[list[int]], Iterable[tuple[int, np.ndarray]]],
    ) -> np.ndarray:
        """A row for each key. `embed` gives a vector for each position that it is asked about."""
        with self._lock:
            found = {key: self._vectors[key] for key in keys if key in self._vectors}
            for key in found:
                self._vectors.move_to_end(key)
            if new := {key: i for i, key in enumerate(keys) if key not in found}:
                for position, vector in embed(list(new.values())):
                    found[keys[position]] = self._kept(keys[position], vector)
            return np.stack([found[key] for key in keys])

    def _kept(self, key: Hashable, vector: np.ndarray) -> np.ndarray:
        self._vectors[key] = vector = vector.copy()  # a view would keep its whole batch alive
        self._bytes += vector.nbytes
        self.rows_embedded += 1
        while self._bytes > self.most_bytes:
            self._bytes -= self._vectors.popitem(last=False)[1].nbytes
        return vector

    def clear(self) -> None:
        """Free the memory."""
        with self._lock:
            self._vectors.clear()
            self._bytes = 0


EMBEDDINGS = Memo(most_bytes=2 * 2**30)
