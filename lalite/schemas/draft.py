"""A first schema for a user's own class, to edit and hand to `make_operator`."""

from typing import Any

from lalite.schemas.catalogue import spec_of
from lalite.schemas.checks import Check
from lalite.schemas.docstrings import first_sentence, parameters_of
from lalite.schemas.tuning import listed_values
from lalite.schemas.values import Json, is_number

# These say how a fit runs, not what it learns, so no search should try their values.
NEVER_TUNED = (
    *("copy", "copy_X", "copy_x", "device", "inplace", "n_jobs", "n_threads", "random_state"),
    *("seed", "silent", "tol", "verbose", "verbosity", "warm_start"),
)
SPREAD = {"integer": 4, "number": 10}


def draft_schema(cls: type) -> Json:
    """The extracted schema, with descriptions and with a guess at what is worth tuning.

    A class that has a schema file gets that schema, with no guess.
    """
    spec, documented = spec_of(cls), parameters_of(cls)
    known = spec.hyperparams
    properties, tuned = {}, []
    for name, schema in known.properties.items():
        entry = documented.get(name)
        described = {"description": first_sentence(entry.description)} if entry else {}
        is_open = not (spec.overlay or name in NEVER_TUNED or schema.get("deprecated"))
        guess = _worth_trying(schema, known.defaults.get(name)) if is_open else {}
        properties[name] = described | schema | guess
        tuned += [name] if guess else []
    return known.changed(properties, [*known.relevant, *tuned]).to_schema()


def _worth_trying(schema: Json, default: Any) -> Json:
    """Notes that tune a number around its default, or else over the listed values."""
    if not schema.keys() - {"default"} or not Check(schema).accepts(default):
        return {}
    if not is_number(default):
        values = listed_values(Check(schema))
        return {"forOptimizer": {"enum": values}} if len(values) > 1 and default in values else {}
    if "enum" in schema:
        return {"forOptimizer": {"enum": schema["enum"]}}
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    kind = schema.get("type", "integer" if isinstance(default, int) else "number")
    if low is not None and high is not None and high - low <= 100:
        return {"forOptimizer": {"type": kind, "minimum": low, "maximum": high}}
    if not 0 < default < 1e15:
        return {}
    low, high = default / SPREAD[kind], default * SPREAD[kind]
    low = max(1, int(low)) if kind == "integer" else float(f"{low:.6g}")
    high = high if kind == "integer" else float(f"{high:.6g}")
    around = {"type": kind, "minimum": low, "maximum": high, "distribution": "loguniform"}
    return {"forOptimizer": around}
