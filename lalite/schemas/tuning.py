"""From a hyperparameter's schema to the domains that a search tries."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from lalite.errors import SchemaError
from lalite.schemas.checks import Check, subschemas
from lalite.schemas.domains import Domain, Range, Values, merged
from lalite.schemas.values import Json, is_number

MOST_LISTED = 10_000


def tuned_domains(name: str, schema: Json, *checks: Check) -> list[Domain]:
    """Disjoint domains that cover what `schema` offers to a search and every check accepts."""
    offered = list(_offered(name, schema))
    cuts = {end for piece in offered for end in _ends(piece)} if len(offered) > 1 else set()
    kept = [
        cell
        for index, piece in enumerate(offered)
        for cell in cells(name, piece, checks, cuts)
        if not any(cell.example in earlier for earlier in offered[:index])
        and all(check.accepts(cell.example) for check in checks)
    ]
    domains = merged(dict.fromkeys(kept))
    for domain in domains:
        if isinstance(domain, Range):
            _require_drawable(name, domain)
    return domains


def cells(
    name: str, domain: Domain, checks: Iterable[Check], cuts: Iterable[float] = ()
) -> list[Domain]:
    """The domain in pieces so fine that each check gives one verdict on all of a piece."""
    checks = list(checks)
    if isinstance(domain, Range) and any(check.is_periodic for check in checks):
        if domain.size > MOST_LISTED:
            raise SchemaError(
                f"A search space cannot express 'multipleOf' on {name} in {domain}.\n"
                "Fix: list the values with Enum, or bind the hyperparameter."
            )
        domain = Values(tuple(domain))
    return domain.split(frozenset(cuts).union(*(check.cuts for check in checks)))


def _ends(piece: Domain) -> Iterable[float]:
    return (piece.low, piece.high) if isinstance(piece, Range) else filter(is_number, piece)


def _offered(name: str, schema: Json | bool) -> Iterator[Domain]:
    if not isinstance(schema, dict):
        return
    instead = schema.get("forOptimizer", True)
    if instead is not True:
        yield from _offered(name, instead)
    elif "const" in schema or "enum" in schema:
        yield Values(tuple(schema["enum"]) if "enum" in schema else (schema["const"],))
    elif "allOf" in schema:
        rest = {key: value for key, value in schema.items() if key != "allOf"}
        for part in schema["allOf"]:
            rest = {**part, **rest} if isinstance(part, dict) else rest
        yield from _offered(name, rest)
    elif keyword := next((key for key in ("anyOf", "oneOf") if key in schema), None):
        shared = {key: value for key, value in schema.items() if key != keyword}
        for part in schema[keyword]:
            yield from _offered(name, {**shared, **part} if isinstance(part, dict) else part)
    else:
        types = schema.get("type", [])
        for kind in [types] if isinstance(types, str) else types:
            yield from _of_type(name, kind, schema)


def _of_type(name: str, kind: str, schema: Json) -> Iterator[Domain]:
    if kind == "null":
        yield Values((None,))
    elif kind == "boolean":
        yield Values((False, True))
    elif kind in ("integer", "number"):
        yield _range(schema, integer=kind == "integer")
    elif kind == "array":
        yield _tuples(name, schema)


def _range(schema: Json, integer: bool) -> Range:
    lows = ("minimumForOptimizer", "minimum", "exclusiveMinimum")
    highs = ("maximumForOptimizer", "maximum", "exclusiveMaximum")
    low = max((schema[key] for key in lows if key in schema), default=-math.inf)
    high = min((schema[key] for key in highs if key in schema), default=math.inf)
    log = schema.get("distribution") == "loguniform"
    if not integer:
        return Range(float(low), float(high), False, log, math.isinf(low), math.isinf(high))
    whole = [f(end) if math.isfinite(end) else end for f, end in ((math.ceil, low), (int, high))]
    return Range(whole[0], whole[1] - (whole[1] > high), True, log)


def _tuples(name: str, schema: Json) -> Values:
    items = (
        tuned_domains(name, schema["items"], Check(schema["items"])) if "items" in schema else []
    )
    lengths = range(schema.get("minItems", 0), schema.get("maxItems", MOST_LISTED) + 1)
    choices = sum(domain.size for domain in items)
    if not items or lengths.stop > 20 or sum(choices**length for length in lengths) > MOST_LISTED:
        raise SchemaError(
            f"{name} is an array with over {MOST_LISTED:,} possible values, too many to tune.\n"
            "Fix: list the arrays to try, as in Enum([(50,), (100, 50)])."
        )
    members = [value for domain in items for value in domain]
    return Values(tuple(row for length in lengths for row in product(members, repeat=length)))


def _require_drawable(name: str, domain: Range) -> None:
    if math.isinf(domain.low) or math.isinf(domain.high):
        side = "min" if math.isinf(domain.low) else "max"
        raise SchemaError(
            f"{name} cannot be tuned over the unbounded range {domain}.\n"
            f"Fix: give it a {side} or a {side}ForOptimizer."
        )
    if domain.log and domain.low <= 0:
        raise SchemaError(
            f"{name} cannot be tuned on a log scale from {domain.low}.\n"
            "Fix: give it a min or a minForOptimizer above 0."
        )


def listed_values(check: Check) -> list[Any]:
    """The legal values that a schema spells out, less the deprecated ones."""
    values: list[Any] = []
    for part in subschemas(check.schema):
        kind = part.get("type")
        if not part.get("deprecated"):
            values += part.get("enum", ())
            values += [None] if kind == "null" else [False, True] if kind == "boolean" else []
    return list(filter(check.accepts, values))
