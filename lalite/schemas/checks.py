"""Checking one value against one schema, with `jsonschema` taught Python's values.

An integer is an `int`, never `3.0`. NaN is in no range, and infinity only where the schema has
`allowInfinity`. Tuples and arrays are arrays. Any other Python object is an `object`, which
`pythonType` narrows.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from jsonschema import Draft202012Validator, ValidationError, validators

from lalite.schemas.values import Json, is_number, plain, tagged

BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
REMEMBERED_VERDICTS = 256


class Estimable:
    """Marks a value that becomes an estimator when its holder is built."""


PYTHON_TYPES: dict[str, Callable[[Any], bool]] = {
    "any": lambda value: True,
    "ascending": lambda value: _is_ascending(value),
    "callable": lambda value: callable(value) and not isinstance(value, Estimable),
    "dict": lambda value: isinstance(value, Mapping),
    "float": lambda value: isinstance(value, float),
    "nan": lambda value: isinstance(value, float) and math.isnan(value),
    "operator": lambda value: isinstance(value, Estimable),
    "random_state": lambda value: isinstance(value, np.random.RandomState),
    "splitter": lambda value: hasattr(value, "split"),
    "tuple": lambda value: isinstance(value, tuple),
    "list": lambda value: isinstance(value, list),
}


def _is_array(value: Any) -> bool:
    if isinstance(value, type):
        return False
    sized = isinstance(value, Sequence) or (hasattr(value, "__array__") and np.ndim(value) > 0)
    return sized and not isinstance(value, str)


def _is_ascending(value: Any) -> bool:
    is_numeric = _is_array(value) and all(is_number(plain(item)) for item in value)
    return is_numeric and list(value) == sorted(value)


def _is_object(value: Any) -> bool:
    value = plain(value)
    scalar = value is None or isinstance(value, str | bool) or is_number(value)
    return not (scalar or _is_array(value))


def _type(validator: Any, types: Any, value: Any, schema: Json) -> Iterator[ValidationError]:
    if isinstance(value, float) and math.isinf(value) and not schema.get("allowInfinity"):
        yield ValidationError("is infinite")
    yield from Draft202012Validator.VALIDATORS["type"](validator, types, value, schema)


def _python_type(validator: Any, name: str, value: Any, schema: Json) -> Iterator[ValidationError]:
    if not PYTHON_TYPES[name](value):
        yield ValidationError(f"is not a {name}")


def _properties(validator: Any, known: Json, value: Any, schema: Json) -> Iterator[ValidationError]:
    if isinstance(value, Mapping):
        yield from Draft202012Validator.VALIDATORS["properties"](validator, known, value, schema)


Validator = validators.extend(
    Draft202012Validator,
    {"type": _type, "pythonType": _python_type, "properties": _properties},
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine_many(
        {
            "integer": lambda _, value: type(plain(value)) is int,
            "number": lambda _, value: is_number(plain(value)),
            "boolean": lambda _, value: type(plain(value)) is bool,
            "array": lambda _, value: _is_array(value),
            "object": lambda _, value: _is_object(value),
        }
    ),
)


def subschemas(schema: Any) -> Iterator[Json]:
    """The schema, and every schema inside it that speaks of the same value."""
    if isinstance(schema, dict):
        yield schema
        for keyword in ("allOf", "anyOf", "oneOf"):
            for part in schema.get(keyword, ()):
                yield from subschemas(part)
        for keyword in ("not", "if", "then", "else"):
            yield from subschemas(schema.get(keyword))


class Check:
    """A schema for one value, ready to judge many."""

    def __init__(self, schema: Json | bool) -> None:
        self.schema = schema
        self._verdicts: dict[Hashable, bool] = {}

    @cached_property
    def _validator(self) -> Any:
        return Validator(self.schema)

    def accepts(self, value: Any) -> bool:
        """Whether the value fits the schema."""
        if isinstance(value, np.ndarray):
            value = value.tolist()  # an array has no truth value for `enum` to compare by
        key = tagged(value)
        if key not in self._verdicts:
            if len(self._verdicts) > REMEMBERED_VERDICTS:
                self._verdicts = {}
            verdict = self._verdicts[key] = self._validator.is_valid(value)
            return verdict
        return self._verdicts[key]

    @cached_property
    def named_values(self) -> list[Any]:
        """The values that the schema lists."""
        values: list[Any] = []
        for part in subschemas(self.schema):
            values += part.get("enum", ())
            values += [part["const"]] if "const" in part else []
        return values

    @cached_property
    def cuts(self) -> frozenset[float]:
        """The numbers at which the verdict may change."""
        bounds: list[Any] = [
            part.get(bound) for part in subschemas(self.schema) for bound in BOUNDS
        ]
        return frozenset(cut for cut in chain(bounds, self.named_values) if is_number(cut))

    @cached_property
    def is_periodic(self) -> bool:
        """Whether the verdict may also change between the cuts."""
        return any("multipleOf" in part for part in subschemas(self.schema))
