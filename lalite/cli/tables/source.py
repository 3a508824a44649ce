"""Opening a file, or a data set that comes with scikit-learn, as the DuckDB view `source`."""

import glob
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from lalite.cli.tables import layout
from lalite.cli.tables.reading import Reading
from lalite.cli.tables.sql import literal
from lalite.errors import FormatError, did_you_mean, listed

BUNDLED = ("breast_cancer", "diabetes", "digits", "iris", "wine")
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
SETTINGS = {"autoinstall_known_extensions": False, "TimeZone": "UTC"}
# The start of the errors that lalite's own SQL raises, to tell them from DuckDB's.
OWN_ERROR = "lalite: "
SNIFFED = "Delimiter, len(Columns), SkipRows, DateFormat, TimestampFormat"
NOT_UTF8 = "not utf-8 encoded"


@dataclass(frozen=True)
class Csv:
    """What DuckDB found out about a CSV file."""

    path: Path
    separator: str
    date_formats: tuple[str, ...]


@dataclass(frozen=True)
class Source:
    """The columns of a `csv` file are all text; those of any other source have their types."""

    name: str
    connection: duckdb.DuckDBPyConnection
    csv: Csv | None = None


@contextmanager
def opened(name: str, reading: Reading) -> Iterator[Source]:
    """The source of this name. DuckDB's errors inside the block become lalite's."""
    path = Path(name)
    with TemporaryDirectory() as scratch, _explained(name), duckdb.connect() as connection:
        for setting, value in {**SETTINGS, "temp_directory": scratch}.items():
            connection.execute(f"SET {setting} = ?", [value])
        # Plain scans gain nothing by it, and its time grows with the square of the columns.
        connection.execute("PRAGMA disable_optimizer")
        if name in BUNDLED and not path.is_file():
            from sklearn import datasets

            connection.register("source", getattr(datasets, f"load_{name}")(as_frame=True).frame)
            yield Source(name, connection)
        elif _existing(path).suffix.lower() in PARQUET:
            connection.execute(f"CREATE VIEW source AS FROM read_parquet({_only(path)})")
            yield Source(name, connection)
        else:
            if reading.encoding or not path.is_file():
                path = _as_utf8(path, reading.encoding or "utf-8", Path(scratch))
            yield _csv(name, connection, path, reading)


def _existing(path: Path) -> Path:
    if not path.exists() or path.is_dir():
        raise FormatError(
            f"There is no file {str(path)!r}.{did_you_mean(path, BUNDLED)}\n"
            f"Fix: name a CSV, TSV or Parquet file, or one of {listed(BUNDLED, 'or')}."
        )
    if path.suffix.lower() in WORKBOOKS:
        raise FormatError(f"{path} is a workbook.\nFix: save its sheet as CSV.")
    if path.is_file() and path.stat().st_size == 0:
        raise FormatError(f"{path} is empty.\nFix: export it again.")
    return path


def _only(path: Path) -> str:
    """The arguments that read this one file, whatever its name and its folder's look like."""
    return f"{literal(glob.escape(str(path.absolute())))}, hive_partitioning=false"


def _as_utf8(path: Path, encoding: str, scratch: Path) -> Path:
    """A copy that DuckDB can read twice, which knows few encodings and cannot rewind a pipe."""
    copy = scratch / "utf8.csv"
    try:
        with path.open(encoding=encoding) as given, copy.open("w", encoding="utf-8") as written:
            shutil.copyfileobj(given, written)
    except (LookupError, UnicodeError) as error:
        raise FormatError(
            f"{path} cannot be read as {encoding}: {error}.\n"
            "Fix: give --encoding the one it was saved in, such as cp1252 or utf-16."
        ) from error
    return copy


def _csv(name: str, connection: duckdb.DuckDBPyConnection, path: Path, reading: Reading) -> Source:
    # Left to detection, a '#' may start a comment and an apostrophe a quotation.
    arguments = f"""{_only(path)}, header=true, comment='', quote='"', escape='"'"""
    arguments += "" if reading.sep is None else f", delim={literal(reading.sep)}"
    arguments += "" if reading.skip is None else f", skip={reading.skip}"
    sniffed = f"SELECT {SNIFFED} FROM sniff_csv({arguments})"
    try:
        [(separator, width, skipped, *formats)] = connection.execute(sniffed).fetchall()
    except duckdb.InvalidInputException as error:
        if NOT_UTF8 not in str(error):
            layout.refuse_uneven_rows(name, path, reading.sep, reading.skip)
        raise
    # One uneven row makes DuckDB take each line for one field, or all above that row for a title.
    is_table_skipped = skipped and layout.first_width(path, separator) > max(2, width / 2)
    if (width == 1 or is_table_skipped) and path.suffix.lower() != ".gz":
        layout.refuse_uneven_rows(name, path, reading.sep, reading.skip)
    layout.refuse_total_row(name, path)
    connection.execute(f"CREATE VIEW source AS FROM read_csv({arguments}, all_varchar=true)")
    return Source(name, connection, Csv(path, separator, tuple(filter(None, formats))))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise FormatError(_explanation(name, str(error))) from error


def _explanation(name: str, message: str) -> str:
    if OWN_ERROR in message:
        return message.partition(OWN_ERROR)[2]
    if NOT_UTF8 in message:
        return (
            f"{name} is not UTF-8 text.\nFix: give its encoding: --encoding cp1252 for most files "
            "from Windows, --encoding utf-16 for Excel's Unicode text."
        )
    if "sniffing" in message:
        return (
            f"{name} is not one table: it mixes line ends, or a quotation is not closed.\n"
            "Fix: give --encoding utf-8, which evens out line ends, or mend the quotes."
        )
    cause = re.split(r"\n\s*\n|\nPossible", message.partition("Error: ")[2] or message)[0]
    return f"{name} cannot be read: {cause[:400]}\nFix: mend that, or give --sep or --skip."
