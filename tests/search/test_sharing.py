"""Trials share work, and each still scores as if it had been fitted alone."""

import gc
import weakref
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from evaluating import Vandal, Witness, count_calls, evaluator_for, lone_scores, shared_scores
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import preprocessing
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import make_classification, make_regression
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from lalite import make_operator, ops
from lalite import make_pipeline as in_a_row
from lalite.ops import KNN, LR, PCA, Concat, NoOp, Project, Ridge, SelectKBest, StandardScaler

X, y = make_classification(90, 6, n_informative=4, flip_y=0.1, random_state=0)
XR, yr = make_regression(90, 6, noise=10, random_state=0)
NUMBERED = np.column_stack([np.arange(len(X)), X])
FRAME = pd.DataFrame(X.round(1), columns=list("abcdef"), index=np.arange(len(X))[::-1])
HAS_SAMPLERS = find_spec("imblearn") is not None
Watched = make_operator(Witness)

transformers = st.sampled_from(
    [
        NoOp(),
        StandardScaler(),
        StandardScaler(copy=False),
        ops.MinMaxScaler(),
        make_operator(Vandal)(),
        *(PCA(n_components=n) for n in (1, 0.9, None)),
        *(SelectKBest(k=k) for k in (1, "all")),
        Project(columns=[0]),
        KNN(n_neighbors=3),
        KNN(n_neighbors=6),
    ]
)
prefixes = st.recursive(
    transformers,
    lambda inner: st.one_of(
        st.builds(lambda a, b: a >> b, inner, inner),
        st.builds(lambda a, b: (a & b) >> Concat, inner, inner),
    ),
    max_leaves=3,
)
classifiers = st.sampled_from(
    [
        *(LR(C=c) for c in (0.1, 10.0)),
        *(KNN(n_neighbors=k) for k in (2, 5, 9)),
        *(ops.RandomForestClassifier(n_estimators=n, random_state=0) for n in (1, 3)),
        *(ops.GradientBoostingClassifier(n_estimators=n, random_state=0) for n in (1, 3)),
    ]
)
decided = st.builds(
    in_a_row,
    st.sampled_from([NoOp(), ops.RandomUnderSampler(random_state=0)] if HAS_SAMPLERS else [NoOp()]),
    st.sampled_from([LR(), KNN(n_neighbors=2), KNN(n_neighbors=5)]),
    st.sampled_from([ops.Platt(cv=2), ops.Isotonic(cv=2), ops.Platt(cv=3), ops.Threshold(cv=2)]),
)


@st.composite
def overlapping(draw, endings):
    """Pipelines that are put together from a few parts, so that they have much in common."""
    parts = st.sampled_from(draw(st.lists(prefixes, min_size=1, max_size=2)))
    pipelines = st.builds(
        lambda steps, last: in_a_row(*steps, last), st.lists(parts, max_size=2), endings
    )
    return draw(st.lists(pipelines, min_size=3, max_size=5))


def check_random_graphs(trials, data, scoring, notice, cache_bytes):
    before = np.array(data)
    ours = shared_scores(trials, data, y, scoring, notice, cv=2, cache_bytes=cache_bytes)
    np.testing.assert_allclose(ours, lone_scores(trials, data, y, scoring, cv=2), 0, 1e-9)
    np.testing.assert_array_equal(data, before)


random_graphs = given(
    overlapping(classifiers | decided),
    st.sampled_from([X, FRAME]),
    st.sampled_from(["roc_auc", "neg_log_loss", "f1_macro", None]),
    st.booleans(),
    st.sampled_from([10**9, 40_000]),
)
quiet = pytest.mark.filterwarnings("ignore")
test_random_graphs_score_as_they_do_alone = quiet(
    settings(max_examples=8)(random_graphs(check_random_graphs))
)
test_many_random_graphs_score_as_they_do_alone = pytest.mark.slow(
    quiet(settings(max_examples=100)(random_graphs(check_random_graphs)))
)


def test_a_stack_after_a_target_step_learns_the_new_target():
    stack = StandardScaler >> ops.LogTarget >> ops.KNeighborsRegressor
    trials, target = [stack >> Ridge(alpha=alpha) for alpha in (0.1, 1.0)], np.exp(yr / 100)
    ours = shared_scores(trials, XR, target)
    np.testing.assert_allclose(ours, lone_scores(trials, XR, target), 0, 1e-9)


def test_four_calibrators_cost_the_classifier_no_more_fits_than_one(monkeypatch):
    fits, calibrators = (
        count_calls(monkeypatch, LogisticRegression),
        ("Platt", "Isotonic", "AVA", "Temperature"),
    )
    trials = [StandardScaler >> LR >> getattr(ops, name)() for name in calibrators]
    shared_scores(trials[:1], X, y, "neg_brier_score")
    for_one = len(fits)
    shared_scores(trials, X, y, "neg_brier_score")
    assert len(fits) == 2 * for_one > 0


def test_a_prefix_is_fitted_once_for_each_fold_and_on_that_fold_alone():
    Witness.fits.clear()
    trials = [Watched() >> LR(C=c) for c in (0.1, 1.0, 10.0)]
    evaluator = evaluator_for(trials[0], NUMBERED, y)
    for trial in trials:
        assert evaluator.evaluate(trial.node).status == "ok"
    assert Witness.fits == [(0, frozenset(train.tolist())) for train, _ in evaluator.task.folds]


def test_held_out_rows_meet_the_fit_of_their_own_fold():
    class Strict(Witness):
        def fit_transform(self, X, y=None):
            self.fit(X)
            return X

        def transform(self, X):
            assert self.rows_.isdisjoint(X[:, 0].astype(int).tolist())
            return X

    trials = [make_operator(Strict)() >> KNN(n_neighbors=k) for k in (1, 3, 5)]
    assert shared_scores(trials, NUMBERED, y).shape == (3, 3)


def test_a_branch_is_shared_though_the_other_branch_differs():
    Witness.fits.clear()
    trials = [
        (Watched(tag=0) & (Watched(tag=1) >> Watched(tag=n))) >> Concat >> KNN() for n in (2, 3)
    ]
    shared_scores(trials, NUMBERED, y)
    assert sorted(tag for tag, _ in Witness.fits) == [0] * 3 + [1] * 3 + [2] * 3 + [3] * 3


def test_equal_values_of_different_types_are_not_shared():
    Witness.fits.clear()
    shared_scores([Watched(tag=tag) >> KNN() for tag in (1, 1.0, True)], NUMBERED, y)
    assert len(Witness.fits) == 9


def test_two_frozen_fits_of_one_operator_are_told_apart():
    frozen = [PCA(n_components=1).fit(rows).freeze_trained() for rows in (X[:5], X[5:10])]
    trials = [each >> LR() for each in frozen]
    ours = shared_scores(trials, X, y, "neg_log_loss")
    np.testing.assert_allclose(ours, lone_scores(trials, X, y, "neg_log_loss"), 0, 1e-12)
    assert not np.allclose(*ours)


def test_a_step_that_reuses_its_output_buffer_spoils_nothing():
    class Recycler(TransformerMixin, BaseEstimator):
        def fit(self, X, y=None):
            self.buffer_ = np.zeros((100, X.shape[1]))
            return self

        def transform(self, X):
            self.buffer_[: len(X)] = X
            return self.buffer_[: len(X)]

    trials = [make_operator(Recycler)() >> LR(C=c) for c in (0.1, 1.0)]
    theirs = lone_scores([LogisticRegression(C=c) for c in (0.1, 1.0)], X, y, "neg_log_loss")
    np.testing.assert_allclose(shared_scores(trials, X, y, "neg_log_loss"), theirs, 0, 1e-12)


def test_a_scorer_that_writes_into_its_rows_spoils_nothing():
    def careless(estimator, X, y):
        score = estimator.score(X, y)
        X[:], y[:] = 0, 0
        return score

    trials = [StandardScaler >> LR(C=c) for c in (0.1, 1.0)]
    judges = [
        make_pipeline(preprocessing.StandardScaler(), LogisticRegression(C=c)) for c in (0.1, 1)
    ]
    np.testing.assert_array_equal(shared_scores(trials, X, y, careless), lone_scores(judges, X, y))


@pytest.mark.parametrize("cache_bytes", range(10_000, 100_000, 10_000))
def test_a_random_step_is_never_paired_with_what_an_earlier_fit_of_it_made(cache_bytes):
    class Shuffler(TransformerMixin, BaseEstimator):
        def fit(self, X, y=None):
            self.order_ = chance.permutation(X.shape[1])
            return self

        def transform(self, X):
            return X[:, self.order_]

    chance, step = np.random.default_rng(0), make_operator(Shuffler)()
    scalers = [StandardScaler, ops.MinMaxScaler, NoOp, ops.MaxAbsScaler] * 3
    trials = [step >> scaler >> ops.LinearRegression() for scaler in scalers]
    expected = lone_scores([ops.LinearRegression()], XR, yr)[0]
    ours = shared_scores(trials, XR, yr, cache_bytes=cache_bytes)
    np.testing.assert_allclose(ours, np.tile(expected, (len(trials), 1)), 0, 1e-9)


def test_a_cache_of_no_size_shares_nothing(monkeypatch):
    fits = count_calls(monkeypatch, preprocessing.StandardScaler)
    shared_scores([StandardScaler >> LR(C=c) for c in (0.1, 1.0)], X, y, cache_bytes=0)
    assert len(fits) == 6


def test_the_cache_is_freed_with_its_evaluator_and_waits_for_no_collector():
    trials = [(PCA(n_components=n) & NoOp) >> Concat >> KNN(n_neighbors=n) for n in (1, 2)]
    evaluator = evaluator_for(trials[0], X, y)
    gc.disable()
    try:
        for trial in trials:
            evaluator.evaluate(trial.node)
        cache = weakref.ref(evaluator.cache)
        del evaluator
        assert cache() is None
    finally:
        gc.enable()


def test_a_trial_reports_the_cost_of_the_steps_that_it_got_for_nothing():
    evaluator = evaluator_for(LR(), X, y)
    evaluator.evaluate((StandardScaler >> LR(C=1.0)).node)
    for entry in evaluator.cache._entries.values():
        entry.seconds *= 1e6
    assert evaluator.evaluate((StandardScaler >> LR(C=2.0)).node).fit_seconds > 60
