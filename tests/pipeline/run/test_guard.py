"""No step changes the caller's data."""

import numpy as np
import pandas as pd
import pytest
from evaluating import Vandal
from scipy import sparse
from sklearn import pipeline
from sklearn.base import BaseEstimator

from lalite import GridSearch, make_operator, ops
from lalite.ops import LR, Concat, NoOp, Ridge

RNG = np.random.default_rng(0)
X, y = RNG.normal(size=(40, 3)), np.arange(40) % 2
Careless = make_operator(Vandal)


def negated(X):
    X *= -1
    return X


@pytest.mark.parametrize("form", [np.array, pd.DataFrame])
@pytest.mark.parametrize(
    "step",
    [
        Careless(),
        Vandal(),
        pipeline.make_pipeline(Vandal()),
        ops.FunctionTransformer(func=negated),
        ops.StandardScaler(copy=False),
        ops.PCA(copy=False),
        (Careless() & NoOp) >> Concat,
    ],
)
def test_fits_predictions_and_searches_leave_the_data_as_it_was(step, form):
    data, target, planned = form(X.copy()), y.copy(), (NoOp >> step >> Ridge).freeze_trainable()
    GridSearch(planned, cv=2).fit(data, target).predict(data)
    planned.fit(data, target).predict(data)
    np.testing.assert_array_equal(data, X)
    np.testing.assert_array_equal(target, y)


def test_weights_are_kept_too():
    weight = np.arange(40.0)
    (Careless() >> LR).fit(X, y, sample_weight=weight)
    np.testing.assert_array_equal(weight, np.arange(40.0))


def test_one_branch_cannot_spoil_the_other():
    joined = ((Careless() & NoOp) >> Concat).fit_transform(X.copy(), y)
    np.testing.assert_array_equal(joined, np.hstack([X**2, X]))


def test_a_fit_that_writes_does_not_spoil_its_own_transform():
    class Twice(BaseEstimator):
        def fit(self, X, y=None):
            X *= 2
            return self

        def transform(self, X):
            return X

    np.testing.assert_array_equal(make_operator(Twice)().fit_transform(X.copy()), X)


def test_a_sparse_matrix_keeps_the_order_of_its_entries():
    indices = np.tile([2, 1, 0], 40)
    data = sparse.csr_matrix((X.ravel().copy(), indices.copy(), np.arange(41) * 3))
    ops.SVC().fit(data, y).predict(data)
    np.testing.assert_array_equal(data.indices, indices)
