"""Dates: continued, giving a period, or refused."""

import numpy as np
import pandas as pd
import pytest
from series_samples import monthly

from lalite import DataError
from lalite.ops import Naive, SeasonalNaive

HOLIDAYS = pd.offsets.CustomBusinessDay(holidays=["2024-01-15", "2024-06-19", "2024-07-04"])
LENGTH = 120


@pytest.mark.parametrize("states_frequency", [True, False])
@pytest.mark.parametrize(
    ("start", "frequency", "zone", "period"),
    [
        ("2024-01-01", "MS", None, 12),
        ("2024-01-31", "ME", None, 12),
        ("2024-01-15", pd.DateOffset(months=1), None, 12),
        ("2024-02-01", "QS-FEB", None, 4),
        ("2024-01-01", "6MS", None, 2),
        ("1900-12-31", "YE", None, 1),
        ("2024-01-03", "W-WED", None, 52),
        ("2024-01-01", "D", "Europe/Berlin", 7),
        ("2024-01-01", "B", None, 5),
        ("2024-03-26", "h", "Europe/Berlin", 24),
        ("2024-01-01", "15min", "UTC", 96),
        ("2024-01-01", "min", None, 60),
    ],
)
def test_dates_are_continued(start, frequency, zone, period, states_frequency):
    dates = pd.date_range(start, periods=LENGTH + 9, freq=frequency, tz=zone, name="when")
    given = dates if states_frequency else pd.DatetimeIndex(list(dates), name="when")
    model = SeasonalNaive().fit(pd.Series(np.arange(LENGTH), given[:LENGTH]))
    assert model.period_ == period
    following = model.forecast(9).index
    assert following.equals(dates[LENGTH:])
    assert (following.name, following.dtype) == ("when", dates.dtype)


@pytest.mark.parametrize(
    "index",
    [
        pd.period_range("2020Q2", periods=LENGTH + 9, freq="Q"),
        pd.date_range("2024-01-02", periods=LENGTH + 9, freq=HOLIDAYS),
        pd.Index(list(range(1900, 1900 + 2 * (LENGTH + 9), 2))),
        pd.RangeIndex(LENGTH + 9),
    ],
)
def test_other_indexes_are_continued(index):
    forecast = Naive().fit(pd.Series(1.0, index[:LENGTH])).forecast(9)
    assert list(forecast.index) == list(index[LENGTH:])


@pytest.mark.parametrize(
    ("labels", "following"),
    [
        (["2023-11", "2023-12", "2024-01"], "2024-02-01"),
        (["2023-01-31", "2023-02-28"], "2023-03-31"),
        (["2023-07-15", "2023-08-15", "2023-09-15"], "2023-10-15"),
        (list(pd.date_range("2024-02-27", periods=2).date), "2024-02-29"),
    ],
)
def test_texts_and_date_objects_are_dates(labels, following):
    assert Naive().fit(pd.Series(1.0, labels)).forecast(1).index[0] == pd.Timestamp(following)


YEAR = monthly(np.arange(12.0), "2024-01-01")
WEEKDAYS = pd.Series(1.0, pd.bdate_range("2024-01-01", periods=20))


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (YEAR.iloc[[0, 2, 1, 3]], "not sorted: 2024-02-01 comes after 2024-03-01"),
        (YEAR[::-1], "not sorted"),
        (YEAR.iloc[[0, 1, 1, 2]], "duplicated dates: 2024-02-01"),
        (YEAR.drop(YEAR.index[5]), "skip from 2024-05-01 to 2024-07-01"),
        (YEAR.drop(YEAR.index[5]).to_period("M"), "skip from 2024-05 to 2024-07"),
        (WEEKDAYS.drop(pd.Timestamp("2024-01-17")), "skip from 2024-01-16 to 2024-01-18"),
        (pd.Series(1.0, pd.to_datetime(["2024-01-01", None, "2024-01-03"])), "Row 1 .* no date"),
        (pd.Series(1.0, ["2024-01-01", "2024-13-01"]), "dates cannot be read"),
        (pd.Series(1.0, pd.to_datetime(["2024-01-01"])), "One date"),
    ],
)
def test_bad_dates_are_named(y, cause):
    with pytest.raises(DataError, match=cause):
        Naive().fit(y)


def test_new_dates_must_continue_the_series():
    model = Naive().fit(YEAR[:8])
    assert model.predict(pd.DataFrame(index=YEAR.index[8:])).tolist() == [7] * 4
    late = YEAR.index[9:]
    for X in (pd.DataFrame(index=late), late, pd.DataFrame({"month": late})):
        with pytest.raises(DataError, match="row 0 is at 2024-10-01, where 2024-09-01 comes next"):
            model.predict(X)
    with pytest.raises(DataError, match="dates of the new values do not continue"):
        model.update(YEAR[7:])
