"""What transformers share that work on some chosen columns of a mixed table."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from lalite.algorithms.project import chosen_columns
from lalite.algorithms.tables import as_frame, as_table, column_kinds, column_names, dense
from lalite.errors import DataError


class Columnwise(TransformerMixin, BaseEstimator):
    """A transformer that reads its input as a frame, whatever form it came in."""

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if not reset:
            check_is_fitted(self)
        X = dense(as_table(X))
        frame = as_frame(np.asarray(X, dtype=object) if isinstance(X, list | tuple) else X)
        validate_data(self, frame, reset=reset, skip_check_array=True)
        return frame

    def _positions(self, columns: Any, frame: pd.DataFrame) -> list[int]:
        names = column_names(frame)
        try:
            return chosen_columns(
                columns, None, None if names is None else list(names), column_kinds(frame)
            )
        except DataError as error:
            raise DataError(error.message.replace("Project", type(self).__name__, 1)) from None

    def _names_in(self, input_features: Any) -> list[str]:
        check_is_fitted(self)
        if input_features is not None:
            return list(input_features)
        numbered = [f"x{i}" for i in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", numbered))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
