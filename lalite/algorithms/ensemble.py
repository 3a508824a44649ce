"""A weighted average of whole pipelines."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from lalite.errors import ConfigurationError


def opinion_method(offers: Callable[[str], bool], classifies: bool) -> str:
    """The method whose answers are averaged, given a test of which methods a member has."""
    graded = ("predict_proba", "decision_function") if classifies else ()
    return next(filter(offers, graded), "predict")


def opinion(method: str, answers: Any, met: Any, classes: np.ndarray | None) -> np.ndarray:
    """A member's answers in the form that is averaged: values, or a share for each class.

    Margins become shares by softmax, and a bare label gets the whole share. `met` are the classes
    that the member was trained on; any other has no share.
    """
    answers = np.asarray(answers)
    if classes is None:
        return answers.astype(float).reshape(len(answers))
    if method == "predict":
        return np.asarray(answers[:, None] == classes, dtype=float)
    if method == "decision_function":
        margins = answers if answers.ndim == 2 else np.column_stack([0 * answers, answers])
        answers = softmax(margins, axis=1)
    shares = np.zeros((len(answers), len(classes)))
    shares[:, np.searchsorted(classes, met)] = answers
    return shares


class _Ensemble(BaseEstimator):
    def __init__(self, estimators: Any = (), weights: Any = None) -> None:
        self.estimators = estimators
        self.weights = weights

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train each member once, on all the rows."""
        self._shares()
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        fits = [[clone(each).fit(X, y, **weights)] for each in self.estimators]
        return self.keep(fits, np.unique(y) if isinstance(self, ClassifierMixin) else None)

    def keep(self, fits: Sequence[Sequence[Any]], classes: np.ndarray | None) -> Self:
        """Take these fits of each member, such as its fold models, as the trained state."""
        self.estimators_ = list(map(list, fits))
        self.weights_ = self._shares()
        if classes is not None:
            self.classes_ = classes
        return self

    def _shares(self) -> np.ndarray:
        count = len(self.estimators)
        weights = np.ones(count) if self.weights is None else np.array(self.weights, dtype=float)
        if len(weights) != count or not weights.sum() > 0:
            raise ConfigurationError(
                f"{type(self).__name__} has {count} estimator(s) and weights={self.weights!r}.\n"
                "Fix: give at least one estimator, and one weight for each, not all of them 0."
            )
        return np.asarray(weights / weights.sum())

    def answer(self, method: str, ask: Callable[[Any, str], Any]) -> np.ndarray:
        """What `method` gives, where `ask(fit, name)` is the answer of one fit's named method."""
        check_is_fitted(self)
        classes, total = getattr(self, "classes_", None), np.zeros(())
        for fits, weight in zip(self.estimators_, self.weights_, strict=True):
            for fit in fits:
                name = opinion_method(partial(hasattr, fit), classes is not None)
                said = opinion(name, ask(fit, name), getattr(fit, "classes_", None), classes)
                total = total + weight / len(fits) * said
        if classes is None:
            return total
        # A mean of ones may round to above 1.
        return classes[total.argmax(axis=1)] if method == "predict" else np.minimum(total, 1.0)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's value, or its likeliest class."""
        return self.answer("predict", lambda fit, name: getattr(fit, name)(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


class EnsembleClassifier(ClassifierMixin, _Ensemble):
    """The weighted mean of several classifiers' probabilities.

    Parameters
    ----------
    estimators : list of operators
        The members. Each gets the same input.
    weights : list of float, default=None
        Each member's weight. None weighs them alike.
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`."""
        return self.answer("predict_proba", lambda fit, name: getattr(fit, name)(X))


class EnsembleRegressor(RegressorMixin, _Ensemble):
    """The weighted mean of several regressors' predictions.

    Parameters
    ----------
    estimators : list of operators
        The members. Each gets the same input.
    weights : list of float, default=None
        Each member's weight. None weighs them alike.
    """
