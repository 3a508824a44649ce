"""The types. Each fact is true only where it is certain, so what is unknown is allowed."""

import math
from typing import NamedTuple


class Columns(NamedTuple):
    """One column, or a run of like ones.

    `width` is an upper bound unless it `is_exact`. `distinct` counts a column's values in the
    training fold that has the fewest. Text that `is_numeric` reads as numbers throughout.
    """

    name: str | None = None
    kind: str | None = None
    gaps: bool = False
    negative: bool = False
    width: float = 1
    is_exact: bool = True
    distinct: int | None = None
    is_numeric: bool = False
    is_category: bool = False


class Target(NamedTuple):
    """The labels or values. `classes` is None where they are fractional or unknown."""

    classes: int | None = None
    smallest_class: float = math.inf
    is_text: bool = False
    is_fractional: bool = False
    gaps: bool = False
    least: float = math.inf


UNKNOWN_COLUMNS = (Columns(width=math.inf, is_exact=False),)


class DataType(NamedTuple):
    """`form` is table, images, recordings, arrays (either of those two), or None if unknown.

    `rows` is the size of the smallest training fold. `answers` tells whether the steps so far
    give what the scorer asks for, and `is_cut` whether they cut each row into windows.
    """

    form: str | None = None
    columns: tuple[Columns, ...] = UNKNOWN_COLUMNS
    sparse: bool = False
    rows: float = math.inf
    safe_rows: float = math.inf
    """Where a step has changed the rows, how many a tuned value may count on."""
    target: Target = Target()
    weighted: bool = False
    answers: bool = True
    is_cut: bool = False
    is_cautious: bool = False
    """Whether a selector is taken to keep the columns that a later step cannot take."""
    asked: str | None = None
    """What the operator that holds these steps needs of the last."""

    @property
    def width(self) -> float:
        """At most how many columns there are."""
        return sum(run.width for run in self.columns)

    @property
    def least_width(self) -> float:
        """At least how many columns there are."""
        return sum(run.width for run in self.columns if run.is_exact)

    def as_new_rows(self) -> "DataType":
        """The type less its counts, which bound only a fit."""
        columns = tuple(run._replace(distinct=None) for run in self.columns)
        return self._replace(columns=columns, rows=math.inf, target=Target())

    def with_unknown_features(self) -> "DataType":
        """The same rows and target, after a step of which nothing is known."""
        return self._replace(form=None, columns=UNKNOWN_COLUMNS, sparse=False)
