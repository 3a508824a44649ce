"""A trial on a small table runs on one thread, and no trial gets more than the process has."""

import numpy as np
import pytest
from evaluating import evaluator_for
from threadpoolctl import threadpool_info, threadpool_limits

from lalite import ops


def most_threads(*_):
    return max(pool["num_threads"] for pool in threadpool_info())


@pytest.mark.parametrize(
    ("rows", "allowed", "expected"), [(100, 2, 1), (40_000, 2, 2), (40_000, 1, 1)]
)
def test_threads_follow_the_size_of_the_data_and_are_given_back(rows, allowed, expected):
    X, model = np.zeros((rows, 10)), ops.DummyRegressor()
    with threadpool_limits(allowed):
        outcome = evaluator_for(model, X, X[:, 0], most_threads, cv=2).evaluate(model.node)
        assert outcome.score == expected
        assert most_threads() == allowed
