"""Reading a class's hyperparameters from its signature and from scikit-learn's constraints."""

import inspect
import numbers
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.utils import _param_validation as declared

from lalite.schemas.hyperparams import Hyperparams, with_default
from lalite.schemas.values import UNSET, Json, as_json

NULL: Json = {"type": "null"}
NAMED: dict[str, list[Json]] = {
    "array-like": [{"type": "array"}],
    "boolean": [{"type": "boolean"}],
    "verbose": [{"type": "integer", "minimum": 0}, {"type": "boolean"}],
    "nan": [{"type": "object", "pythonType": "nan"}],
    "random_state": [
        {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
        {"type": "object", "pythonType": "random_state"},
        NULL,
    ],
    "cv_object": [
        {"type": "integer", "minimum": 2},
        {"type": "object", "pythonType": "splitter"},
        {"type": "array"},
        NULL,
    ],
}
BY_CLASS: list[tuple[Any, Json]] = [
    (bool, {"type": "boolean"}),
    (numbers.Integral, {"type": "integer"}),
    (float, {"type": "number", "pythonType": "float", "allowInfinity": True}),
    (numbers.Real, {"type": "number", "allowInfinity": True}),
    (str, {"type": "string"}),
    (Mapping, {"type": "object", "pythonType": "dict"}),
    ((list, tuple, np.ndarray), {"type": "array"}),
]


def signature_of(cls: type) -> Hyperparams:
    """The constructor's parameters and defaults, each allowing any value."""
    parameters = inspect.signature(cls).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    defaults = {p.name: p.default for p in named if p.default is not p.empty}
    return Hyperparams(
        {p.name: with_default({}, defaults.get(p.name, UNSET)) for p in named},
        defaults,
        is_open=any(p.kind is p.VAR_KEYWORD for p in parameters),
    )


def extract(cls: type) -> Hyperparams:
    """The types and legal ranges that a class declares. Nothing is marked for tuning."""
    signature = signature_of(cls)
    constraints = getattr(cls, "_parameter_constraints", {})
    return signature.changed(
        {
            name: _any_of([branch for c in constraints[name] for branch in _branches(c)])
            for name in signature.properties
            if isinstance(constraints.get(name), list)
        }
    )


def _any_of(branches: list[Json]) -> Json:
    distinct = [branch for i, branch in enumerate(branches) if branch not in branches[:i]]
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _branches(constraint: Any) -> Iterator[Json]:
    match constraint:
        case None:
            yield NULL
        case str() if constraint in NAMED:
            yield from NAMED[constraint]
        case declared.Hidden():
            yield from ({**b, "deprecated": True} for b in _branches(constraint.constraint))
        case declared.Interval():
            yield _interval(constraint)
        case declared.Options():
            yield from _options(constraint.options)
        case declared.MissingValues():
            yield from ({"type": "number"}, {"type": "object"})
            yield from () if constraint.numeric_only else ({"type": "string"}, NULL)
        case declared.HasMethods() if "fit" in constraint.methods:
            yield {"type": "object", "pythonType": "operator"}
        case type():
            fitting = (schema for kind, schema in BY_CLASS if issubclass(constraint, kind))
            yield next(fitting, {"type": "object"})
        case _ if constraint is callable:
            yield {"type": "object", "pythonType": "callable"}
        case _:
            yield {"type": "object"}


def _options(options: set[Any]) -> Iterator[Json]:
    if written := [value for value in map(as_json, options) if value is not UNSET]:
        yield {"enum": sorted(written, key=str)}
    if len(written) < len(options):
        infinite = any(isinstance(option, float) and np.isinf(option) for option in options)
        only_infinity = {"type": "number", "allowInfinity": True, "exclusiveMinimum": 1e308}
        yield only_infinity if infinite else {"type": "object"}


def _interval(interval: Any) -> Json:
    schema: Json = {"type": "integer" if interval.type is numbers.Integral else "number"}
    if interval.type is declared.RealNotInt:
        schema["pythonType"] = "float"
    for side, bound, keyword in (
        ("left", interval.left, "Minimum"),
        ("right", interval.right, "Maximum"),
    ):
        closed = interval.closed in (side, "both")
        if bound is not None and np.isfinite(bound):
            schema[keyword.lower() if closed else f"exclusive{keyword}"] = as_json(bound)
        elif closed:
            schema["allowInfinity"] = True
    return schema
