"""Each mistake gets a few lines that name its cause and a fix."""

import pickle

import jsonschema
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge as PlainRidge
from toys import toy

from lalite import GridSearch, Hyperopt, LaliteError, make_pipeline
from lalite.ops import KNN, LR, PCA, Concat, LogTarget, NoOp, Project, Ridge, StandardScaler
from lalite.schemas import Enum, Float, Int, Not, Object

X, y = load_iris(return_X_y=True)


def nested(depth):
    graph = NoOp
    for _ in range(depth):
        graph = (graph | PCA) >> NoOp
    return graph


def contradictory():
    return toy(Object(a=Enum([1])), Not(Object(a=Enum([1]))), a=Int(0, 3))


MISTAKES = {
    "misspelt name": (lambda: LR(solvr="sag"), "Did you mean 'solver'?"),
    "misspelt value": (lambda: LR(solver="lbgfs"), "Did you mean 'lbfgs'?"),
    "misspelt attribute": (lambda: LR.solver.sagg, "Did you mean 'sag"),
    "negative": (lambda: LR(C=-1), "C must be a number > 0"),
    "nan": (lambda: LR(C=float("nan")), "C must be a number > 0"),
    "text for a number": (lambda: LR(C="1"), "Fix: C=1"),
    "float for an integer": (lambda: KNN(n_neighbors=3.0), "Fix: n_neighbors=3."),
    "list for a value": (lambda: LR(C=[1, 2]), "C=Enum([1, 2])"),
    "misspelt domain": (lambda: LR(solver=Enum(["saga", "lbgfs"])), "Did you mean 'lbfgs'?"),
    "kind as a name": (lambda: Project(columns="number").fit(X), "{'type': 'number'}"),
    "late target step": (lambda: (Ridge >> LogTarget).fit(X, y), "put it first"),
    "empty domain": (lambda: LR(C=Float(-2, -1)), "holds no legal value"),
    "no Concat": (lambda: (PCA & NoOp) >> LR, "(PCA() & NoOp()) >> Concat >> LogisticRegression"),
    "precedence": (lambda: PCA & NoOp >> Concat >> LR, "add brackets: (PCA() & NoOp()) >> Concat"),
    "or": (lambda: LR or KNN, "write a | b"),
    "open choice": (lambda: (PCA >> (LR | KNN)).fit(X, y), "let a search choose"),
    "open domain": (lambda: LR(C=Float(1, 2)).fit(X, y), "leaves C open"),
    "valid once tuned": (lambda: LR(penalty="l1").fit(X, y), "solver='liblinear' or 'saga'"),
    "not fitted": (lambda: (PCA >> LR).predict(X), "call fit(X, y) first"),
    "fit on an entry": (lambda: LR.fit(X, y), "write LogisticRegression()"),
    "set_params on an entry": (lambda: LR.set_params(C=2), "write LogisticRegression()"),
    "plain class": (lambda: PCA >> PlainRidge, "make_operator(Ridge)"),
    "unknown fit argument": (lambda: LR().fit(X, y, sample_weights=y), "'sample_weight'?"),
    "weights ignored": (lambda: (PCA >> KNN).fit(X, y, sample_weight=y), "cannot take sample_w"),
    "scoring": (lambda: Hyperopt(LR, scoring="acuracy").fit(X, y), "Did you mean 'accuracy'?"),
    "contradiction": (lambda: contradictory().search_space(), "contradictory"),
    "inexpressible": (
        lambda: toy({"patternProperties": {"a": {"const": 1}}}, a=Int(0, 3)).search_space(),
        "cannot express 'patternProperties'",
    ),
    "unbounded": (lambda: toy(a=Float(0)).search_space(), "maxForOptimizer"),
    "huge grid": (
        lambda: GridSearch(make_pipeline(*[toy(a=Int(1, 3))] * 13, KNN().freeze_trainable())).fit(
            X, y
        ),
        "1,594,323 points",
    ),
    "nesting": (lambda: nested(30), "more than 50 levels"),
    "wrong step": (
        lambda: (StandardScaler >> LR).set_params(scaler__copy=True),
        "'standardscaler'",
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_explained_in_a_few_lines(name):
    mistake, advice = MISTAKES[name]
    with pytest.raises(LaliteError) as raised:
        mistake()
    assert advice in str(raised.value)
    assert len(str(raised.value).splitlines()) <= 4


def test_a_broken_constraint_is_a_validation_error_and_a_value_error():
    with pytest.raises(jsonschema.ValidationError) as raised:
        LR(LR.solver.sag, LR.penalty.l1)
    assert isinstance(raised.value, ValueError)
    assert raised.value.message == (
        "Invalid configuration for LogisticRegression(penalty='l1', solver='sag') due to "
        "constraint:\nthe sag solver does not support the l1 penalty.\n"
        "Fix: penalty='l2', or solver='liblinear' or 'saga'."
    )
    assert pickle.loads(pickle.dumps(raised.value)).message == raised.value.message


def test_scikit_learn_recognises_an_unfitted_operator():
    with pytest.raises(NotFittedError):
        LR().predict(X)
