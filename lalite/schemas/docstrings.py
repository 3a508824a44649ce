"""What a class's numpydoc docstring says of it and of its parameters."""

import ast
import inspect
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from lalite.schemas.annotations import ARRAY, CALLABLE, NULL, OPERATOR, any_of, class_schema
from lalite.schemas.values import UNSET, Json, as_json

PARAMETERS_SECTION = re.compile(r"^\s*Parameters\s*\n\s*-{3,}", re.MULTILINE)
NUMBER = r"[-+]?(?:inf|\d[\d_]*\.?\d*(?:e[-+]?\d+)?)"
INTERVAL = re.compile(rf"([\[(])\s*({NUMBER})\s*,\s*({NUMBER})\s*([\])])")
COMPARISON = re.compile(rf"([<>]=?)\s*({NUMBER})")
MARK = re.compile(
    r"""'[^']*'|"[^"]*"|(?P<opens>[\[({])|(?P<closes>[\])}])|(?P<cuts>,? +or +|[,|])"""
)
KEYWORDS = {">=": "minimum", ">": "exclusiveMinimum", "<=": "maximum", "<": "exclusiveMaximum"}
BY_WORDS: dict[str, Json] = {
    r"none": NULL,
    r"bool(ean)?": class_schema(bool),
    r"str(ing)?": class_schema(str),
    r"(callable|function)\b.*": CALLABLE,
    r"(dict|dictionary|mapping)\b.*": class_schema(dict),
    r"(array[-_ ]?like|array|list|ndarray|sequence|tuple)\b.*": ARRAY,
    r"(numpy\.|np\.)?(random\.)?randomstate( instance)?": {
        "type": "object",
        "pythonType": "random_state",
    },
    r"(estimator|classifier|regressor|transformer)( object| instance)?": OPERATOR,
}
NUMERIC = re.compile(
    r"(?P<sign>positive |non-?negative )?(?:(?P<whole>int|integer)|float|double|number|real)"
    r"(?P<range>\s*(?:in\b|[<>\[(]).*)?"
)


class Documented(NamedTuple):
    """A parameter's entry: its type in words, and its description as one paragraph."""

    type: str
    description: str

    @property
    def schema(self) -> Json:
        """What the entry allows. If any part of it is unclear, that is anything."""
        words = re.split(r"[,(\s]*\b(?:default|optional)\b", self.type.replace("`", ""))[0]
        schema = any_of(map(_alternative, _alternatives(words)))
        stated = re.search(r"must be in (?:the range )?`*(.*)", self.description, re.IGNORECASE)
        if stated and schema.get("type") in ("integer", "number") and INTERVAL.match(stated[1]):
            return schema | _bounds(stated[1])
        return schema


def summary_of(cls: type) -> str:
    """The first sentence of the class's docstring."""
    return first_sentence((inspect.cleandoc(cls.__doc__ or "")).partition("\n\n")[0])


def first_sentence(text: str) -> str:
    """The text's first sentence, on one line and without reStructuredText's marks."""
    text = re.sub(r":[\w:]+:`~?([^`<]*?)(?: <[^`]*>)?`", r"\1", " ".join(text.split()))
    text = re.sub(r"\.\. \w+:: \S+|`", "", text).strip()
    return re.split(r"(?<!\.\w\.)(?<=\.)\s", text)[0]


@cache
def parameters_of(cls: type) -> dict[str, Documented]:
    """The parameters that the class, its constructor or its bases document."""
    found: dict[str, Documented] = {}
    for base in reversed(cls.__mro__[:-1]):
        for text in (getattr(vars(base).get("__init__"), "__doc__", None), base.__doc__):
            if isinstance(text, str) and PARAMETERS_SECTION.search(text):
                found |= _entries(text)
    return found


def _entries(text: str) -> dict[str, Documented]:
    from numpydoc.docscrape import NumpyDocString, ParseError

    # A docstring's own faults are its author's concern: it then just says less.
    with warnings.catch_warnings(action="ignore"), suppress(ParseError, ValueError):
        return {
            name.strip(" :"): Documented(entry.type, " ".join(" ".join(entry.desc).split()))
            for entry in NumpyDocString(inspect.cleandoc(text))["Parameters"]
            for name in entry.name.split(",")
        }
    return {}


def _alternatives(words: str) -> Iterator[str]:
    """The words cut at each comma, bar and "or" that stands outside brackets and quotes."""
    depth = start = 0
    for mark in MARK.finditer(words):
        depth += bool(mark["opens"]) - bool(mark["closes"])
        if depth == 0 and mark["cuts"]:
            yield words[start : mark.start()].strip()
            start = mark.end()
    yield words[start:].strip()


def _alternative(words: str) -> Json:
    if words.startswith("{") and words.endswith("}"):
        members = [_alternative(member) for member in _alternatives(words[1:-1].strip(", "))]
        values = [value for member in members for value in member.get("enum", ())]
        listed = [{"enum": values}] if values else []
        return any_of([*listed, *(member for member in members if "enum" not in member)])
    for pattern, schema in BY_WORDS.items():
        if re.fullmatch(pattern, words.lower()):
            return schema
    if numeric := NUMERIC.fullmatch(words.lower()):
        sign = {"positive ": "> 0", None: ""}.get(numeric["sign"], ">= 0")
        kind = class_schema(int if numeric["whole"] else float)
        return kind | _bounds(sign) | _bounds(numeric["range"] or "")
    with suppress(SyntaxError, TypeError, ValueError):
        if (value := as_json(ast.literal_eval(words))) is not UNSET and not isinstance(value, list):
            return {"enum": [value]}
    return {}


def _bounds(words: str) -> Json:
    """The bounds that an interval such as "(0, 1]" or comparisons such as "> 0" state."""
    pairs = COMPARISON.findall(words)
    if interval := INTERVAL.search(words):
        opening, low, high, closing = interval.groups()
        pairs = [(">=" if opening == "[" else ">", low), ("<=" if closing == "]" else "<", high)]
    numbers = [(sign, float(text)) for sign, text in pairs]
    return {
        KEYWORDS[sign]: int(number) if number.is_integer() else number
        for sign, number in numbers
        if math.isfinite(number)
    }
