"""A long table of series."""

import os

import numpy as np
import pandas as pd
import pytest
from series_samples import passengers

from lalite import ConfigurationError, DataError, GridSearch, forecast_many
from lalite.ops import ARIMA, AutoARIMA, LogTarget, Naive, NoOp, Ridge, SeasonalNaive

COLUMNS = {"id": "shop", "time": "month", "value": "units"}


def long_table(**series):
    table = pd.concat(series, names=["shop", "month"]).rename("units").reset_index()
    return table.sample(frac=1, random_state=0)


@pytest.mark.parametrize("n_jobs", [None, pytest.param(2, marks=pytest.mark.slow)])
def test_each_series_is_forecast_alone_and_a_bad_one_is_reported(n_jobs):
    y = passengers()[:48]
    good = {"north": y, "south": y[5:30] * 2}
    bad = {
        "infinite": y.replace(112, np.inf),
        "duplicated": y.iloc[[0, 1, 1]],
        "skip": y.iloc[[0, 1, 3]],
    }
    table = long_table(**good, **bad, missing=y * np.nan)
    before = table.copy()
    with pytest.warns(UserWarning, match="4 of 6 series could not be forecast"):
        result = forecast_many(AutoARIMA, table, 3, **COLUMNS, level=90, n_jobs=n_jobs)
    assert table.equals(before)
    assert list(result.columns) == ["shop", "month", "mean", "lower", "upper", "error"]
    for name, rows in result.groupby("shop"):
        if name in good:
            expected = AutoARIMA().fit(good[name]).forecast(3, level=90)
            assert list(rows["month"]) == list(expected.index)
            np.testing.assert_allclose(rows[expected.columns], expected)
            assert rows["error"].isna().all()
        else:
            assert name in rows["error"].item()
            assert rows["mean"].isna().all()


def test_texts_and_numbers_are_read_for_each_series():
    dates = ["2024-01-01", "2024-01-02", "2024-01-01", "2024-02-31", "2024-01-01", "2024-01-02"]
    table = pd.DataFrame({"id": list("aabbcc"), "time": dates, "value": list("12345?")})
    with pytest.warns(UserWarning, match="'b' and 'c'"):
        result = forecast_many(Naive, table, 1)
    assert result.iloc[0, :3].tolist() == ["a", pd.Timestamp("2024-01-03"), 2]
    numbered = table.assign(time=[2001, 2000, 7, 8, 1, 1], value=range(6))
    with pytest.warns(UserWarning, match="'c'"):
        result = forecast_many(Naive, numbered, 1)
    assert result["time"][:2].tolist() == [2002, 9]
    assert result["mean"][:2].tolist() == [0, 3]


def test_a_search_chooses_for_each_series():
    y = passengers()[:60]
    table = long_table(rising=pd.Series(np.arange(60.0), y.index), waving=y * 0 + y.index.month)
    result = forecast_many(GridSearch(Naive | SeasonalNaive), table, 1, **COLUMNS)
    assert result.set_index("shop")["mean"].to_dict() == {"rising": 59, "waving": 1}


@pytest.mark.slow
def test_a_crash_costs_only_its_own_series():
    from sklearn.base import BaseEstimator

    class Fragile(BaseEstimator):
        def fit(self, y):
            if y.iloc[0] == 77:
                os._exit(1)
            return Naive().fit(y)

        forecast = Naive().forecast

    table = pd.DataFrame({"id": range(200), "time": 1, "value": range(200)})
    with pytest.warns(UserWarning, match="1 of 200"):
        result = forecast_many(Fragile(), table, 1, n_jobs=2)
    assert "crashed" in result["error"][77]
    assert result["mean"].dropna().tolist() == [each for each in range(200) if each != 77]


def test_what_would_fail_every_series_is_refused_at_once():
    table = long_table(north=passengers())
    for op, cause in [
        (Ridge, "needs a forecaster"),
        ((NoOp | LogTarget) >> ARIMA, "open choice"),
        (Naive().fit([1]).freeze_trained(), "frozen"),
    ]:
        with pytest.raises(ConfigurationError, match=cause):
            forecast_many(op, table, 3, **COLUMNS)
    with pytest.raises(DataError, match="Did you mean 'units'"):
        forecast_many(Naive, table, 3, **COLUMNS | {"value": "unit"})
