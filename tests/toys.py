"""Operators that do nothing but carry a schema."""

from sklearn.base import BaseEstimator

from lalite import make_operator


class Toy(BaseEstimator):
    def __init__(self, a=None, b=None, c=None):
        self.a, self.b, self.c = a, b, c

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X


def toy(*constraints, **properties):
    """An operator that tunes these hyperparameters under these constraints."""
    declared = {"type": "object", "properties": properties, "relevantToOptimizer": list(properties)}
    return make_operator(Toy, {"allOf": [declared, *constraints]})


def bound(operator):
    """A leaf's hyperparameters, less those that are None."""
    return {name: value for name, value in operator.get_params().items() if value is not None}
