"""Spaces shaped by the data hold all that can run, and nothing else."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from sklearn import pipeline as plain
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.model_selection import ParameterGrid
from tables import SOURCES, careless, table

from lalite import DataError, GridSearch, make_choice, make_pipeline
from lalite.ops import (
    KNN,
    LR,
    PCA,
    SVC,
    BaggingClassifier,
    Concat,
    GaussianNB,
    HistGradientBoostingClassifier,
    MinMaxScaler,
    MultinomialNB,
    NoOp,
    OneHotEncoder,
    OneVsRestClassifier,
    OrdinalEncoder,
    Platt,
    Project,
    SelectKBest,
    SGDClassifier,
    SimpleImputer,
    StandardScaler,
)
from lalite.schemas import Enum, Int

pytestmark = pytest.mark.filterwarnings("ignore")
iris = load_iris(return_X_y=True)
cancer = load_breast_cancer(return_X_y=True)


def configurations(space):
    return [space.decode(point) for point in ParameterGrid(space.to_grid(100))]


def shapes(planned, *data, **options):
    space = planned.freeze_trainable().search_space(*data, **options)
    return {repr(op).replace("().freeze_trainable()", "") for op in configurations(space)}


def test_gaps_rule_out_one_pair_and_the_space_says_why():
    X, y = table("credit_data")
    planned = (SimpleImputer | NoOp) >> (LR | HistGradientBoostingClassifier)
    assert shapes(planned, X.select_dtypes("number"), y) == {
        "SimpleImputer >> LogisticRegression",
        "SimpleImputer >> HistGradientBoostingClassifier",
        "NoOp >> HistGradientBoostingClassifier",
    }
    shown = repr(planned.search_space(X.select_dtypes("number"), y))
    assert "after NoOp: LogisticRegression cannot take missing values (NaN), but 'Income'" in shown


def test_steps_that_do_not_matter_to_each_other_stay_independent():
    planned = (StandardScaler | MinMaxScaler) >> (LR | SVC)
    assert planned.search_space(*cancer).form == planned.search_space().form


def test_negative_values_rule_out_counts():
    planned = (StandardScaler | MinMaxScaler) >> MultinomialNB
    assert shapes(planned, *iris) == {"MinMaxScaler >> MultinomialNB"}


def test_large_sparse_input_rules_out_dense_only_steps():
    X, y = sparse.eye(20_000, format="csr"), np.arange(20_000) % 2
    assert shapes(GaussianNB | LR, X, y) == {"LogisticRegression"}
    assert len(shapes(GaussianNB | LR, X[:100], y[:100])) == 2


def test_three_classes_rule_out_liblinear_unless_it_meets_two_at_a_time():
    assert "liblinear" not in repr(LR.search_space(*iris).to_flat())
    assert "liblinear" in repr(LR.search_space(*cancer).to_flat())
    assert "liblinear" in repr(OneVsRestClassifier(estimator=LR).search_space(*iris).to_flat())
    assert "liblinear" not in repr(BaggingClassifier(estimator=LR).search_space(*iris).to_flat())


def test_neighbours_never_outnumber_the_smallest_training_fold():
    X, y = iris[0][44:56], iris[1][44:56]
    drawn = KNN.search_space(X, y, cv=3).sample(200, random_state=0)
    assert {op.n_neighbors for op in drawn} == set(range(1, 9))


def test_components_are_bounded_by_the_width_that_reaches_them():
    planned = SelectKBest(k=3) >> PCA(n_components=Int(1, 30), whiten=False)
    space = planned.freeze_trainable().search_space(*cancer)
    assert [op[1].n_components for op in configurations(space)] == [1, 2, 3]
    with pytest.raises(DataError, match="PCA cannot have n_components above 3"):
        (SelectKBest(k=3) >> PCA(n_components=5)).fit(*cancer)


def test_a_tuned_width_bounds_what_follows_it_through_a_union():
    first = SelectKBest(k=Int(1, 6)) & Project(columns=[0])
    planned = (first >> Concat >> PCA(n_components=Int(3, 5))).freeze_trainable()
    found = [
        (op[0][0].k, op[2].n_components) for op in configurations(planned.search_space(*cancer))
    ]
    assert sorted(found) == [(k, n) for k, n in product(range(1, 7), (3, 4, 5)) if n <= k + 1]


def test_a_category_that_a_fold_lacks_does_not_count_towards_the_width():
    X, y = np.array([["a"], ["b"]] * 10 + [["rare"]]), np.arange(21) % 2
    planned = (OneHotEncoder >> PCA(n_components=Int(1, 9))).freeze_trainable()
    assert planned.search_space(X, y, cv=3).size == 2


def test_a_scorer_that_needs_probabilities():
    brier = {"scoring": "neg_brier_score"}
    assert shapes(SVC | LR, *cancer, **brier) == {"LogisticRegression"}
    assert len(shapes(SVC | LR, *cancer, scoring="roc_auc")) == 2
    assert shapes(SVC >> (NoOp | Platt), *cancer, **brier) == {"SVC >> Platt"}
    losses = SGDClassifier(loss=Enum(["hinge", "log_loss"])).freeze_trainable()
    assert [op.loss for op in configurations(losses.search_space(*cancer, **brier))] == ["log_loss"]
    with pytest.raises(DataError, match="SVC cannot give the probabilities"):
        SVC.search_space(*cancer, **brier)


def test_weights_rule_out_an_option_that_would_ignore_them():
    search = GridSearch((KNN | GaussianNB).freeze_trainable(), progress=False)
    tried = search.fit(*iris, sample_weight=np.ones(150)).summary()["pipeline"]
    assert len(tried) == 1 and tried[0].startswith("GaussianNB")


def runs_in_scikit_learn(steps, X, y):
    try:
        exported = make_pipeline(*steps).export_to_sklearn_pipeline()
        assert type(exported) is plain.Pipeline
        exported.fit(X, y).predict(X)
    except (ValueError, TypeError):
        return False
    return True


@pytest.mark.parametrize("columns", [slice(None), ["Age", "Income"], ["Job", "Records"]])
def test_brute_force_finds_the_same_pipelines(columns):
    X, y = table("credit_data", rows=150)
    X = X.loc[:, columns]
    stages = [
        [SimpleImputer(), SimpleImputer(strategy="most_frequent"), NoOp()],
        [OneHotEncoder(), OrdinalEncoder(), NoOp()],
        [StandardScaler(), NoOp()],
        [LR(max_iter=2), MultinomialNB(), HistGradientBoostingClassifier(max_iter=1)],
    ]
    planned = make_pipeline(*(make_choice(*options) for options in stages)).freeze_trainable()
    kept = {op.node for op in configurations(planned.search_space(X, y))}
    running = [steps for steps in product(*stages) if runs_in_scikit_learn(steps, X, y)]
    assert kept == {make_pipeline(*steps).freeze_trainable().node for steps in running}


def fit_samples(X, y, n):
    for op in careless(y).search_space(X, y).sample(n, random_state=0):
        assert len(op.fit(X, y).predict(X[:20])) == 20, op


@pytest.mark.parametrize("name", ["credit_data", "Wage"])
def test_samples_of_a_careless_space_all_fit(name):
    fit_samples(*table(name, rows=120), n=25)


@pytest.mark.slow
@pytest.mark.parametrize("name", SOURCES)
def test_many_samples_of_a_careless_space_all_fit(name):
    fit_samples(*table(name, rows=300), n=200)


def test_what_depends_on_a_selectors_luck_is_a_last_resort():
    X = np.c_[iris[0], -np.arange(150) % 7 - 3]
    assert shapes(SelectKBest(k=2) >> (MultinomialNB | GaussianNB), X, iris[1]) == {
        "SelectKBest(k=2).freeze_trainable() >> GaussianNB"
    }
    assert len(shapes(SelectKBest(k=2) >> MultinomialNB, X, iris[1])) == 1
