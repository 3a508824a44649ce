"""Running trials through an evaluator, and the same trials one by one as the judge."""

from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier
from sklearn.model_selection import check_cv, cross_val_score

from lalite.pipeline.run.batch import Batch
from lalite.search.evaluation import Evaluator
from lalite.search.scoring import scorer_for
from lalite.search.task import Task


def evaluator_for(op, X, y, scoring=None, cv=3, weight=None, groups=None, **options):
    folds = list(check_cv(cv, y, classifier=is_classifier(op)).split(X, y, groups))
    batch = Batch.of(X, y, weight, groups)
    return Evaluator(Task(batch, folds, scorer_for(scoring, op.node), 0, **options))


def shared_scores(ops, X, y, scoring=None, notice=True, **options):
    """Each operator's fold scores, from one evaluator."""
    evaluator = evaluator_for(ops[0], X, y, scoring, **options)
    if notice:
        evaluator.expect(op.node for op in ops)
    outcomes = [evaluator.evaluate(op.node) for op in ops]
    assert [outcome.error for outcome in outcomes] == [None] * len(ops)
    return np.array([outcome.fold_scores for outcome in outcomes])


def lone_scores(ops, X, y, scoring=None, cv=3):
    """Each estimator's fold scores, from scikit-learn's own loop and scorers."""
    options = {"scoring": scoring, "cv": cv, "error_score": "raise"}
    return np.array([cross_val_score(clone(op), X, y, **options) for op in ops])


def count_calls(monkeypatch, cls, method="fit"):
    """A list that grows by the row count of each call of a library's real method."""
    calls, real = [], getattr(cls, method)

    def counted(self, X, *args, **kwargs):
        calls.append(X.shape[0])
        return real(self, X, *args, **kwargs)

    counted.__wrapped__ = real
    monkeypatch.setattr(cls, method, counted)
    return calls


class Witness(TransformerMixin, BaseEstimator):
    """Passes data on. Its first column numbers the rows, and each fit's rows are noted."""

    fits: ClassVar[list] = []

    def __init__(self, tag=0):
        self.tag = tag

    def fit(self, X, y=None):
        self.rows_ = frozenset(np.asarray(X)[:, 0].astype(int).tolist())
        self.fits.append((self.tag, self.rows_))
        return self

    def transform(self, X):
        return X


class Vandal(TransformerMixin, BaseEstimator):
    """Squares its input where it lies, and overwrites the target and the weights."""

    def fit(self, X, y=None, sample_weight=None):
        for each in (y, sample_weight):
            if each is not None:
                each[:] = each[0]
        return self

    def transform(self, X):
        X **= 2
        return X
