"""Operators that hold operators, and the catalogue's part in searches."""

import numpy as np
import pandas as pd
import pytest
from catalogue_examples import labels, table
from scipy import sparse
from sklearn import ensemble, linear_model, tree

from lalite import ConfigurationError, GridSearch, RandomSearch, parse
from lalite.ops import (
    KNN,
    LR,
    PCA,
    RFE,
    SVC,
    AdaBoostClassifier,
    BaggingClassifier,
    ColumnTransformer,
    Concat,
    DecisionTree,
    GaussianNB,
    HistGradientBoostingClassifier,
    LGBMClassifier,
    LinearRegression,
    NoOp,
    OneHotEncoder,
    OneVsRestClassifier,
    OrdinalEncoder,
    Ridge,
    SelectFromModel,
    StackingClassifier,
    StandardScaler,
    TargetEncoder,
    VotingClassifier,
)
from lalite.schemas import Enum

y = labels(3)
X = table(y)
Bagging = BaggingClassifier(n_estimators=3)
AdaBoost = AdaBoostClassifier(n_estimators=3)
PLANNED = {
    "bagging": Bagging(estimator=DecisionTree | (PCA >> LR)),
    "adaboost": AdaBoost(estimator=DecisionTree | KNN | (StandardScaler >> LR)),
    "voting": VotingClassifier(
        estimators=[("a", LR | KNN | SVC), ("b", PCA >> GaussianNB)], voting="soft"
    ),
    "stacking": StackingClassifier(
        estimators=[("a", KNN | LR)], final_estimator=LR | DecisionTree, cv=2
    ),
    "one against the rest": OneVsRestClassifier(estimator=LR(solver="liblinear") | KNN),
    "rfe": RFE(estimator=LR | DecisionTree | KNN, step=0.5) >> LR,
    "from a model": SelectFromModel(estimator=LR | DecisionTree | KNN) >> KNN,
    "nested": Bagging(estimator=AdaBoost(estimator=DecisionTree)),
    "predictors in the middle": (LR & KNN & NoOp) >> Concat >> LGBMClassifier(n_estimators=5),
}


def search(planned, X, y, trials=6):
    return RandomSearch(planned, max_evals=trials, cv=2, random_state=0, progress=False).fit(X, y)


def failures(fitted_search):
    trials = fitted_search.summary()
    return trials.loc[
        ~trials["status"].isin(["ok", "pruned"]), ["pipeline", "error"]
    ].values.tolist()


@pytest.mark.parametrize("planned", PLANNED.values(), ids=PLANNED)
def test_a_search_goes_through_held_operators(planned):
    found = search(planned, X, y)
    assert failures(found) == []
    assert found.summary()["pipeline"].nunique() == 6
    assert parse(found.best_estimator_.pretty_print()).state == "trainable"


def test_a_held_operators_domain_is_searched():
    planned = Bagging(
        estimator=DecisionTree(max_depth=Enum([1, 2])) | GaussianNB
    ).freeze_trainable()
    found = GridSearch(planned, cv=2, progress=False).fit(X, y)
    held = {
        repr(parse(text).estimator).split(", ")[0].rstrip(")")
        for text in found.summary()["pipeline"]
    }
    assert len(found.summary()) == len(held) == 3


def test_a_holder_gives_the_librarys_own_model():
    def committee(voting, linear, forest):
        members = [("a", linear(C=0.5)), ("b", forest(max_depth=2, random_state=0))]
        return voting(estimators=members, voting="soft").fit(X, y, sample_weight=y + 1.0)

    ours = committee(VotingClassifier, LR, DecisionTree)
    theirs = committee(
        ensemble.VotingClassifier, linear_model.LogisticRegression, tree.DecisionTreeClassifier
    )
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_a_held_operator_is_checked():
    with pytest.raises(ConfigurationError, match="open choice"):
        Bagging(estimator=LR | KNN).fit(X, y)
    with pytest.raises(ConfigurationError, match="estimators"):
        VotingClassifier(estimators=[LR, KNN])


@pytest.mark.parametrize(
    "holder",
    [
        Bagging(estimator=GaussianNB()),
        AdaBoost(estimator=GaussianNB()),
        OneVsRestClassifier(estimator=GaussianNB()),
        VotingClassifier(estimators=[("a", GaussianNB()), ("b", LR())]),
    ],
    ids=repr,
)
def test_a_held_operator_that_needs_dense_input_gets_it(holder):
    assert holder().fit(sparse.csr_matrix(X), y).predict(sparse.csr_matrix(X)).shape == y.shape


def test_held_operators_get_text_columns():
    frame = pd.DataFrame({"size": X[:, 1], "kind": np.array(["a", "b", "c"])[y]})
    columns = [("kinds", OneHotEncoder, ["kind"]), ("sizes", StandardScaler | NoOp, ["size"])]
    members = [("a", OneHotEncoder >> LR), ("b", LGBMClassifier(n_estimators=5))]
    for planned in (
        ColumnTransformer(transformers=columns) >> LR,
        VotingClassifier(estimators=members),
        Bagging(estimator=OrdinalEncoder >> DecisionTree),
    ):
        assert failures(search(planned, frame, y, trials=3)) == []


def test_a_search_leaves_the_callers_array_as_it_was():
    before = X.tobytes()
    assert failures(search(StandardScaler >> PCA >> LinearRegression, X, X[:, 0].copy())) == []
    assert X.tobytes() == before


@pytest.mark.parametrize("encoder", [OneHotEncoder, OrdinalEncoder], ids=repr)
def test_a_category_in_a_single_row_fails_no_trial(encoder):
    frame = pd.DataFrame({"kind": ["rare", *np.array(["a", "b", "c"])[y[1:]]]})
    assert failures(search(encoder >> LR, frame, y)) == []


@pytest.mark.filterwarnings("error::FutureWarning")
def test_target_encoding_of_whole_prices_is_seeded_and_keeps_its_width():
    frame = pd.DataFrame({"kind": np.array(["a", "b", "c"])[y]})
    prices = 1000 * y + np.arange(len(y))
    assert TargetEncoder().fit_transform(frame, prices).shape == frame.shape
    assert TargetEncoder().fit_transform(frame, y).shape[1] == 3
    first, second = (search(TargetEncoder >> Ridge, frame, prices).summary() for _ in range(2))
    assert list(first["score"]) == list(second["score"])


def test_histogram_boosting_takes_categories_and_the_text_columns_it_is_told_of():
    frame = pd.DataFrame({"size": X[:, 1], "kind": np.array(["a", "b", "c"])[y]})
    boosting = HistGradientBoostingClassifier(max_iter=20, min_samples_leaf=5)
    assert boosting(categorical_features=["kind"]).fit(frame, y).score(frame, y) == 1
    frame = frame.astype({"kind": "category"})
    assert boosting().fit(frame, y).score(frame, y) == 1
