import numpy as np
import pandas as pd
import pytest
from scored import random_labels, trees
from sklearn.datasets import load_digits, make_moons

from lalite import ConfigurationError, DataError, diagnose
from lalite.ops import KNN, LR, PCA, DecisionTree, Ridge, StandardScaler


def xor(rows):
    X = np.random.default_rng(0).uniform(-1, 1, (rows, 2))
    return X, X[:, 0] * X[:, 1] > 0


def linear(rows, columns, noise):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    return X, X.sum(axis=1) / np.sqrt(columns) + noise * random.normal(size=rows)


@pytest.mark.parametrize(
    ("model", "data", "options", "verdict"),
    [
        (LR, xor(600), {}, "underfits"),
        (LR, make_moons(300, noise=0.1, random_state=0), {"target": 0.98}, "underfits"),
        (DecisionTree, load_digits(return_X_y=True), {"target": 0.9}, "would gain from more data"),
        (Ridge, linear(200, 100, 0.5), {}, "would gain from more data"),
        (LR, trees(1500), {"scoring": "neg_log_loss"}, "has levelled off"),
        (Ridge, linear(2000, 3, 2.0), {}, "has levelled off"),
    ],
    ids=["xor", "moons", "digits", "wide", "logistic", "noisy"],
)
def test_the_verdict_is_the_one_that_the_problem_was_built_for(model, data, options, verdict):
    assert diagnose(model, *data, **options).verdict == verdict


def test_sizes_double_beside_a_dummy_and_the_model_stays_unfitted():
    (X, y), model = random_labels(400, 2, 0.25), StandardScaler >> KNN(n_neighbors=50)
    found = diagnose(model, pd.DataFrame(X), y, target=0.7)
    assert list(found.curve["rows"]) == [80, 160, 320]
    assert np.allclose(found.curve["baseline"], 1 - y.mean())
    assert model.state == "trainable" and found.verdict in repr(found)


def test_groups_stay_together():
    groups = np.arange(60).repeat(4)
    y = random_labels(60, 1, 0.5)[1][groups]
    curve = diagnose(DecisionTree, groups[:, None], y, 0.9, groups=groups).curve
    assert curve["validation"].max() < 0.7


def test_mistakes_are_explained():
    with pytest.raises(ConfigurationError, match="classifier or a regressor"):
        diagnose(PCA, *trees(100))
    with pytest.raises(ConfigurationError, match="score to reach"):
        diagnose(LR, *trees(100), target="species")
    with pytest.raises(DataError, match="more data"):
        diagnose(LR, *trees(30))
