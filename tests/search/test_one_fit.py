"""One fit answers several values exactly as scikit-learn does one by one, or else declines."""

import numpy as np
import pytest
from evaluating import count_calls, lone_scores, shared_scores
from scipy import sparse
from sklearn import decomposition, ensemble, feature_selection, linear_model, neighbors
from sklearn.datasets import make_classification, make_regression
from sklearn.pipeline import make_pipeline

from lalite import ops
from lalite.search.evaluation import Evaluator

X, y = make_classification(150, 12, n_informative=5, flip_y=0.1, random_state=0)
XR, yr = make_regression(150, 12, noise=20, random_state=0)
SIZES = [3, 12, 1, 7]


def assert_same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-12, atol=1e-12)


def task_of(name):
    return (X, y, "neg_log_loss") if "Classifier" in name else (XR, yr, "r2")


@pytest.mark.parametrize("kind", ["Classifier", "Regressor"])
@pytest.mark.parametrize(
    ("name", "size", "fixed"),
    [
        ("RandomForest", "n_estimators", {"max_samples": 0.7}),
        ("ExtraTrees", "n_estimators", {}),
        ("AdaBoost", "n_estimators", {}),
        ("GradientBoosting", "n_estimators", {"subsample": 0.6}),
        ("GradientBoosting", "n_estimators", {"n_iter_no_change": 1, "learning_rate": 0.9}),
        ("HistGradientBoosting", "max_iter", {"max_features": 0.5}),
        ("HistGradientBoosting", "max_iter", {"early_stopping": True, "n_iter_no_change": 1}),
    ],
)
def test_an_ensemble_is_fitted_once_for_all_its_sizes(name, kind, size, fixed, monkeypatch):
    cls, op = getattr(ensemble, name + kind), getattr(ops, name + kind)
    settings = [{size: n, "random_state": 0, **fixed} for n in SIZES]
    theirs = lone_scores([cls(**each) for each in settings], *task_of(kind))
    fits = count_calls(monkeypatch, cls)
    assert_same(shared_scores([op(**each) for each in settings], *task_of(kind)), theirs)
    assert len(fits) == 3


def test_without_notice_no_trial_pays_for_a_larger_fit(monkeypatch):
    sizes = [5, 9, 4, 8, 12]
    trials = [ops.RandomForestClassifier(n_estimators=n, random_state=0) for n in sizes]
    theirs = lone_scores(trials, X, y, "roc_auc")
    fits = count_calls(monkeypatch, ensemble.RandomForestClassifier)
    assert_same(shared_scores(trials, X, y, "roc_auc", notice=False), theirs)
    assert len(fits) == 3 * len([5, 9, 12])


@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB")
@pytest.mark.parametrize(
    ("op", "size", "attribute"),
    [
        (ops.RandomForestClassifier(oob_score=True), "n_estimators", "oob_score_"),
        (ops.GradientBoostingClassifier(subsample=0.5), "n_estimators", "oob_score_"),
        (ops.GradientBoostingClassifier(), "n_estimators", "train_score_"),
        (ops.GradientBoostingClassifier(), "n_estimators", "feature_importances_"),
        (ops.HistGradientBoostingClassifier(early_stopping=True), "max_iter", "validation_score_"),
        (ops.LGBMClassifier(min_child_samples=5), "n_estimators", "feature_importances_"),
    ],
)
def test_a_scorer_that_reads_the_model_sees_its_own_size(op, size, attribute):
    def reads(estimator, X, y):
        return float(np.sum(np.square(getattr(estimator, attribute))))

    trials = [op(**{size: n}, random_state=0) for n in (2, 6)]
    assert_same(shared_scores(trials, X, y, reads), lone_scores(trials, X, y, reads))


@pytest.mark.parametrize(
    ("package", "name", "fixed", "is_shared"),
    [
        ("lightgbm", "LGBMClassifier", {"subsample": 0.6, "subsample_freq": 1}, True),
        ("lightgbm", "LGBMRegressor", {"colsample_bytree": 0.5}, True),
        ("lightgbm", "LGBMRegressor", {"boosting_type": "dart"}, False),
        ("lightgbm", "LGBMClassifier", {"early_stopping_rounds": 1}, False),
        ("xgboost", "XGBClassifier", {"subsample": 0.6}, True),
        ("xgboost", "XGBRegressor", {"booster": "dart", "rate_drop": 0.5}, False),
        ("catboost", "CatBoostClassifier", {"learning_rate": 0.2, "depth": 2}, True),
        ("catboost", "CatBoostRegressor", {"learning_rate": None, "depth": 2}, False),
    ],
)
def test_boosters_answer_with_their_first_rounds(package, name, fixed, is_shared, monkeypatch):
    pytest.importorskip(package)
    op, size = getattr(ops, name), "iterations" if package == "catboost" else "n_estimators"
    trials = [op(**{size: n}, random_state=0, **fixed) for n in SIZES]
    theirs = lone_scores(trials, *task_of(name))
    fits = count_calls(monkeypatch, op.node.spec.cls)
    assert_same(shared_scores(trials, *task_of(name)), theirs)
    assert len(fits) == 3 * (1 if is_shared else len(SIZES))


@pytest.mark.slow
def test_catboost_is_not_shared_across_the_size_where_its_defaults_change():
    pytest.importorskip("catboost")
    op = ops.CatBoostClassifier(learning_rate=0.1, depth=2, random_state=0)
    trials, task = [op(iterations=n) for n in (20, 210, 199, 200)], (X[:, :5], y, "neg_log_loss")
    assert_same(shared_scores(trials, *task), lone_scores(trials, *task))


@pytest.mark.parametrize(
    ("weights", "algorithm", "p"),
    [
        ("uniform", "auto", 2),
        ("distance", "auto", 1),
        ("uniform", "brute", 1),
        ("distance", "brute", 2),
    ],
)
@pytest.mark.parametrize("data", [X, X[:, :3].round(), sparse.csr_matrix(X[:, :5].round())])
def test_neighbours_agree_even_where_they_tie(weights, algorithm, p, data):
    fixed = {"weights": weights, "algorithm": algorithm, "p": p}
    sizes = [1, 4, 15, 2] if algorithm == "brute" else [4, 1, 50, 15]
    for name, target, scoring in [
        ("KNeighborsClassifier", y, "roc_auc"),
        ("KNeighborsClassifier", y, "accuracy"),
        ("KNeighborsRegressor", yr, "r2"),
    ]:
        settings = [{"n_neighbors": k, **fixed} for k in sizes]
        ours = shared_scores([getattr(ops, name)(**s) for s in settings], data, target, scoring)
        judges = [getattr(neighbors, name)(**each) for each in settings]
        assert_same(ours, lone_scores(judges, data, target, scoring))


def test_neighbours_are_found_once_for_each_fold(monkeypatch):
    queries = count_calls(monkeypatch, neighbors.KNeighborsClassifier, "kneighbors")
    shared_scores([ops.KNN(n_neighbors=k) for k in SIZES], X, y)
    assert queries == [50, 50, 50]


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(
    ("shape", "solver", "fits_per_fold"),
    [
        ((90, 12), "auto", 1),
        ((300, 12), "auto", 1),
        ((300, 12), "full", 1),
        ((90, 520), "auto", 3),  # a few of many columns are found by a randomized solver
    ],
)
def test_components_come_from_one_exact_decomposition(
    shape, solver, fits_per_fold, whiten, monkeypatch
):
    data, target = make_regression(*shape, noise=5, random_state=0)
    fixed = {"svd_solver": solver, "whiten": whiten, "random_state": 0}
    settings = [{"n_components": n, **fixed} for n in (2, 0.8, 7, None)]
    judges = [make_pipeline(decomposition.PCA(**s), linear_model.Ridge()) for s in settings]
    theirs = lone_scores(judges, data, target, "neg_mean_squared_error")
    fits = count_calls(monkeypatch, decomposition.PCA, "_fit")
    trials = [ops.PCA(**each) >> ops.Ridge() for each in settings]
    ours = shared_scores(trials, data, target, "neg_mean_squared_error")
    np.testing.assert_array_equal(ours, theirs)
    assert len(fits) == 3 * fits_per_fold


def test_columns_are_scored_once_for_every_k(monkeypatch):
    sizes, select = [3, "all", 1, 7], feature_selection.SelectKBest
    judges = [make_pipeline(select(k=k), linear_model.LogisticRegression()) for k in sizes]
    theirs = lone_scores(judges, X, y, "neg_log_loss")
    fits = count_calls(monkeypatch, select)
    trials = [ops.SelectKBest(k=k) >> ops.LR() for k in sizes]
    assert_same(shared_scores(trials, X, y, "neg_log_loss", notice=False), theirs)
    assert len(fits) == 3


def test_only_a_predictors_values_tie_trials_to_one_worker():
    def family(k, trees):
        forest = ops.RandomForestClassifier(n_estimators=trees)
        return Evaluator.family((ops.SelectKBest(k=k) >> forest).node)

    assert family(2, 10) == family(2, 20) != family(3, 10)
    assert Evaluator.family((ops.SelectKBest(k=2) >> ops.SVC).node) is None


@pytest.mark.parametrize(
    ("data", "target", "fixed", "is_shared"),
    [
        (XR, yr, {}, True),
        (np.asfortranarray(XR), yr, {"fit_intercept": False}, True),
        (XR, np.column_stack([yr, yr**2]), {}, True),
        (XR, yr, {"solver": "lsqr"}, False),
        (XR, yr, {"positive": True}, False),
        (sparse.csr_matrix(XR), yr, {}, False),
        (XR.astype("float32"), yr, {}, False),
        (XR[:15], yr[:15], {}, False),
    ],
)
def test_ridge_shares_only_its_direct_solver(data, target, fixed, is_shared, monkeypatch):
    settings = [{"alpha": alpha, **fixed} for alpha in (1.0, 0.001, 300)]
    theirs = lone_scores([linear_model.Ridge(**each) for each in settings], data, target)
    fits = count_calls(monkeypatch, linear_model.Ridge)
    assert_same(shared_scores([ops.Ridge(**each) for each in settings], data, target), theirs)
    assert len(fits) == 3 * (1 if is_shared else len(settings))


def test_weighted_ridge_is_shared_too(monkeypatch):
    weight = np.random.default_rng(0).random(len(yr))
    trials = [ops.Ridge(alpha=alpha) for alpha in (1.0, 0.001, 300.0)]
    alone = [shared_scores([trial], XR, yr, weight=weight)[0] for trial in trials]
    fits = count_calls(monkeypatch, linear_model.Ridge)
    np.testing.assert_array_equal(shared_scores(trials, XR, yr, weight=weight), alone)
    assert len(fits) == 3
