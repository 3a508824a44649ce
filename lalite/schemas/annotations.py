"""Python's types as schemas. The empty schema, which allows anything, stands for "unknown"."""

import inspect
import numbers
import types
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from lalite.schemas.values import UNSET, Json, as_json

NULL: Json = {"type": "null"}
ARRAY: Json = {"type": "array"}
CALLABLE: Json = {"type": "object", "pythonType": "callable"}
OPERATOR: Json = {"type": "object", "pythonType": "operator"}
BY_CLASS: list[tuple[Any, Json]] = [
    (types.NoneType, NULL),
    (bool, {"type": "boolean"}),
    (numbers.Integral, {"type": "integer"}),
    (numbers.Real, {"type": "number", "allowInfinity": True}),
    (str, {"type": "string"}),
    (Mapping, {"type": "object", "pythonType": "dict"}),
    ((Sequence, np.ndarray), ARRAY),
    (np.random.RandomState, {"type": "object", "pythonType": "random_state"}),
]


def any_of(schemas: Iterable[Json]) -> Json:
    """One schema for what any of these allows."""
    branches = [branch for schema in schemas for branch in schema.get("anyOf", [schema])]
    distinct = [branch for i, branch in enumerate(branches) if branch not in branches[:i]]
    if not distinct or {} in distinct:
        return {}
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def class_schema(cls: type) -> Json:
    """The schema of a class's instances."""
    for kind, schema in BY_CLASS:
        if issubclass(cls, kind):
            return schema
    if cls is Callable:
        return CALLABLE
    if hasattr(cls, "fit") or hasattr(cls, "__sklearn_tags__"):
        return OPERATOR
    # Numbers, strings and lists may fit an interface, and are no objects to JSON Schema.
    is_interface = cls.__module__ in ("collections.abc", "numbers") or hasattr(cls, "_is_protocol")
    return {} if is_interface or cls is object else {"type": "object"}


def annotated_schema(parameter: inspect.Parameter, namespace: dict[str, Any]) -> Json:
    """What a parameter's annotation allows. `namespace` resolves one that is written as text."""
    if parameter.annotation is parameter.empty:
        return {}
    holder = types.SimpleNamespace(__annotations__={"hint": parameter.annotation})
    try:
        return _hint_schema(typing.get_type_hints(holder, namespace)["hint"])
    except (AttributeError, NameError, SyntaxError, TypeError):  # only a type checker can read it
        return {}


def _hint_schema(hint: Any) -> Json:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return any_of(map(_hint_schema, arguments))
    if origin is typing.Literal:
        values = as_json(arguments)
        return {} if values is UNSET else {"enum": values}
    cls = origin or hint
    if cls is Any or not isinstance(cls, type):
        return {}
    schema = class_schema(cls)
    is_uniform = len(arguments) == 1 or arguments[1:] == (...,)
    items = _hint_schema(arguments[0]) if schema == ARRAY and is_uniform else {}
    return schema | {"items": items} if items else schema
