"""The files under `schemas/`: what lalite knows of an operator beyond what its class declares."""

import json
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lalite.schemas.hyperparams import Hyperparams
from lalite.schemas.values import Json

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the folder inside the package; a checkout holds it at the top.
FOLDER = next(
    path for path in (_PACKAGE / "schema_files", _PACKAGE.parent / "schemas") if path.is_dir()
)
TYPING = ("type", "anyOf", "enum", "const")


@cache
def read_overlay(path: Path) -> Json:
    """A schema file, merged over the files that it `extends`."""
    own = json.loads(path.read_bytes())
    merged: Json = {}
    for base in own.pop("extends", ()):
        merged = _over(merged, read_overlay(path.parent / f"{base}.json"))
    return _over(merged, own)


def _over(base: Json, top: Json) -> Json:
    merged = base | top
    for key in base.keys() & top.keys():
        if key == "properties":
            merged[key] = base[key] | {n: base[key].get(n, {}) | s for n, s in top[key].items()}
        elif key in ("constraints", "constraintsForOptimizer", "when"):
            merged[key] = base[key] + top[key]
        elif key in ("data", "gives", "atMost"):
            merged[key] = _over(base[key], top[key])
    return merged


def overlaid(extracted: Hyperparams, overlay: Json) -> Hyperparams:
    """Extracted schemas with an overlay's notes added. One that gives a type replaces."""
    properties = {}
    for name, notes in overlay.get("properties", {}).items():
        is_new = extracted.is_open and name not in extracted.properties
        base = {} if is_new or any(key in notes for key in TYPING) else extracted.properties[name]
        properties[name] = {key: value for key, value in base.items() if key != "default"} | notes
        if source := properties[name].pop("stringsFrom", None):
            properties[name] = _with_strings(properties[name], resolve_name(source))
    return extracted.changed(
        properties,
        overlay.get("relevantToOptimizer", ()),
        overlay.get("constraints", ()),
        overlay.get("constraintsForOptimizer", ()),
    )


def _with_strings(schema: Json, source: Any) -> Json:
    """The schema with "any string" narrowed to those of a library's list, or listing function."""
    strings = {"enum": sorted(source() if callable(source) else source)}
    branches = [strings if each == {"type": "string"} else each for each in schema["anyOf"]]
    return schema | {"anyOf": branches}
