"""A fitted operator as JSON beside a list of arrays, and back; `docs/formats.md` has the tags.

skops alone cannot hold a whole fit: it imports each class by name, turns the dict key `False`
into `True`, and takes neither pandas values nor `Birch`. So it is given the numeric leaves.
"""

import copyreg
import datetime
import math
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from lalite.errors import FormatError
from lalite.graph import json_form
from lalite.graph.nodes import Leaf
from lalite.graph.references import Resolver, reference_to
from lalite.pipeline.storage.arrays import is_numeric
from lalite.pipeline.storage.soundness import require_sound
from lalite.pipeline.storage.trust import FUNCTIONS, full_name, named_value, state_class
from lalite.schemas.spec import Spec
from lalite.schemas.wording import shortened

Form = tuple[Callable[[Any], Any], Callable[..., Any]]


def _items(kind: type) -> Form:
    return lambda value: value, lambda *items: kind(items)


def _pairs(kind: type) -> Form:
    def rebuilt(keys: list[Any], values: list[Any]) -> Any:
        mapping = kind()
        mapping.update(zip(keys, values, strict=True))
        return mapping

    return lambda value: (list(value), list(value.values())), rebuilt


def _text(read: Callable[[str], Any]) -> Form:
    return lambda value: [str(value)], lambda text: read(str(text))


def _dtype(column: pd.Series | pd.Index) -> Any:
    return column.dtype if isinstance(column.dtype, pd.CategoricalDtype) else str(column.dtype)


def _cells(shape: list[int], cells: list[Any]) -> np.ndarray:
    return np.fromiter(cells, object).reshape(shape)


# For each type: how a value is taken apart, and what puts those parts together again.
FORMS: dict[type, Form] = {
    **{kind: _items(kind) for kind in (tuple, set, frozenset, deque)},
    **{kind: _pairs(kind) for kind in (dict, OrderedDict, Bunch)},
    **{kind: _text(kind) for kind in (float, complex, Decimal, pd.Timestamp, pd.Timedelta)},
    **{
        kind: _text(kind.fromisoformat)
        for kind in (datetime.date, datetime.datetime, datetime.time)
    },
    **{kind: (lambda v: (v.start, v.stop, v.step), kind) for kind in (range, slice)},
    defaultdict: (lambda value: (value.default_factory, dict(value)), defaultdict),
    partial: (lambda v: (v.func, v.args, v.keywords), lambda f, a, k: partial(f, *a, **k)),
    np.ndarray: (lambda value: (list(value.shape), list(value.flat)), _cells),
    type(pd.NA): (lambda value: (), lambda: pd.NA),
    type(pd.NaT): (lambda value: (), lambda: pd.NaT),
    pd.Index: (
        lambda value: (list(value), _dtype(value), value.name),
        lambda values, dtype, name: pd.Index(values, dtype, name=name),
    ),
    pd.Series: (
        lambda value: (list(value), value.index, _dtype(value), value.name),
        lambda values, index, dtype, name: pd.Series(list(values), index, dtype, name),
    ),
    pd.DataFrame: (
        lambda value: (value.columns, [column for _, column in value.items()]),
        lambda names, columns: pd.concat(columns, axis=1).set_axis(names, axis=1),
    ),
    pd.Interval: (lambda value: (value.left, value.right, value.closed), pd.Interval),
    pd.Period: (lambda value: (str(value), value.freqstr), pd.Period),
    datetime.timedelta: (lambda v: (v.days, v.seconds, v.microseconds), datetime.timedelta),
    pd.CategoricalDtype: (lambda value: (value.categories, value.ordered), pd.CategoricalDtype),
}
FORM_BY_TAG = {kind.__name__: form for kind, form in FORMS.items()}
# Birch's linked leaves serve `partial_fit` alone, and would nest as deep as they are many.
LEFT_OUT = {"sklearn.cluster._birch.Birch": ("root_", "dummy_leaf_")}


class Writer:
    """Turns values into JSON, and gathers their `arrays`."""

    def __init__(self) -> None:
        self.arrays: list[Any] = []
        self.classes: set[type] = set()
        # Each entry holds its object, so that no id is used twice.
        self._seen: dict[int, tuple[Any, Any]] = {}

    def write(self, value: Any) -> Any:
        """The JSON for a value."""
        kind = pd.Index if isinstance(value, pd.Index) else type(value)
        if value is None or kind in (str, int, bool) or (kind is float and math.isfinite(value)):
            return value
        if kind is list:
            return list(map(self.write, value))
        if id(value) in self._seen:
            return self._seen[id(value)][1]
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            return {"scalar": value.dtype.str, "value": self.write(value.item())}
        if is_numeric(value):
            self.arrays.append(value)
            return self._remembered(value, {"array": len(self.arrays) - 1})
        if kind in FORMS:
            return {"type": kind.__name__, "parts": list(map(self.write, FORMS[kind][0](value)))}
        if isinstance(value, Spec):
            return {"spec": json_form.encode(Leaf(value))}
        if isinstance(path := reference_to(value), str):
            return {"import": full_name(value) if full_name(value) in FUNCTIONS else path}
        return self._object(value)

    def _remembered(self, value: Any, reference: Any) -> Any:
        self._seen[id(value)] = value, reference
        return reference

    def _object(self, value: Any) -> Any:
        state, number = _state_of(value), len(self._seen)
        self.classes.add(type(value))
        self._remembered(value, {"same": number})
        return {"object": full_name(type(value)), "id": number, "state": self.write(state)}


def _state_of(value: Any) -> Any:
    """What an object holds, if a blank instance and that state make it whole."""
    kind = type(value)
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return list(value)
    try:
        make, arguments, state, *rest = value.__reduce_ex__(2)
        is_blank = make is copyreg.__newobj__ or make.__name__ == "newObj"  # type: ignore[attr-defined]
    except (AttributeError, TypeError, ValueError):
        is_blank = False
    if not is_blank or arguments != (kind,) or any(rest) or kind.__module__.startswith("pandas"):
        raise FormatError(
            f"The pipeline holds {shortened(value)}, a {kind.__name__}, which cannot be saved.\n"
            "Fix: keep to plain values, arrays and estimators, and to functions that are defined "
            "at the top of a module."
        )
    if not isinstance(state, dict):
        return state
    left_out = LEFT_OUT.get(full_name(kind), ())
    return {
        name: item
        for name, item in state.items()
        if name not in left_out and not isinstance(getattr(kind, name, None), cached_property)
    }


class Reader:
    """Turns a `Writer`'s JSON into values. It calls no constructor that the JSON names."""

    def __init__(self, arrays: list[Any], resolver: Resolver) -> None:
        for value in arrays:
            require_sound(value)
        self._arrays, self._resolver = dict(enumerate(arrays)), resolver
        self._objects: dict[int, Any] = {}

    def read(self, data: Any) -> Any:
        """The value that the JSON stands for."""
        match data:
            case None | str() | int() | float():
                return data
            case list():
                return list(map(self.read, data))
            case {"type": str(tag), "parts": list(parts)}:
                return FORM_BY_TAG[tag][1](*self.read(parts))
            case {"scalar": str(dtype), "value": value} if dtype[1] in "biufU":
                return np.dtype(dtype).type(self.read(value))
            case {"array": int(number)}:
                return self._arrays[number]
            case {"same": int(number)}:
                return self._objects[number]
            case {"spec": leaf}:
                return json_form.decode(leaf, self._resolver).spec
            case {"import": str(path)}:
                return named_value(path, self._resolver)
            case {"object": str(path), "id": int(number), "state": state}:
                return self._object(state_class(path, self._resolver), number, state)
        raise ValueError(f"it has an unknown entry, {shortened(data)}")

    def _object(self, kind: Any, number: int, stored: Any) -> Any:
        if issubclass(kind, tuple):
            self._objects[number] = kind._make(self.read(stored))
            return self._objects[number]
        value = self._objects[number] = kind.__new__(kind)
        if (state := self.read(stored)) is None:
            return value
        if hasattr(kind, "__setstate__"):
            kind.__setstate__(value, state)
        else:
            own, slots = state if isinstance(state, tuple) else (state, {})
            for name, item in slots.items():
                object.__setattr__(value, name, item)
            if own:
                vars(value).update(own)
        require_sound(value)
        return value
