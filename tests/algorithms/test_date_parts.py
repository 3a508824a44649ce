import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lalite
from lalite import ConfigurationError, DataError
from lalite.ops import DateParts, DecisionTree

TEXTS = ["2024-02-29 23:30:00", "2023-12-03 07:00:00"]
EXPECTED = [[2024, 2, 29, 3, 23], [2023, 12, 3, 6, 7]]
FORMS = {
    "text": TEXTS,
    "dates": pd.to_datetime(TEXTS),
    "objects": pd.Series(map(datetime.datetime.fromisoformat, TEXTS), dtype=object),
    "categories": pd.Categorical(TEXTS),
    "periods": pd.to_datetime(TEXTS).to_period("min"),
    "zoned": pd.to_datetime(TEXTS).tz_localize("Asia/Tokyo"),
    "offsets": ["2024-02-29T23:30:00+01:00", "2023-12-03T07:00:00Z"],
    "day first": ["29/02/2024 23:30", "03/12/2023 07:00"],
    "month first": ["02/29/2024 23:30", "12/03/2023 07:00"],
    "twelve hours": ["2/29/2024 11:30 PM", "12/3/2023 7:00 AM"],
    "UTC": ["2024-02-29 23:30:00 UTC", "2023-12-03 07:00:00 UTC"],
    "words": ["29 February 2024 23:30", "3 December 2023 07:00"],
}


def frame(values):
    return pd.DataFrame({"at": values})


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_parts(form):
    X = frame(FORMS[form])
    step = DateParts().fit(X)
    assert list(step.transform(X)) == ["at_year", "at_month", "at_day", "at_weekday", "at_hour"]
    assert_array_equal(step.transform(X), EXPECTED)
    assert_array_equal(step.transform(X[1:]), EXPECTED[1:])
    for served in ("text", "dates", "objects"):
        assert_array_equal(step.transform(frame(FORMS[served])), EXPECTED)


@pytest.mark.parametrize("X", [TEXTS, np.array(TEXTS), np.array(TEXTS, "M8[s]"), pd.Series(TEXTS)])
def test_a_bare_column_is_enough(X):
    assert_array_equal(DateParts().fit_transform(X), EXPECTED)


def test_other_columns_pass_and_gaps_stay_gaps():
    X = pd.DataFrame(
        {"zip": ["20240101"] * 3, "at": [TEXTS[0], None, " "], "n": [1, 2, 3]}, [9, 4, 7]
    )
    found = DateParts(parts=["weekend", "week"]).fit_transform(X)
    expected = X.assign(at_weekend=[0, np.nan, np.nan], at_week=[9, np.nan, np.nan])
    pd.testing.assert_frame_equal(found, expected[["zip", "at_weekend", "at_week", "n"]])
    assert DateParts().fit(X).transform(X[1:2].assign(at=np.nan)).isna().sum(axis=1).item() == 5


@pytest.mark.parametrize("zone", ["Europe/Paris", datetime.timezone(datetime.timedelta(hours=1))])
def test_another_zone_is_read_on_the_clock_of_training(zone):
    step = DateParts(parts=["hour"]).fit(frame(pd.to_datetime(TEXTS).tz_localize(zone)))
    noon = "2024-01-15T12:00:00Z"
    for served in ([noon], pd.to_datetime([noon])):
        assert step.transform(frame(served))["at_hour"].item() == 13


def test_text_that_only_begins_like_a_date_passes():
    X = pd.DataFrame({"note": ["2024-01-02 was fine", "ok", "so"], "code": ["1.2.2024", "x", "y"]})
    pd.testing.assert_frame_equal(DateParts().fit_transform(X), X)


def test_a_format_or_a_zone_can_be_given():
    step = DateParts(parts=["month"], format="%d.%m.%y")
    assert step.fit_transform(frame(["01.02.24"]))["at_month"].item() == 2
    step = DateParts(parts=["hour"], timezone="America/New_York")
    assert list(step.fit_transform(frame(FORMS["offsets"]))["at_hour"]) == [17, 2]


def test_cyclic_hours_meet_at_midnight():
    hours = frame(pd.to_datetime(["2024-01-01 23:00", "2024-01-02 00:00", "2024-01-02 01:00"]))
    points = DateParts(parts=["hour"], cyclic=True).fit_transform(hours).to_numpy()
    assert_allclose(*np.linalg.norm(np.diff(points, axis=0), axis=1))


def test_a_saved_model_serves_raw_text(tmp_path):
    times = pd.date_range("2024-01-01", periods=200, freq="7h")
    lalite.save(
        (DateParts >> DecisionTree).fit(frame(times), times.day_of_week >= 5), tmp_path / "model"
    )
    served = lalite.load(tmp_path / "model").predict(frame(["2031-03-01", "2031-03-03T10:00"]))
    assert list(served) == [True, False]


def test_mistakes_are_explained():
    with pytest.raises(DataError, match="'soon'"):
        DateParts().fit_transform(frame([*TEXTS, "soon"]))
    with pytest.raises(DataError, match="holds numbers"):
        DateParts(columns=["at"]).fit_transform(frame([1_700_000_000]))
    with pytest.raises(ConfigurationError, match="not a time zone"):
        DateParts(timezone="Paris").fit(frame(TEXTS))
