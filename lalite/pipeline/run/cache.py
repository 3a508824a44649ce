"""A store of results with a bound on its memory."""

import sys
import time
from collections import OrderedDict
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from lalite.graph.nodes import Node

BYTES_PER_KEY = 2_000  # a key holds the nodes that it names
BYTES_PER_CELL = 8
SAMPLE = 16  # of a long collection, only this many items are measured
RELEASED = -2
NOT_OWNED = (type, Node, FunctionType, BuiltinFunctionType, MethodType, ModuleType, np.dtype)


@dataclass
class Entry:
    """A value, its size in bytes, the seconds that it took, and the turn of its last use."""

    value: Any
    size: int
    seconds: float
    turn: int


class Cache:
    """The least recently used entries make room, but never those of this turn or the last.

    Each trial is a turn, and goes through the same folds in the same order. If they do not all
    fit, evicting by age alone would drop each one just before it is needed again; this way the
    folds that fit stay.
    """

    def __init__(self, bound: float) -> None:
        self.bound = bound
        self.size = 0
        self._entries: OrderedDict[Hashable, Entry] = OrderedDict()
        self._growing: set[Hashable] = set()
        self._turn = 0
        self._seconds_saved = 0.0

    def clock(self) -> float:
        """A time that runs as if every value that was found here had been computed again."""
        return time.perf_counter() + self._seconds_saved

    def get(self, key: Hashable) -> Any:
        """The value, or None."""
        entry = self._entries.get(key)
        if entry is None:
            return None
        entry.turn = self._turn
        self._seconds_saved += entry.seconds
        self._entries.move_to_end(key)
        return entry.value

    def put(self, key: Hashable, value: Any, seconds: float = 0.0) -> None:
        """Keep the value if there is room for it."""
        self._drop(key)
        size = BYTES_PER_KEY + size_of(value)
        if self._make_room(size):
            self._entries[key] = Entry(value, size, seconds, self._turn)
            self.size += size

    def release(self, key: Hashable) -> None:
        """Let this entry make room for others even though it was just used."""
        if entry := self._entries.get(key):
            entry.turn = RELEASED

    def may_grow(self, key: Hashable) -> None:
        """Have this entry measured again when the turn ends."""
        self._growing.add(key)

    def next_turn(self) -> None:
        """Mark the start of a trial."""
        while self._growing:
            if entry := self._entries.get(key := self._growing.pop()):
                self.put(key, entry.value, entry.seconds)
        self._turn += 1

    def _make_room(self, size: int) -> bool:
        excess, leaving = self.size + size - self.bound, []
        for key, entry in self._entries.items():
            if excess <= 0:
                break
            if entry.turn < self._turn - 1:
                leaving.append(key)
                excess -= entry.size
        for key in leaving if excess <= 0 else ():
            self._drop(key)
        return excess <= 0

    def _drop(self, key: Hashable) -> None:
        if entry := self._entries.pop(key, None):
            self.size -= entry.size


def size_of(value: Any, seen: dict[int, Any] | None = None) -> int:
    """About how many bytes a value keeps alive. Models are measured by the state they pickle."""
    if value is None or isinstance(value, str | bytes | bytearray | int | float | np.generic):
        return sys.getsizeof(value)
    seen = {} if seen is None else seen
    if id(value) in seen or isinstance(value, NOT_OWNED):
        return 0
    seen[id(value)] = value  # held, so that a temporary state's id is not used again
    if isinstance(value, np.ndarray):
        if isinstance(value.base, np.ndarray):
            return size_of(value.base, seen)
        return value.nbytes + (_size_of_items(value.ravel("K"), seen) if value.dtype == "O" else 0)
    if isinstance(value, pd.DataFrame | pd.Series):
        return _size_of_frame(pd.DataFrame(value, copy=False), seen)
    if isinstance(value, pd.Index):
        return int(value.nbytes)
    if isinstance(value, dict):
        return sys.getsizeof(value) + _size_of_dict(value, seen)
    if isinstance(value, list | tuple | set | frozenset):
        return sys.getsizeof(value) + _size_of_items(value, seen)
    try:
        state = value.__getstate__()
    except Exception:  # a user's class need not be picklable
        state = getattr(value, "__dict__", None)
    return sys.getsizeof(value) + size_of(state, seen)


def _size_of_frame(frame: pd.DataFrame, seen: dict[int, Any]) -> int:
    # pandas' own `memory_usage` takes longer than many a fit.
    is_number = np.array([dtype.kind != "O" for dtype in frame.dtypes], dtype=bool)
    size = frame.size * BYTES_PER_CELL
    if len(frame) and not is_number.all():
        sample = frame.iloc[:: 1 + len(frame) // SAMPLE].to_numpy()[:, ~is_number]
        size += _size_of_items(sample.ravel(), seen) * len(frame) // len(sample)
    return int(size)


def _size_of_dict(mapping: dict[Any, Any], seen: dict[int, Any]) -> int:
    # An object's attributes differ too much to be sampled; a vocabulary's entries do not.
    if len(mapping) > 16 * SAMPLE:
        return _size_of_items(mapping, seen) + _size_of_items(mapping.values(), seen)
    return sum(size_of(item, seen) for item in mapping.values())


def _size_of_items(items: Collection[Any], seen: dict[int, Any]) -> int:
    stride = 1 + len(items) // (2 * SAMPLE)
    sample = items[::stride] if isinstance(items, np.ndarray) else islice(items, 0, None, stride)
    sizes = [size_of(item, seen) for item in sample]
    return sum(sizes) * len(items) // max(len(sizes), 1)
