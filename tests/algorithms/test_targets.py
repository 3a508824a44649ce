import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import linear_model
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import KFold, cross_val_score

from lalite import DataError, GridSearch
from lalite.algorithms import targets
from lalite.ops import BoxCoxTarget, LogTarget, NoOp, Ridge

X = np.random.default_rng(0).normal(size=(200, 2))
y = np.exp(5 + X[:, 0] + 0.1 * np.random.default_rng(1).normal(size=200))
ON_LOGS = TransformedTargetRegressor(linear_model.Ridge(), func=np.log, inverse_func=np.exp)


def test_log_target_agrees_with_scikit_learn():
    assert_allclose((LogTarget >> Ridge).fit(X, y).predict(X), ON_LOGS.fit(X, y).predict(X))


def test_a_search_scores_on_the_original_scale():
    planned, scoring = ((NoOp | LogTarget) >> Ridge).freeze_trainable(), "neg_mean_absolute_error"
    search = GridSearch(planned, scoring=scoring, cv=KFold(3), progress=False).fit(X, y)
    expected = cross_val_score(ON_LOGS, X, y, scoring=scoring, cv=KFold(3)).mean()
    assert search.best_score_ == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize(
    "target", [y, np.log(y) ** 2, 1 / np.log(y)], ids=["log", "root", "inverse"]
)
def test_box_cox_finds_scipys_power_in_any_unit(target, unit):
    step = targets.BoxCoxTarget().fit(target * unit)
    assert step.lambda_ == pytest.approx(stats.boxcox(target)[1], abs=1e-4)
    assert_allclose(step.inverse_transform(step.transform(target * unit)), target * unit)


@pytest.mark.parametrize("power", [-1.0, 0.0, 0.5])
def test_the_inverse_is_finite_and_never_falls(power):
    restored = targets.BoxCoxTarget(power).fit(y).inverse_transform(np.linspace(-50, 50, 101))
    assert np.isfinite(restored).all() and (np.diff(restored) >= 0).all()


@pytest.mark.parametrize("step", [LogTarget, BoxCoxTarget], ids=repr)
def test_several_targets_a_constant_and_a_shift(step):
    both = np.column_stack([y, np.full(200, 7.0)])
    predicted = (step >> Ridge).fit(X, both).predict(X)
    assert_allclose(predicted[:, 0], (step >> Ridge).fit(X, y).predict(X))
    assert_allclose(predicted[:, 1], 7)
    assert (step(shift=1) >> Ridge).fit(X, y - y.min()).score(X, y - y.min()) > 0.5


@pytest.mark.parametrize("step", [LogTarget, BoxCoxTarget], ids=repr)
def test_a_target_that_is_not_positive_is_refused(step):
    with pytest.raises(DataError, match="Fix"):
        (step >> Ridge).fit(X, y - y.min())
    with pytest.raises(DataError, match="shift=4"):
        (step(shift=1) >> Ridge).fit(X, y - y.min() - 3)
