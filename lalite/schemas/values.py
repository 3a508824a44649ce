"""Hyperparameter values, told apart by type: `True`, `1` and `1.0` are three values."""

import math
from collections.abc import Hashable
from typing import Any, Final

import numpy as np

Json = dict[str, Any]


class Unset:
    """The absence of a value, where `None` is a value."""

    def __repr__(self) -> str:
        return "UNSET"

    def __reduce__(self) -> str:
        return "UNSET"


UNSET: Final = Unset()


class ByIdentity:
    """A key for an object with no equality. It holds the object, so its id is not reused."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.value is self.value


def plain(value: Any) -> Any:
    """A NumPy scalar as its Python kin; anything else as it is."""
    return value.item() if isinstance(value, np.generic) else value


def is_number(value: Any) -> bool:
    """Whether this is an `int` or a `float`. Booleans and NaN are not numbers."""
    return type(value) in (int, float) and value == value


def tagged(value: Any) -> Hashable:
    """A hashable key that is equal for equal values of the same type."""
    kind: Any = type(value)
    if kind is str or value is None:
        return value
    if kind in (int, bool, float):
        return kind, value if value == value else "nan"
    if isinstance(value, np.generic):
        return tagged(value.item())
    if isinstance(value, list | tuple):
        return kind, tuple(map(tagged, value))
    if isinstance(value, dict):
        return kind, frozenset((tagged(key), tagged(item)) for key, item in value.items())
    if isinstance(value, set | frozenset):
        return kind, frozenset(map(tagged, value))
    if isinstance(value, np.ndarray):
        return kind, tagged(value.tolist())
    return (kind, value) if isinstance(value, Hashable) else ByIdentity(value)


def as_json(value: Any) -> Any:
    """The value as strict JSON, tuples as lists; `UNSET` if JSON has no form for it."""
    value = plain(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else UNSET
    if isinstance(value, list | tuple):
        items = [as_json(item) for item in value]
        return UNSET if any(item is UNSET for item in items) else items
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        items = as_json(list(value.values()))
        return UNSET if items is UNSET else dict(zip(value, items, strict=True))
    return UNSET
