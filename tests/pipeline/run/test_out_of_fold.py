import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scored import Remembering, random_labels, trees
from sklearn import ensemble, linear_model, neighbors
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold

from lalite import ConfigurationError, ops
from lalite.ops import KNN, LR, SVC, Concat, GaussianNoise, NoOp, Ridge, SelectKBest


@pytest.mark.parametrize("classes", [2, 3])
def test_stacking_agrees_with_scikit_learn(classes):
    (X, y), new = trees(150, classes), trees(50, seed=1)[0]
    bases = [("lr", linear_model.LogisticRegression()), ("knn", neighbors.KNeighborsClassifier())]
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    theirs = ensemble.StackingClassifier(bases, cv=cv, passthrough=True).fit(X, y)
    ours = ((LR & KNN & NoOp) >> Concat >> LR).fit(X, y)
    assert_allclose(ours.predict_proba(new), theirs.predict_proba(new), atol=1e-6)


def test_stacking_regressors_agrees_with_scikit_learn():
    X = trees(100)[0]
    y = X[:, 0] * X[:, 1] + X[:, 2]
    bases = [("ridge", linear_model.Ridge()), ("knn", neighbors.KNeighborsRegressor())]
    cv = KFold(5, shuffle=True, random_state=0)
    theirs = ensemble.StackingRegressor(bases, linear_model.Ridge(), cv=cv).fit(X, y)
    ours = ((Ridge & ops.KNeighborsRegressor) >> Concat >> Ridge).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("before", [NoOp(), GaussianNoise(scale=0.0, copies=2)], ids=repr)
def test_no_row_is_scored_by_a_fit_that_saw_it(before):
    X, y = trees(50)
    pipeline = before >> (Remembering & NoOp) >> Concat
    assert set(pipeline.fit_transform(X, y)[:, 0]) == {0.1}
    assert set(pipeline.transform(X)[:, 0]) == {0.9}


def test_no_group_is_scored_by_a_fit_that_saw_it():
    groups = np.arange(20).repeat(3)
    features = ((Remembering & NoOp) >> Concat).fit_transform(
        groups[:, None], groups % 2, groups=groups
    )
    assert set(features[:, 0]) == {0.1}


@pytest.mark.parametrize("between", [NoOp, ops.LogTarget(shift=1)], ids=repr)
def test_a_selector_upstream_is_refitted(between):
    X, y = random_labels(200, 2000, 0.5)
    features = (SelectKBest(k=20) >> ((between >> Ridge) & NoOp) >> Concat).fit_transform(X, y)
    assert roc_auc_score(y, features[:, 0]) < 0.62


def test_made_up_rows_get_no_flattering_scores():
    pytest.importorskip("imblearn")
    X, y = random_labels(400, 10, 0.15)
    features = (ops.SMOTE(random_state=0) >> (KNN & NoOp) >> Concat).fit_transform(X, y)
    assert abs(features[400:, 0].mean() - features[:400][y == 0, 0].mean()) < 0.12


def test_columns_are_named_by_step_and_class():
    X, y = trees(60, 3)
    frame = pd.DataFrame(X[:, :1], columns=["a"], index=np.arange(60)[::-1])
    model = (SVC & NoOp) >> Concat
    features = model.fit_transform(frame, y)
    assert list(features.columns) == ["svc_ash", "svc_birch", "svc_cedar", "a"]
    assert list(model.get_feature_names_out()) == list(features.columns)
    assert features.index.equals(frame.index)


def test_a_predictor_in_the_middle_may_do_without_weights():
    X, y = trees(100)
    model = ((KNN & NoOp) >> Concat >> LR).fit(X, y, sample_weight=np.where(y == "ash", 1, 50))
    assert (model.predict(X) == "birch").mean() > 0.75


def test_clusters_keep_their_numbers_between_training_and_serving():
    X, y = trees(100)
    model = (ops.GaussianMixture(n_components=3, random_state=0) & NoOp) >> Concat
    assert_array_equal(model.fit_transform(X, y), model.transform(X))


def test_a_step_that_cannot_answer_for_new_rows_must_be_last():
    with pytest.raises(ConfigurationError, match="no step can follow"):
        (ops.DBSCAN >> LR).fit(*trees(30))


def test_several_targets_give_a_column_each():
    X = trees(40)[0]
    pipeline = GaussianNoise >> (Ridge & NoOp) >> Concat
    assert pipeline.fit_transform(X, X[:, :2]).shape == (80, 6)
