"""Schemas in words, for error messages and documentation."""

from typing import Any

from lalite.errors import listed
from lalite.schemas.values import Json

KINDS = {
    "array": "a list",
    "boolean": "True or False",
    "integer": "an integer",
    "null": "None",
    "number": "a number",
    "object": "an object",
    "string": "a string",
}
PYTHON_KINDS = {
    "ascending": "a pair (low, high)",
    "callable": "a function",
    "dict": "a dict",
    "float": "a float",
    "nan": "NaN",
    "operator": "an operator",
    "random_state": "a RandomState",
    "splitter": "a splitter",
}
RELATIONS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


def describe(schema: Json | bool) -> str:
    """What a schema accepts, such as "a number > 0 or None"."""
    return listed(_alternatives(schema), "or", most=12)


def _alternatives(schema: Json | bool) -> list[str]:
    if isinstance(schema, bool):
        return ["anything" if schema else "nothing"]
    if "title" in schema:
        return [schema["title"]]
    if "enum" in schema or "const" in schema:
        return [repr(value) for value in schema.get("enum", [schema.get("const")])]
    if branches := schema.get("anyOf", schema.get("oneOf")):
        current = [b for b in branches if not (isinstance(b, dict) and b.get("deprecated"))]
        return list(dict.fromkeys(words for b in current for words in _alternatives(b)))
    types = schema.get("type", [])
    kinds = [KINDS[kind] for kind in ([types] if isinstance(types, str) else types)]
    kind = PYTHON_KINDS.get(schema.get("pythonType", "")) or " or ".join(kinds)
    limits = [f"{sign} {schema[key]!r}" for key, sign in RELATIONS.items() if key in schema]
    limits += [f"of items that are {describe(schema['items'])}"] if schema.get("items") else []
    limits += [describe(part) for part in schema.get("allOf", ())]
    limits += [f"a multiple of {schema['multipleOf']}"] if "multipleOf" in schema else []
    limits += [f"not {describe(schema['not'])}"] if "not" in schema else []
    return [f"{kind} {' and '.join(limits)}".strip() or "anything"]


def describe_rule(rule: Json | bool) -> str:
    """A constraint's own description, or else its logic in words."""
    if isinstance(rule, bool):
        return str(rule).lower()
    if "description" in rule:
        return str(rule["description"]).rstrip(".")
    parts = [f"{name} is {describe(s)}" for name, s in rule.get("properties", {}).items()]
    parts += map(describe_rule, rule.get("allOf", ()))
    for keyword, lead in (("anyOf", ""), ("oneOf", "exactly one of ")):
        if keyword in rule:
            parts.append(f"{lead}({' or '.join(map(describe_rule, rule[keyword]))})")
    if "not" in rule:
        parts.append(f"not ({describe_rule(rule['not'])})")
    if "if" in rule:
        clauses = (key for key in ("if", "then", "else") if key in rule)
        parts.append(", ".join(f"{key} {describe_rule(rule[key])}" for key in clauses))
    return " and ".join(parts) or repr(rule)


def shortened(value: Any, most: int = 60) -> str:
    """A value's `repr`, cut to fit a line."""
    text = repr(value)
    return text if len(text) <= most else f"{text[: most - 3]}..."
