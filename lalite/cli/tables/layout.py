"""Pointing at the line that keeps a CSV file from being one table. DuckDB's errors do not."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lalite.errors import FormatError

SEPARATORS = ",;\t|"
TOTAL = r'(?i)[\s,;"]*((?:grand )?(?:totals?|sum|summe|gesamt):?)"?[,;\t|]'
LINES_ABOVE_HEADER = 50
TAIL_BYTES = 2**16


def refuse_uneven_rows(name: str, path: Path, separator: str | None, skip: int | None) -> None:
    """Raise an error for the first row that has more or fewer fields than the header."""
    if separator is None:
        with path.open(encoding="utf-8", errors="replace") as file:
            separator = max(SEPARATORS, key=next(islice(file, skip or 0, None), "").count)
    rows = ((line, row) for line, row in _rows(path, separator) if row and line > (skip or 0))
    start, header = next(rows, (0, []))
    for line, row in rows:
        if len(row) != len(header):
            raise FormatError(
                f"Line {line} of {name} has {len(row)} field(s), but line {start} has "
                f"{len(header)}: {separator.join(row)[:80]!r}.\nFix: mend or delete that line. If "
                f"the header is not line {start}, give --skip with the number of lines above it."
            )


def first_width(path: Path, separator: str) -> int:
    """How many fields the first line has."""
    return next((len(row) for _, row in _rows(path, separator)), 0)


def lines_above(path: Path, separator: str, is_header: Callable[[str], bool]) -> int:
    """How many lines precede the first with such a field; 0 if none of the first lines has one."""
    rows = islice(_rows(path, separator), LINES_ABOVE_HEADER)
    return next((line - 1 for line, row in rows if any(map(is_header, row))), 0)


def refuse_total_row(name: str, path: Path) -> None:
    """Raise an error if the last row, and no other near it, starts with a word such as Total."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - TAIL_BYTES))
        lines = file.read().decode(errors="replace").rstrip(f"{SEPARATORS} \r\n").splitlines()[1:]
    totals = [re.match(TOTAL, line) for line in lines]
    if totals and totals[-1] and not any(totals[:-1]):
        raise FormatError(
            f"The last row of {name} starts with {totals[-1][1]!r}, so it sums up the others.\n"
            "Fix: delete that row; if it is data, move it up."
        )


def _rows(path: Path, separator: str) -> Iterator[tuple[int, list[str]]]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file, suppress(csv.Error):
        reader = csv.reader(file, delimiter=separator[0])
        yield from ((reader.line_num, row) for row in reader)
