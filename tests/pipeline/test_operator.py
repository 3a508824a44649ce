import copy
import inspect
import pickle
import pydoc

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition, linear_model, preprocessing
from sklearn import pipeline as plain
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import parametrize_with_checks

from lalite import import_from_sklearn_pipeline, make_operator
from lalite.ops import (
    KNN,
    LR,
    PCA,
    Concat,
    FunctionTransformer,
    MinMaxScaler,
    NoOp,
    OneHotEncoder,
    Project,
    StandardScaler,
    Tfidf,
)
from lalite.schemas import Float

X, y = load_iris(return_X_y=True, as_frame=True)


def test_states():
    assert LR.state == (LR | KNN).state == LR(C=Float(1, 2)).state == "planned"
    assert LR(penalty="l1").state == "planned"
    assert LR().state == clone(LR).state == (PCA >> LR).state == "trainable"
    assert (PCA >> LR).fit(X, y).state == "trained"


def test_operands_are_copied_and_never_changed():
    scaler = StandardScaler()
    pipeline = (scaler >> PCA >> scaler >> LR).fit(X, y)
    assert scaler.state == "trainable"
    first, second = (pipeline.named_steps[f"standardscaler-{n}"] for n in (1, 2))
    assert first.mean_ == pytest.approx(X.mean().to_numpy())
    assert second.mean_ == pytest.approx(np.zeros(4), abs=1e-9)


def test_a_pipeline_answers_as_scikit_learns_does():
    ours = (StandardScaler >> PCA(n_components=2) >> LR(C=0.5)).fit(X, y)
    theirs = plain.make_pipeline(
        preprocessing.StandardScaler(), decomposition.PCA(2), linear_model.LogisticRegression(C=0.5)
    ).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))
    assert list(ours.named_steps) == list(theirs.named_steps)
    assert import_from_sklearn_pipeline(theirs).predict(X).tolist() == theirs.predict(X).tolist()


def test_a_union_joins_by_position_and_keeps_names_and_index():
    frame = pd.DataFrame({"a": [1.0, 2.0, 3.0, 4.0]}, index=[3, 0, 2, 1])
    doubled = FunctionTransformer(func=lambda rows: np.asarray(rows) * 2)
    joined = ((NoOp & doubled & MinMaxScaler) >> Concat).fit(frame).transform(frame)
    assert joined.index.tolist() == [3, 0, 2, 1]
    assert joined.to_numpy() == pytest.approx(np.c_[[1, 2, 3, 4], [2, 4, 6, 8], np.arange(4) / 3])
    assert {"noop__a", "minmaxscaler__a"} <= set(joined.columns)


def test_weights_of_zero_and_one_select_rows():
    kept = np.arange(len(y)) % 3 > 0
    weighted = (StandardScaler >> LR(tol=1e-8)).fit(X, y, sample_weight=kept.astype(float))
    selected = (StandardScaler >> LR(tol=1e-8)).fit(X[kept], y[kept])
    assert weighted[-1].coef_ == pytest.approx(selected[-1].coef_, abs=1e-5)


def test_a_frozen_fit_survives_later_fits_and_clone():
    frozen = StandardScaler().fit(X[:50]).freeze_trained()
    trained = clone(frozen >> LR).fit(X, y)
    assert trained[0].mean_ == pytest.approx(X[:50].mean().to_numpy())
    assert (frozen >> NoOp).search_space().size == 1


def test_freezing_tunes_only_what_was_named():
    (case,) = (PCA >> LR(C=Float(1, 2))).freeze_trainable().search_space().to_flat()
    assert list(case) == ["logisticregression__C"]


def test_a_plain_estimator_is_an_operand_and_is_not_tuned():
    pipeline = decomposition.PCA(2) >> NoOp >> linear_model.Ridge()
    assert pipeline.search_space().size == 1
    assert pipeline.get_params()["pca__n_components"] == 2


def test_a_choice_is_set_through_its_step():
    pipeline = (PCA >> (LR | KNN)).set_params(choice=KNN(), choice__n_neighbors=1)
    assert pipeline.fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("twin", [copy.deepcopy, lambda op: pickle.loads(pickle.dumps(op))])
def test_copies_keep_the_fit(twin):
    trained = ((PCA & NoOp) >> Concat >> StandardScaler >> LR).fit(X, y)
    assert twin(trained).predict_proba(X) == pytest.approx(trained.predict_proba(X))


@pytest.mark.parametrize("trained", [True, False])
def test_export_runs_without_lalites_conveniences(trained):
    frame = X.assign(size=np.where(X.iloc[:, 0] > 6, "very long", "short"))
    labels = Project(columns=["size"]) >> (OneHotEncoder & Tfidf) >> Concat
    pipeline = (Project(columns={"type": "number"}) & labels) >> Concat >> PCA >> LR(max_iter=500)
    exported = (pipeline.fit(frame, y) if trained else pipeline).export_to_sklearn_pipeline()
    exported = exported if trained else exported.fit(frame, y)
    assert type(exported) is plain.Pipeline
    expected = pipeline.fit(frame, y).predict_proba(frame)
    assert exported.predict_proba(frame) == pytest.approx(expected, abs=1e-3)


def test_penalty_is_translated_with_no_warning(recwarn):
    coef = LR(penalty="l1", solver="liblinear", C=0.05).fit(X, y == 0).coef_
    assert (coef == 0).any() and not recwarn


def test_help_and_completion_show_hyperparameters_and_constraints():
    shown = pydoc.render_doc(LR, renderer=pydoc.plaintext)
    assert "solver" in shown and "l1 penalty" in shown
    assert {"solver", "C"} <= set(dir(LR)) and "sag" in dir(LR.solver)
    assert inspect.signature(LR(C=2.0)).parameters["C"].default == 2.0


def test_a_users_class_needs_nothing_of_scikit_learn():
    class Shift:
        def __init__(self, by=1):
            self.by = by

        def fit(self, X, y=None):
            return self

        def transform(self, X):
            return X + self.by

    shifted = (make_operator(Shift)(by=2) >> NoOp).fit(X).transform(X)
    assert shifted.equals(X + 2)


@parametrize_with_checks([LR(), StandardScaler(), StandardScaler >> LR])
def test_scikit_learns_own_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    check(estimator)
