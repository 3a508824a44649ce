import numpy as np
import pandas as pd
import pytest
from sample_data import car
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.utils.estimator_checks import check_estimator

from lalite import ops
from lalite.algorithms.rules.cba import ArulesCBA
from lalite.algorithms.rules.mining import mine


def mined(items, labels, **limits):
    usual = {"min_support": 0.02, "min_confidence": 0.6, "max_length": 3, "max_candidates": 10**6}
    return mine(
        items.to_numpy().T, labels, np.ones(len(labels)), labels.max() + 1, **usual | limits
    )


def test_mining_finds_the_rules_that_mlxtend_does():
    patterns = pytest.importorskip("mlxtend.frequent_patterns")
    X, y = car()
    items, classes = pd.get_dummies(X), pd.get_dummies(y)
    itemsets = patterns.apriori(items.join(classes), 0.02, use_colnames=True, max_len=4)
    rules = patterns.association_rules(itemsets, min_threshold=0.6)
    theirs = {
        frozenset(rule.antecedents): rule.confidence
        for rule in rules.itertuples()
        if set(rule.consequents) <= set(classes) and set(rule.antecedents) <= set(items)
    }
    ours = {
        frozenset(items.columns[list(rule.items)]): rule.counts.max() / rule.counts.sum()
        for rule in mined(items, classes.to_numpy().argmax(axis=1))
    }
    assert ours == pytest.approx({rule: theirs[rule] for rule in ours})
    assert list(ours.values()) == sorted(ours.values(), reverse=True)
    flawless = [rule for rule, confidence in ours.items() if confidence == 1]
    assert all(any(shorter < rule for shorter in flawless) for rule in theirs.keys() - ours.keys())


def test_the_cap_on_candidates_keeps_the_best_supported():
    X, y = car()
    items, labels = pd.get_dummies(X), pd.factorize(y)[0]
    capped = mined(items, labels, max_length=1, max_candidates=2)
    assert {items.columns[rule.items[0]] for rule in capped} == {"persons_2", "safety_low"}


def test_a_small_table_gives_the_list_worked_out_by_hand():
    rows = [("red", "big", "a")] * 4 + [("red", "small", "b")] * 2 + [("blue", "big", "c")] * 3
    rows += [("blue", "small", "b")] * 3 + [("blue", "big", "a")]
    X = pd.DataFrame(rows, columns=["colour", "size", "class"])
    y = X.pop("class")
    model = ops.ArulesCBA().fit(X, y)
    assert model.export_text().splitlines() == [
        "if size = small: b (5)",
        "if colour = red and size = big: a (4)",
        "otherwise: c (4/1)",
    ]
    new = pd.DataFrame({"colour": ["red", None, "green"], "size": ["big", "small", "big"]})
    assert model.predict(new).tolist() == ["a", "b", "c"]


def test_numbers_are_cut_where_the_class_changes():
    X = 1e12 + np.arange(100.0)[:, None]  # too fine for single precision
    y = (np.arange(100) >= 30) & (np.arange(100) < 70)
    assert ArulesCBA().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("table", "least"), [(car, 0.85), (lambda: load_breast_cancer(return_X_y=True), 0.9)]
)
def test_held_out_accuracy(table, least):
    X_train, X_test, y_train, y_test = train_test_split(*table(), random_state=0)
    assert ArulesCBA().fit(X_train, y_train).score(X_test, y_test) > least


def test_with_no_rule_it_predicts_the_commonest_class():
    assert ArulesCBA().fit(np.ones((5, 2)), list("abbba")).export_text() == "otherwise: b (5/2)"


def test_it_is_a_scikit_learn_estimator():
    check_estimator(ArulesCBA(), on_skip=None)
