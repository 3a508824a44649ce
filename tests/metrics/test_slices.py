import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scored import trees
from sklearn.metrics import roc_auc_score

from lalite import DataError
from lalite.metrics import by_slice
from lalite.ops import LR, Ridge

FEATURES, y = trees(300)
TRAINING = pd.DataFrame(FEATURES, columns=list("abcd"), index=np.arange(300)[::-1])
X = TRAINING.assign(town=["Ely", "Rye", None] * 100, old=FEATURES[:, 2] > 0)
MODEL = LR().fit(TRAINING, y)


def test_accuracy_has_wilsons_interval_and_a_missing_key_is_a_slice():
    table = by_slice(MODEL, X, y, by="town", level=90)
    assert list(table.index[:2]) == ["Ely", "Rye"] and pd.isna(table.index[2])
    for first, (_, row) in enumerate(table.iterrows()):
        right = (MODEL.predict(X) == y)[first::3].sum()
        interval = stats.binomtest(right, 100).proportion_ci(0.9, "wilson")
        assert list(row) == pytest.approx([100, right / 100, *interval])


def test_slices_by_several_columns_or_by_values():
    both = by_slice(MODEL, X.dropna(), y[X["town"].notna()], by=["town", "old"])
    assert both["count"].to_dict() == X.groupby(["town", "old"]).size().to_dict()
    expected = by_slice(MODEL, X, y, by="old").to_numpy()
    for values in (X["old"], X["old"].to_numpy(), list(X["old"])):
        assert (by_slice(MODEL, X, y, by=values).to_numpy() == expected).all()


def test_a_slice_whose_score_is_undefined_is_nan():
    lone = (y == "ash") & (FEATURES[:, 3] > 1)
    table = by_slice(MODEL, X, y, by=lone, scoring="roc_auc")
    rest = table.loc[False]
    assert rest.score == pytest.approx(roc_auc_score(y[~lone], MODEL.decision_function(X[~lone])))
    assert rest.lower < rest.score < rest.upper and np.isnan(table.loc[True].score)


@pytest.mark.parametrize("rows", [400, 20_000])
def test_the_bootstrap_interval_has_the_width_of_theory(rows):
    features, target = np.zeros((rows, 1)), np.random.default_rng(0).normal(size=rows)
    model = Ridge().fit(features, target)
    found = by_slice(model, features, target, by=features[:, 0], scoring="neg_mean_squared_error")
    width = (found["upper"] - found["lower"]).item()
    assert width == pytest.approx(2 * 1.96 * np.sqrt(2 / rows), rel=0.2)


def test_a_scorer_of_ones_own_gets_the_slices_rows():
    table = by_slice(MODEL, X, y, by="old", scoring=lambda model, X, y: X["old"].mean())
    assert list(table["score"]) == [0, 1]


def test_mistakes_are_explained():
    with pytest.raises(DataError, match="Did you mean 'town'"):
        by_slice(MODEL, X, y, by="twon")
    with pytest.raises(DataError, match="each of the 300 rows"):
        by_slice(MODEL, X, y, by=np.arange(5))
