"""Augmenting a table with noisy copies of its rows."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state

from lalite.algorithms.tables import as_table, column_kinds, dense, take_rows


class GaussianNoise(BaseEstimator):
    """Add noisy copies of the training rows, during `fit` alone.

    Text, dates and columns of just two values are copied unchanged, and gaps stay gaps.

    Parameters
    ----------
    scale : float, default=0.1
        The noise's standard deviation, as a share of each column's own.
    copies : int, default=1
        How many noisy copies of each row to add to the original.
    random_state : int, default=None
        Seeds the noise.
    """

    def __init__(self, scale: float = 0.1, copies: int = 1, random_state: Any = None) -> None:
        self.scale = scale
        self.copies = copies
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """There is nothing to keep for new rows."""
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any = None) -> tuple[Any, Any]:
        """The rows and then their copies. `sample_indices_` tells each one's original."""
        X = dense(as_table(X))
        X = X if isinstance(X, pd.DataFrame) else np.asarray(X)
        count = len(X)
        self.sample_indices_ = np.tile(np.arange(count), self.copies + 1)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        table = pd.DataFrame(X, copy=False)
        columns = {}
        for position, kind in enumerate(column_kinds(table)):
            column = table.iloc[:, position]
            if kind == "number" and _has_spread(values := column.to_numpy(float, na_value=np.nan)):
                spread = self.scale * values[np.isfinite(values)].std()
                noisy = values + random.normal(0, spread, (self.copies, count))
                columns[position] = np.append(values, noisy)
            else:
                columns[position] = column.array.take(self.sample_indices_)
        output = pd.DataFrame(columns, copy=False)
        target = None if y is None else take_rows(np.asarray(y), self.sample_indices_)
        return output.set_axis(X.columns, axis=1) if isinstance(
            X, pd.DataFrame
        ) else output.to_numpy(), target

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _has_spread(values: np.ndarray) -> bool:
    """Whether there are more than two distinct values."""
    finite = values[np.isfinite(values)]
    return bool(len(finite) and ((finite > finite.min()) & (finite < finite.max())).any())
