"""What every forecaster does, and what is particular to those besides ARIMA."""

import pickle

import numpy as np
import pandas as pd
import pytest
from series_samples import monthly, passengers

import lalite
from lalite import ConfigurationError, DataError
from lalite.ops import (
    ARIMA,
    LR,
    RNN,
    AutoARIMA,
    Hybrid,
    Lagged,
    LGBMRegressor,
    LinearRegression,
    LogTarget,
    Naive,
    Ridge,
    SeasonalNaive,
)

FORECASTERS = [
    Naive(),
    SeasonalNaive(),
    ARIMA(1, 1, 1),
    AutoARIMA(),
    Lagged(),
    Lagged(LGBMRegressor(n_estimators=10), d=1, D=1),
    LogTarget >> ARIMA(p=2),
    Hybrid(LogTarget >> Lagged(d=1), ARIMA(p=1)),
]


@pytest.fixture(params=FORECASTERS, ids=repr)
def forecaster(request):
    from sklearn.base import clone

    return clone(request.param)


def test_a_constant_series_is_continued(forecaster):
    forecast = forecaster.fit(monthly([7.0] * 50)).forecast(3, level=95)
    np.testing.assert_allclose(forecast, 7.0, rtol=1e-9)


def test_forecast_predict_and_interval_agree(forecaster):
    y = passengers()
    forecast = forecaster.fit(y).forecast(15, level=80)
    assert y.equals(passengers())
    assert forecast.index.equals(pd.date_range("1961-01-01", periods=15, freq="MS"))
    np.testing.assert_allclose(forecaster.predict(np.empty((15, 0))), forecast["mean"])
    wider = forecaster.forecast(15, level=99)
    in_order = [wider["lower"], forecast["lower"], forecast["mean"], forecast["upper"]]
    assert (np.diff([*in_order, wider["upper"]], axis=0) > 0).all()


def test_gaps_at_the_ends_are_steps_too(forecaster):
    y = passengers()
    y.iloc[[0, 60, -2, -1]] = np.nan
    expected = forecaster.fit(y[1:-2]).forecast(5)[2:]
    pd.testing.assert_frame_equal(forecaster.fit(y).forecast(3), expected, check_freq=False)


def test_update_forecasts_what_becomes_the_fitted_value(forecaster):
    y = passengers()
    ahead = forecaster.fit(y[:130]).update(y[130:140]).forecast(1)["mean"]
    fitted = forecaster.update(y[140:]).fitted_values()
    assert fitted[ahead.index[0]] == pytest.approx(ahead.iloc[0], rel=1e-4)


def test_a_fit_survives_saving(forecaster, tmp_path):
    expected = forecaster.fit(passengers()).forecast(3, level=95)
    lalite.save(forecaster, tmp_path / "model.lalite")
    for copy in (lalite.load(tmp_path / "model.lalite"), pickle.loads(pickle.dumps(forecaster))):
        pd.testing.assert_frame_equal(copy.forecast(3, level=95), expected)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([], "empty"),
        ([np.nan] * 30, "all missing"),
        ([None] * 30, "all missing"),
        ([1.0] * 30 + [np.inf], "infinite at row 30"),
        (["a", "b"], "must hold numbers"),
        (np.ones((30, 2)), "takes one series"),
    ],
)
def test_bad_series_are_named(forecaster, y, cause):
    with pytest.raises(DataError, match=cause):
        forecaster.fit(y)


@pytest.mark.parametrize("length", range(1, 7))
def test_a_very_short_series_gets_a_forecast_or_a_reason(forecaster, length):
    try:
        forecast = forecaster.fit(passengers()[:length]).forecast(2)
    except DataError as error:
        assert "too short" in str(error) or "rows" in str(error)
    else:
        assert forecast["mean"].between(50, 250).all()


@pytest.mark.parametrize("request_", [{"h": 0}, {"h": 2.5}, {"h": 10**9}, {"h": 1, "level": 0.95}])
def test_bad_requests_are_refused(request_):
    with pytest.raises(ConfigurationError, match=r"h is the number|level is a percentage"):
        Naive().fit([1, 2]).forecast(**request_)


def test_baselines():
    y = [1, 2, 3, 4, 3, np.nan, 5, 6]
    assert Naive().fit(y).forecast(2)["mean"].tolist() == [6, 6]
    forecast = SeasonalNaive(4).fit(y).forecast(5, level=95)
    assert forecast["mean"].tolist() == [3, 2, 5, 6, 3]
    expected = 1.959964 * 2 * np.sqrt([1, 2, 1, 1, 2])
    np.testing.assert_allclose(forecast["upper"] - forecast["mean"], expected)


def test_lagged_least_squares_is_an_autoregression():
    from statsmodels.tsa.ar_model import AutoReg

    y, X = passengers().to_numpy(), np.random.default_rng(0).normal(size=(150, 2))
    expected = AutoReg(y, 3, exog=X[:144]).fit().forecast(6, exog=X[144:])
    model = Lagged(LinearRegression, lags=3).fit(X[:144], y)
    np.testing.assert_allclose(model.predict(X[144:]), expected)


def test_differences_let_trees_follow_a_trend():
    y = monthly(np.arange(120) * 2.0 + np.tile(np.arange(12) ** 2, 10))
    forecast = Lagged(LGBMRegressor, D=1).fit(y[:96]).forecast(24)
    np.testing.assert_allclose(forecast["mean"], y[96:])


def test_intervals_are_not_flattered_by_a_regressor_that_memorizes():
    from lalite.ops import DecisionTreeRegressor

    y = np.random.default_rng(0).normal(size=300)
    forecast = Lagged(DecisionTreeRegressor(random_state=0)).fit(y).forecast(1, level=95)
    assert (forecast["upper"] - forecast["mean"]).iloc[0] > 1.96


def test_hybrid_adds_a_forecast_of_the_residuals():
    y = passengers()
    first = SeasonalNaive().fit(y)
    expected = first.forecast(6) + ARIMA(p=2).fit(first.residuals_).forecast(6)
    pd.testing.assert_frame_equal(Hybrid(SeasonalNaive, ARIMA(p=2)).fit(y).forecast(6), expected)


def test_members_of_the_wrong_kind_are_named():
    with pytest.raises(ConfigurationError, match="second=Ridge"):
        Hybrid(Naive, Ridge).fit(np.ones((144, 1)), passengers())
    with pytest.raises(ConfigurationError, match="Lagged needs a regressor"):
        Lagged(LR).fit(passengers())
    with pytest.raises(DataError, match="shows no season"):
        Lagged(D=1).fit(np.arange(50))


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_rnn_learns_a_wave_and_survives_saving(cell, tmp_path):
    pytest.importorskip("skorch")
    y = 100 + 10 * np.sin(np.arange(160) * 0.5)
    model = Hybrid(RNN(cell=cell, lags=8, max_epochs=40, random_state=0), ARIMA).fit(y[:150])
    np.testing.assert_allclose(model.forecast(10)["mean"], y[150:], atol=1.5)
    lalite.save(model, tmp_path / "model.lalite")
    assert lalite.load(tmp_path / "model.lalite").forecast(10).equals(model.forecast(10))
