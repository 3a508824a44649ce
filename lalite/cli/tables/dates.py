"""Dates written as text. DuckDB and pandas propose formats, and the column must settle on one."""

import re
import warnings
from collections.abc import Iterator, Sequence

from pandas.tseries.api import guess_datetime_format

from lalite.cli.tables.sql import literal

ISO, QUARTERS = "ISO", "quarters"
QUARTER = r"\d{4}[- ]?[Qq][1-4]|[Qq][1-4][- /]\d{4}"


def cast(text: str, spelling: str) -> str:
    """SQL for the moment that a text spells, or else NULL. One with a time zone is put in UTC."""
    if spelling == QUARTERS:
        year, quarter = (
            f"regexp_extract({text}, '{part}', 1)::INTEGER" for part in (r"(\d{4})", r"[Qq](\d)")
        )
        start = f"make_date({year}, 3 * {quarter} - 2, 1)::TIMESTAMP"
        return f"CASE WHEN regexp_full_match({text}, '{QUARTER}') THEN {start} END"
    if spelling != ISO:
        return f"try_strptime({text}, {literal(spelling)})::TIMESTAMP"
    has_zone = f"regexp_matches({text}, ':.*[-+Z]')"
    zoned, plain = (f"TRY_CAST({text} AS {kind})" for kind in ("TIMESTAMPTZ", "TIMESTAMP"))
    return f"CASE WHEN {has_zone} THEN {zoned}::TIMESTAMP ELSE {plain} END"


def spellings(example: str, sniffed: Sequence[str]) -> list[str]:
    """Every format that a column with this text in it may be written in."""
    if re.match(r"\d{4}-\d\d-\d\d", example):
        return [ISO]
    if re.fullmatch(QUARTER, example):
        return [QUARTERS]
    if month := re.fullmatch(r"[A-Za-z]{3,9}([- /])\d{4}", example):
        return [f"%b{month[1]}%Y", f"%B{month[1]}%Y"]
    has_year = re.search(r"\d{4}|\d\d?([-/.])\w+\1\d\d", example)
    if not has_year or re.fullmatch(r"[-+]?\d*[.,]?\d*", example):
        return []
    with warnings.catch_warnings(action="ignore"):  # about which of day and month comes first
        guessed = guess_datetime_format(example)
    proposed = [each for each in (guessed, *sniffed) if each and re.search("%[mbB]", each)]
    return list(dict.fromkeys(order for each in proposed for order in _orders(each)))


def _orders(spelling: str) -> Iterator[str]:
    """The format with its day, month and year in each order that some country writes."""
    found = re.match(r"%[dmy]([-/.])%[dm]\1%[dyY]", spelling)
    if not found:
        yield spelling
        return
    mark, year = found[1], "%Y" if "%Y" in spelling else "%y"
    orders = [("%d", "%m", year)]
    orders += [("%m", "%d", year)] if mark != "." else []
    orders += [(year, "%m", "%d")] if mark == "-" and year == "%y" else []
    for order in orders:
        yield mark.join(order) + spelling[found.end() :]
