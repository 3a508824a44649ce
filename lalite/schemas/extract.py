"""Reading a class's hyperparameters from its signature, its constraints and its docstring."""

import inspect
from collections.abc import Iterator

from lalite.schemas.annotations import NULL, annotated_schema, any_of
from lalite.schemas.checks import BOUNDS, subschemas
from lalite.schemas.declared import declared_schemas
from lalite.schemas.hyperparams import Hyperparams, with_default
from lalite.schemas.values import UNSET, Json

# Constraints and schema files describe these, so using them never waits for a docstring's parse.
DESCRIBED_LIBRARIES = ("imblearn", "lalite", "sklearn")


def _parameters(cls: type) -> Iterator[tuple[inspect.Parameter, type]]:
    """The constructor's parameters, each with the class that declares it.

    `**kwargs` is taken to reach the base class, whose optional parameters then count too.
    """
    owners: list[type] = [base for base in cls.__mro__[:-1] if "__init__" in vars(base)]
    seen = set()
    for depth, owner in enumerate(owners):
        parameters = list(inspect.signature(vars(owner)["__init__"]).parameters.values())[1:]
        for each in parameters:
            is_named = each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
            if is_named and each.name not in seen and not (depth and each.default is each.empty):
                seen.add(each.name)
                yield each, owner
        if _library(cls) in DESCRIBED_LIBRARIES or not _is_open(owner):
            return


def _library(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def _is_open(cls: type) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(cls).parameters.values())


def signature_of(cls: type) -> Hyperparams:
    """The constructor's parameters and defaults, each allowing any value."""
    named = [parameter for parameter, _ in _parameters(cls)]
    defaults = {p.name: p.default for p in named if p.default is not p.empty}
    return Hyperparams(
        {p.name: with_default({}, defaults.get(p.name, UNSET)) for p in named},
        defaults,
        is_open=_is_open(cls),
    )


def extract(cls: type) -> Hyperparams:
    """The types and legal ranges that a class declares. Nothing is marked for tuning."""
    declared, schemas = declared_schemas(cls), {}
    for parameter, owner in _parameters(cls):
        name, default = parameter.name, parameter.default
        schema = declared[name] if name in declared else _described(cls, parameter, owner)
        is_deprecated = isinstance(default, str) and default == "deprecated"
        schemas[name] = schema | {"deprecated": True} if is_deprecated else schema
    return signature_of(cls).changed(schemas)


def _described(cls: type, parameter: inspect.Parameter, owner: type) -> Json:
    """What the annotation allows, unless the docstring is more exact."""
    constructor = inspect.unwrap(vars(owner)["__init__"])
    schema = annotated_schema(parameter, getattr(constructor, "__globals__", {}))
    if _library(cls) not in DESCRIBED_LIBRARIES and not _is_exact(schema):
        from lalite.schemas.docstrings import parameters_of

        entry = parameters_of(cls).get(parameter.name)
        if entry and (not schema or _is_exact(entry.schema)):
            schema = entry.schema
    return any_of([schema, NULL]) if parameter.default is None else schema


def _is_exact(schema: Json) -> bool:
    return any(key in part for part in subschemas(schema) for key in ("enum", *BOUNDS))
