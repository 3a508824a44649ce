"""One answer for each recording, from those for its windows."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import StrOptions


class Voting(BaseEstimator):
    """Merges the answers of the predictor before it over each recording's windows.

    Probabilities, margins and a regressor's values are averaged.

    Parameters
    ----------
    voting : {"hard", "soft"}, default="hard"
        Whether a recording's class is the one that most windows have, with ties going to the best
        average score, or simply the one with the best average score.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "voting": [StrOptions({"hard", "soft"})]
    }

    def __init__(self, voting: str = "hard") -> None:
        self.voting = voting

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """There is nothing to learn."""
        self._validate_params()
        return self

    def average(self, values: np.ndarray, recording: np.ndarray) -> np.ndarray:
        """The mean of each recording's rows. `recording` is sorted, and skips none."""
        starts = np.flatnonzero(np.diff(recording, prepend=-1))
        sums = np.add.reduceat(np.asarray(values, dtype=float), starts)
        return np.asarray((sums.T / np.bincount(recording)).T)

    def elect(
        self, labels: np.ndarray, scores: np.ndarray, recording: np.ndarray, classes: np.ndarray
    ) -> np.ndarray:
        """Each recording's class. A window whose label is none of `classes` casts no vote."""
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        merit = self.average(scores, recording)
        if self.voting == "hard":
            chosen = pd.Index(classes).get_indexer(labels)
            votes = self.average(chosen[:, None] == np.arange(len(classes)), recording)
            merit[votes < votes.max(axis=1, keepdims=True)] = -np.inf
        return np.asarray(classes[merit.argmax(axis=1)])
