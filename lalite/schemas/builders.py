"""Builders of JSON schemas. Given as an argument, a built schema is a domain to tune over."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec

from lalite.errors import SchemaError, did_you_mean
from lalite.schemas.values import UNSET, Json, is_number, plain

DISTRIBUTIONS = ("uniform", "loguniform")
BUILDERS: dict[str, Callable[..., "Schema"]] = {}

P = ParamSpec("P")


class Schema(dict[str, Any]):
    """A JSON schema that remembers the builder call that made it."""

    call: tuple[str, tuple[Any, ...], Json]

    @property
    def schema(self) -> Json:
        """The schema as a plain dict."""
        return dict(self)

    def __repr__(self) -> str:
        name, args, kwargs = self.call
        shown = [*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())]
        return f"{name}({', '.join(shown)})"


def _builder(keywords: Callable[P, Json]) -> Callable[P, Schema]:
    @wraps(keywords)
    def build(*args: Any, **kwargs: Any) -> Schema:
        args = tuple(map(_settled, args))
        kwargs = {key: _settled(value) for key, value in kwargs.items()}
        made = keywords(*args, **kwargs)
        schema = Schema({key: value for key, value in made.items() if value is not UNSET})
        schema.call = keywords.__name__, args, kwargs
        return schema

    BUILDERS[keywords.__name__] = build
    return build


def _settled(argument: Any) -> Any:
    """Ranges, arrays and generators as lists, so that the call can be printed and repeated."""
    if isinstance(argument, Iterable) and not isinstance(argument, str | dict | tuple):
        return [plain(item) for item in argument]
    return plain(argument)


def _given(value: Any) -> Any:
    return UNSET if value is None else value


def _notes(desc: str | None, default: Any = UNSET, forOptimizer: bool = True) -> Json:
    return {
        "description": _given(desc),
        "default": default,
        "forOptimizer": UNSET if forOptimizer else False,
    }


def _numeric(name: str, kind: str, doc: str) -> Callable[..., Schema]:
    def keywords(
        min: float | None = None,
        max: float | None = None,
        *,
        desc: str | None = None,
        default: Any = UNSET,
        exclusiveMin: bool = False,
        exclusiveMax: bool = False,
        minForOptimizer: float | None = None,
        maxForOptimizer: float | None = None,
        distribution: str | None = None,
        forOptimizer: bool = True,
    ) -> Json:
        _check_bounds(name, min, max)
        _check_bounds(name, minForOptimizer, maxForOptimizer)
        if distribution not in (None, *DISTRIBUTIONS):
            raise SchemaError(
                f"{name} has no distribution {distribution!r}."
                f"{did_you_mean(distribution, DISTRIBUTIONS)}\n"
                "Fix: use 'uniform' or 'loguniform'."
            )
        return {
            "type": kind,
            "exclusiveMinimum" if exclusiveMin else "minimum": _given(min),
            "exclusiveMaximum" if exclusiveMax else "maximum": _given(max),
            "minimumForOptimizer": _given(minForOptimizer),
            "maximumForOptimizer": _given(maxForOptimizer),
            "distribution": _given(distribution),
            **_notes(desc, default, forOptimizer),
        }

    keywords.__name__ = keywords.__qualname__ = name
    keywords.__doc__ = doc
    return _builder(keywords)


def _check_bounds(name: str, low: Any, high: Any) -> None:
    for bound in (low, high):
        if bound is not None and not is_number(bound):
            raise SchemaError(f"The bounds of {name} must be numbers, but one is {bound!r}.")
    if low is not None and high is not None and low > high:
        raise SchemaError(
            f"{name}({low!r}, {high!r}) is empty: its minimum is above its maximum.\n"
            f"Fix: {name}({high!r}, {low!r})."
        )


Float = _numeric("Float", "number", "Real numbers between two bounds.")
Int = _numeric("Int", "integer", "Whole numbers between two bounds.")


@_builder
def Null(*, desc: str | None = None, forOptimizer: bool = True) -> Json:
    """The value `None`."""
    return {"type": "null", **_notes(desc, UNSET, forOptimizer)}


@_builder
def Bool(*, desc: str | None = None, default: Any = UNSET, forOptimizer: bool = True) -> Json:
    """`True` and `False`."""
    return {"type": "boolean", **_notes(desc, default, forOptimizer)}


@_builder
def Enum(
    values: Iterable[Any],
    *,
    desc: str | None = None,
    default: Any = UNSET,
    forOptimizer: bool = True,
) -> Json:
    """The listed values."""
    if not isinstance(values, list | tuple):
        raise SchemaError(f"Enum takes a list of values.\nFix: Enum([{values!r}]).")
    return {"enum": list(map(plain, values)), **_notes(desc, default, forOptimizer)}


@_builder
def Array(
    items: Json | None = None,
    *,
    desc: str | None = None,
    default: Any = UNSET,
    minItems: int | None = None,
    maxItems: int | None = None,
    forOptimizer: bool = True,
) -> Json:
    """Lists or tuples whose members each fit `items`."""
    sizes = {"minItems": _given(minItems), "maxItems": _given(maxItems)}
    return {"type": "array", "items": _given(items), **sizes, **_notes(desc, default, forOptimizer)}


@_builder
def Object(
    *, desc: str | None = None, relevantToOptimizer: list[str] | None = None, **properties: Json
) -> Json:
    """A mapping whose named entries fit their schemas; in a constraint, the hyperparameters."""
    tuned = {"relevantToOptimizer": _given(relevantToOptimizer)}
    return {"type": "object", "properties": properties, **tuned, **_notes(desc)}


@_builder
def Not(schema: Json, *, desc: str | None = None) -> Json:
    """Whatever does not fit `schema`."""
    return {"not": schema, **_notes(desc)}


@_builder
def AnyOf(schemas: Iterable[Json], *, desc: str | None = None, default: Any = UNSET) -> Json:
    """Whatever fits at least one of `schemas`."""
    return {"anyOf": list(schemas), **_notes(desc, default)}


@_builder
def AllOf(schemas: Iterable[Json], *, desc: str | None = None, default: Any = UNSET) -> Json:
    """Whatever fits every one of `schemas`."""
    return {"allOf": list(schemas), **_notes(desc, default)}
