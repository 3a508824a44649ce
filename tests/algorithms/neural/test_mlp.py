import numpy as np
import pytest
from sklearn.datasets import load_diabetes, make_moons
from sklearn.utils.estimator_checks import check_estimator

import lalite
from lalite import ConfigurationError, Hyperopt, ops
from lalite.algorithms.neural.mlp import TorchMLP, TorchMLPRegressor

torch = pytest.importorskip("torch")
pytest.importorskip("skorch")

X, y = make_moons(300, noise=0.15, random_state=0)


@pytest.mark.parametrize(
    "options", [{}, {"batch_norm": True}, {"optimizer": "sgd", "learning_rate": 0.1}], ids=str
)
def test_it_learns_a_curved_border(options, tmp_path):
    labels = np.array(["lower", "upper"])[y]
    network = ops.TorchMLP(max_epochs=30, batch_size=32, random_state=0, **options)
    pipeline = (ops.StandardScaler >> network).fit(X[:200], labels[:200])
    assert pipeline.score(X[200:], labels[200:]) > 0.93
    lalite.save(pipeline, tmp_path / "model.lalite")
    loaded = lalite.load(tmp_path / "model.lalite")
    np.testing.assert_array_equal(loaded.predict_proba(X), pipeline.predict_proba(X))


def test_regression_does_not_depend_on_the_targets_scale():
    X, y = load_diabetes(return_X_y=True)
    pipeline = ops.StandardScaler >> ops.TorchMLPRegressor(random_state=0)
    plain = pipeline.fit(X[:300], y[:300]).predict(X[300:])
    assert pipeline.score(X[300:], y[300:]) > 0.4
    scaled = pipeline.fit(X[:300], 1e9 + 1e6 * y[:300]).predict(X[300:])
    np.testing.assert_allclose((scaled - 1e9) / 1e6, plain, rtol=1e-3)


def test_early_stopping_keeps_the_best_epoch():
    noise = np.random.default_rng(0).integers(2, size=300)
    stopped = TorchMLP(patience=3, random_state=0).fit(X, noise)
    best = np.argmin(stopped.history_["valid_loss"]) + 1
    assert stopped.n_iter_ == best + 3
    cut_short = TorchMLP(max_epochs=best, random_state=0).fit(X, noise)
    np.testing.assert_array_equal(stopped.predict_proba(X), cut_short.predict_proba(X))


def test_early_stopping_holds_out_whole_groups():
    # Each group is one point ten times over, with a random label: only a leak can predict it.
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 10)
    X, y = random.normal(size=(100, 30))[groups], random.integers(2, size=100)[groups]
    network = TorchMLP(max_epochs=8, random_state=0)
    assert min(network.fit(X, y).history_["valid_loss"]) < 0.2
    assert min(network.fit(X, y, groups=groups).history_["valid_loss"]) > 0.5


def test_the_rate_decays():
    options = {
        "dropout": 0,
        "early_stopping": False,
        "learning_rate_decay": 1e-6,
        "random_state": 0,
    }
    first, later = (TorchMLP(max_epochs=n, **options).fit(X, y).predict_proba(X) for n in (1, 5))
    np.testing.assert_allclose(first, later, atol=1e-4)


def test_weights_shift_the_probabilities():
    network = TorchMLP(max_epochs=30, early_stopping=False, dropout=0, random_state=0)
    network.fit(np.zeros((300, 1)), y, sample_weight=1 + 3 * y)
    assert network.predict_proba([[0]])[0, 1] == pytest.approx(0.8, abs=0.03)


def test_a_seed_settles_the_fit_and_the_callers_random_numbers_are_left_alone():
    before = torch.get_rng_state()
    fits = [TorchMLP(max_epochs=2, random_state=s).fit(X, y).predict_proba(X) for s in (0, 0, 1)]
    assert np.array_equal(fits[0], fits[1])
    assert not np.array_equal(fits[0], fits[2])
    assert torch.equal(torch.get_rng_state(), before)


def test_batch_normalisation_survives_a_last_lone_row():
    assert TorchMLP(batch_norm=True, batch_size=2, max_epochs=1).fit(X[:5], y[:5]).n_iter_ == 1
    with pytest.raises(ConfigurationError, match="at least two rows"):
        ops.TorchMLP(batch_norm=True, batch_size=1)


def test_ctrl_c_stops_the_program_and_not_only_the_training():
    from lalite.algorithms.neural.training import Training, train_network

    class Interrupted(torch.nn.Linear):
        def forward(self, X):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_network(lambda: Interrupted(2, 2), X, X, loss="MSELoss", settings=Training())


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_named(device):
    with pytest.raises(ConfigurationError, match=f"device='{device}'.*\nFix: device='cpu'"):
        TorchMLP(device=device).fit(X, y)


def test_progress_is_shown_on_request(capsys):
    TorchMLP(max_epochs=2).fit(X, y)
    assert capsys.readouterr() == ("", "")
    TorchMLP(max_epochs=2, progress=True).fit(X, y)
    assert "Training" in capsys.readouterr().err


def test_it_tunes_with_no_failed_trial():
    planned = ops.StandardScaler >> ops.TorchMLP(max_epochs=5)
    search = Hyperopt(planned, max_evals=8, cv=2, random_state=0).fit(X, y)
    assert set(search.summary().status) <= {"ok", "pruned"}
    assert search.best_score_ > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("kind", [TorchMLP, TorchMLPRegressor])
def test_it_is_a_scikit_learn_estimator(kind):
    excused = {"check_sample_weight_equivalence_on_dense_data": "repeated rows change the batches"}
    check_estimator(kind(max_epochs=20), expected_failed_checks=excused, on_skip=None)
