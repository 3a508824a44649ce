"""What each column of a raw table is good for."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from lalite.algorithms.raw_columns import labels_of, numbers_of
from lalite.algorithms.tables import column_names, kind_of
from lalite.algorithms.timestamps import clock_times, format_of, holds_timestamps
from lalite.errors import DataError

SAMPLED_ROWS = 10_000
FEW_NUMBERS = 8  # so few distinct numbers trace no curve
FEW_CATEGORIES = 24  # so few get a column each
MANY_ROWS_EACH = 100
FEWEST_TEXTS = 10
NEARLY_ALL = 0.95
WORD = re.compile(r"\b[^\W\d_]{2,}\b")
NAMES_A_ROW = re.compile(
    r"(?i:(^|[\W_])(id|uuid|index|key|row_?(names?|number|no)?)$|^id[\W_]|^unnamed: 0$)|[a-z]I[dD]$"
)
Roles = dict[str, list[Any]]
"""Columns by role: "number", "level" (a number with few values), "category", "name" (a category
with many values), "rare name" (with few rows for each), "date", "text", or "unused" (constants
and identifiers)."""


def roles_of(frame: pd.DataFrame) -> Roles:
    """The columns by role: their names, or their positions where they have none."""
    named = column_names(frame) is not None
    rows = np.random.default_rng(0).choice(len(frame), min(len(frame), SAMPLED_ROWS), replace=False)
    roles: Roles = defaultdict(list)
    for position, (name, column) in enumerate(frame.items()):
        roles[_role(column, rows)].append(name if named else position)
    return roles


def _role(column: pd.Series, rows: np.ndarray) -> str:
    """The sampled `rows` decide, except where a few others could change the answer."""
    if kind_of(column) == "number" or column.dtype.kind == "m":
        return _number_role(column, rows)
    sample = column.take(rows)
    if _is_constant(sample) and _is_constant(column):
        return "unused"
    if _holds_dates(column):
        return "date"
    places, labels = labels_of(sample)
    if len(labels) > FEW_CATEGORIES and _spells_numbers(labels):
        return _number_role(column, rows)
    if _is_prose(labels, int(np.sum(places >= 0))) and _is_all_text(column):
        return "text"
    if len(labels) <= FEW_CATEGORIES:
        return "category"
    if _never_repeats(sample) and _never_repeats(column):
        return "unused"
    return "name" if len(column) >= MANY_ROWS_EACH * len(labels_of(column)[1]) else "rare name"


def _is_constant(column: pd.Series) -> bool:
    places = labels_of(column)[0]
    return bool(places.min() == places.max())


def _never_repeats(column: pd.Series) -> bool:
    places, labels = labels_of(column)
    return bool(len(labels) >= NEARLY_ALL * np.count_nonzero(places >= 0))


def _holds_dates(column: pd.Series) -> bool:
    if kind_of(column) != "string":
        return kind_of(column) == "date"
    if not holds_timestamps(column.dropna().iloc[:SAMPLED_ROWS]):
        return False
    texts = pd.Series(labels_of(column)[1])
    try:
        clock_times(texts, format_of(texts), None)
    except DataError:
        return False
    return True


def _number_role(column: pd.Series, rows: np.ndarray) -> str:
    values = numbers_of(column)
    distinct = np.unique(values[rows])
    if len(distinct) == 1 and len(np.unique(values)) == 1:
        return "unused"
    if len(distinct) <= FEW_NUMBERS:
        return "level"
    # Distinct whole numbers may as well be prices or years: only a name marks an identifier.
    counts_rows = len(distinct) == len(rows) and not np.any(distinct % 1)
    return "unused" if counts_rows and NAMES_A_ROW.search(str(column.name)) else "number"


def _spells_numbers(labels: list[str]) -> bool:
    """Numbers written as text, among a few marks such as "n/a". A leading zero marks a code."""
    texts = pd.Series(labels)
    is_number = ~np.isnan(numbers_of(texts))
    return bool(is_number.mean() >= NEARLY_ALL and not texts.str.match(r"0\d").any())


def _is_all_text(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column.dropna().astype(object)) == "string"


def _is_prose(labels: list[str], present: int) -> bool:
    """Values of several words, too varied to be categories."""
    if len(labels) < FEWEST_TEXTS or len(labels) < min(0.3 * present, FEW_CATEGORIES + 1):
        return False
    spaced = [label for label in labels[:500] if " " in label.strip()]
    words = sum(len(WORD.findall(label)) for label in spaced) / len(labels[:500])
    return words >= (1.5 if len(labels) >= 0.5 * present else 4)
