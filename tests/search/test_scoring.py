"""Every form of `scoring`, judged by scikit-learn's own scorers."""

import numpy as np
import pandas as pd
import pytest
from evaluating import count_calls, evaluator_for, lone_scores, shared_scores
from sklearn import linear_model, metrics
from sklearn.datasets import make_classification, make_regression
from sklearn.model_selection import GridSearchCV

from lalite import GridSearch, make_operator, ops
from lalite.errors import ConfigurationError
from lalite.schemas import Enum
from lalite.search.quick_metrics import QUICK_METRICS

X, y = make_classification(120, 6, n_informative=4, flip_y=0.2, random_state=0)
X3, y3 = make_classification(120, 6, n_informative=4, n_classes=3, flip_y=0.2, random_state=0)
XR, yr = make_regression(120, 6, noise=30, random_state=0)
WEIGHT = np.random.default_rng(0).integers(0, 4, 120).astype(float)
OF_VALUES = [
    "r2",
    "neg_mean_absolute_error",
    "neg_mean_squared_error",
    "neg_root_mean_squared_error",
]
OF_CLASSES = ["accuracy", "balanced_accuracy", "neg_log_loss", "neg_brier_score"]
WORDS = np.array(["yes", "no"], dtype=object)[y]
CASES = [
    *((name, X, y) for name in [*OF_CLASSES, "f1", "roc_auc"]),
    *((name, X, y + 1) for name in ["f1", "roc_auc", "neg_log_loss"]),
    *((name, X, y == 1) for name in ["f1", "accuracy", "neg_log_loss"]),
    *((name, X, WORDS) for name in ["accuracy", "balanced_accuracy", "neg_log_loss", "roc_auc"]),
    *((name, X3, y3) for name in OF_CLASSES),
    *((name, XR, target) for name in OF_VALUES for target in (yr, yr.astype(int))),
]


def test_every_quick_metric_has_a_case():
    assert {name for name, _, _ in CASES} == set(QUICK_METRICS)


@pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(("name", "data", "target"), CASES)
def test_quick_metrics_equal_the_librarys(name, data, target, dtype, weight):
    data, tree = data.astype(dtype), {"max_depth": 3, "random_state": 0}
    models = [ops.LR(), ops.DecisionTree(**tree)]
    models = [ops.Ridge(), ops.DecisionTreeRegressor(**tree)] if name in OF_VALUES else models
    for model in models:
        evaluator = evaluator_for(model, data, target, name, cv=2, weight=weight)
        ours = evaluator.evaluate(model.node).fold_scores
        for score, (train, test) in zip(ours, evaluator.task.folds, strict=True):
            of_train, of_test = (None, None) if weight is None else (weight[train], weight[test])
            model.fit(data[train], target[train], sample_weight=of_train)
            expected = metrics.get_scorer(name)(
                model, data[test], target[test], sample_weight=of_test
            )
            assert score == pytest.approx(expected, rel=1e-12, abs=1e-12)


@pytest.mark.parametrize("name", QUICK_METRICS)
def test_row_scores_tell_how_the_score_moves_with_a_rows_weight(name):
    is_regression, kind = name in OF_VALUES, QUICK_METRICS[name]
    data, target = (XR, yr) if is_regression else (X, y)
    model = (linear_model.Ridge() if is_regression else linear_model.LogisticRegression()).fit(
        data, target
    )
    answers, classes = getattr(model, kind.methods[0])(data), getattr(model, "classes_", None)
    judge, weight = kind.against(target, WEIGHT + 1, classes), WEIGHT + 1
    assert judge.takes(answers)
    for row in (0, 1, 2, 50):
        nudged = weight * (1 + 1e-6 * (np.arange(120) == row))
        slope = (kind.against(target, nudged, classes).score(answers) - judge.score(answers)) / 1e-6
        if name != "r2":  # its denominator moves too, but alike for any two trials
            assert judge.row_scores(answers)[row] / 120 == pytest.approx(slope, rel=1e-3, abs=1e-7)


@pytest.mark.parametrize(
    "scoring",
    [
        None,
        "f1_macro",
        "average_precision",
        metrics.make_scorer(metrics.fbeta_score, beta=2),
        lambda estimator, X, y: estimator.predict_proba(X)[:, 1] @ y,
    ],
)
def test_other_scorers_see_the_whole_pipeline(scoring):
    frame = pd.DataFrame(X, columns=list("abcdef"))
    trials = [ops.StandardScaler >> ops.LR(C=c) for c in (0.01, 1.0)]
    ours = shared_scores(trials, frame, y, scoring)
    np.testing.assert_allclose(ours, lone_scores(trials, frame, y, scoring), 0, 1e-12)


def test_a_class_with_a_score_of_its_own_is_scored_by_it():
    class Contrary(linear_model.LogisticRegression):
        def score(self, X, y, sample_weight=None):
            return -super().score(X, y, sample_weight)

    ours = shared_scores([ops.NoOp >> make_operator(Contrary)()], X, y)
    np.testing.assert_array_equal(ours, lone_scores([Contrary()], X, y))


def test_log_loss_survives_folds_that_lack_a_class():
    target = np.where(np.arange(120) == 0, 2, y)
    folds = [(np.arange(60), np.arange(60, 120)), (np.arange(60, 120), np.arange(60))]
    ours = shared_scores([ops.LR()], X, target, "neg_log_loss", cv=folds)[0]
    for score, (train, test) in zip(ours, folds, strict=True):
        model = linear_model.LogisticRegression().fit(X[train], target[train])
        shares = np.zeros((60, 3))
        shares[:, model.classes_] = model.predict_proba(X[test])
        assert score == pytest.approx(-metrics.log_loss(target[test], shares, labels=[0, 1, 2]))


@pytest.mark.parametrize(
    ("scorer", "cause"),
    [
        (lambda *_: float("nan"), "NaN"),
        (lambda *_: {"a": 1.0}, "one number"),
        (lambda *_: "1", "one number"),
    ],
)
def test_a_score_that_is_no_number_fails_the_trial(scorer, cause):
    outcome = evaluator_for(ops.LR(), X, y, scorer).evaluate(ops.LR().node)
    assert outcome.status == "failed"
    assert cause in outcome.error


def test_a_scorer_that_takes_no_weights_says_so():
    evaluator = evaluator_for(ops.Ridge(), XR, yr, "neg_max_error", weight=WEIGHT)
    outcome = evaluator.evaluate(ops.Ridge().node)
    assert outcome.status == "ok"
    assert "takes no sample_weight" in outcome.warnings[0]


@pytest.mark.parametrize(
    ("scoring", "target", "advice"),
    [
        ("acuracy", y, "Did you mean 'accuracy'"),
        (metrics.accuracy_score, y, "make_scorer"),
        (lambda y_true, y_pred: 1.0, y, "make_scorer"),
        (3, y, "cannot be used"),
        ("f1", WORDS, "f1_macro"),
        ("roc_auc", y3, "roc_auc_ovr"),
    ],
)
def test_a_bad_scoring_is_refused_before_any_trial(scoring, target, advice, monkeypatch):
    fits = count_calls(monkeypatch, linear_model.LogisticRegression)
    with pytest.raises(ConfigurationError, match=advice):
        GridSearch(ops.LR, scoring=scoring).fit(X, target)
    assert not fits


def test_several_weighted_metrics_equal_grid_search_cvs():
    options = {"scoring": ["roc_auc", "f1_macro", "accuracy"], "refit": "f1_macro", "cv": 3}
    options["cv"] = list(evaluator_for(ops.LR(), X, y).task.folds)
    values = [0.001, 0.1, 10.0]
    theirs = GridSearchCV(linear_model.LogisticRegression(), {"C": values}, **options)
    ours = GridSearch(ops.LR(C=Enum(values)).freeze_trainable(), **options)
    for search in (ours, theirs):
        search.fit(X, y, sample_weight=WEIGHT)
    assert ours.best_score_ == pytest.approx(theirs.best_score_, abs=1e-12)
    for name in options["scoring"]:
        column = f"mean_test_{name}"
        np.testing.assert_allclose(ours.cv_results_[column], theirs.cv_results_[column], 0, 1e-12)


def test_a_metric_that_cannot_read_declined_rows_is_refused():
    with pytest.raises(ConfigurationError, match="answered_accuracy"):
        GridSearch((ops.LR | ops.KNN) >> ops.Abstain, scoring="f1_macro").fit(X, WORDS)


@pytest.mark.parametrize("target", [y, WORDS])
def test_accuracy_counts_a_declined_row_as_wrong(target):
    declining, labelled = (ops.LR >> ops.Abstain(coverage=0.5, label=each) for each in (None, -1))
    ours = shared_scores([declining], X, target, "accuracy")
    np.testing.assert_array_equal(
        ours, lone_scores([labelled], X, (target == target.max()) * 1, "accuracy")
    )
