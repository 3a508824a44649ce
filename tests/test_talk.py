"""The examples of the talk "Type-Driven Automated Learning with Lale" (Hirzel et al., 2019)."""

from itertools import product

import jsonschema
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from toys import toy

from lalite import HyperoptClassifier, make_operator, make_pipeline, to_graphviz
from lalite.ops import J48, KNN, LR, PCA, Concat, DecisionTree, MinMaxScaler, Tfidf
from lalite.schemas import AnyOf, Bool, Enum, Float, Not, Object

train_X, test_X, train_y, test_y = train_test_split(
    *load_breast_cancer(return_X_y=True), random_state=0
)


def test_manual_pipelines_agree_in_both_notations():
    plain = make_pipeline(
        PCA(svd_solver="full", n_components=0.3), LR(solver="liblinear", penalty="l1")
    )
    piped = PCA(PCA.svd_solver.full, n_components=0.3) >> LR(LR.solver.liblinear, LR.penalty.l1)
    assert plain.node == piped.node
    assert accuracy_score(test_y, piped.fit(train_X, train_y).predict(test_X)) > 0.85
    assert "liblinear" in to_graphviz(piped).source


def test_combinators():
    planned = (PCA & MinMaxScaler) >> Concat >> (KNN | DecisionTree)
    assert planned.auto_configure(train_X, train_y, max_evals=2).score(test_X, test_y) > 0.85


def test_a_broken_constraint_is_caught_before_any_fit():
    with pytest.raises(jsonschema.ValidationError, match="sag solver"):
        Tfidf >> LR(LR.solver.sag, LR.penalty.l1)


def test_customizing_a_schema():
    MyLR = make_operator(LogisticRegression).customize_schema(
        relevantToOptimizer=["solver", "penalty", "C"],
        solver=Enum(
            desc="Algorithm for optimization problem.",
            values=["newton-cg", "lbfgs", "liblinear", "sag", "saga"],
            default="liblinear",
        ),
        penalty=Enum(desc="Norm used in the penalization.", values=["l1", "l2"], default="l2"),
        C=Float(
            min=0.0,
            exclusiveMin=True,
            minForOptimizer=0.03125,
            maxForOptimizer=32768,
            distribution="loguniform",
            default=1.0,
        ),
    )
    assert MyLR().fit(train_X, train_y).export_to_sklearn_pipeline()[-1].solver == "liblinear"
    drawn = MyLR.search_space().sample(100, random_state=0)
    assert all(0.03125 <= op.C <= 32768 for op in drawn)
    assert len({(op.solver, op.penalty) for op in drawn}) == 7


def test_automated_search():
    best_found = HyperoptClassifier(PCA >> (J48 | LR), max_evals=5).fit(train_X, train_y)
    assert accuracy_score(test_y, best_found.predict(test_X)) > 0.85
    assert "choice" not in to_graphviz(best_found).source


def test_the_toy_schemas_give_eight_flat_cases_that_cover_the_talks_set():
    share = Float(0, 1, exclusiveMin=True, exclusiveMax=True)
    pca = toy(a=AnyOf([share, Enum(["mle"])]))
    j48 = toy(AnyOf([Not(Object(a=Enum([True]))), Object(b=Enum([0.25]))]), a=Bool(), b=share)
    lr = toy(
        AnyOf([Not(Object(a=Enum(["sag", "lbfgs"]))), Object(b=Enum(["l2"]))]),
        a=Enum(["linear", "sag", "lbfgs"]),
        b=Enum(["l1", "l2"]),
    )
    cases = (pca >> (j48 | lr)).search_space().to_flat()
    assert len(cases) == 8

    firsts, seconds = [False, True, "linear", "sag", "lbfgs"], [0.1, 0.25, "l1", "l2"]
    covered = [
        (n, a, b)
        for n, a, b in product([0.0, 0.5, "mle"], firsts, seconds)
        for case in cases
        if n in case["toy__a"] and a in case["choice__a"] and b in case["choice__b"]
    ]
    pairs = [(False, 0.1), (False, 0.25), (True, 0.25), ("linear", "l1")]
    pairs += [(solver, "l2") for solver in ("linear", "sag", "lbfgs")]
    assert covered == [(n, *pair) for n in (0.5, "mle") for pair in pairs]
