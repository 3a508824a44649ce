"""A step's data notes as the JSON Schema of its input and output."""

from lalite.schemas.values import Json

CELL_BY_KIND: dict[str, list[Json]] = {
    "number": [{"type": "number"}, {"type": "boolean"}],
    "string": [{"type": "string"}],
    "date": [{"type": "string", "format": "date-time"}],
}
TARGETS: dict[str, Json] = {
    "numbers": {"type": "number"},
    "nonnegative": {"type": "number", "minimum": 0},
    "positive": {"type": "number", "exclusiveMinimum": 0},
    "classes": {"type": ["string", "integer", "boolean"]},
    "binary": {"type": ["string", "integer", "boolean"], "description": "One of two classes."},
}


def input_schema(notes: Json) -> Json:
    """The schema of `{"X": rows, "y": labels}`, in which a missing value is null."""
    labels = {"type": "array", "items": TARGETS.get(notes.get("target", ""), {})}
    return {"type": "object", "required": ["X"], "properties": {"X": _rows(notes), "y": labels}}


def output_schema(notes: Json, predicts: bool) -> Json:
    """The schema of what `predict`, or else `transform`, gives."""
    if predicts:
        is_classifier = notes.get("target") in ("classes", "binary")
        return {"type": "array", "items": TARGETS["classes" if is_classifier else "numbers"]}
    gives = notes.get("gives", {})
    facts = {key: notes.get(key) if value == "same" else value for key, value in gives.items()}
    if isinstance(facts.get("kinds"), str):
        facts["kinds"] = [facts["kinds"]]
    return _rows({key: value for key, value in facts.items() if value is not None})


def _rows(notes: Json) -> Json:
    form = notes.get("form", "table")
    if form == "text":
        return {"type": "array", "items": {"type": ["string", "null"]}}
    if form != "table":
        return {"type": "array"} | ({} if form == "any" else {"description": f"The {form}."})
    sign = {} if notes.get("negative", True) else {"minimum": 0}
    cells = [
        cell | sign for kind in notes.get("kinds", CELL_BY_KIND) for cell in CELL_BY_KIND[kind]
    ]
    cells += [{"type": "null"}] * notes.get("gaps", True)
    return {"type": "array", "items": {"type": "array", "items": {"anyOf": cells}}}
