"""Reading timestamps, from dates or from text, the same way in training and in serving."""

import re
import warnings
from typing import Any

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lalite.algorithms.tables import kind_of
from lalite.errors import ConfigurationError, DataError

ISO = "ISO8601"
SAMPLE = 100
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
AFTER_A_TIME = r"(:\d\d(?:\.\d+)?) ?"
OFFSET = r"(?:Z|[+-]\d\d(?::?\d\d)?)$"


def holds_timestamps(column: pd.Series, text_format: str | None = None) -> bool:
    """Whether a column holds dates, or text that mostly spells out whole dates.

    Only the first values are looked at. `text_format` is by default guessed from the very first.
    """
    if (kind := kind_of(column)) != "string":
        return kind == "date"
    formats = [text_format] if text_format else _likely_formats(column)
    first = _first_texts(column)
    return any(_times(first, each).count() > len(first) / 2 for each in formats)


def format_of(column: pd.Series) -> str:
    """The format that reads the most of a column's text; month first where both orders do."""
    formats = _likely_formats(column) if kind_of(column) == "string" else []
    if len(formats) < 2:
        return formats[0] if formats else ISO
    texts = _texts(column.drop_duplicates())
    return max(formats, key=lambda each: _times(texts, each).count())


def _first_texts(column: pd.Series) -> pd.Series:
    return _texts(column.dropna().iloc[:SAMPLE]).dropna()


def _likely_formats(column: pd.Series) -> list[str]:
    first = next(iter(_first_texts(column)), "")
    if ISO_DATE.match(first):
        return [ISO]
    if first.isdigit():  # more likely a code than a date
        return []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Parsing dates in")
        # pandas finds a twelve-hour format only where the hour is the same on both clocks.
        morning = re.sub(r"\d+(:[\d:]+ ?)[AP]M", r"10\1AM", first)
        guesses = [guess_datetime_format(morning, dayfirst=order) for order in (False, True)]
    whole = [each for each in guesses if each and "%d" in each and "%Y" in each]
    return list(dict.fromkeys(whole))


def zone_of(column: pd.Series) -> str | None:
    """The name of a date column's time zone, if it has one."""
    zone = getattr(column.dtype, "tz", None)
    return None if zone is None else str(zone)


def require_zone(name: str | None) -> None:
    """Refuse a name that is no time zone's."""
    try:
        pd.Timestamp(0, tz=name)
    except (KeyError, ValueError):
        raise ConfigurationError(
            f"{name!r} is not a time zone.\nFix: name one such as 'Europe/Paris' or 'UTC'."
        ) from None


def clock_times(column: pd.Series, text_format: str, zone: str | None) -> pd.DatetimeIndex:
    """What a clock showed: one in `zone` if that and the value's own zone are known."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind != "M":
        return _parsed(column, text_format, zone)
    times = pd.DatetimeIndex(column)
    return (times.tz_convert(zone) if zone and times.tz else times).tz_localize(None)


def _parsed(column: pd.Series, text_format: str, zone: str | None) -> pd.DatetimeIndex:
    if kind_of(column) == "number" and text_format == ISO and column.notna().any():
        raise DataError(
            f"The column {column.name!r} holds numbers, not timestamps.\n"
            "Fix: convert it first, as in pandas.to_datetime(column, unit='s')."
        )
    texts = _texts(column)
    zoned = texts.str.contains(r":\d\d(?:\.\d+)? ?" + OFFSET, na=False)
    if not zoned.any():
        return pd.DatetimeIndex(_read(texts, text_format).dt.tz_localize(None))
    as_written = texts.str.replace(AFTER_A_TIME + OFFSET, r"\1", regex=True)
    times = _read(as_written, text_format.removesuffix("%z").strip()).dt.tz_localize(None)
    if zone:
        times[zoned] = _read(texts[zoned], text_format).dt.tz_convert(zone).dt.tz_localize(None)
    return pd.DatetimeIndex(times)


def _texts(column: pd.Series) -> pd.Series:
    texts = column.astype("string").str.strip().replace("", None).reset_index(drop=True)
    return texts.str.replace(" UTC", " +00:00")


def _times(texts: pd.Series, text_format: str) -> pd.Series:
    return pd.to_datetime(texts, format=text_format, errors="coerce", utc=True)


def _read(texts: pd.Series, text_format: str) -> Any:
    """Text in the format of training, or else in ISO 8601, which cannot be misread."""
    times = _times(texts, text_format)
    if (unread := times.isna() & texts.notna()).any():
        again = _times(texts[unread], ISO)
        if again.isna().any():
            raise DataError(
                f"The column {texts.name!r} holds {texts[unread][again.isna()].iloc[0]!r}, which "
                f"is not a timestamp in the format {text_format}.\n"
                "Fix: mend the value, or give the format, as in DateParts(format='%d/%m/%Y')."
            )
        times = times.dt.as_unit("us").mask(unread, again.dt.as_unit("us"))
    return times
