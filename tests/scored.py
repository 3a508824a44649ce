"""Labelled rows with a known truth, and a classifier that notices a leak."""

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from lalite import make_operator

NAMES = np.array(["ash", "birch", "cedar"], dtype=object)


def trees(rows, classes=2, seed=0, strength=1.5):
    """Four columns, and text labels drawn from a multinomial logistic model of them."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    chances = softmax(strength * X[:, :classes], axis=1)
    return X, NAMES[(random.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1)]


def random_labels(rows, columns, rate, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, columns)), (random.random(rows) < rate).astype(int)


class Memory(ClassifierMixin, BaseEstimator):
    """Gives the second class 0.9 if it has seen a row's first value, and else 0.1."""

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), np.asarray(X)[:, 0]
        return self

    def predict_proba(self, X):
        second = np.where(np.isin(np.asarray(X)[:, 0], self.seen_), 0.9, 0.1)
        return np.column_stack([1 - second, second])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


Remembering = make_operator(Memory)
