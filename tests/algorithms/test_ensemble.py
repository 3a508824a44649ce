import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from lalite import ConfigurationError, ops
from lalite.algorithms.ensemble import opinion


def test_it_agrees_with_soft_voting():
    X, y = load_iris(return_X_y=True)
    ours = ops.EnsembleClassifier(estimators=[ops.GaussianNB(), ops.KNN()], weights=[3, 1])
    members = [("a", GaussianNB()), ("b", KNeighborsClassifier())]
    theirs = VotingClassifier(members, voting="soft", weights=[3, 1])
    np.testing.assert_allclose(ours.fit(X, y).predict_proba(X), theirs.fit(X, y).predict_proba(X))


def test_it_agrees_with_a_voting_regressor():
    X, y = load_diabetes(return_X_y=True)
    ours = ops.EnsembleRegressor(estimators=[ops.Ridge(), ops.NoOp() >> ops.KNeighborsRegressor()])
    theirs = VotingRegressor([("a", Ridge()), ("b", KNeighborsRegressor())])
    np.testing.assert_allclose(ours.fit(X, y).predict(X), theirs.fit(X, y).predict(X))


@pytest.mark.parametrize(
    ("method", "answers", "shares"),
    [
        ("predict_proba", [[0.25, 0.75]], [0.25, 0, 0.75]),
        ("decision_function", [np.log(3)], [0.25, 0, 0.75]),
        ("predict", ["c"], [0, 0, 1]),
    ],
)
def test_a_class_that_a_member_never_met_has_no_share(method, answers, shares):
    np.testing.assert_allclose(opinion(method, answers, ["a", "c"], np.array([*"abc"])), [shares])


@pytest.mark.parametrize("weights", [[1], [0, 0]])
def test_weights_must_suit_the_members(weights):
    with pytest.raises(ConfigurationError, match="one weight for each"):
        ops.EnsembleRegressor(estimators=[ops.Ridge(), ops.Ridge()], weights=weights).fit(
            np.eye(3), [1.0, 2.0, 3.0]
        )
