import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scored import trees
from sklearn import linear_model
from sklearn.base import BaseEstimator, RegressorMixin

import lalite
from lalite import ConfigurationError, DataError, GridSearch
from lalite.ops import (
    LR,
    MLP,
    Checkpointed,
    GaussianNB,
    IncrementalPCA,
    Platt,
    Project,
    SGDClassifier,
    StandardScaler,
)
from lalite.schemas import Enum

X, y = trees(330, 3)


def batches():
    return ((X[first : first + 50], y[first : first + 50]) for first in range(0, len(X), 50))


class Tally(RegressorMixin, BaseEstimator):
    """Keeps the targets that it was shown, and scores best after 300 of them."""

    def fit(self, X, y):
        return self.partial_fit(X, y)

    def partial_fit(self, X, y):
        self.shown_ = np.append(getattr(self, "shown_", []), y)
        return self

    def predict(self, X):
        return np.zeros(len(X))

    def score(self, X, y):
        return -abs(len(self.shown_) - 300)


@pytest.mark.parametrize(("rows", "batch_size"), [(330, 64), (330, 7), (45, 1000)])
def test_it_shows_the_same_number_of_examples_whatever_the_sizes(rows, batch_size):
    model = Checkpointed(Tally(), examples=1000, checkpoints=3, batch_size=batch_size)
    model.fit(X[:rows], np.arange(rows))
    assert [entry["examples"] for entry in model.history_] == [334, 667, 1000]
    assert set(np.bincount(model.shown_.astype(int))) == {1000 // rows, 1000 // rows + 1}


@pytest.mark.parametrize("stream", [batches, list(batches())], ids=["function", "list"])
def test_a_stream_trains_as_a_loop_of_partial_fit_does(stream):
    expected = linear_model.SGDClassifier(random_state=0)
    for rows in [*batches(), *batches()]:
        expected.partial_fit(*rows, classes=np.unique(y))
    model = Checkpointed(SGDClassifier(), examples=660, checkpoints=2).fit(stream)
    assert_array_equal(model.coef_, expected.coef_)
    assert_array_equal(model.predict(X), expected.predict(X))


def test_a_class_that_comes_late_in_a_stream_is_known():
    stream = [(X[y == label], y[y == label]) for label in np.unique(y)]
    model = Checkpointed(GaussianNB()).fit(stream)
    assert_allclose(model.predict_proba(X), GaussianNB().fit(X, y).predict_proba(X), atol=1e-6)


@pytest.mark.parametrize(
    "data", [(X, y), (sparse.csr_matrix(X), y), (batches,)], ids=["rows", "sparse", "stream"]
)
@pytest.mark.parametrize("estimator", [SGDClassifier(), MLP(hidden_layer_sizes=(4,))], ids=repr)
def test_a_resumed_run_equals_an_unbroken_one(estimator, data, tmp_path):
    model = Checkpointed(estimator, tmp_path, examples=800, checkpoints=3, batch_size=64)
    expected = model.fit(*data).predict(X), getattr(model, "coefs_", None) or [model.coef_]
    first, *later = map(Path, model.checkpoints_)
    written = first.stat().st_mtime_ns
    for file in later:
        file.unlink()
    model.fit(*data)
    assert first.stat().st_mtime_ns == written
    assert_array_equal(model.predict(X), expected[0])
    assert_array_equal((getattr(model, "coefs_", None) or [model.coef_])[0], expected[1][0])


KILLED = """
import os, signal, sys
from lalite.ops import Checkpointed, SGDClassifier
from scored import trees

X, y = trees(330, 3)

def batches():
    for first in range(0, len(X), 50):
        if os.path.isdir(sys.argv[1]) and len(os.listdir(sys.argv[1])) == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        yield X[first : first + 50], y[first : first + 50]

Checkpointed(SGDClassifier(), sys.argv[1], examples=2000, checkpoints=5).fit(batches)
"""


@pytest.mark.slow
def test_a_killed_process_is_resumed_by_another(tmp_path):
    ended = subprocess.run([sys.executable, "-c", KILLED, tmp_path], cwd=Path(__file__).parents[1])
    left = {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}
    assert ended.returncode == -9 and len(left) == 2
    unbroken = Checkpointed(SGDClassifier(), examples=2000, checkpoints=5)
    resumed = unbroken(path=tmp_path).fit(batches)
    assert_array_equal(resumed.coef_, unbroken.fit(batches).coef_)
    assert len(list(tmp_path.iterdir())) == 5
    assert left == {file: file.stat().st_mtime_ns for file in left}


def test_a_damaged_checkpoint_is_passed_over(tmp_path):
    model = Checkpointed(SGDClassifier(), tmp_path, checkpoints=2).fit(X, y)
    expected, last = model.coef_, Path(model.checkpoints_[-1])
    last.write_bytes(last.read_bytes()[:200])
    with pytest.warns(UserWarning, match="earlier checkpoint"):
        assert_array_equal(model.fit(X, y).coef_, expected)


def test_other_data_or_settings_never_resume_a_run(tmp_path):
    model = Checkpointed(SGDClassifier(), checkpoints=1)
    model(path=tmp_path).fit(X, y)
    moved = np.vstack([X[:-1], X[-1] + 9])
    for other, rows in [(model, moved), (model(estimator=SGDClassifier(alpha=0.1)), X)]:
        assert_array_equal(other(path=tmp_path).fit(rows, y).coef_, other().fit(rows, y).coef_)
    assert len(list(tmp_path.iterdir())) == 3


def test_it_stops_early_and_keeps_the_best_even_when_resumed(tmp_path):
    model = Checkpointed(Tally(), tmp_path, examples=1000, patience=2)
    for _ in range(2):
        model.fit(X, np.arange(330), validation=(X[:5], np.arange(5)))
        assert model.examples_seen_ == 500 and len(model.shown_) == 300
        Path(model.checkpoints_[-1]).unlink()


def test_held_out_rows_are_never_shown():
    model = Checkpointed(Tally(), examples=2000, checkpoints=1, validation_fraction=0.2)
    assert len(set(model.fit(X, np.arange(330)).shown_)) == 264


def test_it_goes_on_from_a_chosen_checkpoint_with_new_data(tmp_path):
    chosen = Checkpointed(SGDClassifier(), tmp_path, checkpoints=3).fit(batches).checkpoints_[1]
    expected, new = lalite.load(chosen).estimator_, trees(40, 2, seed=1)
    expected.set_params(alpha=0.01).partial_fit(*new)
    model = Checkpointed(SGDClassifier(alpha=0.01), tmp_path, checkpoints=1, start_from=chosen)
    assert_array_equal(model.fit([new]).coef_, expected.coef_)
    assert model.examples_seen_ == 220 + 40


def test_a_stored_checkpoint_can_be_continued():
    stored = Path(__file__).with_name("checkpoint-1.lalite")  # GaussianNB, after the first 100 rows
    model = Checkpointed(GaussianNB(), start_from=stored).fit(X[100:], y[100:])
    assert model.examples_seen_ == 330
    assert_allclose(model.theta_, GaussianNB().fit(X, y).theta_)


def test_steps_before_it_prepare_the_stream_and_the_validation_rows():
    frame = pd.DataFrame(X * 100 + 500, columns=list("abcd")).assign(id="row")
    scaler = StandardScaler().fit(frame[list("abcd")]).freeze_trained()
    model = Project(drop_columns=["id"]) >> scaler >> Checkpointed(GaussianNB(), checkpoints=1)
    model.fit([(frame[:200], y[:200])], validation=(frame[200:], y[200:]))
    assert model[-1].history_[0]["score"] == model.score(frame[200:], y[200:]) > 0.6


def test_it_composes_and_tunes_like_any_other_step(tmp_path):
    reduced = Checkpointed(IncrementalPCA(n_components=3), checkpoints=2)
    last = Checkpointed(SGDClassifier(alpha=Enum([0.01, 0.1])), checkpoints=2)
    planned = (reduced >> last >> Platt).freeze_trainable()
    search = GridSearch(planned, cv=2, progress=False).fit(X, y)
    assert len(search.summary()) == 2 and search.best_score_ > 0.45
    lalite.save(search, tmp_path / "model")
    assert_array_equal(lalite.load(tmp_path / "model").predict(X), search.predict(X))


def test_mistakes_are_explained():
    with pytest.raises(ConfigurationError, match="partial_fit"):
        Checkpointed(LR()).fit(X, y)
    with pytest.raises(DataError, match="only once"):
        Checkpointed().fit(batches())
    used_up = batches()
    with pytest.raises(DataError, match="each time it is called"):
        Checkpointed().fit(lambda: used_up)
    with pytest.raises(ConfigurationError, match="freeze_trained"):
        (StandardScaler >> Checkpointed).fit(batches)
    with pytest.raises(ConfigurationError, match="cannot split a stream"):
        Checkpointed(validation_fraction=0.1).fit(batches)
