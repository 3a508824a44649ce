"""What the boosters' adapters share."""

import math
import time
from copy import copy
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lalite.algorithms.boosting.columns import as_numbers, categories_of
from lalite.algorithms.tables import as_table, take_rows
from lalite.errors import DataError, did_you_mean

HELD_OUT_EVERY = 10
STOPPING_ROUNDS = ("early_stopping_rounds", "early_stopping_round", "n_iter_no_change", "od_wait")


class Rows(NamedTuple):
    """Data as the library takes it."""

    X: Any
    y: np.ndarray
    weight: np.ndarray | None = None

    def at(self, positions: np.ndarray) -> "Rows":
        """The rows at these positions."""
        return Rows(*(take_rows(part, positions) for part in self))


class Stopping(NamedTuple):
    """What may end boosting before its last round: rows to stop early by, and the clock."""

    held_out: Rows | None
    deadline: float

    def is_late(self) -> bool:
        """Whether the time is up."""
        return time.monotonic() > self.deadline


class Booster(BaseEstimator):
    """Takes its library's hyperparameters. Once fitted, `model_` is the library's own estimator.

    With `early_stopping_rounds` and no `X_val`, it stops by a tenth of the training rows.
    """

    library: ClassVar[type]
    aliases: ClassVar[dict[str, tuple[str, ...]]] = {}
    """Hyperparameters that lalite may set unasked. Each yields to its other names."""
    marks_categories: ClassVar[str | None] = None
    """The hyperparameter that lists more columns to treat as categories."""

    _rounds: int | None = None

    def __init__(self, random_state: Any = None, **params: Any) -> None:
        self.set_params(random_state=random_state, **params)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: v for name, v in vars(self).items() if "_" not in (name[0], name[-1])}

    def set_params(self, **params: Any) -> Self:
        self.__dict__.update(params)
        return self

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        max_seconds: float | None = None,
    ) -> Self:
        """Train. After `max_seconds`, boosting ends and the rounds so far are kept."""
        deadline = time.monotonic() + (math.inf if max_seconds is None else max_seconds)
        X = self._table(X, reset=True)
        params = self._library_params()
        marked = self._positions(params.pop(self.marks_categories or "", []))
        self.categories_ = categories_of(X, marked)
        training, held_out = self._rows(X, y, sample_weight, fitting=True), None
        if not any(params.get(name, 0) > 0 for name in STOPPING_ROUNDS):
            params.pop("early_stopping_rounds", None)
        elif X_val is None:
            training, held_out = self._split(training, params.get("random_state"))
        else:
            held_out = self._rows(self._table(X_val), y_val, sample_weight_val)
            held_out = held_out.at(np.flatnonzero(self._strata(held_out.y) >= 0))
        self.model_ = self._train(params, training, Stopping(held_out, deadline))
        return self

    def first_rounds(self, rounds: int) -> Self:
        """A view of this fit that answers with its first `rounds` rounds alone."""
        view = copy(self)
        view._rounds = min(rounds, self.n_iter_)
        return view

    def _train(self, params: dict[str, Any], training: Rows, stopping: Stopping) -> Any:
        """The library's estimator, fitted."""
        raise NotImplementedError

    def _answer_options(self) -> dict[str, Any]:
        """What the library's `predict` and `predict_proba` are called with."""
        raise NotImplementedError

    def _target(self, y: Any, fitting: bool = False) -> np.ndarray:
        raise NotImplementedError

    def _strata(self, y: np.ndarray) -> np.ndarray:
        """Each row's class, or -1 for one that training lacks."""
        return np.zeros(len(y))

    def _rows(self, X: Any, y: Any, weight: Any, fitting: bool = False) -> Rows:
        weight = None if weight is None else np.asarray(weight, dtype=float)
        return Rows(self._matrix(X, fitting), self._target(y, fitting), weight)

    def _matrix(self, X: Any, fitting: bool = False) -> Any:
        return as_numbers(X, self.categories_)

    def _library_params(self) -> dict[str, Any]:
        params = {name: value for name, value in self.get_params().items() if value is not None}
        for name, others in self.aliases.items():
            if not params.keys().isdisjoint(others):
                params.pop(name, None)
        if isinstance(seed := params.get("random_state"), np.random.RandomState):
            params["random_state"] = seed.randint(2**31 - 1)
        return params

    def _table(self, X: Any, reset: bool = False) -> Any:
        X = as_table(X)
        X = pd.DataFrame(X) if isinstance(X, list | tuple) else X
        if X.ndim != 2:
            raise DataError(
                f"{type(self).__name__} takes a table, but X has the shape {X.shape}.\n"
                "Fix: give one row for each sample. Reshape your data with X.reshape(-1, 1)."
            )
        if isinstance(X, pd.DataFrame) and not all(isinstance(name, str) for name in X.columns):
            X = X.set_axis(range(X.shape[1]), axis=1)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _positions(self, columns: Any) -> Any:
        """Column names, alone or in lists, as positions: the library never sees a name."""
        if isinstance(columns, list | tuple | np.ndarray):
            return [self._positions(each) for each in columns]
        names = list(getattr(self, "feature_names_in_", ()))
        if isinstance(columns, str) and columns not in names:
            raise DataError(
                f"{type(self).__name__} names the column {columns!r}, which does not reach it."
                f"{did_you_mean(columns, names)}\nFix: name one that does, or give its position."
            )
        return names.index(columns) if isinstance(columns, str) else columns

    def _split(self, rows: Rows, seed: int | None) -> tuple[Rows, Rows]:
        """Every tenth row of each class is held out, so none is missing from training."""
        order = np.random.default_rng(seed and abs(seed)).permutation(len(rows.y))
        strata = pd.Series(self._strata(rows.y)[order])
        is_held = (strata.groupby(strata).cumcount().to_numpy() + 1) % HELD_OUT_EVERY == 0
        held_out = rows.at(np.sort(order[is_held])) if is_held.any() else rows
        return rows.at(np.sort(order[~is_held])), held_out

    def _respond(self, method: str, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        matrix = self._matrix(self._table(X))
        answer = getattr(self.model_, method)(matrix, **self._answer_options())
        return np.asarray(answer, dtype=float)

    def __getattr__(self, name: str) -> Any:
        is_fitted_attribute = name.endswith("_") and name[0] != "_" and name != "feature_names_in_"
        if "model_" in vars(self) and (is_fitted_attribute or name == "get_booster"):
            return getattr(self.model_, name)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        takes = tags.input_tags
        takes.allow_nan = takes.sparse = takes.string = True
        return tags


class BoostedClassifier(ClassifierMixin, Booster):
    """The library sees each label's position in `classes_`."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`."""
        # With one class the libraries still give two columns, and some round to single precision.
        shares = self._respond("predict_proba", X)[:, : len(self.classes_)]
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's likeliest label."""
        likeliest = self._respond("predict_proba", X)[:, : len(self.classes_)].argmax(axis=1)
        return self.classes_[likeliest]

    def _target(self, y: Any, fitting: bool = False) -> np.ndarray:
        y = column_or_1d(y, warn=True)
        if fitting:
            if pd.isna(y).any():
                raise DataError("y has missing labels (NaN).\nFix: drop those rows.")
            self.classes_ = np.sort(pd.unique(y))
            check_classification_targets(self.classes_[:20])
        return pd.Index(self.classes_).get_indexer(y)

    def _strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def _by_code(self, weights: Any) -> Any:
        """Class weights under the labels that the library sees."""
        if not isinstance(weights, dict):
            return weights
        return {code: weights.get(label, 1.0) for code, label in enumerate(self.classes_.tolist())}


class BoostedRegressor(RegressorMixin, Booster):
    """The library sees the target as floats."""

    def predict(self, X: Any) -> np.ndarray:
        """A value for each row."""
        return self._respond("predict", X)

    def _target(self, y: Any, fitting: bool = False) -> np.ndarray:
        y = np.asarray(y, dtype=float)
        if not np.isfinite(y).all():
            raise DataError("y has missing or infinite values (NaN, inf).\nFix: drop those rows.")
        return y.ravel() if y.shape[1:] == (1,) else y


def usable_threads() -> int:
    """The cores that this process may use. A search's workers each get their share."""
    return int(_openmp_effective_n_threads())
