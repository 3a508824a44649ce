"""Pairing true labels with a classifier's scores, as every metric of scores begins by doing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from lalite.algorithms.decisions import positive_position
from lalite.algorithms.scores import SUM_TOLERANCE, Sweep, class_positions, per_class
from lalite.errors import DataError, listed


@dataclass(frozen=True)
class Outcomes:
    """Rows of positive weight: their `scores`, and their true `labels` as positions in `classes`.

    The scores of two classes are one column, the second class's.
    """

    scores: np.ndarray
    labels: np.ndarray
    weight: np.ndarray
    classes: np.ndarray

    @classmethod
    def of(cls, y: Any, scores: Any, classes: Any = None, weight: Any = None) -> "Outcomes":
        """`classes` names the columns of `scores`; by default they are those in `y`, sorted."""
        y = column_or_1d(y)
        if np.asarray(scores).dtype.kind in "OUS" and isinstance(np.ravel(scores)[0], str):
            raise DataError("The scores are labels.\nFix: pass predict_proba's answer.")
        table = check_array(scores, ensure_2d=False, dtype=float).reshape(len(scores), -1)
        weight = np.ones(len(y)) if weight is None else np.asarray(weight, dtype=float)
        check_consistent_length(y, table, weight)
        count = max(table.shape[1], 2)
        if classes is None:
            classes = np.unique(pd.unique(y))
            classes = np.arange(count) if set(classes.tolist()) <= set(range(count)) else classes
        classes = np.asarray(classes)
        if len(classes) != count:
            raise DataError(
                f"The scores are for {count} classes, but the labels are "
                f"{listed(map(repr, classes.tolist()))}.\nFix: pass classes=model.classes_."
            )
        table, kept = table[:, 1:] if table.shape[1] == 2 else table, weight > 0
        return cls(table[kept], class_positions(y, classes)[kept], weight[kept], classes)

    @classmethod
    def of_probabilities(
        cls, y: Any, scores: Any, classes: Any = None, weight: Any = None
    ) -> "Outcomes":
        """The same, refusing scores outside [0, 1]."""
        outcomes = cls.of(y, scores, classes, weight)
        if abs(outcomes.scores - 0.5).max() > 0.5 + SUM_TOLERANCE:
            raise DataError(
                "Probabilities lie between 0 and 1, and these scores do not.\n"
                "Fix: pass predict_proba's answer; after SVC, add Platt to get one."
            )
        return outcomes

    @property
    def occurred(self) -> np.ndarray:
        """For each score, whether its class was the true one."""
        width = self.scores.shape[1]
        return self.labels[:, None] == (np.arange(width) if width > 1 else 1)

    def claims(self) -> tuple[np.ndarray, np.ndarray]:
        """A probability for each row, and whether it came true: of many classes, the highest."""
        if self.scores.shape[1] == 1:
            return self.scores[:, 0], self.labels == 1
        return self.scores.max(axis=1), self.scores.argmax(axis=1) == self.labels

    def sweep(self, pos_label: Any, user: str) -> Sweep:
        """Every cut-off on the positive class's score."""
        positive = positive_position(self.classes, pos_label, user)
        both = per_class(self.scores, probabilities=False)
        own = both[:, positive] - both[:, 1 - positive] if both.shape[1] == 2 else both[:, positive]
        return Sweep.of(own, self.labels == positive, self.weight)
