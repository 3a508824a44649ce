"""Why a step cannot take a type, read from its data notes (see `docs/schemas.md`)."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from lalite.errors import SchemaError, listed
from lalite.schemas.data.types import Columns, DataType, Target
from lalite.schemas.datatypes import LARGEST_DENSE_COPY
from lalite.schemas.values import Json

WORD_BY_KIND = {"number": "numbers", "string": "text", "date": "dates"}
WORD_BY_FORM = {"arrays": "images or recordings", "table": "a table", "text": "one column of text"}
REMEDY_BY_KIND = {"string": "OneHotEncoder", "date": "DateParts"}
FIX_BY_FORM = {
    "images": "give an array of shape (n, height, width[, 3]), PIL images, or pathlib.Path files",
    "recordings": "give an array of shape (n, channels, time), or a list of such recordings",
}
BOUND = re.compile(r"(\w+)(?: / (\w+))?(?: - (\d+))?")
MEASURES: dict[str, tuple[Callable[[DataType], float], str]] = {
    "rows": (lambda data: data.rows, "it is trained on {} rows (n_samples={})"),
    "columns": (lambda data: data.width, "at most {} columns reach it (n_features={})"),
    "classes": (lambda data: data.target.classes or math.inf, "y has {} class(es)"),
    "smallestClass": (lambda data: data.target.smallest_class, "the smallest class has {} row(s)"),
}


class Bound(NamedTuple):
    """An upper bound on an integer hyperparameter: `measure / divisor - offset`."""

    measure: str
    divisor: str
    offset: int

    @classmethod
    def of(cls, text: str) -> "Bound":
        """The bound that a schema file writes as, for instance, "classes - 1"."""
        match = BOUND.fullmatch(text)
        if not match or match[1] not in MEASURES:
            raise SchemaError(
                f"{text!r} is no bound.\nFix: start it with {listed(MEASURES, 'or')}."
            )
        return cls(match[1], match[2] or "1", int(match[3] or 0))

    def value(self, data: DataType, hyperparams: Json) -> float:
        """The largest value that this data allows; infinite if that is unknown."""
        size = MEASURES[self.measure][0](data)
        divisor = int(self.divisor) if self.divisor.isdigit() else hyperparams[self.divisor]
        if size == math.inf or type(divisor) is not int:
            return math.inf
        return max(int(size) // divisor - self.offset, 0)

    def size_for(self, value: int) -> int:
        """The least measure that allows a value."""
        return value and (value + self.offset) * (
            int(self.divisor) if self.divisor.isdigit() else 1
        )

    def reason(self, data: DataType) -> str:
        """The fact that sets the bound, in words."""
        measure, words = MEASURES[self.measure]
        return words.format(*[int(measure(data))] * 2)


def problem(step: str, notes: Json, data: DataType) -> str | None:
    """The first reason why a step with these notes cannot be fitted on the data, with its fix."""
    found = chain(
        _of_features(step, notes, data),
        _of_target(step, notes, data.target),
        _of_last_step(step, notes, data) if notes.get("isLast") else (),
    )
    return next(found, None)


def _of_last_step(step: str, notes: Json, data: DataType) -> Iterator[str]:
    if data.weighted and not notes.get("weights"):
        yield (
            f"{step} cannot take sample_weight, so the weights would be ignored.\n"
            "Fix: use a step that takes them, or fit without."
        )
    if data.asked and notes.get(data.asked) is False:
        yield (
            f"{step} gives no {data.asked}, which the operator that holds it needs.\n"
            "Fix: hold one that does, such as LR or a tree."
        )


def _of_features(step: str, notes: Json, data: DataType) -> Iterator[str]:
    form = notes.get("form", "table")
    if form == "series" and data.form == "table" and data.width:  # its regressors
        yield from _of_table(step, notes, data)
    if form in ("any", "series") or data.form is None:
        return
    fitting = [form, "arrays"] if form in ("images", "recordings") else ["table"]
    if form == "recordings" and all(run.kind == "number" for run in data.columns):
        fitting.append("table")  # each row is a recording of one channel
    if data.form not in fitting:
        if any(run.kind for run in data.columns) or data.form != "table":
            yield (
                f"{step} needs {WORD_BY_FORM.get(form, form)}, but gets {_in_words(data)}.\n"
                f"Fix: {FIX_BY_FORM.get(form, 'use a step made for this kind of data')}."
            )
    elif form == "text":
        yield from _of_text(step, data)
    elif form == "table":
        yield from _of_table(step, notes, data)


def _in_words(data: DataType) -> str:
    if data.form != "table":
        return WORD_BY_FORM.get(str(data.form), str(data.form))
    kinds = dict.fromkeys(WORD_BY_KIND[run.kind] for run in data.columns if run.kind)
    return f"a table of {listed(kinds)}"


def _of_text(step: str, data: DataType) -> Iterator[str]:
    if data.least_width > 1:
        texts = [run.name for run in data.columns if run.kind == "string" and run.name]
        yield (
            f"{step} takes one column of text, but gets {data.least_width} columns.\nFix: pick one "
            f"first, as in Project(columns={(texts or ['text'])[:1]}) >> {step}."
        )
    elif any(run.kind in ("number", "date") and not run.gaps for run in data.columns):
        yield f"{step} needs text, but gets {_in_words(data)}.\nFix: give it a column of text."


def _of_table(step: str, notes: Json, data: DataType) -> Iterator[str]:
    if data.width == 0 and notes.get("predicts"):
        yield (
            f"No column reaches {step}: found 0 feature(s) (shape=({data.rows}, 0)) while a "
            "minimum of 1 is required.\nFix: check which columns the steps before it keep."
        )
    runs, kinds = data.columns, notes.get("kinds", WORD_BY_KIND)
    for kind in (kind for kind in WORD_BY_KIND if kind not in kinds):
        if which := _which([run.kind == kind and not _reads(notes, run) for run in runs], runs):
            fix = f"put {REMEDY_BY_KIND.get(kind, 'Project')} before it"
            if kind == "date" and notes.get("form") == "series":
                fix = f"make the dates the index, or {fix}"
            yield (
                f"{step} needs {listed((WORD_BY_KIND[each] for each in kinds), 'or')}, but {which} "
                f"{WORD_BY_KIND[kind]}.\nFix: {fix}, or pick columns with Project."
            )
    if not notes.get("gaps", True) and (which := _which([run.gaps for run in runs], runs)):
        yield (
            f"{step} cannot take missing values (NaN), but {which} some.\n"
            "Fix: put SimpleImputer before it."
        )
    if not notes.get("negative", True) and (which := _which([r.negative for r in runs], runs)):
        yield (
            f"Negative values in data passed to {step}, which cannot take them: {which} some.\n"
            "Fix: put MinMaxScaler before it."
        )
    cells = data.rows * data.least_width
    has_gaps = any(run.gaps for run in runs)
    stays_sparse = notes.get("sparse", True) and (notes.get("gapsIfSparse", True) or not has_gaps)
    if data.sparse and not stays_sparse and LARGEST_DENSE_COPY < cells < math.inf:
        yield too_large_for_dense(step, int(cells))


def _reads(notes: Json, run: Columns) -> bool:
    """Whether a step that takes no text can read this column all the same."""
    return run.is_numeric or (run.is_category and notes.get("categories", False))


def too_large_for_dense(step: str, cells: int) -> str:
    """Why a sparse matrix is not copied for a step that takes only dense input."""
    return (
        f"{step} needs dense input, and a dense copy of the sparse data would have {cells:,} "
        f"cells; the limit is {LARGEST_DENSE_COPY:,}.\n"
        "Fix: put TruncatedSVD or a selector before it."
    )


def _which(marked: list[bool], runs: tuple[Columns, ...]) -> str:
    """The marked columns and "hold", as in "'a' and 'b' hold"; empty if none is marked."""
    is_itemized = all(run.width == 1 for run in runs)
    found = [
        repr(run.name) if run.name else f"column {index}" if is_itemized else ""
        for index, run in enumerate(runs)
        if marked[index]
    ]
    if not all(found):
        return "its input holds"
    return f"{listed(found)} hold{'s' * (len(found) == 1)}" if found else ""


def _of_target(step: str, notes: Json, target: Target) -> Iterator[str]:
    if (need := notes.get("target")) is None:
        return
    if target.gaps:
        yield f"{step} needs a target in every row, but y has NaN or None.\nFix: drop those rows."
    elif need in ("classes", "binary"):
        if target.is_fractional:
            yield (
                f"Unknown label type: {step} needs classes, but y is continuous.\n"
                "Fix: use a regressor, or turn y into classes."
            )
        elif need == "binary" and (target.classes or 0) > 2:
            yield (
                f"Only binary classification is supported by {step}, but y has {target.classes} "
                f"classes.\nFix: {notes.get('binaryFix', 'wrap it in OneVsRestClassifier')}."
            )
    elif target.is_text:
        yield f"{step} needs numbers as its target, but y holds text.\nFix: use a classifier."
    elif (need == "positive" and target.least <= 0) or (need == "nonnegative" and target.least < 0):
        yield (
            f"{step} needs a {need} target, but y goes down to {target.least:g}.\n"
            "Fix: shift y, or use another step."
        )
