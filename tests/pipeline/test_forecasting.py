"""Forecasters among other steps."""

import numpy as np
import pandas as pd
import pytest
from series_samples import passengers

from lalite import ConfigurationError, DataError, LaliteError
from lalite.ops import (
    ARIMA,
    BoxCoxTarget,
    Concat,
    LogTarget,
    Naive,
    OneHotEncoder,
    Project,
    Ridge,
    StandardScaler,
)

AIRLINE = ARIMA(d=1, q=1, D=1, Q=1, period=12)


def shop():
    random = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=110)
    X = pd.DataFrame(
        {"price": random.normal(9, 1, 110), "ad": random.choice(["tv", "no"], 110)}, days
    )
    return X, 100 - 3 * X["price"] + 8 * (X["ad"] == "tv") + random.normal(0, 0.1, 110)


def test_log_target_is_undone_for_the_forecast_and_its_bounds():
    y = passengers()
    y.iloc[50] = np.nan
    model = (LogTarget >> AIRLINE).fit(y[:140]).update(y[140:])
    expected = AIRLINE().fit(np.log(y[:140])).update(np.log(y[140:]))
    pd.testing.assert_frame_equal(
        model.forecast(3, level=95), np.exp(expected.forecast(3, level=95))
    )
    assert str(model.summary()) == str(expected.summary())


@pytest.mark.parametrize("target", [LogTarget, BoxCoxTarget])
def test_a_log_of_non_positive_values_is_refused(target):
    with pytest.raises(DataError, match=r"above 0|positive"):
        (target >> Naive).fit([3.0, 0.0, 2.0])
    with pytest.raises(DataError, match="above 0"):
        (target >> Naive).fit([3.0, 1.0, 2.0]).update([-1.0])


def test_regressors_go_through_the_steps_before_the_forecaster():
    X, y = shop()
    numbers = Project(columns=["price"]) >> StandardScaler
    labels = Project(columns=["ad"]) >> OneHotEncoder(drop="first")
    model = ((numbers & labels) >> Concat >> LogTarget >> ARIMA(p=1)).fit(X[:90], y[:90])
    forecast = model.update(y[90:100], X[90:100]).forecast(10, X[100:][["ad", "price"]])
    np.testing.assert_allclose(forecast["mean"], y[100:], atol=0.8)
    np.testing.assert_allclose(model.predict(X[100:]), forecast["mean"])
    with pytest.raises(DataError, match="'price' and 'ad', so their future values are needed"):
        model.forecast(10)
    with pytest.raises(DataError, match="do not continue"):
        model.forecast(10, X[90:100])
    with pytest.raises(DataError, match="do not continue"):
        model.predict(X[90:100])


def test_bad_regressors_are_named():
    X, y = shop()
    model = ARIMA().fit(X[["price"]][:100], y[:100])
    for given, cause in [
        (None, "future values are needed"),
        (X[100:103], r"a row for each of 10 step"),
        (X[100:].assign(price=np.nan), "'price' is missing"),
        (X[100:].rename(columns={"price": "cost"}), "lacks the column"),
        (np.ones((10, 2)), r"the 1 regressor\(s\) of the fit"),
    ]:
        with pytest.raises(DataError, match=cause):
            model.forecast(10, given)
    with pytest.raises(DataError, match="X and y have different dates"):
        ARIMA().fit(X[["price"]][1:], y[:-1])
    with pytest.raises(DataError, match="'ad'"):
        ARIMA().fit(X, y)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("ad", "'ad' holds text"),
        ("day", "'day' holds dates.\nFix: make the dates the index"),
        ("stock", "missing values.*'stock'"),
    ],
)
def test_bad_regressors_show_before_any_fit(column, message):
    X, y = shop()
    X = X.assign(day=X.index, stock=X["price"].shift())[["price", column]]
    with pytest.raises(DataError, match=message):
        (LogTarget >> ARIMA).validate_schema(X, y)
    assert Naive().fit(X, y).forecast(1, X[-1:].shift(freq="D"))["mean"].item() == y.iloc[-1]


def test_the_dates_may_come_with_either_argument():
    X, y = shop()
    X = X[["price"]]
    for given in [(X.to_numpy(), y), (X, y.to_numpy()), (X.reset_index(drop=True), y)]:
        assert ARIMA().fit(*given).forecast(1, [[9.0]]).index[0] == pd.Timestamp("2024-04-20")


def test_update_leaves_other_holders_of_the_fit_alone():
    model = (LogTarget >> Naive).fit([1.0, 2.0])
    frozen = model.freeze_trained().update([5.0])
    assert model.forecast(1)["mean"].item() == pytest.approx(2)
    assert frozen.fit([9.0, 9.0]).forecast(1)["mean"].item() == pytest.approx(5)


def test_misuse_is_explained():
    with pytest.raises(ConfigurationError, match="must be the last step"):
        (Naive >> Ridge).fit(np.ones((9, 1)), np.arange(9))
    with pytest.raises(ConfigurationError, match="no sample_weight"):
        Naive().fit([1, 2], sample_weight=[1, 1])
    with pytest.raises(LaliteError, match="not fitted"):
        Naive().forecast(1)
    assert not hasattr(Ridge(), "forecast")
    assert not hasattr(Naive(), "summary")
