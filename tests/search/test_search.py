"""A search as a scikit-learn estimator."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from searching import X, bowl, formula, run, search, unruly, y
from sklearn import model_selection
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, make_scorer
from sklearn.utils.estimator_checks import check_estimator

from lalite import ConfigurationError, GridSearch, Hyperopt, HyperoptClassifier, RandomSearch
from lalite.ops import J48, LR, PCA, DecisionTree, Ridge, StandardScaler
from lalite.schemas import Enum, Float

CS = [0.001, 0.1, 10.0]


def three_values():
    return LR.freeze_trainable()(C=Enum(CS))


@pytest.fixture(scope="module")
def cancer():
    features, labels = load_breast_cancer(return_X_y=True)
    return StandardScaler().fit_transform(features[:200, :5]), labels[:200]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "fitted",
    [
        Hyperopt(LR, max_evals=2, cv=2),
        pytest.param(GridSearch(Ridge, points=2, cv=2), marks=pytest.mark.slow),
        pytest.param(RandomSearch(StandardScaler >> LR, max_evals=2, cv=2), marks=pytest.mark.slow),
    ],
    ids=lambda each: type(each).__name__,
)
def test_scikit_learns_checks(fitted):
    # The checks that scikit-learn excuses its own GridSearchCV from.
    excused = dict.fromkeys(["check_supervised_y_2d", "check_requires_y_none"], "as GridSearchCV")
    results = check_estimator(fitted, expected_failed_checks=excused, on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert len(results) > 40
    assert failed == {}


@pytest.mark.filterwarnings("ignore:The search's fits")
def test_the_talks_search():
    features, labels = load_iris(return_X_y=True)
    best_found = HyperoptClassifier(PCA >> (J48 | LR), max_evals=5).fit(features, labels)
    assert len(best_found.summary()) == 5
    assert accuracy_score(labels, best_found.predict(features)) > 0.9


def test_auto_configure_gives_the_trained_winner(cancer):
    best = three_values().auto_configure(*cancer, optimizer=GridSearch, cv=3, random_state=0)
    assert best.state == "trained"
    assert best.C != 0.001


def test_several_metrics_weights_and_groups_agree_with_scikit_learn(cancer):
    rng = np.random.default_rng(0)
    of_rows = {"sample_weight": rng.uniform(0.1, 3, 200), "groups": rng.integers(20, size=200)}
    scoring = {"auc": "roc_auc", "f1": make_scorer(f1_score), "loss": "neg_log_loss"}
    options = {"scoring": scoring, "refit": "loss", "cv": model_selection.GroupKFold(3)}
    ours = GridSearch(three_values(), **options).fit(*cancer, **of_rows)
    theirs = model_selection.GridSearchCV(LogisticRegression(), {"C": CS}, **options)
    theirs.fit(*cancer, **of_rows)
    for key in (key for key in theirs.cv_results_ if "_test_" in key):
        np.testing.assert_allclose(ours.cv_results_[key], theirs.cv_results_[key], err_msg=key)
    assert list(ours.cv_results_["param_C"]) == CS
    assert (ours.best_params_, ours.best_index_) == (theirs.best_params_, theirs.best_index_)
    assert ours.score(*cancer) == pytest.approx(theirs.score(*cancer))
    np.testing.assert_allclose(ours.summary().auc, theirs.cv_results_["mean_test_auc"])


def test_the_first_metric_chooses_by_default(cancer):
    fitted = GridSearch(three_values(), scoring=["roc_auc", "accuracy"], cv=2).fit(*cancer)
    assert fitted.best_score_ == pytest.approx(fitted.cv_results_["mean_test_roc_auc"].max())


def test_default_folds_never_split_a_group():
    groups = np.repeat(np.arange(200), 5)
    labels = np.random.default_rng(0).integers(2, size=200)[groups]
    tree = RandomSearch(DecisionTree.freeze_trainable(), random_state=0)
    assert tree.fit(groups[:, None], labels, groups=groups).best_score_ < 0.62
    assert tree.fit(groups[:, None], labels).best_score_ > 0.95


def test_a_search_nests_in_cross_validation(cancer):
    inner = Hyperopt(three_values(), cv=2, random_state=0)
    assert model_selection.cross_val_score(inner, *cancer, cv=3, scoring="roc_auc").min() > 0.9


def test_a_fitted_search_pickles_and_clones(cancer):
    fitted = GridSearch(three_values(), cv=2, refine=1, warm_start=[LR(C=5.0)]).fit(*cancer)
    copy = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(copy.predict_proba(cancer[0]), fitted.predict_proba(cancer[0]))
    pd.testing.assert_frame_equal(copy.summary(), fitted.summary())
    assert repr(clone(fitted)) == repr(fitted)
    assert not hasattr(clone(fitted), "best_score_")


def test_one_seed_also_seeds_the_estimators(cancer):
    fitted = RandomSearch(DecisionTree, max_evals=3, cv=2, random_state=7).fit(*cancer)
    assert {trial.node.values["random_state"] for trial in fitted.trials_} == {7}


def test_warnings_are_counted_and_reported_once():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fitted = run("RandomSearch", unruly("warn", value=Float(0.0, 1.0)), max_evals=9)
    assert fitted.warnings_ == {"UserWarning: mind the gap": 10}  # nine trials and the refit
    assert [each.category.__name__ for each in caught] == ["SearchWarning"]


def test_the_progress_bar_counts_trials(capsys):
    run("RandomSearch", bowl(), max_evals=4, progress=True)
    assert "4/4" in capsys.readouterr().err
    run("RandomSearch", bowl(), max_evals=4, progress=False)
    assert capsys.readouterr().err == ""


def test_without_a_refit_the_winner_is_left_untrained():
    fitted = run("GridSearch", formula(n=Enum([1, 7])), refit=False)
    assert (fitted.best_pipeline_.n, fitted.best_pipeline_.state) == (7, "trainable")
    with pytest.raises(NotFittedError, match=r"best_pipeline_\.fit"):
        fitted.predict(X)


@pytest.mark.parametrize("act", ["interrupt", "swallow an interrupt"])
def test_an_interrupt_keeps_the_trials_and_drops_the_last_fit(act):
    stopped = run("GridSearch", formula())
    stopped.set_params(estimator=unruly(value=0.5) | unruly(act) | unruly(value=2.0))
    with pytest.raises(KeyboardInterrupt):
        stopped.fit(X, y)
    assert list(stopped.summary().score) == [0.5]
    assert stopped.best_score_ == stopped.best_pipeline_.value == 0.5
    assert not hasattr(stopped, "best_estimator_")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_evals": 0}, "max_evals must be an integer >= 1"),
        ({"max_evals": 2.5}, "max_evals must be an integer"),
        ({"max_opt_time": "60"}, "max_opt_time must be a number of seconds"),
        ({"max_eval_time": float("nan")}, "max_eval_time must be a number of seconds"),
        ({"n_jobs": 0}, "n_jobs must be an integer other than 0"),
        ({"racing": "yes"}, "racing must be True, False or None"),
        ({"cache_mb": -1}, "cache_mb must be"),
        ({"journal": 3}, "journal must be a file's path"),
        ({"warm_start": True}, "warm_start must be a list of pipelines"),
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
        ({"scoring": ["r2", "r2"]}, "distinct names"),
        ({"scoring": ["r2", "neg_max_error"], "refit": "r3"}, "not one of the metrics"),
        ({"cv": []}, "no folds"),
        ({"refine": -1}, "refine must be an integer >= 0"),
        ({"estimator": None}, "no pipeline to search"),
    ],
)
def test_a_bad_option_is_refused_before_any_trial(options, message):
    refused = search("GridSearch", bowl()).set_params(**options)
    with pytest.raises(ConfigurationError, match=message):
        refused.fit(X, y)
    assert "trials_" not in vars(refused)
