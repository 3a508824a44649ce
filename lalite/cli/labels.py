"""Labels that people type in several cases, such as `yes`, `Yes` and `YES`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from lalite.cli.command import note
from lalite.errors import listed
from lalite.pipeline.run.new_rows import labels_in

LONGEST_CODE = 2
SHORT_WORDS = {"no", "ok"}


def in_one_case(column: pd.Series) -> pd.Series:
    """A column of training data, with each label in its commonest spelling."""
    if not labels_in(column):
        return column
    commonest: dict[str, str] = {}
    for first, *others in _by_letters(column.value_counts().index).values():
        if others and any(map(_is_code, (first, *others))):
            alike = listed(map(repr, (first, *others)))
            note(f"{column.name!r} has {alike}, which stay apart. If they are one, mend the file.")
        else:
            commonest |= dict.fromkeys(others, first)
    if commonest:
        note(f"{_readings(column, commonest)} To keep them apart, give --text {column.name!r}.")
    return column.replace(commonest)


class TrainedLabels:
    """Spells the labels of new rows as training did, and tells once of each column that differs."""

    def __init__(self, labels: Mapping[str, Collection[str]]) -> None:
        self._known = {name: set(each) for name, each in labels.items()}
        self._alike = {name: _by_letters(each) for name, each in labels.items()}
        self._told: set[tuple[str, str]] = set()

    def respelled(self, X: pd.DataFrame) -> pd.DataFrame:
        """The rows, where a label differs from just one of training's, and only in case."""
        for name in X.columns.intersection(list(self._known)):
            new = [label for label in X[name].dropna().unique() if label not in self._known[name]]
            near = {label: self._alike[name].get(label.casefold(), ()) for label in new}
            if meant := {label: each[0] for label, each in near.items() if len(each) == 1}:
                self._tell(name, "case", _readings(X[name], meant))
                X = X.assign(**{name: X[name].replace(meant)})
            if unmet := [repr(label[:60]) for label in new if label not in meant]:
                text = f"{name!r} has labels that training never met: {listed(unmet, most=4)}."
                self._tell(name, "unmet", text)
        return X

    def _tell(self, column: str, topic: str, text: str) -> None:
        if (column, topic) not in self._told:
            self._told.add((column, topic))
            note(text)


def _is_code(label: str) -> bool:
    """Whether the case may be the meaning, as in the genotypes Aa and AaBb."""
    if len(label) <= LONGEST_CODE:
        return label.casefold() not in SHORT_WORDS
    return label not in (label.lower(), label.upper(), label.title(), label.capitalize())


def _by_letters(labels: Iterable[str]) -> dict[str, list[str]]:
    alike = defaultdict(list)
    for label in labels:
        alike[label.casefold()].append(label)
    return alike


def _readings(column: pd.Series, meant: Mapping[str, str]) -> str:
    pairs = (f"{written!r} as {label!r}" for written, label in meant.items())
    return f"In {column.name!r}, read {listed(pairs, most=4)}."
