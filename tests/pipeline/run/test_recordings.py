import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier

import lalite
from lalite import ConfigurationError, DataError, Hyperopt, make_operator, ops
from lalite.ops import KNN, LR, SVC, NoOp, Platt, Ridge, StandardScaler, Voting, WindowTransformer


def tones(count=24):
    """Noisy recordings of two channels and many lengths, whose class is their pitch."""
    random, y = np.random.default_rng(0), np.array(["low", "high"] * (count // 2))
    times = [np.arange(random.integers(100, 200)) for _ in y]
    pitches = np.where(y == "low", 0.2, 1.5)
    X = [
        np.sin(p * t) + random.normal(0, 0.3, (2, len(t)))
        for p, t in zip(pitches, times, strict=True)
    ]
    return X, y


class MeanAsProbability(ClassifierMixin, BaseEstimator):
    """Reads a window's mean as the probability of class 1."""

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X):
        return np.column_stack([1 - X[:, 0], X[:, 0]])

    def predict(self, X):
        return (X[:, 0] > 0.5).astype(int)


def test_a_hard_vote_counts_windows_and_a_soft_one_weighs_them():
    X = [np.repeat(means, 2)[None] for means in ([0.6, 0.6, 0.0], [0.4, 0.9], [0.1, 0.6])]
    scored = WindowTransformer(window=2, overlap=0) >> make_operator(MeanAsProbability)
    hard, soft = ((scored >> Voting(voting=kind)).fit(X, [0, 1, 0]) for kind in ("hard", "soft"))
    assert hard.predict(X).tolist() == [1, 1, 0]
    assert soft.predict(X).tolist() == [0, 1, 0]
    np.testing.assert_allclose(hard.predict_proba(X)[:, 1], [0.4, 0.65, 0.35])


@pytest.mark.parametrize(
    "pipeline",
    [
        WindowTransformer >> LR >> Voting,
        WindowTransformer >> StandardScaler >> SVC >> Voting,
        WindowTransformer >> LR >> NoOp >> Voting,
        WindowTransformer >> SVC >> Platt >> Voting,
        WindowTransformer >> LR >> Voting >> Platt,
        WindowTransformer >> KNN >> LR >> Voting,
        WindowTransformer >> KNN >> Voting >> LR,
    ],
    ids=repr,
)
def test_one_answer_for_each_recording(pipeline, tmp_path):
    X, y = tones()
    pipeline.fit(X[:16], y[:16])
    assert is_classifier(pipeline)
    assert pipeline.predict(X[16:]).tolist() == y[16:].tolist()
    assert pipeline.score(X[16:], y[16:]) == 1
    lalite.save(pipeline, tmp_path / "model.lalite")
    assert lalite.load(tmp_path / "model.lalite").predict(X[-1:]).tolist() == ["high"]


def test_a_regressor_is_averaged():
    X, y = tones()
    pitch = np.where(y == "low", 0.2, 1.5)
    predicted = (WindowTransformer >> Ridge >> Voting).fit(X, pitch).predict(X)
    np.testing.assert_allclose(predicted, pitch, atol=0.1)


def test_frozen_steps_still_cut_and_merge():
    X, y = tones()
    frozen = (WindowTransformer >> LR).fit(X, y).freeze_trained()
    assert (frozen >> Voting).fit(X, y).predict(X).tolist() == y.tolist()


def test_weights_reach_each_window():
    X, y = tones()
    weight = np.arange(24) < 12
    weighted = (WindowTransformer >> Ridge >> Voting).fit(X, y == "low", sample_weight=weight)
    subset = (WindowTransformer >> Ridge >> Voting).fit(X[:12], y[:12] == "low")
    np.testing.assert_allclose(weighted.predict(X), subset.predict(X), atol=1e-6)


def fingerprints():
    """Each recording has a level of its own and a random label: only a leak can predict it."""
    random = np.random.default_rng(0)
    levels = 100.0 * np.arange(120)[:, None, None]
    return levels + random.normal(size=(120, 1, 64)), random.integers(2, size=120)


def test_no_recording_is_on_both_sides_of_a_searchs_fold():
    planned = WindowTransformer >> KNN(n_neighbors=1) >> Voting
    assert Hyperopt(planned, max_evals=3, random_state=0).fit(*fingerprints()).best_score_ < 0.65


def test_nor_of_a_fold_inside_the_pipeline():
    X, y = fingerprints()
    stacked = (WindowTransformer >> KNN(n_neighbors=1) >> StandardScaler).fit_transform(X, y)
    assert np.mean((stacked[:, 0] > 0) == np.repeat(y, 7)) < 0.65


def test_a_column_of_recordings_keeps_its_index():
    X, _ = tones()
    frame = pd.DataFrame({"signal": X, "note": "x"}, index=100 + np.arange(24))
    windows = (ops.Project(columns=["signal"]) >> WindowTransformer).fit(frame).transform(frame)
    assert windows.index.unique().tolist() == frame.index.tolist()
    assert windows.columns[1] == "channel0_std"


def test_voting_needs_a_predictor():
    with pytest.raises(ConfigurationError, match="none comes before it"):
        (WindowTransformer >> Voting).fit(*tones())


def test_a_search_needs_voting():
    with pytest.raises(ValueError, match="Voting"):
        Hyperopt(WindowTransformer >> LR, max_evals=2).fit(*tones())


def test_text_is_no_recording():
    with pytest.raises(DataError, match="recordings"):
        (WindowTransformer >> LR >> Voting).fit(["one", "two"], [0, 1])


def test_real_recordings_tune_with_no_failed_trial():
    for package in ("seglearn", "xgboost"):
        pytest.importorskip(package)
    from sample_data import exercises

    X, y, person = exercises()
    planned = WindowTransformer >> (KNN | ops.XGBoost(n_estimators=5) | LR) >> Voting
    search = Hyperopt(planned, max_evals=3, cv=2, random_state=0).fit(X, y, groups=person)
    assert set(search.summary().status) <= {"ok", "pruned"}
    assert search.best_score_ > 0.7
