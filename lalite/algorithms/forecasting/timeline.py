"""When each step of a series falls: read from an index, kept as plain values, and continued."""

import re
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from lalite.errors import DataError

# The steps in each natural cycle of a frequency, longest first, by the start of its pandas code.
CYCLES = {
    "B?M": (12,),
    "B?Q": (4,),
    "SM": (24,),
    "W(-|$)": (52,),
    "D": (7, 364),
    "B$": (5,),
    "h": (24, 168),
    "min": (1440, 60),
    "s": (3600, 60),
}
LONGEST_INFERRED_PERIOD = 96
ISO_DATE = re.compile(r"\d{4}-\d\d(-|$)")
LOCAL_DATE = re.compile(r"\d\d?([-/.])\d\d?\1\d{2,4}")
YEARS = 1600, 2200


@dataclass(frozen=True)
class Timeline:
    """Evenly spaced steps from `start`. `kind` is "numbers", "periods" or "dates".

    For dates, `step` is a pandas frequency, a number of months, or a business calendar.
    """

    kind: str = "numbers"
    start: Any = 0
    step: Any = 1
    name: str | None = None
    zone: str | None = None
    unit: str | None = None

    @classmethod
    def of(cls, index: pd.Index | None) -> "Timeline":
        """An index's timeline. Dates must be evenly spaced; other uneven labels are ignored."""
        if index is None:
            return cls()
        index = with_dates_parsed(index)
        name = index.name if isinstance(index.name, str) else None
        if isinstance(index, pd.PeriodIndex):
            require_even(index)
            return cls("periods", int(index.asi8[0]), index.freqstr, name)
        if isinstance(index, pd.DatetimeIndex):
            zone = None if index.tz is None else str(index.tz)
            step = _stored(index.freq if index.freq and index.freq.n > 0 else _frequency(index))
            return cls("dates", int(index.asi8[0]), step, name, zone, index.unit)
        if isinstance(index, pd.RangeIndex) and index.step > 0:
            return cls("numbers", index.start, index.step, name)
        if index.dtype.kind in "iuf" and (step := _numeric_step(index.to_numpy())):
            return cls("numbers", index.to_numpy()[0].item(), step, name)
        _refuse_unread_times(index)
        return cls()

    def index(self, first: int, count: int) -> pd.Index:
        """The labels of `count` steps, from the one at position `first`."""
        if self.kind == "numbers":
            start, stop = (self.start + self.step * each for each in (first, first + count))
            if isinstance(start, int):
                return pd.RangeIndex(start, stop, self.step, name=self.name)
            return pd.Index(start + self.step * np.arange(count), name=self.name)
        if self.kind == "periods":
            start = pd.Period(ordinal=self.start, freq=self.step) + first
            return pd.period_range(start, periods=count, name=self.name)
        offset, start = _offset(self.step), pd.Timestamp(self.start, unit=self.unit, tz=self.zone)
        start = start + first * offset if first else start
        return pd.date_range(start, periods=count, freq=offset, name=self.name, unit=self.unit)

    @property
    def period(self) -> int:
        """The steps in a season, as the dates suggest it: 12 for months. Otherwise 1."""
        if self.kind == "numbers":  # fractions of a year, as R writes them
            return next((n for n in (4, 12) if abs(self.step * n - 1) < 0.01), 1)
        if isinstance(self.step, tuple):
            return self.step[1].count("1") if self.step[0] == 1 else 1
        rule = f"{self.step}M" if isinstance(self.step, int) else self.step
        code = rule.lstrip("0123456789")
        multiple = int(rule.removesuffix(code) or 1)
        cycles = next((each for start, each in CYCLES.items() if re.match(start, code)), ())
        periods = (cycle // multiple for cycle in cycles if cycle % multiple == 0)
        return next((each for each in periods if 1 < each <= LONGEST_INFERRED_PERIOD), 1)

    def require_continued(self, length: int, given: Any, what: str) -> None:
        """Refuse data, or an index, whose dates do not follow the first `length` steps."""
        if self.kind == "numbers" or (dates := dates_of(given)) is None:
            return
        expected = self.index(length, len(dates))
        if isinstance(expected, pd.PeriodIndex) and isinstance(dates, pd.DatetimeIndex):
            dates = dates.to_period(expected.freq)
        if len(wrong := np.flatnonzero(dates != expected)):
            raise DataError(
                f"The dates of {what} do not continue the series: row {wrong[0]} is at "
                f"{shown(dates[wrong[0]])}, where {shown(expected[wrong[0]])} comes next.\n"
                "Fix: give the steps that follow the series, in order; update(new_values) moves "
                "the series on."
            )


def dates_of(data: Any) -> pd.Index | None:
    """The dates that label the data's rows, or that are all it holds; None if there are none."""
    labels = data.index if isinstance(data, pd.Series | pd.DataFrame) else data
    candidates = [labels] if isinstance(labels, pd.Index) else []
    if getattr(data, "ndim", 0) == 1 or getattr(data, "shape", ())[1:] == (1,):
        column = data.iloc[:, 0] if isinstance(data, pd.DataFrame) else data
        if isinstance(column, np.ndarray | pd.Series) and column.dtype.kind in "MO":
            candidates.append(pd.Index(column if column.ndim == 1 else column[:, 0]))
    parsed = map(with_dates_parsed, candidates)
    return next((each for each in parsed if is_dated(each)), None)


def is_dated(index: pd.Index) -> bool:
    """Whether an index holds dates or periods."""
    return isinstance(index, pd.DatetimeIndex | pd.PeriodIndex)


def with_dates_parsed(index: pd.Index) -> pd.Index:
    """The index, as dates if it holds date objects or ISO texts."""
    if index.dtype.kind != "O" or isinstance(index, pd.PeriodIndex) or not len(index):
        return index
    is_text = isinstance(index[0], str) and ISO_DATE.match(index[0])
    if not (is_text or index.inferred_type in ("date", "datetime")):
        return index
    try:
        return pd.to_datetime(index, format="ISO8601")
    except ValueError as error:
        reason = str(error).partition(". ")[0]
        raise DataError(f"The dates cannot be read: {reason}.\nFix: mend that date.") from None


def shown(label: Any) -> str:
    """A date or a number, for a message."""
    return str(label).removesuffix(" 00:00:00")


def _numeric_step(labels: np.ndarray) -> float | None:
    """The step of evenly rising numbers. Fractions of a year come rounded, so they get leeway."""
    if len(labels) < 2:
        return 1
    gaps = np.diff(labels.astype(float))
    if not (gaps.min() > 0 and np.ptp(gaps) <= 0.02 * gaps.min() * (labels.dtype.kind == "f")):
        return None
    return float(gaps.mean()) if labels.dtype.kind == "f" else int(gaps[0])


def _refuse_unread_times(index: pd.Index) -> None:
    """Uneven labels may be mere row numbers, but not these: ignoring them would misread time."""
    if index.dtype.kind in "iuf":
        are_years = YEARS[0] <= index.min() and index.max() <= YEARS[1]
        if are_years or (len(index) > 2 and index.is_monotonic_decreasing):
            require_even(index)
    elif len(index) and isinstance(index[0], str) and LOCAL_DATE.match(index[0]):
        raise DataError(
            f"The dates are text, such as {index[0]!r}, whose order of day and month is unknown.\n"
            "Fix: y.index = pd.to_datetime(y.index, format=...)."
        )


def _require_sorted(index: pd.Index) -> None:
    if index.hasnans:
        raise DataError(
            f"Row {index.isna().argmax()} of the series has no date.\n"
            "Fix: give it one, or drop the row."
        )
    if index.has_duplicates:
        raise DataError(
            f"The series has duplicated dates: {shown(index[index.duplicated()][0])} comes twice.\n"
            "Fix: keep one value for each, as y.groupby(level=0).mean() does."
        )
    if not index.is_monotonic_increasing:
        row = int((index[1:] < index[:-1]).argmax())
        raise DataError(
            f"The dates are not sorted: {shown(index[row + 1])} comes after {shown(index[row])}.\n"
            "Fix: y.sort_index()."
        )


def _skipped(index: pd.Index, gaps: np.ndarray) -> DataError:
    long = gaps > 1.5 * gaps.min()
    row = int(long.argmax() if long.any() else gaps.argmax())
    return DataError(
        f"The dates are not evenly spaced: they skip from {shown(index[row])} to "
        f"{shown(index[row + 1])}.\nFix: give the skipped steps empty values, as y.asfreq(step) "
        "does; or drop the dates to take the rows as consecutive."
    )


def require_even(index: pd.Index) -> None:
    """Refuse periods or numbers that are unsorted, duplicated or skipped."""
    _require_sorted(index)
    if isinstance(index, pd.PeriodIndex):
        if ((gaps := np.diff(index.asi8)) != index.freq.n).any():
            raise _skipped(index, gaps)
    elif not _numeric_step(index.to_numpy()):
        raise _skipped(index, np.diff(index.to_numpy()))


def _frequency(dates: pd.DatetimeIndex) -> Any:
    """The offset between dates that state none."""
    _require_sorted(dates)
    if len(dates) == 1:
        raise DataError(
            "One date does not tell how far apart the steps are.\n"
            "Fix: give the index a frequency, as y.asfreq('MS') does, or give more values."
        )
    if (dates[1] - dates[0]).days >= 27 and (monthly := _monthly(dates)):
        return monthly
    with warnings.catch_warnings():  # pandas may give a code or an offset, and either will do
        warnings.filterwarnings("ignore", ".*infer_freq")
        rule = pd.infer_freq(dates) if len(dates) > 2 else dates[1] - dates[0]
    if rule:
        return to_offset(rule)
    gaps = np.diff(dates.asi8)
    if dates.day_of_week.max() < 5 and (dates[1:] - dates[:-1]).min().days == 1:
        days = dates.tz_localize(None).to_numpy().astype("datetime64[D]")
        gaps = np.busday_count(days[:-1], days[1:])
    raise _skipped(dates, gaps)


def _monthly(dates: pd.DatetimeIndex) -> Any:
    """The offset of dates on one day of evenly spaced months that pandas has no code for."""
    apart, day = np.unique(np.diff(dates.year * 12 + dates.month)), dates[0].day
    if len(apart) > 1 or not apart[0]:
        return None
    months, has_code = int(apart[0]), len(dates) > 2
    if dates.is_month_end.all():
        return None if has_code else pd.offsets.MonthEnd(months)
    if day > 28 or (dates.day != day).any() or (day == 1 and has_code):
        return None
    return pd.DateOffset(months=months)


@lru_cache(maxsize=64)
def _stored(offset: Any) -> Any:
    """An offset as plain values."""
    if type(offset) is pd.offsets.CustomBusinessDay:
        weekmask = "".join(str(int(is_open)) for is_open in offset.calendar.weekmask)
        return offset.n, weekmask, tuple(map(str, offset.holidays))
    if type(offset) is pd.DateOffset:
        parts = dict(offset.kwds)
        months = offset.n * (parts.pop("months", 0) + 12 * parts.pop("years", 0))
        if not parts and months:
            return months
        if not months:
            return to_offset(offset.n * pd.Timedelta(**parts or {"days": 1})).freqstr
    elif to_offset(offset.freqstr) == offset:
        return offset.freqstr
    raise DataError(
        f"The frequency {offset!r} cannot be continued.\n"
        "Fix: use one that has a pandas code, or drop the dates: y.reset_index(drop=True)."
    )


@lru_cache(maxsize=64)
def _offset(step: Any) -> Any:
    if isinstance(step, tuple):
        return pd.offsets.CustomBusinessDay(step[0], weekmask=step[1], holidays=step[2])
    return pd.DateOffset(months=step) if isinstance(step, int) else to_offset(step)
