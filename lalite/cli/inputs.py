"""From the command line's words to pipelines and training data."""

import sys
from collections import defaultdict
from dataclasses import dataclass
from os.path import isfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import lalite
from lalite.cli.command import note
from lalite.cli.labels import in_one_case
from lalite.cli.tables.reading import Reading
from lalite.cli.tables.source import BUNDLED
from lalite.cli.tables.table import Table, open_table
from lalite.errors import DataError, FormatError, UsageError, listed
from lalite.pipeline.operator import Operator

PIPELINE_FILES = (".py", ".json", ".lalite", ".txt")
WORD_BY_KIND = {"number": "Numbers", "string": "Text", "date": "Dates"}


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The rows of the table `name` that have a target."""

    name: str
    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None


def importable(paths: list[str] | None) -> list[str]:
    """The dotted paths, which may now name modules in the working folder too."""
    if paths:
        sys.path.append(str(Path.cwd()))
    return paths or []


def pipeline_from(given: str, trust: list[str] | None) -> Operator:
    """The operator in this text, or in the file that it names. Neither is executed."""
    trusted, path = importable(trust), Path(given)
    if path.suffix.lower() == ".lalite":
        return lalite.load(path, trusted)
    if path.suffix.lower() in PIPELINE_FILES or isfile(given):
        try:
            given = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise FormatError(
                f"{path} cannot be read: {getattr(error, 'strerror', error)}.\n"
                "Fix: name a UTF-8 file, or give the pipeline's text in quotes."
            ) from error
    read = lalite.from_json if given.lstrip().startswith("{") else lalite.parse
    return read(given, trusted)


def training_data(
    name: str,
    reading: Reading,
    target: str | None,
    groups: str | None = None,
    drop: list[str] | None = None,
    text: list[str] | None = None,
) -> TrainingData:
    """A table's features, target and groups."""
    with open_table(name, reading, takes_text=True) as table:
        if target is None and name not in BUNDLED:
            raise UsageError(
                f"Which column of {name} is to be predicted?\n"
                f"Fix: give --target with one of {listed(map(repr, table.names), 'or')}."
            )
        target = table.find(target or "target", "--target")
        groups = groups and table.find(groups, "--groups")
        kinds = _feature_kinds(table, drop, text, target)
        if kinds[target] == "date" or table.holds_truths(target):
            kinds[target] = "string"
        frame = table.frame(kinds | ({groups: "group"} if groups else {}))
        as_written = {groups, *(table.find(name, "--text") for name in text or ())}
    for column in frame.columns.drop(list(as_written), errors="ignore"):
        frame[column] = in_one_case(frame[column])
    if (gaps := frame[target].isna()).all():
        raise DataError(f"Column {target!r} of {name} is empty.\nFix: give another --target.")
    if gaps.any():
        note(f"Left out {gaps.sum():,} row(s) that have no {target!r}.")
    frame = frame[~gaps].reset_index(drop=True)
    y, grouped = frame.pop(target), frame.pop(groups).fillna("") if groups else None
    if y.dtype.kind == "f" and (y % 1 == 0).all() and y.abs().max() < 2**53:
        y = y.astype("int64")
    return TrainingData(name, _told(frame, kinds), y, grouped)


def optional_data(
    name: str | None,
    reading: Reading,
    target: str | None,
    drop: list[str] | None = None,
    text: list[str] | None = None,
) -> tuple[Any, Any]:
    """`X` and `y`, as far as `--data` and `--target` give them."""
    if name is None:
        if target is not None:
            raise UsageError("--target names a column of --data.\nFix: give --data FILE too.")
        return None, None
    if target is None and name not in BUNDLED:
        with open_table(name, reading, takes_text=True) as table:
            kinds = _feature_kinds(table, drop, text)
            return _told(table.frame(kinds), kinds), None
    data = training_data(name, reading, target, None, drop, text)
    return data.X, data.y


def _feature_kinds(
    table: Table, drop: list[str] | None, text: list[str] | None, *needed: str
) -> dict[str, str]:
    dropped = {table.find(name, "--drop") for name in drop or ()}
    labels = {table.find(name, "--text") for name in text or ()}
    names = [*(name for name in table.names if name not in dropped), *needed]
    return {name: "string" if name in labels else table.kind_of(name) for name in names}


def _told(X: pd.DataFrame, kinds: dict[str, str]) -> pd.DataFrame:
    """The features, once the user has been told how they were read."""
    if X.columns.empty:
        raise DataError("The table has no column to learn from.\nFix: check --sep and --drop.")
    names = defaultdict(list)
    for name in X.columns:
        names[WORD_BY_KIND[kinds[name]]].append(name)
    told = " ".join(f"{word}: {listed(map(repr, each), most=6)}." for word, each in names.items())
    note(f"Read {len(X):,} rows. {told}")
    for name in names["Numbers"]:
        if np.isinf(X[name]).any():
            note(f"{name!r} has infinite values, which most models refuse. See --missing.")
    return X
