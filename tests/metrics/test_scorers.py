import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scored import trees
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, precision_recall_curve
from sklearn.model_selection import cross_val_score

import lalite
from lalite import ConfigurationError, DataError, GridSearch, metrics
from lalite.ops import LR, SVC, Abstain


@pytest.mark.parametrize("classes", [2, 3])
def test_the_brier_score_is_scikit_learns_and_its_parts_add_up(classes):
    X, y = trees(300, classes)
    p, weight = LR(C=0.01).fit(X, y).predict_proba(X), np.arange(300) % 4
    parts = metrics.brier_parts(y, p, sample_weight=weight)
    assert parts.score == metrics.brier_score(y, p, sample_weight=weight)
    assert parts.score == pytest.approx(
        brier_score_loss(y, p, sample_weight=weight, pos_label="birch")
    )
    assert parts.score == pytest.approx(parts.reliability - parts.resolution + parts.uncertainty)
    assert min(parts) > 0


def test_the_parts_of_a_worked_example():
    # Forecasts of 0.1 and 0.9 come true at the rates 0.25 and 0.75; the base rate is 0.5.
    y, p = [0, 0, 0, 1, 1, 1, 1, 0], [0.1] * 4 + [0.9] * 4
    assert_allclose(metrics.brier_parts(y, p), [0.21, 0.15**2, 0.25**2, 0.25])
    assert metrics.expected_calibration_error(y, p) == pytest.approx(0.15)


def test_the_reliability_table_is_scikit_learns_curve():
    X, y = trees(300)
    p = LR().fit(X, y).predict_proba(X)[:, 1].round(1)
    table = metrics.reliability_table(y, p, bins=5)
    assert_allclose(
        table[["observed", "predicted"]].T, calibration_curve(y == "birch", p, n_bins=5)
    )


def test_many_classes_are_judged_by_the_likeliest():
    p = [[0.8, 0.1, 0.1], [0.1, 0.1, 0.8]]
    assert metrics.expected_calibration_error([0, 1], p) == pytest.approx(0.3)


@pytest.mark.parametrize("level", [0.5, 0.8, 1.0])
@pytest.mark.parametrize(("positive", "sign"), [("birch", 1), ("ash", -1)])
def test_precision_and_recall_at_a_level(level, positive, sign):
    X, y = trees(200)
    scores, given = X[:, 1].round(1), {"pos_label": positive, "sample_weight": np.arange(200) % 3}
    precision, recall, _ = precision_recall_curve(y, sign * scores, **given)
    expected = precision[recall >= level].max(), recall[precision >= level].max()
    found = [
        f(y, sign * scores, level, **given)
        for f in (metrics.precision_at_recall, metrics.recall_at_precision)
    ]
    assert_allclose(found, expected)


def test_coverage_and_the_accuracy_within_it():
    y = ["a", "b", "a", "b"]
    assert metrics.coverage(y, ["a", None, "b", "b"]) == 0.75
    assert metrics.answered_accuracy(y, ["a", "?", "b", "?"], label="?") == 0.5
    assert np.isnan(metrics.answered_accuracy(y, [None] * 4))


def test_neutral_class_and_its_scorer():
    grades = pd.Series([1, 4, 5, 7, 8, 10], index=list("abcdef"), name="stars")
    y = lalite.neutral_class(grades, 4, 8)
    assert list(y) == ["low", "low", "neutral", "neutral", "high", "high"]
    assert y.index.equals(grades.index) and y.name == "stars"
    assert metrics.outer_accuracy(y, ["low", "neutral", "low", "high", "high", "high"]) == 0.75


NAMES = [
    "neg_brier_score",
    "neg_brier_reliability",
    "brier_resolution",
    "neg_brier_uncertainty",
    "neg_expected_calibration_error",
    "precision_at_recall",
    "recall_at_precision_0.75",
    "coverage",
    "answered_accuracy",
]


@pytest.mark.parametrize("name", NAMES)
def test_each_name_scores_a_search_as_it_does_in_scikit_learn(name):
    (X, y), model = trees(90), (LR >> Abstain(label="?")).freeze_trainable()
    cv = [(np.arange(60), np.arange(60, 90))]
    search = GridSearch(model, scoring=name, cv=cv, progress=False).fit(X, y)
    scorer = pickle.loads(pickle.dumps(metrics.get_scorer(name)))
    assert search.best_score_ == pytest.approx(
        cross_val_score(model, X, y, scoring=scorer, cv=cv)[0]
    )
    assert (search.best_score_ < 0) == name.startswith("neg_")


def test_scorers_mean_what_their_names_say():
    X, y = trees(200)
    model = SVC().fit(X, y)
    expected = metrics.precision_at_recall(y, model.decision_function(X), 0.6)
    assert metrics.get_scorer("precision_at_recall_0.6")(model, X, y) == expected
    model = (LR >> Abstain(label="?")).fit(X, y)
    assert metrics.get_scorer("coverage")(model, X, y) == (model.predict(X) != "?").mean()


def test_a_fold_may_lack_a_class():
    X, y = trees(100, 3)
    model, rows = LR().fit(X, y), y != "birch"
    expected = brier_score_loss(y[rows], model.predict_proba(X[rows]), labels=model.classes_)
    assert metrics.get_scorer("neg_brier_score")(model, X[rows], y[rows]) == pytest.approx(
        -expected
    )


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: metrics.get_scorer("covrage"), ConfigurationError, "Did you mean 'coverage'"),
        (lambda: metrics.brier_score([0, 1], [-2, 3]), DataError, "between 0 and 1"),
        (lambda: metrics.brier_score(list("abc"), [0.5] * 3), DataError, "classes="),
        (lambda: metrics.precision_at_recall([0, 1], [0, 1], 90), ConfigurationError, "0 to 1"),
        (lambda: lalite.neutral_class([1, 2], 5, 5), ConfigurationError, "below high"),
        (lambda: lalite.neutral_class([1, None], 1, 5), DataError, "missing"),
        (lambda: metrics.outer_accuracy([0, 1], [0, 1]), DataError, "neutral_class"),
    ],
)
def test_mistakes_are_explained(call, error, words):
    with pytest.raises(error, match=words):
        call()
