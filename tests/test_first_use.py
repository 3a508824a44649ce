"""Data and habits that new users bring."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import log_loss

from lalite import AutoClassifier, DataError, RandomSearch, forecast_many, plan
from lalite.ops import KNN, LR, AsNumbers, Naive, OneHotEncoder, SeasonalNaive, StandardScaler

X, y = load_wine(return_X_y=True, as_frame=True)


def test_formatted_numbers_are_numbers():
    texts = ["$1,234.50", "12%", "1234,56", "1.234,5 €", "0,125", "-$3", "n/a", None]
    read = AsNumbers().fit_transform(pd.DataFrame({"price": texts}))["price"]
    expected = [1234.5, 12, 1234.56, 1234.5, 0.125, -3, np.nan, np.nan]
    assert read.tolist() == pytest.approx(expected, nan_ok=True)
    prices = pd.DataFrame({"price": X["proline"].cumsum().map("${:,.2f}".format)})
    assert "AsNumbers" in repr(plan(prices, y))


def test_numbers_stand_for_the_text_that_spelt_them_in_training():
    trained = OneHotEncoder(sparse_output=False).fit(
        pd.DataFrame({"doors": ["2", "4", "5 or more"]})
    )
    found = trained.transform(pd.DataFrame({"doors": [4.0, np.nan]}))
    assert found.to_numpy().tolist() == [[0, 1, 0], [0, 0, 0]]


def test_log_loss_scores_rows_that_lack_a_class():
    search = RandomSearch(StandardScaler >> LR, max_evals=1, scoring="neg_log_loss").fit(X, y)
    expected = -log_loss(y[:100], search.predict_proba(X[:100]), labels=[0, 1, 2])
    assert search.score(X[:100], y[:100]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: AutoClassifier().fit(X.assign(target=y), y), "still holds the target"),
        (lambda: AutoClassifier().fit(X, "target"), "not its name"),
        (lambda: RandomSearch(LR).fit(X), "requires y"),
        (lambda: KNN().fit(X, y).predict(X[:2].to_dict("records")), "pd.DataFrame"),
        (lambda: Naive().fit(pd.Series([3.0, 2, 1], [2003, 2002, 2001])), "not sorted"),
        (lambda: Naive().fit(pd.Series([3.0, 2, 1], [2001, 2002, 2004])), "skip from 2002"),
        (lambda: Naive().fit(pd.Series([2.0, 1], ["02/01/2020", "01/01/2020"])), "to_datetime"),
    ],
)
def test_slips_are_named(slip, message):
    with pytest.raises(DataError, match=message):
        slip()


def test_fractional_years_tell_the_season():
    quarters = pd.Series([1.0, 2, 3, 4] * 2, 2000 + np.arange(8) / 4)
    assert SeasonalNaive().fit(quarters).forecast(2)["mean"].tolist() == [1, 2]


def test_several_columns_tell_series_apart():
    long = pd.DataFrame(
        {"city": list("aaaabb"), "item": list("xxyyxx"), "time": [1, 2] * 3, "value": range(6)}
    )
    found = forecast_many(Naive, long, 1, id=["city", "item"])
    assert found[["city", "item", "mean"]].values.tolist() == [
        ["a", "x", 1],
        ["a", "y", 3],
        ["b", "x", 5],
    ]


def test_optunas_best_params_are_decoded():
    optuna = pytest.importorskip("optuna")
    space, study = (LR | KNN).search_space(), optuna.create_study()
    suggested = space.suggest(trial := study.ask())
    study.tell(trial, 0.0)
    assert space.decode(study.best_params).node == suggested.node
