import numpy as np
import pytest

from lalite import ops
from lalite.pipeline.run.batch import Batch
from lalite.schemas import Float
from lalite.search.auto.selection import select
from lalite.search.auto.sizes import one_fold, subsample
from lalite.search.auto.starts import Start, nearest
from lalite.search.scoring import scorer_for
from lalite.search.task import Task

rng = np.random.default_rng(0)


def selected(y, opinions):
    rows = np.arange(len(y))
    scorer = scorer_for("neg_root_mean_squared_error", ops.Ridge.node)
    return select(Task(Batch.of(y[:, None], y), [(rows, rows)], scorer, 0), opinions, None)


def test_selection_finds_the_mix_whose_errors_cancel():
    y, error, noise = rng.normal(size=(3, 500))
    weights, score = selected(y, [y + error, y - 2 * error, noise])
    np.testing.assert_allclose(weights, [2 / 3, 1 / 3, 0])
    assert score == pytest.approx(0, abs=1e-12)


def test_selection_among_noise_promises_no_gain():
    y, *opinions = rng.normal(size=(201, 100))
    weights, score = selected(y, opinions)
    assert np.sqrt(np.mean((y - weights @ opinions) ** 2)) < 0.9 * y.std()
    assert -score > 0.95 * y.std()


def test_a_subsample_keeps_proportions_and_rare_classes():
    labels = rng.permutation(np.repeat([0, 1, 2, 3], [7000, 1, 2998, 1]))
    counts = np.bincount(labels[subsample(np.arange(10_000), 100, labels, seed=0)])
    np.testing.assert_allclose(counts, [70, 1, 30, 1], atol=1)
    assert counts.min() == 1


def test_one_fold_holds_out_few_of_very_many_rows():
    ((train, test),) = one_fold(Batch.of(np.zeros((600_000, 1)), np.arange(600_000) % 4), True, 0)
    assert np.bincount(test % 4).tolist() == [5000] * 4
    assert len(np.union1d(train, test)) == len(train) + len(test) == 600_000


def test_a_start_is_moved_into_the_space():
    planned = (ops.NoOp | ops.StandardScaler) >> (ops.KNN | ops.LR(C=Float(2.0, 5.0)))
    space = planned.search_space()
    point = nearest(space.form, Start("LogisticRegression", ("StandardScaler",), {"C": 1.0}))
    found = space.decode(point)
    assert list(found.named_steps) == ["standardscaler", "logisticregression"]
    assert found[-1].C == 2.0
