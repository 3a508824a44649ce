"""scikit-learn's `_parameter_constraints` as schemas. No other module reads that private form."""

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils import _param_validation as declared

from lalite.schemas.annotations import ARRAY, CALLABLE, NULL, OPERATOR, any_of, class_schema
from lalite.schemas.values import UNSET, Json, as_json

OBJECT: Json = {"type": "object"}
INFINITIES: dict[float, Json] = {
    np.inf: {"title": "infinity", "exclusiveMinimum": 1e308},
    -np.inf: {"title": "minus infinity", "exclusiveMaximum": -1e308},
}
NAMED: dict[str, list[Json]] = {
    "array-like": [ARRAY],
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
        ARRAY,
        NULL,
    ],
}


def declared_schemas(cls: type) -> dict[str, Json]:
    """The schema of each parameter that the class has constraints for."""
    return {
        name: any_of(branch for c in constraints for branch in _branches(c))
        if isinstance(constraints, list)
        else {}
        for name, constraints in getattr(cls, "_parameter_constraints", {}).items()
    }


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
            yield from _options(constraint.options - constraint.deprecated)
            yield from ({**b, "deprecated": True} for b in _options(constraint.deprecated))
        case declared.MissingValues():
            yield from ({"type": "number"}, OBJECT)
            yield from () if constraint.numeric_only else ({"type": "string"}, NULL)
        case declared.HasMethods() if "fit" in constraint.methods:
            yield OPERATOR
        case declared.HasMethods() if "__iter__" in constraint.methods:
            yield from (ARRAY, OBJECT)
        case type() if constraint is float:
            yield {"type": "number", "pythonType": "float", "allowInfinity": True}
            yield from NAMED["nan"]
        case type():
            yield class_schema(constraint)
        case _:
            yield CALLABLE if constraint is callable else OBJECT


def _options(options: set[Any]) -> Iterator[Json]:
    if written := [value for value in map(as_json, options) if value is not UNSET]:
        yield {"enum": sorted(written, key=str)}
    infinite = [schema for value, schema in INFINITIES.items() if value in options]
    yield from ({"type": "number", "allowInfinity": True, **schema} for schema in infinite)
    if len(written) + len(infinite) < len(options):
        yield OBJECT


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
