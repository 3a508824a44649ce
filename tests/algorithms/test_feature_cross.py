import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from lalite import DataError
from lalite.ops import LR, FeatureCross

RIDES = pd.DataFrame(
    {"day": ["Mon", "Mon", "Sun", "Sun", None], "hour": [8, 20, 8, 8, np.nan], "fare": range(5)}
)


def xor(rows, seed):
    X = np.random.default_rng(seed).uniform(-1, 1, (rows, 2))
    return X, (X[:, 0] > 0) ^ (X[:, 1] > 0)


@pytest.mark.parametrize("cross", [FeatureCross(), FeatureCross(n_features=4096)], ids=repr)
def test_a_linear_model_solves_xor(cross):
    assert LR().fit(*xor(2000, 0)).score(*xor(1000, 1)) < 0.65
    assert (cross >> LR).fit(*xor(2000, 0)).score(*xor(1000, 1)) > 0.95


def test_the_four_corners_of_xor_are_enough():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert list((FeatureCross >> LR).fit(X, y).predict(X)) == y


def test_each_seen_combination_has_a_named_column():
    cross = FeatureCross(columns=["day", "hour"])
    table = cross.fit_transform(RIDES)
    assert sparse.issparse(table)
    assert_array_equal(table.toarray(), np.eye(4)[[0, 1, 2, 2, 3]])
    assert list(cross.get_feature_names_out()) == [
        "day=Mon & hour=(-inf, 14]",
        "day=Mon & hour=(14, inf]",
        "day=Sun & hour=(-inf, 14]",
        "day=(missing) & hour=(missing)",
    ]


def test_an_unseen_combination_is_a_row_of_zeros():
    new = pd.DataFrame({"day": ["Sun", "Tue", "Mon"], "hour": [20, 8, 99], "fare": 0})
    table = (
        FeatureCross(columns=["day", "hour"]).fit(RIDES).transform(new.astype({"day": "category"}))
    )
    assert_array_equal(table.toarray(), [[0] * 4, [0] * 4, [0, 1, 0, 0]])


def test_buckets_hold_equal_counts():
    skewed = np.exp(np.random.default_rng(0).normal(size=(1000, 1)) * 3)
    assert_array_equal(FeatureCross(buckets=4).fit_transform(skewed).sum(axis=0), [[250] * 4])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_column_that_is_nearly_all_one_value_is_still_parted(sign):
    values = sign * np.append(np.zeros(980), np.arange(1, 21))[:, None]
    assert sorted(FeatureCross().fit_transform(values).sum(axis=0).A1) == [20, 980]


def test_hashing_spreads_combinations_evenly():
    grid = np.indices((40, 40)).reshape(2, -1).T
    counts = FeatureCross(buckets=40, n_features=16).fit_transform(grid).sum(axis=0)
    assert counts.shape == (1, 16) and 65 < counts.min() <= counts.max() < 135


def test_mistakes_are_explained():
    with pytest.raises(DataError, match=r"FeatureCross names the column 'huor'.*'hour'"):
        FeatureCross(columns=["huor"]).fit(RIDES)
    with pytest.raises(DataError, match="name a few"):
        FeatureCross().fit(np.random.default_rng(0).normal(size=(50, 30)))
