"""The cache keeps to its bound, and knows what its values weigh."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_extraction.text import CountVectorizer

from lalite import RandomSearch, ops
from lalite.pipeline.run.cache import Cache, size_of
from lalite.schemas import Float

MB = 10**6


def megabyte():
    return np.zeros(MB, dtype="uint8")


def hits_in_a_turn(cache, keys):
    cache.next_turn()
    hits = [key for key in keys if cache.get(key) is not None or cache.put(key, megabyte())]
    assert cache.size <= cache.bound
    return hits


def test_folds_that_fit_stay_when_not_all_do():
    cache = Cache(3.5 * MB)
    assert [hits_in_a_turn(cache, "abcde") for _ in range(3)] == [[], [*"abc"], [*"abc"]]


def test_what_is_no_longer_used_makes_room():
    cache = Cache(2.5 * MB)
    hits_in_a_turn(cache, "ab")
    assert [hits_in_a_turn(cache, "cd") for _ in range(3)] == [[], [], [*"cd"]]


def test_a_value_over_the_bound_evicts_nothing():
    cache = Cache(1.5 * MB)
    cache.put("small", megabyte())
    cache.release("small")
    cache.put("large", [megabyte(), megabyte()])
    assert cache.get("large") is None
    assert cache.get("small") is not None


def test_a_value_that_grows_past_the_bound_leaves():
    cache, value = Cache(1.5 * MB), [megabyte()]
    cache.put("list", value)
    cache.may_grow("list")
    value.append(megabyte())
    cache.next_turn()
    assert (cache.get("list"), cache.size) == (None, 0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.zeros((1000, 100))[:, :1],
        lambda: sparse.random(1000, 1000, 0.05, format="csr", random_state=0),
        lambda: pd.DataFrame(
            {"a": np.zeros(9000), "b": pd.Series([f"{i:50}" for i in range(9000)], dtype=object)}
        ),
        lambda: [np.zeros(1000) for _ in range(500)],
        lambda: CountVectorizer().fit([f"word{i}" for i in range(5000)]),
    ],
)
def test_sizes_are_near_what_python_allocated(make):
    make()
    tracemalloc.start()
    value = make()
    allocated = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert size_of(value) == pytest.approx(allocated, rel=0.25)


def test_a_forest_weighs_what_its_nodes_do():
    X = np.random.default_rng(0).random((500, 2))
    forest = ExtraTreesRegressor(40, random_state=0).fit(X, X[:, 0])
    nodes = sum(tree.tree_.node_count for tree in forest)
    assert size_of(forest) == pytest.approx(nodes * (64 + 8), rel=0.25)


@pytest.mark.parametrize(
    ("rows", "trials"),
    [
        (20_000, 12),
        pytest.param(10_000, 1000, marks=pytest.mark.slow),
        pytest.param(10**6, 4, marks=pytest.mark.slow),
    ],
)
def test_a_search_stays_within_the_bound_and_six_times_the_data(rows, trials):
    X = np.random.default_rng(0).normal(size=(rows, 20))
    planned = ops.StandardScaler >> ops.PCA(n_components=Float(0.5, 0.999)) >> ops.Ridge
    bound, y = 5 * X.nbytes, X.sum(axis=1)
    search = RandomSearch(planned.freeze_trainable(), cache_mb=bound / 2**20, random_state=0)
    search.set_params(max_evals=2).fit(X[:100], y[:100])
    tracemalloc.start()
    search.set_params(max_evals=trials).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert bound < peak < bound + 6 * X.nbytes + trials * 20_000
