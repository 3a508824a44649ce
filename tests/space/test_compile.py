import math
from collections import Counter

import hyperopt
import numpy as np
import pytest
from hyperopt.pyll.stochastic import sample
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, ParameterGrid
from toys import toy

from lalite import make_choice, make_pipeline
from lalite.ops import KNN, LR, PCA, SVC, BaggingClassifier, Concat, DecisionTree, NoOp
from lalite.schemas import AnyOf, Bool, Enum, Float, Int, Not, Null, Object

X, y = load_iris(return_X_y=True)


def grid_of(planned, points=3):
    return list(ParameterGrid(planned.search_space().to_grid(points)))


def test_boolean_or_null_offers_three_values():
    values = [point["a"] for point in grid_of(toy(a=AnyOf([Bool(), Null()])))]
    assert sorted(map(repr, values)) == ["False", "None", "True"]


def test_no_sample_falls_in_a_hole():
    holed = toy(Not(Object(a=Float(0.25, 0.75))), a=Float(0, 1))
    drawn = np.array([op.a for op in holed.search_space().sample(300, random_state=0)])
    assert not ((drawn >= 0.25) & (drawn <= 0.75)).any()
    assert 100 < (drawn < 0.25).sum() < 200


def test_overlapping_cases_give_each_point_once():
    rule = AnyOf([Not(Object(a=Enum(["b"]))), Object(b=Enum(["l2"]))])
    grid = grid_of(toy(rule, a=Enum(["a", "b"]), b=Enum(["l1", "l2"])))
    assert sorted((p["a"], p["b"]) for p in grid) == [("a", "l1"), ("a", "l2"), ("b", "l2")]


def test_steps_with_nothing_to_tune_leave_the_grid_whole():
    assert len(grid_of((PCA & NoOp) >> Concat >> LR)) == len(grid_of(PCA)) * len(grid_of(LR))
    assert grid_of(NoOp) == [{}]


def test_log_ranges_give_plain_values_in_bounds():
    log = {"distribution": "loguniform"}
    space = toy(a=Int(1, 1000, **log), b=Float(1e-5, 100, **log)).search_space()
    expression, rng = space.to_hyperopt(), np.random.default_rng(0)
    points = [*ParameterGrid(space.to_grid()), *(sample(expression, rng) for _ in range(200))]
    for op in [*map(space.decode, points), *space.sample(200, random_state=0)]:
        assert type(op.a) is int and 1 <= op.a <= 1000
        assert type(op.b) is float and 1e-5 <= op.b <= 100
    assert np.log10(space.to_grid()[0]["b"]) == pytest.approx([-5, -1.5, 2])


def test_values_of_different_types_stay_apart():
    grid = grid_of(toy(a=Enum([1, 1.0, True])))
    assert [type(point["a"]) for point in grid] == [int, float, bool]


def test_a_given_domain_is_cut_to_the_legal_range_not_the_usual_one():
    (case,) = LR(C=Float(-1, 1e6)).freeze_trainable().search_space().to_flat()
    assert 1e6 in case["C"] and 1e-9 in case["C"] and 0.0 not in case["C"]


def test_inactive_hyperparameters_are_legal_but_not_tuned():
    assert SVC(kernel="rbf", degree=5).state == "trainable"
    assert not any("degree" in case for case in SVC(kernel="rbf").search_space().to_flat())


def test_options_are_equally_likely_whatever_their_size():
    drawn = (LR | KNN | NoOp).search_space().sample(900, random_state=0)
    assert all(250 < n < 350 for n in Counter(op.node.spec.name for op in drawn).values())


def test_a_repeated_option_counts_once():
    assert (NoOp | NoOp).search_space().size == 1


def test_held_choices_are_searched():
    drawn = BaggingClassifier(estimator=LR | KNN).search_space().sample(20, random_state=0)
    assert {op.estimator.node.spec.name for op in drawn} == {LR.node.spec.name, KNN.node.spec.name}
    assert {op.state for op in drawn} == {"trainable"}


def test_scikit_learn_runs_the_grid():
    planned = (PCA(n_components=Int(1, 2)) | NoOp) >> (KNN(n_neighbors=Enum([1, 9])) | DecisionTree)
    planned = planned.freeze_trainable()
    search = GridSearchCV(planned, planned.search_space().to_grid(), cv=3, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.9
    assert len(search.cv_results_["params"]) == 9


def test_hyperopt_runs_the_nested_form():
    space = ((PCA | NoOp) >> (KNN | DecisionTree)).search_space(X, y)
    trials = hyperopt.Trials()
    best = hyperopt.fmin(
        lambda point: -space.decode(point).fit(X[::2], y[::2]).score(X[1::2], y[1::2]),
        space.to_hyperopt(),
        hyperopt.tpe.suggest,
        max_evals=25,
        trials=trials,
        rstate=np.random.default_rng(0),
        verbose=False,
    )
    assert min(trials.losses()) < -0.9
    assert (
        space.decode(best).node == space.decode(hyperopt.space_eval(space.to_hyperopt(), best)).node
    )


def test_long_and_wide_graphs_compile():
    two = toy(a=Bool())
    assert make_pipeline(*[two] * 1000).search_space().size == 2**1000
    assert make_pipeline(*[two] * 1000).search_space(X, y).size == 2**1000
    wide = make_choice(*(two(b=n) for n in range(100))).search_space()
    assert wide.size == 200
    assert wide.decode(sample(wide.to_hyperopt(), np.random.default_rng(0))).b in range(100)
    assert (PCA >> LR).search_space().size == math.inf
