"""Constraints as Boolean formulas over tests of single hyperparameters."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from jsonschema import Draft202012Validator

from lalite.schemas.checks import Check
from lalite.schemas.values import UNSET, Json

OTHER_OBJECT_KEYWORDS = (
    "$dynamicRef",
    "additionalProperties",
    "const",
    "enum",
    "maxProperties",
    "minProperties",
    "patternProperties",
    "propertyNames",
    "unevaluatedProperties",
)


@dataclass(frozen=True)
class Test:
    """The hyperparameter's value fits a schema. Left unset, it has its default."""

    name: str
    check: Check


@dataclass(frozen=True)
class IsSet:
    """A search gives the hyperparameter a value."""

    name: str


@dataclass(frozen=True)
class Negation:
    """The part does not hold."""

    part: "Formula"


@dataclass(frozen=True)
class Conjunction:
    """Every part holds."""

    parts: tuple["Formula", ...]


Formula = bool | Test | IsSet | Negation | Conjunction


class InexpressibleError(Exception):
    """A constraint uses a keyword that speaks of all hyperparameters at once."""


def negation(part: Formula) -> Formula:
    """Not `part`, simplified."""
    if isinstance(part, bool):
        return not part
    return part.part if isinstance(part, Negation) else Negation(part)


def all_of(parts: Iterable[Formula]) -> Formula:
    """All of `parts`, simplified."""
    kept: list[Formula] = []
    for part in parts:
        if part is False:
            return False
        kept += conjuncts(part)
    return Conjunction(tuple(kept)) if len(kept) > 1 else kept[0] if kept else True


def any_of(parts: Iterable[Formula]) -> Formula:
    """At least one of `parts`, simplified."""
    return negation(all_of(map(negation, parts)))


def either(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    """`then` where the condition holds, `otherwise` where it does not."""
    return all_of([any_of([negation(condition), then]), any_of([condition, otherwise])])


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    """The parts that must all hold."""
    if isinstance(formula, Conjunction):
        return formula.parts
    return () if formula is True else (formula,)


def atoms(formula: Formula) -> Iterator[Test | IsSet]:
    """The tests that a formula is made of."""
    match formula:
        case Test() | IsSet():
            yield formula
        case Negation(part):
            yield from atoms(part)
        case Conjunction(parts):
            for part in parts:
                yield from atoms(part)


def names(formula: Formula) -> set[str]:
    """The hyperparameters that a formula speaks of."""
    return {atom.name for atom in atoms(formula)}


def assign(formula: Formula, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> Formula:
    """What is left of a formula once these values are known."""
    match formula:
        case Test(name, check) if name in values:
            value = defaults.get(name, UNSET) if values[name] is UNSET else values[name]
            return value is UNSET or check.accepts(value)
        case IsSet(name) if name in values:
            return values[name] is not UNSET
        case Negation(part):
            return negation(assign(part, values, defaults))
        case Conjunction(parts):
            return all_of(assign(part, values, defaults) for part in parts)
    return formula


def formula_of(schema: Json | bool, known: Mapping[str, Any]) -> Formula:
    """The formula that says what a schema says of an object with the `known` properties."""
    if isinstance(schema, bool):
        return schema
    for keyword in OTHER_OBJECT_KEYWORDS:
        if schema.get(keyword, True) is not True:
            raise InexpressibleError(keyword)

    def of(part: Json | bool) -> Formula:
        return formula_of(part, known)

    properties = schema.get("properties", {})
    parts: list[Formula] = [
        Test(name, Check(part)) for name, part in properties.items() if name in known
    ]
    parts += map(of, schema.get("allOf", ()))
    parts += [
        of(part) for name, part in schema.get("dependentSchemas", {}).items() if name in known
    ]
    # Every known property has a value, so these keywords hold or fail whatever the values are.
    presence = {k: schema[k] for k in ("type", "required", "dependentRequired") if k in schema}
    if presence and presence != {"type": "object"}:
        parts.append(Draft202012Validator(presence).is_valid(dict(known)))
    if "anyOf" in schema:
        parts.append(any_of(map(of, schema["anyOf"])))
    if "oneOf" in schema:
        parts.append(_exactly_one(list(map(of, schema["oneOf"]))))
    if "not" in schema:
        parts.append(negation(of(schema["not"])))
    if "if" in schema:
        branches = of(schema.get("then", True)), of(schema.get("else", True))
        parts.append(either(of(schema["if"]), *branches))
    return all_of(parts)


def _exactly_one(parts: list[Formula]) -> Formula:
    return any_of(
        all_of(part if i == chosen else negation(part) for i, part in enumerate(parts))
        for chosen in range(len(parts))
    )
