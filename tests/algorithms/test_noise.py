import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scored import trees

from lalite.ops import KNN, GaussianNoise, Ridge, StandardScaler


def test_copies_are_noisy_in_proportion_and_only_in_measurements():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"size": random.normal(0, 50, 1000), "flag": [0, 1] * 500, "town": "Ely"})
    X.loc[0, "size"] = np.nan
    before = X.copy()
    found = GaussianNoise(scale=0.2, copies=2, random_state=0).fit_transform(X, X["flag"])
    pd.testing.assert_frame_equal(X, before)
    pd.testing.assert_frame_equal(found[:1000], X)
    pd.testing.assert_frame_equal(found[2000:].reset_index(drop=True).iloc[:, 1:], X.iloc[:, 1:])
    noise = found["size"].to_numpy()[1000:].reshape(2, -1) - X["size"].to_numpy()
    assert np.isnan(noise).sum() == 2 and np.nanstd(noise) == pytest.approx(10, rel=0.1)


def test_new_rows_get_no_noise():
    X, y = trees(100)
    assert_array_equal(GaussianNoise().fit(X, y).transform(X), X)
    assert (GaussianNoise(scale=5.0) >> KNN(n_neighbors=1)).fit(X, y).score(X, y) == 1


def test_copies_keep_their_rows_target_and_weight():
    X = trees(50)[0]
    weight = np.arange(50) % 3
    twice = (GaussianNoise(scale=0.0) >> Ridge).fit(X, X[:, 0] ** 2, sample_weight=weight)
    once = Ridge().fit(X, X[:, 0] ** 2, sample_weight=2 * weight)
    assert_allclose(twice.predict(X), once.predict(X))


def test_a_seed_repeats_and_no_target_is_needed():
    X = trees(50)[0]
    first, again, other = (
        (GaussianNoise(random_state=seed) >> StandardScaler).fit_transform(X) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)
