"""What the estimators share that learn from a classifier's scores rather than from features."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from lalite.errors import DataError, listed

SUM_TOLERANCE = 1e-4


def class_positions(y: Any, classes: np.ndarray) -> np.ndarray:
    """Where each label stands in `classes`."""
    codes, labels = pd.factorize(column_or_1d(y), use_na_sentinel=False)
    position_of = {label: position for position, label in enumerate(classes.tolist())}
    if unknown := [label for label in labels.tolist() if label not in position_of]:
        raise DataError(
            f"y holds {listed(map(repr, unknown))}, but the classes are "
            f"{listed(map(repr, position_of))}.\nFix: use the labels that the model was trained on."
        )
    return np.array([position_of[label] for label in labels.tolist()], dtype=int)[codes]


def are_probabilities(table: np.ndarray) -> bool:
    """Whether scores lie within [0, 1] and, with a column for each class, sum to 1."""
    within = table.min() >= 0 and table.max() <= 1
    return bool(within and (table.shape[1] == 1 or abs(table.sum(1) - 1).max() < SUM_TOLERANCE))


def per_class(table: np.ndarray, probabilities: bool) -> np.ndarray:
    """Scores with a column for each class. A lone margin is taken as the log-odds."""
    table = table.astype(float, copy=False)
    if table.shape[1] > 1:
        return table
    return np.hstack([1 - table if probabilities else np.zeros_like(table), table])


@dataclass(frozen=True)
class Sweep:
    """What each cut-off accepts, from the one that accepts no row to the one that accepts all.

    A row is accepted if its score is above the cut-off, which lies midway between two scores.
    """

    cutoffs: np.ndarray
    rows: np.ndarray
    accepted: np.ndarray
    hits: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, is_hit: np.ndarray, weight: np.ndarray | None) -> "Sweep":
        """At every cut-off: how many rows it accepts, their weight, and that of the hits."""
        weight = np.ones(len(scores)) if weight is None else weight
        order = np.argsort(scores)[::-1]
        ranked, weight = scores[order].astype(float), weight[order]
        ends = np.append(np.flatnonzero(np.diff(ranked)), len(ranked) - 1)
        distinct = ranked[ends]
        beyond = max(1.0, abs(distinct[0]), abs(distinct[-1]))
        middles = np.minimum(
            distinct[:-1] / 2 + distinct[1:] / 2, np.nextafter(distinct[:-1], -np.inf)
        )
        return cls(
            np.concatenate([[distinct[0] + beyond], middles, [distinct[-1] - beyond]]),
            np.append(0, ends + 1),
            np.append(0.0, np.cumsum(weight)[ends]),
            np.append(0.0, np.cumsum(weight * is_hit[order])[ends]),
        )

    @property
    def precision(self) -> np.ndarray:
        """The share of hits among the accepted rows; 0 where none is accepted."""
        return self.hits / np.where(self.accepted > 0, self.accepted, 1.0)

    @property
    def recall(self) -> np.ndarray:
        """The share of all hits that is accepted."""
        return self.hits / (self.hits[-1] or 1.0)

    @property
    def coverage(self) -> np.ndarray:
        """The share of all rows that is accepted."""
        return self.accepted / self.accepted[-1]


def reaches(values: np.ndarray, level: float) -> np.ndarray:
    """Where values are at least `level`, rounding aside."""
    return values >= level - 1e-12


class OnScores(ClassifierMixin, BaseEstimator):
    """A classifier whose `X` is another's scores: one column for two classes, else one for each.

    `reads` lists the methods of that classifier that it would rather learn from, best first.
    Of two such steps in a row, the one at the later `stage` must come second.
    """

    reads: ClassVar[tuple[str, ...]] = ("predict_proba", "decision_function", "predict")
    stage: ClassVar[int] = 0

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        classes: Any = None,
        probabilities: bool | None = None,
    ) -> Self:
        """Learn from scores of rows that the classifier did not train on.

        `classes` names the columns where `y` may lack one. `probabilities` tells whether the
        scores are probabilities or margins; by default their range does.
        """
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        if classes is None:
            check_classification_targets(y)
            classes = np.unique(pd.unique(column_or_1d(y)))
        self.classes_ = np.asarray(classes)
        table, labels = self._checked(X), class_positions(y, self.classes_)
        weight = None if sample_weight is None else np.asarray(sample_weight, dtype=float)
        if len(labels) != len(table) or (weight is not None and weight.shape != labels.shape):
            raise DataError("The scores, y and sample_weight need one entry for each row.")
        if weight is not None:
            if not (weight >= 0).all():
                raise DataError("sample_weight must hold numbers that are zero or more.")
            table, labels, weight = table[weight > 0], labels[weight > 0], weight[weight > 0]
        if len(labels) == 0 or np.ptp(labels) == 0:
            raise DataError(
                f"{type(self).__name__} learns from rows of at least two classes, but got only "
                "one class.\nFix: give rows of the other classes too."
            )
        self.probabilities_ = are_probabilities(table) if probabilities is None else probabilities
        self._learn(self._narrowed(table), labels, weight)
        return self

    def _learn(self, table: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
        raise NotImplementedError

    def _checked(self, X: Any) -> np.ndarray:
        table = check_array(X, dtype=[np.float64, np.float32], ensure_2d=False, input_name="X")
        table = table.reshape(len(table), -1)
        count, width = len(self.classes_), table.shape[1]
        if width != count and (width > 1 or count > 2):
            name = type(self).__name__
            raise DataError(
                f"{name} takes a classifier's scores, {'one column' if count <= 2 else count} "
                f"for {count} classes, but got {width} column(s).\n"
                f"Fix: put the classifier before it, as in LR >> {name}."
            )
        return table

    def _narrowed(self, table: np.ndarray) -> np.ndarray:
        if table.shape[1] != 2:
            return table
        return table[:, 1:] if self.probabilities_ else table[:, 1:] - table[:, :1]

    def _table(self, X: Any) -> np.ndarray:
        """New rows' scores, in the shape that `_learn` got."""
        check_is_fitted(self, "probabilities_")
        return self._narrowed(self._checked(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = True
        return tags
