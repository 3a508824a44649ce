"""What the readable classifiers share: a table of numbers and categories, read as it comes."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from lalite.algorithms.tables import as_frame, as_table, column_kinds
from lalite.errors import DataError


class ReadableClassifier(ClassifierMixin, BaseEstimator):
    """Turns a table into floats: a category is its place in `categories_`, and a gap is NaN."""

    def _training_table(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The values, class numbers and weights of the rows that have any weight."""
        frame = self._frame(X, reset=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(frame, y)
        check_classification_targets(y)
        weight = _check_sample_weight(sample_weight, y, dtype=float, ensure_non_negative=True)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if not (kept := weight > 0).all():
            frame, labels, weight = frame[kept], labels[kept], weight[kept]
        self.categories_ = [
            None if kind == "number" else sorted(set(_distinct(column)[1]), key=str)
            for (_, column), kind in zip(frame.items(), column_kinds(frame), strict=True)
        ]
        # Weights count as rows. Boosting's sum to 1, which would be too few rows to split.
        return self._values(frame), labels, weight / min(weight.mean(), 1)

    def _new_table(self, X: Any) -> np.ndarray:
        """The values of new rows. A category that training never met is a gap."""
        check_is_fitted(self)
        return self._values(self._frame(X, reset=False))

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        X = as_table(X)
        if not isinstance(X, pd.DataFrame) or X.empty:
            dtype = object if isinstance(X, list) else None
            X = check_array(X, dtype=dtype, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return as_frame(X)

    def _values(self, frame: pd.DataFrame) -> np.ndarray:
        values = np.empty(frame.shape, order="F")
        for i, (name, column) in enumerate(frame.items()):
            if (categories := self.categories_[i]) is not None:
                codes, met = _distinct(column)
                place = {category: code for code, category in enumerate(categories)}
                values[:, i] = np.array([*(place.get(each, np.nan) for each in met), np.nan])[codes]
                continue
            try:
                values[:, i] = column.to_numpy(dtype=float, na_value=np.nan)
            except ValueError as error:
                raise DataError(
                    f"The column {name!r} held numbers in training, but now holds text: {error}.\n"
                    "Fix: give it numbers, with NaN for a gap."
                ) from None
        return values

    def _names(self) -> list[str]:
        check_is_fitted(self)
        unnamed = (f"x{i}" for i in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", unnamed))

    def _verdict(self, label: Any, counts: np.ndarray) -> str:
        """A class with its training rows and, if it makes any, its errors: "yes (7/2)"."""
        size, errors = round(counts.sum(), 2), round(counts.sum() - counts[label], 2)
        return f"{self.classes_[label]} ({size:.12g}{f'/{errors:.12g}' if errors else ''})"

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _distinct(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each row's code (-1 for a gap), and the plain Python value of each code."""
    try:
        codes, met = pd.factorize(column)
    except TypeError as error:
        raise DataError(
            f"The column {column.name!r} holds neither numbers nor categories ({error}).\n"
            "Fix: leave it out with Project(drop_columns=...)."
        ) from None
    return codes, [v if isinstance(v, str | int | float) else str(v) for v in met.tolist()]
