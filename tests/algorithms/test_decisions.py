import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scored import trees
from sklearn.metrics import fbeta_score, precision_score, recall_score

from lalite import ConfigurationError, DataError, GridSearch
from lalite.ops import LR, Abstain, DecisionTree, GaussianNB, Isotonic, LinearSVC, Platt, Threshold
from lalite.schemas import Enum

TRAIN, (NEW, TRUTH) = trees(2000), trees(6000, seed=1)
each_classifier = pytest.mark.parametrize(
    "classifier", [LR(), GaussianNB >> Isotonic, DecisionTree(min_samples_leaf=30)], ids=repr
)
SAMPLING_ERROR = 0.035


@each_classifier
@pytest.mark.parametrize("positive", ["ash", "birch"])
@pytest.mark.parametrize("goal", ["precision", "recall"])
def test_threshold_meets_its_target_on_new_rows(classifier, goal, positive):
    model = (classifier >> Threshold(**{goal: 0.88}, pos_label=positive)).fit(*TRAIN)
    metric = precision_score if goal == "precision" else recall_score
    found = metric(TRUTH, model.predict(NEW), pos_label=positive)
    assert 0.88 - SAMPLING_ERROR < found < 0.88 + 2 * SAMPLING_ERROR


@pytest.mark.parametrize("beta", [0.5, 1.0, 3.0])
def test_no_cut_off_has_a_better_f_score(beta):
    X, y = trees(40)
    scores, y, weight = X[:, 1].round(1), y == "birch", np.arange(40) % 3
    best = max(
        fbeta_score(y, scores >= cut, beta=beta, sample_weight=weight) for cut in set(scores)
    )
    found = Threshold(beta=beta).fit(scores, y, sample_weight=weight).predict(scores)
    assert fbeta_score(y, found, beta=beta, sample_weight=weight) == pytest.approx(best)


@pytest.mark.parametrize(("positive", "expected"), [("birch", 0.2), ("ash", 0.8)])
def test_the_least_cost_lies_near_the_bayes_cut_off(positive, expected):
    step = Threshold(cost_matrix=[[0, 1], [4, 0]], pos_label=positive)
    model = (LR >> step).fit(NEW, TRUTH)
    cutoff = model[-1].threshold_
    assert cutoff == pytest.approx(expected, abs=0.05)
    chance = model.predict_proba(NEW)[:, list(model.classes_).index(positive)]
    assert_array_equal(model.predict(NEW) == positive, chance > cutoff)


def test_costs_may_rule_a_class_out():
    model = (LR >> Threshold(cost_matrix=[[0, 1], [0, 1]])).fit(*TRAIN)
    assert set(model.predict(NEW)) == {"ash"}


def test_many_classes_get_the_least_expected_cost():
    X, y = trees(300, 3)
    costs = [[0, 1, 1], [1, 0, 1], [9, 9, 0]]
    model = (LR >> Threshold(cost_matrix=costs)).fit(X, y)
    assert_array_equal(model.predict(X), model.classes_[(model.predict_proba(X) @ costs).argmin(1)])


def test_one_of_many_classes_can_have_a_recall():
    model = (LR >> Platt >> Threshold(recall=0.9, pos_label="cedar")).fit(*trees(2000, 3))
    X, y = trees(4000, 3, seed=1)
    predicted = model.predict(X)
    assert (predicted[y == "cedar"] == "cedar").mean() == pytest.approx(0.9, abs=SAMPLING_ERROR)
    assert len(set(predicted)) == 3


@pytest.mark.parametrize("classifier", [LR(), LinearSVC(), GaussianNB >> Isotonic], ids=repr)
@pytest.mark.parametrize("classes", [2, 3])
def test_abstain_meets_its_targets_on_new_rows(classifier, classes):
    train, (X, y) = trees(1000, classes), trees(3000, classes, seed=1)
    predicted = (classifier >> Abstain(accuracy=0.85)).fit(*train).predict(X)
    answered = np.array([each is not None for each in predicted])
    assert (predicted == y)[answered].mean() == pytest.approx(0.85, abs=0.05)
    predicted = (classifier >> Abstain(coverage=0.6, label="?")).fit(*train).predict(X)
    assert 0.55 < (predicted != "?").mean() < 0.7


@pytest.mark.parametrize("label", [None, -1, "unsure", 0.5])
def test_a_declined_row_changes_no_other_label(label):
    X, y = trees(200)
    predicted = (LR >> Abstain(label=label)).fit(X, (y == "ash").astype(int)).predict(X)
    assert set(predicted.tolist()) == {0, 1, label}
    assert {type(each) for each in predicted.tolist()} == {int, type(label)}


def test_abstain_keeps_the_answers_of_a_threshold():
    decided = LR >> Threshold(recall=0.97)
    predicted = (decided >> Abstain(coverage=0.8, label="?")).fit(*TRAIN).predict(NEW)
    answered = predicted != "?"
    assert_array_equal(predicted[answered], decided.fit(*TRAIN).predict(NEW)[answered])


def test_declining_cannot_raise_the_default_score():
    planned = (LR >> Abstain(coverage=Enum([0.5, 1.0]))).freeze_trainable()
    search = GridSearch(planned, cv=2, progress=False).fit(*trees(200))
    assert search.best_estimator_[-1].coverage == 1.0


@pytest.mark.parametrize(
    ("step", "classes", "words"),
    [
        (Threshold(precision=0.99), 2, "the best gives"),
        (Abstain(accuracy=0.99), 2, "the best gives"),
        (Threshold(pos_label="oak"), 2, "pos_label"),
        (Threshold(), 3, "class"),
        (Threshold(cost_matrix=[[0, 1], [1, 0]]), 3, "3 by 3"),
    ],
    ids=repr,
)
def test_a_goal_out_of_reach_is_explained(step, classes, words):
    with pytest.raises(DataError, match=words):
        (DecisionTree >> step).fit(*trees(200, classes))


def test_a_goal_that_only_a_few_rows_reach_gets_a_warning():
    with pytest.warns(UserWarning, match="only 2 of 100"):
        Threshold(precision=0.9).fit(np.arange(100), [1, 0] * 49 + [1, 1])


def test_two_goals_are_refused():
    with pytest.raises(ConfigurationError, match="one goal"):
        Threshold(precision=0.9, recall=0.9)
    with pytest.raises(ConfigurationError, match="one goal"):
        Abstain(accuracy=0.9, coverage=0.9)
