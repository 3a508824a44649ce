"""From a raw table to the planned pipeline that suits it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lalite import ops
from lalite.algorithms.tables import as_frame, as_table, kind_of
from lalite.errors import ConfigurationError, DataError
from lalite.pipeline.makers import make_choice
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.batch import Batch
from lalite.schemas import Enum, Float, Int
from lalite.search.auto.features import Features
from lalite.search.auto.roles import roles_of

TASKS = ("classification", "regression")
MOST_GUESSED_CLASSES = 20
LOG = "loguniform"


def plan(X: Any, y: Any, task: str | None = None) -> Operator:
    """The planned pipeline that `AutoClassifier` or `AutoRegressor` would search for this table.

    `task` is "classification" or "regression"; by default `y` tells.
    """
    if task not in (None, *TASKS):
        raise ConfigurationError(f"task must be one of {TASKS} or None, but is {task!r}.")
    batch = Batch.of(X, y)
    classifies = is_classification(batch.y) if task is None else task == "classification"
    target = checked_target(batch.y, classifies)
    models = Models(target, classifies)
    if sparse.issparse(batch.X):
        return models.trees() | (ops.MaxAbsScaler() >> models.linear())
    frame = _table(batch.X)
    features = Features(frame, roles_of(frame), target, classifies)
    if features.is_empty or (target == target[0]).all():
        return ops.DummyClassifier(strategy="prior") if classifies else ops.DummyRegressor()
    options = [features.for_trees() >> models.trees()]
    if features.has_vocabulary:
        options += [features.scaled(sparse=True) >> models.linear()]
        options += [features.scaled(sparse=False) >> models.network()]
    else:
        options += [features.scaled(sparse=False) >> (models.linear() | models.network())]
    return make_choice(*options)


def is_classification(y: Any) -> bool:
    """Whether a target holds classes: labels, categories, or a few whole numbers that repeat."""
    column = pd.Series(_one_column(y))
    if kind_of(column) != "number" or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return True
    values = column.dropna().unique().astype(float)
    is_few = len(values) <= max(2, min(MOST_GUESSED_CLASSES, len(column) // 5))
    return bool(is_few and not np.any(values % 1))


def checked_target(y: Any, classifies: bool) -> np.ndarray:
    """`y` as one column of labels or of floats, or the error that says why it is neither."""
    y = _one_column(y)
    if len(y) == 0:
        raise DataError("The data has 0 sample(s), while a minimum of 1 is required to fit.")
    if gaps := np.count_nonzero(pd.isna(y)):
        raise DataError(f"y has {gaps} missing value(s) (NaN).\nFix: drop those rows.")
    is_numeric = kind_of(y) == "number"
    if is_numeric and np.isinf(y.astype(float)).any():
        raise DataError("y has infinite values.\nFix: drop those rows.")
    if classifies and is_numeric and np.any(y.astype(float) % 1):
        raise DataError(
            "Unknown label type: y holds continuous values, not classes.\nFix: use AutoRegressor."
        )
    if not classifies and not is_numeric:
        raise DataError(f"y holds labels such as {y[0]!r}, not numbers.\nFix: use AutoClassifier.")
    if y.dtype == object and not is_numeric and pd.api.types.infer_dtype(y).startswith("mixed"):
        raise DataError("y mixes text with other values.\nFix: convert it, as in y.astype(str).")
    if not classifies:
        return y.astype(float)
    # Labels in an array of their own type sort and compare far faster than Python objects.
    is_plain = is_numeric or isinstance(y[0], str)
    return np.array(y.tolist()) if is_plain and y.dtype == object else y


def _one_column(y: Any) -> np.ndarray:
    if y is None:
        raise DataError("An automatic search requires y to be passed, but the target y is None.")
    if isinstance(y, str):
        raise DataError(
            f"y must hold the target's values, not its name.\n"
            f"Fix: fit(X.drop(columns={y!r}), X[{y!r}])."
        )
    values = np.asarray(as_table(y))
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise DataError(
            f"y must be one column, but has the shape {values.shape}.\n"
            "Fix: search for each target in turn."
        )
    return values.reshape(-1)


def _table(X: Any) -> pd.DataFrame:
    X = np.asarray(X, dtype=object) if isinstance(X, list | tuple) else X
    if not isinstance(X, pd.Series) and X.ndim != 2:
        raise DataError(
            f"X must be a table of rows and columns, but has the shape {X.shape}.\n"
            "Fix: Reshape your data; one column of values is pandas.DataFrame({'name': values})."
        )
    if X.shape[1:] == (0,):
        raise DataError(f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required.")
    frame = as_frame(X)
    if not frame.columns.is_unique:
        name = frame.columns[frame.columns.duplicated()][0]
        raise DataError(f"X has several columns named {name!r}.\nFix: rename them.")
    return frame


@dataclass(frozen=True)
class Models:
    """The families of model, each with the ranges worth tuning."""

    y: np.ndarray
    classifies: bool

    def trees(self) -> Operator:
        """Boosted trees. Early stopping finds the number of rounds."""
        booster = (ops.LGBMClassifier if self.classifies else ops.LGBMRegressor)(
            n_estimators=3000,
            early_stopping_rounds=30,
            learning_rate=Float(0.02, 0.25, distribution=LOG),
            num_leaves=Int(2, int(np.clip(len(self.y) // 40, 32, 512)), distribution=LOG),
            min_child_samples=Int(1, int(np.clip(len(self.y) // 10, 2, 100)), distribution=LOG),
            colsample_bytree=Float(0.2, 1.0),
            subsample=Float(0.5, 1.0),
            subsample_freq=1,
            reg_lambda=Float(0.05, 30.0, distribution=LOG),
            max_bin=Enum([63, 255]),
            extra_trees=Enum([False, True]),
        )
        return self._on_either_scale(booster)

    def linear(self) -> Operator:
        """A linear model, which draws curves where it is given splines."""
        if self.classifies:
            strength = Float(0.003, 300.0, distribution=LOG)
            return ops.LR(C=strength, solver="lbfgs", penalty="l2", max_iter=200, tol=3e-4)
        return self._on_either_scale(ops.Ridge(alpha=Float(0.01, 1000.0, distribution=LOG)))

    def network(self) -> Operator:
        """A small neural network."""
        net = ops.TableNetClassifier if self.classifies else ops.TableNetRegressor
        return self._on_either_scale(net())

    def _on_either_scale(self, model: Operator) -> Operator:
        """A positive target with a long tail may be easier to learn as its logarithm."""
        is_skewed = not self.classifies and self.y.min() > 0 and pd.Series(self.y).skew() > 1
        return (ops.NoOp() | ops.LogTarget()) >> model if is_skewed else model
