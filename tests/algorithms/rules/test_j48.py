import numpy as np
import pandas as pd
import pytest
from sample_data import car
from sklearn import datasets
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from lalite import ConfigurationError, DataError, Hyperopt, ops
from lalite.algorithms.rules.j48 import J48

TEN_FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)


def weather():
    """The table of Quinlan's "C4.5: Programs for Machine Learning" (1993)."""
    outlook = {"s": "sunny", "o": "overcast", "r": "rain"}
    X = pd.DataFrame(
        {
            "outlook": [outlook[letter] for letter in "ssorrrossrsoor"],
            "temperature": [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71],
            "humidity": [85, 90, 78, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 80],
            "windy": ["true" if digit == "1" else "false" for digit in "01000110001101"],
        }
    )
    return X, np.array(["yes" if digit == "1" else "no" for digit in "00111010111110"])


def with_gaps(X, y):
    X = pd.DataFrame(X)
    return X.mask(np.arange(X.size).reshape(X.shape) % 7 == 0), y


def test_the_textbook_tree():
    assert ops.J48().fit(*weather()).export_text().splitlines() == [
        "outlook = overcast: yes (4)",
        "outlook = rain",
        "|   windy = false: yes (3)",
        "|   windy = true: no (2)",
        "outlook = sunny",
        "|   humidity <= 75: yes (2)",
        "|   humidity > 75: no (3)",
    ]


def test_the_textbook_tree_with_a_gap_shares_that_row_among_the_branches():
    X, y = weather()
    X.loc[11, "outlook"] = None
    model = J48().fit(X, y)
    assert "humidity > 75: no (3.38/0.38)" in model.export_text()
    assert "outlook = overcast: yes (3.23)" in model.export_text()
    unknown_humidity = pd.DataFrame([["sunny", 70, np.nan, "false"]], columns=X.columns)
    np.testing.assert_allclose(model.predict_proba(unknown_humidity), [[0.56, 0.44]], atol=0.005)


TABLES = {
    "car": car,
    "car with gaps": lambda: with_gaps(*car()),
    "wine with gaps": lambda: with_gaps(*datasets.load_wine(return_X_y=True)),
    "cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "digits": lambda: datasets.load_digits(return_X_y=True),
}


@pytest.mark.parametrize(
    ("table", "options", "leaves", "right"),
    [
        ("car", {}, 131, 1664),
        ("car", {"unpruned": True}, 134, 1666),
        ("car", {"binary_splits": True}, 69, 1720),
        ("car", {"confidence": 0.05, "min_samples_leaf": 5}, 44, 1539),
        ("car with gaps", {}, 56, 1425),
        ("car with gaps", {"binary_splits": True}, 37, 1488),
        ("wine with gaps", {}, 10, 177),
        ("wine with gaps", {"unpruned": True}, 12, 176),
        ("cancer", {}, 13, 564),
        ("digits", {}, 96, 1749),
        ("digits", {"subtree_raising": False}, 95, 1747),
    ],
)
def test_leaves_and_training_errors_are_those_of_weka_3_6(table, options, leaves, right):
    X, y = TABLES[table]()
    model = J48(**options).fit(X, y)
    assert (model.n_leaves_, np.sum(model.predict(X) == y)) == (leaves, right)


def test_accuracy_on_car():
    assert cross_val_score(J48(), *car(), cv=TEN_FOLDS).mean() >= 0.91


@pytest.mark.slow
def test_the_tuned_choice_on_car():
    planned = ops.J48 | ops.ArulesCBA | ops.OneHotEncoder >> (ops.LR | ops.KNN)
    search = Hyperopt(planned, max_evals=40, cv=TEN_FOLDS, random_state=0).fit(*car())
    assert set(search.summary().status) <= {"ok", "pruned"}
    assert search.best_score_ >= 0.96


def test_reduced_error_pruning_cuts_noise_and_keeps_the_signal():
    random = np.random.default_rng(0)
    X = random.integers(5, size=(1500, 6)).astype(str)
    truth = np.isin(X[:, 0], ["0", "1"])
    y = truth ^ (random.random(1500) < 0.2)
    pruned = J48(reduced_error_pruning=True, random_state=0).fit(X, y)
    assert pruned.n_leaves_ < J48(unpruned=True).fit(X, y).n_leaves_ / 3
    assert pruned.score(X, truth) > 0.97
    assert pruned.tree_["counts"][0].sum() == 1000


def test_reduced_error_pruning_rules_out_confidence():
    with pytest.raises(ConfigurationError, match="reduced-error pruning does not use confidence"):
        ops.J48(reduced_error_pruning=True, confidence=0.1)
    drawn = ops.J48.search_space().sample(60, random_state=0)
    assert {op.confidence for op in drawn if op.reduced_error_pruning} == {0.25}


def test_an_unseen_category_counts_as_a_gap():
    X, y = weather()
    model = J48().fit(X, y)
    unseen, gap = X.assign(outlook="fog"), X.assign(outlook=None)
    np.testing.assert_array_equal(model.predict_proba(unseen), model.predict_proba(gap))
    np.testing.assert_allclose(model.predict_proba(gap).sum(axis=1), 1)


def test_a_key_column_an_empty_one_and_infinity_do_no_harm():
    X, y = weather()
    wide = X.assign(
        key=list("abcdefghijklmn"), empty=np.nan, blank=pd.Series([None] * 14, dtype="str")
    )
    wide["temperature"] = [np.inf, -np.inf, *X.temperature[2:]]
    assert J48().fit(wide, y).export_text() == J48().fit(X, y).export_text()


def test_neighbouring_floats_are_told_apart():
    X = np.repeat([[1.0], [np.nextafter(1.0, 2)]], 5, axis=0)
    assert J48().fit(X, [0] * 5 + [1] * 5).predict(X).tolist() == [0] * 5 + [1] * 5


def test_boosting_weights_that_sum_to_one_still_grow_a_tree():
    X, y = datasets.load_wine(return_X_y=True)
    assert AdaBoostClassifier(J48(min_samples_leaf=10), n_estimators=5).fit(X, y).score(X, y) > 0.95


def test_text_in_a_numeric_column_is_named():
    X, y = weather()
    with pytest.raises(DataError, match="'humidity' held numbers"):
        J48().fit(X, y).predict(X.assign(humidity="high"))


def test_it_is_a_scikit_learn_estimator():
    check_estimator(J48(), on_skip=None)
