import pickle
import time

import numpy as np
import pandas as pd
import pytest
from raw_tables import labelled_table, raw_table
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import log_loss, make_scorer, matthews_corrcoef, root_mean_squared_error
from sklearn.model_selection import TimeSeriesSplit

import lalite
from lalite import AutoClassifier, AutoRegressor, ops
from lalite.algorithms.boosting.adapter import Booster
from lalite.schemas import Enum
from lalite.search.auto import sizes

pytestmark = pytest.mark.filterwarnings("ignore::lalite.search.results.SearchWarning")
QUICK = {"max_evals": 4, "random_state": 0}
NUMBERS, LABELS = make_classification(150, 6, n_informative=4, random_state=0)


def ran_cleanly(search):
    summary = search.summary()
    assert set(summary.status) <= {"ok", "pruned"}, summary.error.dropna().tolist()
    return search


@pytest.fixture(scope="module")
def classifier():
    return ran_cleanly(AutoClassifier(cv=3, **QUICK).fit(*labelled_table()))


def test_a_raw_table_is_learnt(classifier):
    X, y = labelled_table(seed=1)
    assert classifier.classes_.tolist() == ["no", "yes"]
    assert (classifier.predict(X) == y).mean() > 0.85
    assert classifier.score(X, y) == pytest.approx(-log_loss(y, classifier.predict_proba(X)))


def test_new_rows_may_hold_what_training_never_did(classifier):
    X = labelled_table(4, seed=1)[0]
    X = X.assign(colour="mauve", shop=None, amount=np.inf, review=None, day=pd.NaT, children=None)
    shares = classifier.predict_proba(X[X.columns[::-1]])
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_new_rows_need_no_column_that_the_plan_left_out(classifier):
    X = labelled_table(5, seed=1)[0]
    shares = classifier.predict_proba(X.drop(columns=["customer_id", "token"]))
    np.testing.assert_array_equal(shares, classifier.predict_proba(X))
    with pytest.raises(lalite.DataError, match="'amount'"):
        classifier.predict(X.drop(columns="amount"))


def test_the_ensemble_is_the_weighted_mean_of_fold_models(classifier):
    X, best = labelled_table(20, seed=1)[0], classifier.best_estimator_
    assert {len(folds) for folds in best.estimators_} == {3}
    means = [np.mean([fit.predict_proba(X) for fit in folds], axis=0) for folds in best.estimators_]
    np.testing.assert_allclose(best.predict_proba(X), np.average(means, 0, best.weights))


def test_the_ensemble_prints_draws_exports_and_saves(classifier, tmp_path):
    X, y = labelled_table(100, seed=1)
    best, expected = classifier.best_estimator_, classifier.predict_proba(X)
    assert "EnsembleClassifier" in lalite.to_graphviz(best).source
    rebuilt = lalite.parse(best.pretty_print())
    assert rebuilt.node == best.node == lalite.from_json(best.to_json()).node
    assert rebuilt.fit(*labelled_table()).score(X, y) > 0.8
    lalite.save(best, tmp_path / "model")
    copies = lalite.load(tmp_path / "model"), pickle.loads(pickle.dumps(classifier))
    for copy in (*copies, best.export_to_sklearn_pipeline()):
        np.testing.assert_allclose(copy.predict_proba(X), expected)


def test_a_regressor_is_scored_by_rmse():
    search = ran_cleanly(AutoRegressor(cv=3, **QUICK).fit(*raw_table()))
    X, y = raw_table(seed=1)
    error = root_mean_squared_error(y, search.predict(X))
    assert error < 0.5 * y.std()
    assert search.score(X, y) == pytest.approx(-error)
    assert -search.best_score_ == pytest.approx(error, rel=0.25)


def test_they_are_scikit_learn_estimators():
    assert is_classifier(AutoClassifier()) and is_regressor(AutoRegressor())
    assert not hasattr(AutoRegressor(), "predict_proba")
    assert clone(AutoClassifier(ensemble=False)).ensemble is False


def test_without_an_ensemble_the_best_trial_is_trained():
    search = AutoClassifier(ensemble=False, **QUICK).fit(NUMBERS, LABELS)
    summary = search.summary().query("status == 'ok'")
    best = lalite.parse(summary.pipeline[summary.score.idxmax()])
    assert search.best_estimator_.node == best.node
    expected = best.fit(NUMBERS, LABELS).predict_proba(NUMBERS)
    np.testing.assert_allclose(search.predict_proba(NUMBERS), expected)


def test_a_seed_repeats_the_search():
    first, second = (AutoClassifier(max_evals=8, cv=2, random_state=3) for _ in range(2))
    shares = [search.fit(NUMBERS, LABELS).predict_proba(NUMBERS) for search in (first, second)]
    assert first.summary().pipeline.tolist() == second.summary().pipeline.tolist()
    np.testing.assert_array_equal(*shares)


def test_the_score_does_not_flatter_on_random_labels():
    rng, gains = np.random.default_rng(0), []
    guessers = ops.DummyClassifier(strategy="uniform", random_state=Enum(range(16)))
    for _ in range(6):
        y = rng.permutation(100) % 2
        search = AutoClassifier(guessers | ops.DecisionTree(), scoring="accuracy", racing=False)
        search.set_params(max_evals=16, random_state=0).fit(rng.normal(size=(100, 3)), y)
        gains.append((search.best_score_ - 0.5, search.summary().score.max() - 0.5))
    reported, best_trial = np.mean(gains, axis=0)
    assert reported < 0.035 < best_trial


@pytest.mark.parametrize(
    "scoring", ["roc_auc", "accuracy", "average_precision", make_scorer(matthews_corrcoef)]
)
def test_any_scorer_chooses_the_ensemble(scoring):
    search = AutoClassifier(scoring=scoring, max_evals=2, cv=2, random_state=0)
    assert 0.4 < ran_cleanly(search.fit(NUMBERS, LABELS)).best_score_ <= 1


@pytest.mark.parametrize(
    "scoring",
    [lambda model, X, y: -model.n_neighbors, lambda model, X, y: model.score(X + 0, y)],
)
def test_a_scorer_that_needs_a_real_model_gets_the_best_trial(scoring):
    planned = ops.KNN(n_neighbors=Enum([3, 9])).freeze_trainable()
    search = AutoClassifier(planned, scoring=scoring, cv=2, random_state=0).fit(NUMBERS, LABELS)
    assert search.best_score_ == search.summary().score.max()
    assert [each.node for each in search.best_estimator_.estimators] == [search.best_pipeline_.node]


def test_a_guess_is_tried_first():
    search = AutoClassifier(warm_start=[ops.KNN()], max_evals=2, cv=2).fit(NUMBERS, LABELS)
    assert ran_cleanly(search).summary().pipeline[0] == "KNeighborsClassifier()"


def test_a_small_space_of_ones_own_is_used_up():
    planned = (ops.KNN(n_neighbors=Enum([1, 5, 9])) | ops.SVC()).freeze_trainable()
    search = AutoClassifier(planned, scoring="accuracy", random_state=0).fit(NUMBERS, LABELS)
    assert len(ran_cleanly(search).summary()) == 4
    assert search.score(NUMBERS, LABELS) > 0.8


def test_a_threshold_is_not_averaged_away():
    planned = ops.LR >> ops.Threshold(recall=1.0)
    search = AutoClassifier(planned, max_evals=2, cv=2, random_state=0).fit(NUMBERS, LABELS)
    assert "Ensemble" not in repr(search.best_estimator_)
    assert search.predict(NUMBERS)[LABELS == 1].mean() > 0.97


def test_a_users_booster_stops_early_without_seeing_the_scored_fold(monkeypatch):
    watched, fit = [], Booster._split
    monkeypatch.setattr(Booster, "_split", lambda *a: watched.append(len(a[1].y)) or fit(*a))
    AutoClassifier(ops.LGBMClassifier, max_evals=1, cv=3, random_state=0).fit(NUMBERS, LABELS)
    assert watched == [100, 100, 100]


def test_a_journal_resumes(tmp_path):
    def run(trials):
        search = AutoClassifier(max_evals=trials, cv=2, journal=tmp_path / "log", random_state=0)
        return search.fit(NUMBERS, LABELS)

    first, same, longer = run(3), run(3), run(6)
    np.testing.assert_allclose(same.predict_proba(NUMBERS), first.predict_proba(NUMBERS))
    pd.testing.assert_frame_equal(longer.summary()[:3], first.summary())
    assert longer.summary().pipeline.nunique() == 6


AWKWARD = {
    "array": lambda: (NUMBERS, LABELS),
    "lists": lambda: (NUMBERS.tolist(), LABELS.tolist()),
    "sparse": lambda: (sparse.csr_matrix(NUMBERS), LABELS == 1),
    "objects": lambda: (labelled_table(60)[0].to_numpy(), labelled_table(60)[1]),
    "one text": lambda: (labelled_table(60)[0].review, labelled_table(60)[1]),
    "wide": lambda: make_classification(30, 700, random_state=0),
    "rare classes": lambda: (NUMBERS, np.r_[[7, 8, 8], LABELS[3:]]),
    "one positive": lambda: (NUMBERS, np.arange(150) == 0),
    "six rows": lambda: (labelled_table(6)[0], list("ababab")),
    "nothing of use": lambda: (pd.DataFrame({"same": ["x"] * 150}), LABELS),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_an_awkward_table(case):
    X, y = AWKWARD[case]()
    search = ran_cleanly(AutoClassifier(max_evals=3, random_state=0).fit(X, y))
    assert search.classes_.tolist() == sorted(set(y))
    shares = search.predict_proba(X)
    assert shares.shape == (len(y), len(set(y)))
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_a_polars_frame():
    polars = pytest.importorskip("polars")
    X, y = labelled_table(100)
    X, y = polars.from_pandas(X), polars.Series(y.tolist())
    search = ran_cleanly(AutoClassifier(max_evals=2, cv=2, random_state=0).fit(X, y))
    assert (search.predict(X) == y.to_numpy()).mean() > 0.8


def test_rows_of_no_weight_teach_nothing():
    X, y = make_friedman1(200, 5, random_state=0)
    is_sound = np.arange(200) % 4 > 0
    search = AutoRegressor(cv=2, **QUICK).fit(X, y + 100 * ~is_sound, sample_weight=is_sound)
    assert -ran_cleanly(search).score(X, y) < 4


def test_a_group_is_never_split():
    groups = np.repeat(np.arange(60), 5)
    X, y = pd.DataFrame({"who": groups.astype(float)}), np.random.default_rng(0).random(60) < 0.5
    search = AutoClassifier(scoring="accuracy", **QUICK).fit(X, y[groups], groups=groups)
    assert search.best_score_ < 0.7


def test_folds_need_not_cover_the_rows():
    X, y = make_friedman1(200, 5, random_state=0)
    assert -AutoRegressor(cv=TimeSeriesSplit(2), **QUICK).fit(X, y).best_score_ < y.std()


def test_a_large_table_starts_on_a_subsample(monkeypatch):
    monkeypatch.setattr(sizes, "LARGE_CELLS", 10_000)
    monkeypatch.setattr(sizes, "FIRST_CELLS", 5_000)
    X, y = make_friedman1(5000, 5, noise=2, random_state=0)
    search = ran_cleanly(AutoRegressor(**QUICK).fit(X, y))
    assert search.n_splits_ == 1
    assert [trial.rows for trial in search.trials_] == [333, 333, 333, None]


@pytest.mark.parametrize(
    ("search", "y", "message"),
    [
        (AutoClassifier(), np.ones(150), "only one class"),
        (AutoClassifier(ops.Ridge), LABELS, "end in a classifier"),
        (AutoRegressor(ops.PCA), LABELS, "end in a regressor"),
        (AutoClassifier(ensemble="yes"), LABELS, "ensemble must be"),
    ],
)
def test_a_mistake_is_named(search, y, message):
    with pytest.raises(lalite.LaliteError, match=message):
        search.fit(NUMBERS, y)


def test_the_shortest_time_limit_still_gives_a_model():
    search = AutoClassifier(max_opt_time=1e-3, random_state=0).fit(NUMBERS, LABELS)
    assert search.summary().status.tolist() == ["ok"]
    assert search.predict(NUMBERS).shape == (150,)


@pytest.mark.slow
def test_workers_send_their_fold_models_back():
    search = ran_cleanly(AutoClassifier(n_jobs=2, **QUICK).fit(*labelled_table()))
    assert search.score(*labelled_table(seed=1)) > -0.4


@pytest.mark.slow
def test_an_option_that_hangs_is_cut_off():
    stall = ops.FunctionTransformer(func=lambda X: time.sleep(3600))
    planned = (stall >> ops.KNN) | ops.LR
    search = AutoClassifier(planned, max_eval_time=5, max_evals=2).fit(NUMBERS, LABELS)
    assert sorted(search.summary().status) == ["ok", "timeout"]
