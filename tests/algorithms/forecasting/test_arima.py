"""ARIMA against R and statsmodels."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from series_samples import classic, monthly, passengers, simulated, statsmodels_model

from lalite import ConfigurationError, DataError
from lalite.ops import AR, ARIMA, ARMA, MA, AutoARIMA

R_FITS = json.loads((Path(__file__).parent / "r_fits.json").read_text())["fits"]
each_r_fit = pytest.mark.parametrize("fit", R_FITS, ids=lambda f: f["item"] + "-log" * f["log"])
AIRLINE = {"d": 1, "q": 1, "D": 1, "Q": 1, "period": 12}


def series_of(fit):
    return np.log(classic(fit["item"])) if fit["log"] else classic(fit["item"])


def filtered_by_statsmodels(model, y, orders, X=None, **options):
    """statsmodels' Kalman filter at our coefficients; a mean or a drift is a regressor to it."""
    coef, terms = model.coef_, sum(orders.get(name, 0) for name in "pqPQ")
    own = {"mean": np.ones(len(y)), "drift": np.arange(1.0, len(y) + 1)}
    columns = [own[name] if name in own else X[name] for name in coef.index[terms:]]
    peer = statsmodels_model(y, orders, np.column_stack(columns) if columns else None, **options)
    return peer.filter(np.r_[coef.iloc[terms:], coef.iloc[:terms], model.sigma2_])


@each_r_fit
def test_fit_matches_r(fit):
    constant = bool({"mean", "drift"} & fit["coef"].keys())
    model = ARIMA(*fit["order"], *fit["seasonal_order"], fit["period"], constant)
    forecast = model.fit(series_of(fit)).forecast(3, level=95)
    assert model.loglik_ == pytest.approx(fit["loglik"], abs=0.02)
    assert model.aicc_ == pytest.approx(fit["aicc"], abs=0.04)
    assert list(model.coef_.index) == list(fit["coef"])
    for name, value in fit["coef"].items():
        tolerance = {"rel": 0.003} if name in ("mean", "drift") else {"abs": 0.005}
        assert model.coef_[name] == pytest.approx(value, **tolerance)
    np.testing.assert_allclose(forecast["mean"], fit["forecast"], rtol=0.003)
    reach = np.subtract(fit["upper95"], fit["forecast"])
    np.testing.assert_allclose(forecast["upper"] - forecast["mean"], reach, rtol=0.003)
    np.testing.assert_allclose(forecast["mean"] - forecast["lower"], reach, rtol=0.003)


@each_r_fit
def test_auto_arima_finds_the_orders_of_r(fit):
    model = AutoARIMA(period=fit["period"]).fit(series_of(fit))
    assert [*model.order_, *model.seasonal_order_] == fit["order"] + fit["seasonal_order"]
    assert model.coef_.to_dict() == pytest.approx(fit["coef"], rel=0.003, abs=0.003)
    np.testing.assert_allclose(model.forecast(3)["mean"], fit["forecast"], rtol=0.003)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("gaps", [[], [30, 31, 32], [3, 17, 29, 41, 42, -3]], ids=str)
def test_likelihood_and_forecasts_match_a_kalman_filter(seed, gaps):
    y, orders = simulated(seed)
    y[gaps] = np.nan
    model = ARIMA(**orders).fit(y)
    peer = filtered_by_statsmodels(model, y, orders)
    if 3 not in gaps:  # statsmodels discards a fixed number of first steps, even if one is a gap
        assert model.loglik_ == pytest.approx(peer.llf, abs=0.01)
    ours, theirs = (
        model.forecast(40, level=95),
        peer.get_forecast(40, exog=np.ones(40) if "mean" in model.coef_ else None),
    )
    np.testing.assert_allclose(ours["mean"], theirs.predicted_mean, atol=0.01)
    count = len(y) - len(gaps) - orders["d"] - orders["D"] * orders["period"]
    widening = np.sqrt(count / (count - len(model.coef_)))
    reach = 1.959964 * widening * theirs.se_mean
    np.testing.assert_allclose(ours["upper"] - ours["mean"], reach, rtol=1e-3)


def with_regressors(length=150):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"price": random.normal(50, 5, length), "sale": random.random(length) < 0.2})
    noise = np.convolve(random.normal(size=length), [1, 0.6], "same").cumsum()
    return X, (noise - 0.8 * X["price"] + 3 * X["sale"] + 0.5 * X.index).to_numpy(copy=True)


def test_regressors_drift_and_gaps_reach_the_optimum_of_statsmodels():
    X, y = with_regressors()
    y[[40, 90]] = np.nan
    orders = {"p": 1, "d": 1, "q": 1}
    model = ARIMA(**orders, constant=True).fit(X, y)
    assert list(model.coef_.index) == ["ar1", "ma1", "drift", "price", "sale"]
    peer = filtered_by_statsmodels(model, y, orders, X.astype(float))
    assert model.loglik_ == pytest.approx(peer.llf, abs=0.01)
    best = peer.model.fit(peer.params, disp=False, cov_type="approx")
    assert best.llf < model.loglik_ + 0.01
    errors = model.summary().coefficients["standard error"]
    np.testing.assert_allclose(errors, np.roll(best.bse[:-1], 2), rtol=0.08)
    future = X[:4].astype(float)
    expected = peer.forecast(4, exog=np.c_[151:155, future])
    np.testing.assert_allclose(model.forecast(4, future[["sale", "price"]])["mean"], expected, 1e-5)


def test_auto_arima_drops_a_needless_mean_beside_regressors():
    random = np.random.default_rng(1)
    X = pd.DataFrame({"load": random.normal(5, 1, 200)})
    y = 2 * X["load"] + random.normal(size=200)
    model = AutoARIMA().fit(X, y)
    assert "mean" not in model.coef_
    same = ARIMA(*model.order_, constant=False).fit(X, y)
    assert model.loglik_ == pytest.approx(same.loglik_, abs=0.01)
    assert model.coef_["load"] == pytest.approx(2, abs=0.05)


def test_a_redundant_regressor_is_named_and_changes_nothing():
    X, y = with_regressors()
    with pytest.warns(UserWarning, match="'twice' adds nothing"):
        model = ARIMA(d=1, q=1).fit(X.assign(twice=2 * X["price"]), y)
    assert model.coef_["twice"] == 0
    assert model.aicc_ == pytest.approx(ARIMA(d=1, q=1).fit(X, y).aicc_)


def test_summary_matches_r_and_statsmodels():
    from statsmodels.stats.diagnostic import acorr_ljungbox

    model = ARIMA(**AIRLINE).fit(np.log(passengers()))
    summary = model.summary()
    np.testing.assert_allclose(summary.coefficients["standard error"], [0.0896, 0.0731], atol=2e-4)
    expected = acorr_ljungbox(model.residuals_.dropna(), [24], model_df=2).iloc[0]
    assert summary.ljung_box.statistic == pytest.approx(expected["lb_stat"])
    assert summary.ljung_box.p_value == pytest.approx(expected["lb_pvalue"])
    assert str(summary).startswith("ARIMA(0,1,1)(0,1,1)[12]\n")


def test_residuals_are_standardized_one_step_errors():
    y = np.log(passengers())
    model = ARIMA(**AIRLINE).fit(y)
    expected = filtered_by_statsmodels(model, y.to_numpy(), AIRLINE).standardized_forecasts_error[0]
    assert model.residuals_.index.equals(y.index)
    assert model.residuals_[:13].isna().all()
    np.testing.assert_allclose(model.residuals_[13:] / model.sigma2_**0.5, expected[13:], atol=1e-3)


def test_update_moves_on_with_the_same_coefficients():
    y = np.log(passengers())
    model = ARIMA(**AIRLINE).fit(y[:120])
    coef, report = model.coef_, str(model.summary())
    forecast = model.update(y[120:143]).update(y.iloc[143]).forecast(5)
    assert model.coef_.equals(coef)
    assert str(model.summary()) == report
    assert forecast.index[0] == pd.Timestamp("1961-01-01")
    expected = filtered_by_statsmodels(model, y.to_numpy(), AIRLINE).forecast(5)
    np.testing.assert_allclose(forecast["mean"], expected, atol=1e-5)


def test_special_cases_are_arima():
    y = classic("lh")
    for short, full in [(AR(2), ARIMA(p=2)), (MA(), ARIMA(q=1)), (ARMA(), ARIMA(p=1, q=1))]:
        assert short.fit(y).coef_.equals(full.fit(y).coef_)


def test_an_overdifferenced_series_gets_an_invertible_moving_average():
    for seed in range(10):
        model = ARIMA(d=1, q=1).fit(np.random.default_rng(seed).normal(size=60))
        assert -1 <= model.coef_["ma1"] < -0.7


def test_a_long_series_recovers_its_coefficients():
    from scipy.signal import lfilter

    y = lfilter([1, 0.4], [1, -1.6, 0.6], np.random.default_rng(0).normal(size=30_000))
    y[100::20] = np.nan
    model = ARIMA(1, 1, 1).fit(y)
    np.testing.assert_allclose(model.coef_, [0.6, 0.4], atol=0.02)
    expected = filtered_by_statsmodels(model, y, {"p": 1, "d": 1, "q": 1}).forecast(3)
    np.testing.assert_allclose(model.forecast(3)["mean"], expected, atol=1e-5)


@pytest.mark.parametrize("factor", [1e-6, 1e9])
@pytest.mark.parametrize(
    ("item", "period"), [("AirPassengers", 12), ("lynx", 1), ("presidents", 4)]
)
def test_the_unit_of_a_series_makes_no_difference(item, period, factor):
    y = classic(item)
    plain, scaled = (AutoARIMA(period).fit(each) for each in (y, y * factor))
    assert (plain.order_, plain.seasonal_order_) == (scaled.order_, scaled.seasonal_order_)
    expected = plain.forecast(6, level=95) * factor
    np.testing.assert_allclose(scaled.forecast(6, level=95), expected, rtol=1e-3)


def test_a_large_level_does_not_drown_the_noise():
    y = classic("lh")
    model = AutoARIMA().fit(y + 1e9)
    assert model.coef_["ar1"] == pytest.approx(0.5739, abs=0.005)


@pytest.mark.parametrize(
    ("y", "period", "expected"),
    [
        (np.arange(1, 101), 1, [101, 102, 103]),
        (np.arange(1, 101) / 10, 12, [10.1, 10.2, 10.3]),
        (np.tile([3, 1, 4, 2], 10), 4, [3, 1, 4]),
        (np.r_[np.tile([3, 1, 4, 2], 5), np.nan, 1, 4, 2], 4, [3, 1, 4]),
        (np.zeros(30), 1, [0, 0, 0]),
        ([5.0], 1, [5, 5, 5]),
        ([4.0, 6.0], 12, [5, 5, 5]),
    ],
)
def test_auto_arima_continues_exact_and_tiny_series(y, period, expected):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        forecast = AutoARIMA(period).fit(y).forecast(3)
    np.testing.assert_allclose(forecast["mean"], expected, rtol=1e-6, atol=1e-9)


def test_the_period_comes_from_the_dates():
    assert AutoARIMA().fit(passengers()).seasonal_order_ == (0, 1, 0)
    assert AutoARIMA().fit(passengers().to_numpy()).seasonal_order_ == (0, 0, 0)


@pytest.mark.parametrize(
    ("bound", "rule"),
    [
        ({"P": 1}, "need a period above 1"),
        ({"D": 1, "period": 1}, "need a period above 1"),
        ({"d": 2, "constant": True}, "no constant"),
        ({"d": 1, "D": 1, "period": 4, "constant": True}, "no constant"),
    ],
)
def test_the_schema_refuses_impossible_orders(bound, rule):
    with pytest.raises(ConfigurationError, match=rule):
        ARIMA(**bound)


def test_series_that_cannot_bear_the_orders_are_refused():
    with pytest.raises(DataError, match="p above 4"):
        ARIMA(p=9).fit(np.arange(5.0))
    with pytest.raises(DataError, match=r"too short.*has 14 value\(s\), and at least 16"):
        ARIMA(**AIRLINE).fit(passengers()[:14])
    with pytest.raises(DataError, match="too short for AutoARIMA to tell how large its errors"):
        AutoARIMA().fit([5.0]).forecast(1, level=95)
    y = passengers()
    with pytest.raises(DataError, match="One of the 12 seasons has 0 known"):
        ARIMA(**AIRLINE).fit(y.mask(y.index.month == 3))
    with pytest.raises(DataError, match="the limit is 200,000,000"):
        ARIMA(Q=1, period=8760).fit(np.arange(30_000.0) % 7)


def test_hostile_series_get_finite_forecasts_and_no_warning():
    random = np.random.default_rng(0)
    steps = np.arange(72.0)
    shapes = [np.sin(steps), 1.2**steps, steps == 40, steps > 30, random.poisson(0.1, 72)]
    shapes += [(-1) ** steps, np.where(steps % 2, np.nan, steps), random.standard_cauchy(72)]
    for y in shapes:
        for model in (AutoARIMA(), ARIMA(2, 0, 2), ARIMA(3, 0, 0, 1, 0, 0, 12, False)):
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                forecast = model.fit(monthly(np.asarray(y, float))).forecast(14, level=95)
                model.summary()
            assert np.isfinite(forecast).all(axis=None)


def test_intervals_cover_what_they_claim():
    covered = []
    for seed in range(500):
        y, orders = simulated(seed, ahead=6)
        forecast = ARIMA(**orders).fit(y[:-6]).forecast(6, level=95)
        covered.append((forecast["lower"] < y[-6:]) & (y[-6:] < forecast["upper"]))
    assert 0.92 <= np.mean(covered) <= 0.97


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_the_optimum_is_at_least_that_of_statsmodels():
    shortfalls = []
    for seed in range(500):
        y, orders = simulated(seed)
        model = ARIMA(**orders).fit(y)
        mean = np.ones(len(y)) if "mean" in model.coef_ else None
        peer = statsmodels_model(y, orders, mean, simple_differencing=True)
        shortfalls.append(peer.fit(disp=False, cov_type="none").llf - model.loglik_)
    assert np.mean(np.array(shortfalls) <= 0.01) >= 0.99
