"""A tree as a versioned JSON value; `docs/formats.md` describes it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lalite.errors import FormatError, LaliteError
from lalite.graph.combine import combine
from lalite.graph.nodes import (
    Choice,
    Frozen,
    Group,
    Leaf,
    Node,
    Seq,
    Union,
    pinned,
    walk,
    within_depth,
)
from lalite.graph.references import Call, Resolver, reference_to
from lalite.schemas.spec import Spec
from lalite.schemas.values import Json, plain
from lalite.schemas.wording import shortened

FORMAT = "lalite-pipeline"
VERSION = 1
MOST_STEPS = 10_000
MOST_CUSTOMIZATIONS = 50
GROUPS: dict[str, type[Group]] = {kind.word: kind for kind in (Seq, Union, Choice)}


def to_document(node: Node) -> Json:
    """The tree under the format's name and version."""
    return {"format": FORMAT, "version": VERSION, "graph": encode(node)}


def from_document(document: Any, resolver: Resolver) -> Node:
    """The tree that a document holds."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FormatError(
            f'This is not a lalite pipeline: it lacks "format": "{FORMAT}".\n'
            "Fix: pass the value that op.to_json() gave."
        )
    if document.get("version") != VERSION:
        raise FormatError(
            f"This pipeline has format version {shortened(document.get('version'))}, and this "
            f"lalite reads version {VERSION}.\nFix: upgrade lalite."
        )
    with readable("The pipeline JSON"):
        node = decode(document["graph"], resolver)
        if not isinstance(node, Node):
            raise FormatError("The pipeline JSON holds no operator.")
        return within_limits(node)


def within_limits(node: Node) -> Node:
    """The tree, unless it is too deep or has too many steps."""
    if sum(isinstance(each, Leaf) for each in walk(within_depth(node))) > MOST_STEPS:
        raise too_large()
    return node


def too_large() -> FormatError:
    """The error for a pipeline past the limit."""
    return FormatError(f"The pipeline is too large: the limit is {MOST_STEPS:,} steps.")


def customized(spec: Spec, change: Json) -> Spec:
    """The spec with one more change. Each is applied to all before it, so they are limited."""
    if len(spec.customizations) >= MOST_CUSTOMIZATIONS:
        raise FormatError(
            f"{spec.name} has its schema customized more than {MOST_CUSTOMIZATIONS} times, which "
            "is the limit.\nFix: make the changes in one call."
        )
    return spec.customized(**change)


def array_of(items: list[Any]) -> np.ndarray:
    """An array. Texts stay objects, or else one long text would make every cell as wide."""
    cells = np.array(items, dtype=object)
    return np.array(items) if all(isinstance(cell, int | float) for cell in cells.flat) else cells


@contextmanager
def readable(what: str) -> Iterator[None]:
    """Report whatever malformed input provokes as a `FormatError`."""
    try:
        yield
    except LaliteError:
        raise
    except (RecursionError, MemoryError):
        raise FormatError(f"{what} is too long or too deeply nested to read.") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise FormatError(f"{what} is malformed: {shortened(error, 200)}.") from error


def encode(value: Any) -> Any:
    """Any node or hyperparameter value as JSON. Every JSON object made here has a known tag."""
    value = plain(value)
    if isinstance(value, Node):
        return _encode_node(value) | ({"name": value.name} if value.name else {})
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    match reference_to(value):
        case str(path):
            return {"import": path}
        case Call(path, args, kwargs):
            return {"call": path, "args": encode(list(args)), "kwargs": _encode_named(kwargs)}
    if isinstance(value, dict):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": list(map(encode, value))}
    if isinstance(value, set | frozenset):
        return {"set": list(map(encode, sorted(value, key=repr)))}
    if isinstance(value, np.ndarray):
        return {"array": encode(value.tolist())}
    if isinstance(value, list | range) or hasattr(value, "__array__"):
        return list(map(encode, value))
    raise FormatError(
        f"{shortened(value)} has no JSON form.\n"
        "Fix: use a plain value, or a function or class defined at the top of a module."
    )


def _encode_named(values: Any) -> Json:
    return {name: encode(value) for name, value in values.items()}


def _encode_node(node: Node) -> Json:
    if isinstance(node, Frozen):
        return _encode_node(pinned(node.body))
    if isinstance(node, Group):
        return {node.word: list(map(encode, node.parts))}
    assert isinstance(node, Leaf)
    spec = node.spec
    optional = {
        "class": None if spec.family else spec.path,
        "schema": encode(spec.own_schema),
        "customized": list(map(_encode_named, spec.customizations)),
        "hyperparams": _encode_named(dict(sorted(node.params.items()))),
        "pinned": node.pinned,
    }
    return {"operator": spec.name} | {key: value for key, value in optional.items() if value}


def decode(data: Any, resolver: Resolver) -> Any:
    """The node or value that `encode` made this JSON from."""

    def inner(part: Any) -> Any:
        return decode(part, resolver)

    def named(values: Json) -> Json:
        return {name: inner(value) for name, value in values.items()}

    match data:
        case None | str() | int() | float():
            return data
        case list():
            return list(map(inner, data))
        case {"name": str(name), **rest}:
            return inner(rest).named(name)
        case {"operator": str(name)}:
            if "class" in data:
                spec = resolver.own_operator(data["class"], inner(data.get("schema")))
            else:
                spec = resolver.operator(name)
            for change in data.get("customized", ()):
                spec = customized(spec, named(change))
            return Leaf(spec, named(data.get("hyperparams", {})), bool(data.get("pinned")))
        case {"float": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case {"import": str(path)}:
            return resolver.value(path)
        case {"call": str(path), "args": list(args), "kwargs": dict(kwargs)}:
            return resolver.call(path, inner(args), named(kwargs))
        case {"dict": list(pairs)}:
            return {inner(key): inner(item) for key, item in pairs}
        case {"tuple": list(items)}:
            return tuple(inner(items))
        case {"set": list(items)}:
            return set(inner(items))
        case {"array": list(items)}:
            return array_of(inner(items))
        case dict() if len(data) == 1 and (word := next(iter(data))) in GROUPS:
            if len(data[word]) > MOST_STEPS:
                raise too_large()
            parts = inner(list(data[word]))
            if all(isinstance(part, Node) for part in parts):
                return combine(GROUPS[word], parts)
    raise FormatError(f"The pipeline JSON is malformed at {shortened(data)}.")
