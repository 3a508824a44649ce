"""A small pipeline and data for any operator of the catalogue, from its role and its data notes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.utils import get_tags

from lalite import ops
from lalite.algorithms.tables import dense
from lalite.errors import MissingExtraError
from lalite.pipeline.run.step import prototype
from lalite.schemas.catalogue import catalogue

NAMES = sorted(name for name, spec in catalogue().items() if name == spec.name)
# For `parametrize`. Neural networks take seconds to load, and some fetch their weights.
CASES = [
    pytest.param(name, marks=[pytest.mark.slow] * (catalogue()[name].family == "neural"))
    for name in NAMES
]
ROWS, COLUMNS = 60, 12
WORDS = ["red", "green", "blue", "cat", "dog", "bird", "sun", "rain", "snow", "tea", "milk", "jam"]
ANSWERS = ("predict_proba", "predict", "transform", "score_samples")


def labels(classes=2):
    """Every class has rows enough for five folds, and the first has the most."""
    return np.resize([0, *range(classes)], ROWS)


def table(y):
    """Positive numbers, of which the first column tells of the target."""
    X = np.random.default_rng(0).uniform(0.1, 2, (ROWS, COLUMNS))
    X[:, 0] += y / y.max()
    return X


def texts(y):
    rng = np.random.default_rng(0)
    return [" ".join([*rng.choice(WORDS, 6), "bad" if label else "good"]) for label in y > y.mean()]


def _arrays(y, *shape):
    noise = np.random.default_rng(0).uniform(size=(ROWS, *shape))
    return (noise.T + y).T.astype("float32") / 2


def _series():
    steps = np.arange(ROWS)
    return (
        20 + steps / 10 + np.sin(steps * np.pi / 2) + np.random.default_rng(0).normal(0, 0.3, ROWS)
    )


X_BY_FORM = {
    "text": texts,
    "images": lambda y: _arrays(y, 16, 16, 3),
    "recordings": lambda y: _arrays(y, 64, 2),
}
# scikit-learn's estimators whose input no schema describes.
X_BY_NAME = {
    "DictVectorizer": lambda y: [{"label": str(label), "size": 1.0} for label in y],
    "FeatureHasher": lambda y: [{"label": str(label), "size": 1.0} for label in y],
    "IsotonicRegression": lambda y: table(y)[:, :1],
    "KernelCenterer": lambda y: table(y) @ table(y).T,
    "LabelBinarizer": lambda y: y,
    "LabelEncoder": lambda y: y,
    "MultiLabelBinarizer": lambda y: [text.split() for text in texts(y)],
    "PatchExtractor": lambda y: _arrays(y, 10, 10),
}
BOUND_BY_NAME = {
    "FeatureHasher": {"n_features": 16},
    "GaussianRandomProjection": {"n_components": 2},
    "HashingVectorizer": {"n_features": 16},
    "LogisticRegressionCV": {"Cs": 2},
    "MissingIndicator": {"features": "all"},
    "RFE": {"step": 0.5},
    "RFECV": {"step": 0.5},
    "SequentialFeatureSelector": {"n_features_to_select": 1, "cv": 2},
    "SparseRandomProjection": {"n_components": 2},
    "TSNE": {"max_iter": 250, "perplexity": 5},
}
LONG_RUNS = ("epochs", "iterations", "max_epochs", "max_iter", "n_estimators")


@dataclass(frozen=True)
class Example:
    """`operator` between the steps that it needs `before` and `after` it."""

    operator: Any
    X: Any
    y: Any
    before: tuple = ()
    after: tuple = ()

    @property
    def pipeline(self):
        pipeline = self.operator
        for step in self.before:
            pipeline = step >> pipeline
        for step in self.after:
            pipeline = pipeline >> step
        return pipeline

    def with_values(self, **values):
        """The example with these hyperparameters bound too."""
        return replace(self, operator=self.operator(**values))

    def fitted(self, pipeline=None):
        """A trained copy of the example's pipeline, or of another for the same data."""
        return clone(self.pipeline if pipeline is None else pipeline).fit(self.X, self.y)

    def answer(self, fitted):
        """What the fit says of the rows; with no method for that, the arrays that it learnt."""
        for method in ANSWERS:
            if hasattr(fitted, method):
                return np.asarray(dense(getattr(fitted, method)(self.X)))
        learnt = (getattr(fitted, name) for name in dir(fitted) if name[0] != "_" == name[-1])
        arrays = [each.ravel() for each in learnt if isinstance(each, np.ndarray)]
        return np.concatenate([[fitted.n_features_in_], *arrays])


def spec_or_skip(name):
    """The operator's spec. The test is skipped if its package is not installed."""
    spec = catalogue()[name]
    try:
        assert spec.hyperparams
    except MissingExtraError as error:
        pytest.skip(str(error))
    return spec


def example(name, quick=True):
    """With `quick`, a long run of rounds is bound to a short one, and so is no longer tuned."""
    spec = spec_or_skip(name)
    notes, defaults = spec.overlay.get("data", {}), spec.hyperparams.defaults
    classifies = "Regress" not in name or notes.get("target") in ("classes", "binary")
    short = {key: 5 for key in LONG_RUNS if quick and (defaults.get(key) or 0) > 5}
    values = short | _required(spec, classifies) | BOUND_BY_NAME.get(name, {})
    if "random_state" in defaults and not spec.hyperparams.properties["random_state"].get(
        "deprecated"
    ):
        values["random_state"] = 0
    operator = getattr(ops, name)(**values)
    y = _target(spec, operator)
    make_X = X_BY_NAME.get(name) or X_BY_FORM.get(notes.get("form"), table)
    X = make_X(y if y.ndim == 1 else y[:, 0])
    if notes.get("form") == "series":
        X = pd.DataFrame(index=range(ROWS))
    return Example(operator, X, y, *_neighbours(spec))


def _required(spec, classifies):
    """A value for each hyperparameter that has no default, or none that can be fitted."""
    model = (ops.LR() if classifies else ops.Ridge()).freeze_trainable()
    other = (ops.LinearDiscriminantAnalysis if classifies else ops.LinearRegression)()
    values = {
        "dictionary": np.eye(COLUMNS),
        "estimator": model,
        "estimators": [("linear", model), ("other", other)],
        "first": ops.Naive(),
        "second": ops.Naive(),
        "param_distributions": {"C": np.logspace(-1, 1, 10)},
        "param_grid": {"C": [0.1, 1.0]},
        "steps": [("scale", ops.StandardScaler()), ("model", model)],
        "transformer_list": [("scale", ops.StandardScaler()), ("pca", ops.PCA(n_components=2))],
        "transformers": [("scale", ops.StandardScaler(), [0, 1]), ("pca", ops.PCA(), [2, 3])],
    }
    if spec.name == "FrozenEstimator":
        values["estimator"] = model.fit(table(labels()), labels()).freeze_trained()
    known = spec.hyperparams
    if "estimators" in known.checks and not known.checks["estimators"].accepts(
        [["name", model.node]]
    ):
        values["estimators"] = [each for _, each in values["estimators"]]
    missing = [name for name in known.properties if name not in known.defaults]
    missing += [name for name in ["estimators"] if name in known.properties]
    missing += ["estimator"] * (spec.name == "SelfTrainingClassifier")
    return {name: values[name] for name in missing}


def _target(spec, operator):
    notes = spec.overlay.get("data", {})
    if notes.get("form") == "series":
        return _series()
    needed, several = notes.get("target"), False
    if needed is None and spec.family == "sklearn":
        tags = get_tags(prototype(operator.node))
        needed = "numbers" if tags.estimator_type == "regressor" else None
        several = not tags.target_tags.single_output or spec.name.startswith(("CCA", "PLS"))
    y = labels() if needed in (None, "classes", "binary") else labels() + np.linspace(1, 2, ROWS)
    return np.column_stack([y, np.roll(y, 1)]) if several else y


def _neighbours(spec):
    """The steps that a role needs before it and after it."""
    linear = ops.LR().freeze_trainable()
    if spec.overlay.get("cutsRows"):
        return (), (linear, ops.Voting())
    match spec.role:
        case "decision":
            return (linear,), ()
        case "join":
            return (ops.NoOp() & ops.MinMaxScaler(),), ()
        case "resampler":
            is_table = spec.overlay["data"].get("form", "table") == "table"
            return (), (linear if is_table else ops.DummyClassifier(),)
        case "target":
            return (), (ops.Ridge().freeze_trainable(),)
    return (), ()
