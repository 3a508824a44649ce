"""Numbers written as text, and how to tell them from labels."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from lalite.cli.tables.sql import literal

SPACES = " \u00a0\u202f'\u2019"
GROUPING_BY_DECIMAL = {".": f",{SPACES}", ",": f".{SPACES}"}
CODE = r"0\d+"
SIGNS = "[$€£¥%]"
# Digits that a person would take for a number, in any country's spelling.
NUMERAL = rf"[-+−(]?{SIGNS}?\s?[-−]?\d+(?:[.,{SPACES}]\d{{2,3}})*(?:[.,]\d+)?\s?{SIGNS}?\)?"  # noqa: RUF001


def pattern(decimal: str | None) -> str:
    """A number. Thousands may be set apart only once the user has named the decimal mark."""
    point, whole = re.escape(decimal or "."), "[0-9]+"
    if decimal:
        whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{GROUPING_BY_DECIMAL[decimal]}][0-9]{{3}})+)"
    digits = f"(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+)?"
    return f"[-+]?(?:{digits}|(?i:inf|infinity))"


def cast(text: str, decimal: str | None) -> str:
    """SQL for the number that a text spells, or else NULL. True and false count as 1 and 0."""
    plain = text
    if decimal:
        marks = literal(decimal + GROUPING_BY_DECIMAL[decimal])
        is_number = f"regexp_full_match({text}, {literal(pattern(decimal))})"
        plain = f"CASE WHEN {is_number} THEN translate({text}, {marks}, '.') END"
    truth = f"CASE lower({text}) WHEN 'true' THEN 1 WHEN 'false' THEN 0 END"
    return f"coalesce(TRY_CAST({plain} AS DOUBLE), {truth})"


def are_truths(texts: Iterable[str]) -> bool:
    """Whether each text is true or false."""
    return all(text.lower() in ("true", "false") for text in texts)


def are_meant(counts: pd.Series, decimal: str | None) -> bool:
    """Whether the texts that `counts` tallies are meant as numbers, be some of them misspelt.

    Codes such as 007 are not, nor is a short list of labels such as 2, 3, 4 and "5 or more".
    """
    texts = counts.index.tolist()
    if are_truths(texts):
        return True
    if any(map(re.compile(CODE).fullmatch, texts)):
        return False
    is_numeral = re.compile(f"{pattern(decimal)}|{NUMERAL}").fullmatch
    numeral = np.array([bool(is_numeral(text)) for text in texts])
    share = np.average(numeral, weights=counts)
    return bool(share >= 0.9 or (numeral.sum() > 10 and (~numeral).sum() <= 3))


def may_be_thousands(counts: pd.Series) -> str | None:
    """A text such as 1.234, if nothing beside it shows that its point is a decimal one."""
    texts = counts.index.to_series()
    pointed = texts[texts.str.contains(".", regex=False)]
    is_open = len(pointed) and pointed.str.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}").all()
    return str(pointed.iloc[0]) if is_open else None


def advice(text: str) -> str:
    """SQL for the fix of a text that is no number."""
    fixes = {
        r"[-+]?[0-9][^,]*,(\d\d?|\d{4,})": "give --decimal , for decimal commas",
        rf"[-+]?[0-9][0-9.,{SPACES}]*": "give --decimal , for 1.234,5 or --decimal . for 1,234.5",
        f".*{SIGNS}.*": "save the column as plain numbers, with no sign of currency or percent",
    }
    cases = "".join(
        f" WHEN regexp_full_match({text}, {literal(shape)}) THEN {literal(fix)}"
        for shape, fix in fixes.items()
    )
    otherwise = f"'mend that cell, or count it as a gap with --missing ''' || {text} || ''''"
    return f"CASE{cases} ELSE {otherwise} END"
