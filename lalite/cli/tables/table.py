"""A source's columns, each read as numbers, dates or text."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

import pandas as pd

from lalite.cli.tables import dates, layout, numbers
from lalite.cli.tables.reading import Reading
from lalite.cli.tables.source import OWN_ERROR, Source, opened
from lalite.cli.tables.sql import literal, quoted
from lalite.errors import DataError, did_you_mean, listed

SAMPLE_ROWS = 20_000
# DuckDB hands rows over in vectors of 2,048.
VECTORS_PER_CHUNK = 50
GAPS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null")
SQL_TYPES = {"number": "DOUBLE", "date": "TIMESTAMP", "string": "VARCHAR"}
NUMBER_TYPES = r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|BOOLEAN|DECIMAL\([\d, ]*\)"


@contextmanager
def open_table(name: str, reading: Reading, takes_text: bool = False) -> Iterator["Table"]:
    """The table in a file, or in a data set that comes with scikit-learn.

    `takes_text` says that the command has the option `--text`, for errors to point to.
    """
    with opened(name, reading) as source:
        yield Table(source, reading, takes_text)


class Table:
    """A column's kind is judged on the first rows; every row is then held to it."""

    def __init__(self, source: Source, reading: Reading, takes_text: bool) -> None:
        self.name, self._csv, self._reading = source.name, source.csv, reading
        self._takes_text = takes_text
        self._run = source.connection.execute
        self._run(f"CREATE TABLE sample AS FROM source LIMIT {SAMPLE_ROWS}")
        self._types = {name: kind for name, kind, *_ in self._run("DESCRIBE sample").fetchall()}

    @property
    def names(self) -> list[str]:
        """The columns that have a name. One without is a row number, or a stray separator."""
        return [name for place, name in enumerate(self._types) if not _is_unnamed(name, place)]

    def find(self, wanted: str, asker: str) -> str:
        """The column of this name, or else the only one that differs from it just in case."""
        if wanted in self._types:
            return wanted

        def is_alike(name: str) -> bool:
            return _folded(name) == _folded(wanted)

        if len(alike := list(filter(is_alike, self._types))) == 1:
            return alike[0]
        if self._csv and (
            above := layout.lines_above(self._csv.path, self._csv.separator, is_alike)
        ):
            raise DataError(
                f"The header of {self.name} has no {wanted!r}, but line {above + 1} has.\n"
                f"Fix: if that line is the header, give --skip {above}."
            )
        raise DataError(
            f"{self.name} has no column {wanted!r}, which {asker} names."
            f"{did_you_mean(wanted, self._types)}\n"
            f"Its columns are {listed(repr(name[:60]) for name in self._types)}.\n"
            "Fix: mend the name. If these are not the file's columns, give --sep or --encoding."
        )

    def kind_of(self, name: str) -> str:
        """ "number", "date" or "string"."""
        if not self._csv:
            is_date = self._types[name].startswith(("DATE", "TIMESTAMP"))
            is_number = re.fullmatch(NUMBER_TYPES, self._types[name])
            return "number" if is_number else "date" if is_date else "string"
        counts = self._counts(name)
        if counts.empty:
            return "number"
        if self._date_spellings(name, counts):
            return "date"
        return "number" if numbers.are_meant(counts, self._reading.decimal) else "string"

    def holds_truths(self, name: str) -> bool:
        """Whether a column has only true and false, which as a feature count as numbers."""
        return numbers.are_truths(self._counts(name).index)

    def frame(self, kinds: Mapping[str, str], keep_blank: bool = False) -> pd.DataFrame:
        """These columns, each of the given kind.

        A "key" stays as written. A "group" is trimmed text in which no word stands for a gap.
        """
        frame = self._run(self._query(list(kinds.items()), keep_blank)).df()
        if frame.empty:
            raise self._no_rows()
        return frame.set_axis(list(kinds), axis=1)

    def chunks(self, columns: list[tuple[str, str]], keep_blank: bool) -> Iterator[pd.DataFrame]:
        """Columns, each given by name and kind, a bounded number of rows at a time."""
        result = self._run(self._query(columns, keep_blank))
        if (chunk := result.fetch_df_chunk(VECTORS_PER_CHUNK)).empty:
            raise self._no_rows()
        while len(chunk):
            yield chunk
            chunk = result.fetch_df_chunk(VECTORS_PER_CHUNK)

    def _no_rows(self) -> DataError:
        return DataError(f"{self.name} has no rows below its header.\nFix: export it again.")

    def _query(self, columns: list[tuple[str, str]], keep_blank: bool) -> str:
        selected = [f"{self._cast(name, kind)} AS c{i}" for i, (name, kind) in enumerate(columns)]
        is_filled = "true" if keep_blank or len(self._types) == 1 else self._is_filled
        return f"SELECT {', '.join(selected)} FROM source WHERE {is_filled}"

    @cached_property
    def _is_filled(self) -> str:
        texts = (f"nullif(trim({quoted(name)}::VARCHAR), '')" for name in self._types)
        return f"coalesce({', '.join(texts)}) IS NOT NULL"

    def _text(self, name: str) -> str:
        """SQL for a column's text, with NULL for each spelling of a gap."""
        trimmed = f"trim({quoted(name)}::VARCHAR)"
        gaps = [*(GAPS if self._csv else ()), *(self._reading.missing or ())]
        if not gaps:
            return f"{quoted(name)}::VARCHAR"
        is_gap = f"list_contains([{', '.join(map(literal, gaps))}], {trimmed})"
        return f"CASE WHEN NOT {is_gap} THEN {trimmed} END"

    def _counts(self, name: str) -> pd.Series:
        tally = f"SELECT {self._text(name)} AS text, count(*), min(rowid) FROM sample GROUP BY 1"
        rows = self._run(f"FROM ({tally}) WHERE text IS NOT NULL ORDER BY 3").fetchall()
        texts = pd.Index([row[0] for row in rows], dtype=object)
        return pd.Series([row[1] for row in rows], texts, dtype=int)

    def _cast(self, name: str, kind: str) -> str:
        if kind == "key":
            return f"{quoted(name)}::VARCHAR"
        if kind == "group":
            return f"nfc_normalize(trim({quoted(name)}::VARCHAR))"
        text, kind = self._text(name), {"code": "number", "numeral": "string"}.get(kind, kind)
        if kind == "string":
            return f"nfc_normalize({text})" if self._csv else text
        is_typed = not self._csv and self.kind_of(name) == kind
        if is_typed and not self._reading.missing:
            return f"{quoted(name)}::{SQL_TYPES[kind]}"
        if kind == "date":
            value = dates.cast(text, self._date_spelling(name))
            fix = literal("mend that cell, or give the spelling, as in --date-format %d/%m/%Y")
        else:
            self._refuse_open_points(name)
            value, fix = numbers.cast(text, self._reading.decimal), numbers.advice(text)
        start = literal(f"{OWN_ERROR}Column {name!r} of {self.name} holds {kind}s, but has '")
        end = literal(
            f". If the column holds labels, give --text {name!r}." if self._takes_text else "."
        )
        refusal = f"error({start} || left({text}, 60) || '''.\nFix: ' || {fix} || {end})"
        return f"coalesce({value}, CASE WHEN {text} IS NOT NULL THEN {refusal} END)"

    def _refuse_open_points(self, name: str) -> None:
        # Semicolons are the separator of countries that set thousands apart by a point.
        if not self._csv or self._csv.separator != ";" or self._reading.decimal:
            return
        if example := numbers.may_be_thousands(self._counts(name)):
            raise DataError(
                f"Column {name!r} of {self.name} has {example}, whose point may mark decimals or "
                "thousands.\nFix: give --decimal . for decimals, or --decimal , for thousands."
            )

    def _date_spellings(self, name: str, counts: pd.Series) -> list[str]:
        """The formats that fit most of the column's first rows."""
        given = [self._reading.date_format] if self._reading.date_format else []
        sniffed = self._csv.date_formats if self._csv else ()
        # The first text may be a unit, or the like.
        found = [each for text in counts.index[:2] for each in dates.spellings(text, sniffed)]
        for proposed in (given, list(dict.fromkeys(found))):
            fitting = [s for s in proposed if self._read(name, s, "sample") > counts.sum() / 2]
            if fitting:
                return fitting
        return []

    def _read(self, name: str, spelling: str, rows: str) -> int:
        """How many of a column's texts are dates in this spelling."""
        count = f"SELECT count({dates.cast(self._text(name), spelling)}) FROM {rows}"
        return int(self._run(count).fetchall()[0][0])

    def _date_spelling(self, name: str) -> str:
        first, *others = self._date_spellings(name, self._counts(name)) or [dates.ISO]
        if not others:
            return first
        read = {spelling: self._read(name, spelling, "source") for spelling in (first, *others)}
        first, *others = [spelling for spelling in read if read[spelling] == max(read.values())]
        text = self._text(name)
        for other in others:
            differ = f"{dates.cast(text, first)} != {dates.cast(text, other)}"
            for (example,) in self._run(
                f"SELECT {text} FROM source WHERE {differ} LIMIT 1"
            ).fetchall():
                raise DataError(
                    f"Column {name!r} of {self.name} has dates such as {example}, and none shows "
                    f"which part is the day.\nFix: give --date-format {first!r} or {other!r}."
                )
        return first


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _is_unnamed(name: str, place: int) -> bool:
    """Whether DuckDB made this name up for a blank header, or pandas for an index."""
    return bool(re.fullmatch(rf"column0*{place}|Unnamed: \d+|__index_level_\d+__", name))
