"""Searches over forecasters, and the folds that they are scored on."""

import numpy as np
import pandas as pd
import pytest
from series_samples import monthly, passengers
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit

from lalite import ConfigurationError, DataError, GridSearch, RandomSearch, backtest
from lalite.metrics import mase, smape
from lalite.ops import (
    AR,
    ARIMA,
    BoxCoxTarget,
    Hybrid,
    Lagged,
    LGBMRegressor,
    LogTarget,
    Naive,
    NoOp,
    Ridge,
    SeasonalNaive,
)


def test_each_fold_is_forecast_from_the_steps_just_before_it():
    table = backtest(Naive, monthly(np.arange(40.0)), horizon=3, cv=2)
    assert table.index.equals(pd.date_range("1951-11-01", periods=6, freq="MS"))
    assert table.to_dict("list") == {
        "fold": [0, 0, 0, 1, 1, 1],
        "step": [1, 2, 3, 1, 2, 3],
        "actual": [34, 35, 36, 37, 38, 39],
        "mean": [33, 33, 33, 36, 36, 36],
    }


def test_scores_are_those_of_rolling_origins_on_the_original_scale():
    y = passengers()
    planned = LogTarget() >> (Naive | SeasonalNaive)
    by_default, by_smape = (
        GridSearch(planned, scoring=scoring, horizon=12).fit(y) for scoring in (None, "smape")
    )
    folds = [(y[end : end + 12], y[end - 12 : end], y[:end]) for end in range(84, 144, 12)]
    assert by_default.best_score_ == pytest.approx(-np.mean([mase(*f, period=12) for f in folds]))
    assert by_smape.best_score_ == pytest.approx(-np.mean([smape(*f[:2]) for f in folds]))
    np.testing.assert_allclose(by_default.forecast(12)["mean"], y[-12:])


def test_a_mixed_plan_tunes_with_no_failure():
    y = passengers()
    y.iloc[[30, 100]] = np.nan
    lagged = Lagged(regressor=Ridge | LGBMRegressor(n_estimators=10))
    models = ARIMA(period=12) | lagged | SeasonalNaive | Hybrid(SeasonalNaive, AR)
    planned = (NoOp | LogTarget | BoxCoxTarget) >> models
    search = RandomSearch(planned, max_evals=25, cv=2, horizon=12, random_state=0).fit(y[:132])
    assert set(search.summary()["status"]) <= {"ok", "pruned"}
    baseline = SeasonalNaive().fit(y[:132]).forecast(12)
    assert smape(y[132:], search.forecast(12)["mean"]) < smape(y[132:], baseline)


@pytest.mark.parametrize("length", [8, 14, 24, 40, 60])
@pytest.mark.parametrize("period", [1, 4, 12])
def test_the_length_of_the_series_bounds_the_orders(length, period):
    y = passengers().to_numpy()[:length]
    space = (ARIMA(period=period) | Lagged(period=period)).search_space(y, cv=2)
    shortest = backtest(Naive, y, cv=2).index[0]
    for model in space.sample(15, random_state=0):
        assert np.isfinite(model.fit(y[:shortest]).forecast(2)).all(axis=None)


def test_regressors_and_a_business_calendar_reach_the_folds():
    days = pd.bdate_range("2024-01-02", periods=60, freq="C", holidays=["2024-01-15"])
    X = pd.DataFrame({"load": np.random.default_rng(0).normal(size=60)}, days)
    search = GridSearch(Naive | AR(1), cv=TimeSeriesSplit(3)).fit(
        X, 5 * X["load"] + np.arange(60) % 2
    )
    assert search.best_estimator_.coef_["load"] == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cv": KFold(3, shuffle=True, random_state=0)}, "shuffles"),
        ({"cv": ShuffleSplit(3, random_state=0)}, "shuffles"),
        ({"cv": KFold(3)}, "trains on its future"),
        ({"cv": TimeSeriesSplit(3, gap=2)}, "skips steps"),
        ({"cv": TimeSeriesSplit(3), "horizon": 2}, "both set the length"),
        ({"horizon": 0}, "horizon"),
    ],
)
def test_dishonest_or_senseless_folds_are_refused(options, cause):
    with pytest.raises(ConfigurationError, match=cause):
        GridSearch(AR, **options).fit(passengers())


def test_a_horizon_needs_a_forecaster_and_room():
    with pytest.raises(ConfigurationError, match="ends in none"):
        GridSearch(Ridge, horizon=3).fit(np.eye(20), np.arange(20.0))
    with pytest.raises(DataError, match="too few for 1 fold"):
        GridSearch(AR, horizon=144).fit(passengers())
