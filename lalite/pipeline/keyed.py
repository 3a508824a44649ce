"""Predictions that carry their rows' keys, so that they can be joined back in any order."""

from typing import Any

import numpy as np
import pandas as pd

from lalite.algorithms.tables import as_table
from lalite.errors import DataError, did_you_mean, listed
from lalite.pipeline.estimator import Estimator


def named_columns(X: Any, names: Any, argument: str) -> pd.DataFrame:
    """The columns of `X` that the caller named in `argument`, by one name or a list."""
    names = list(names) if pd.api.types.is_list_like(names) else [names]
    if not isinstance(X, pd.DataFrame):
        raise DataError(
            f"{argument} names columns, but X is not a DataFrame.\nFix: pass X as a DataFrame."
        )
    if missing := [name for name in names if name not in X.columns]:
        raise DataError(
            f"{argument} names {listed(map(repr, missing))}, which X lacks."
            f"{did_you_mean(missing[0], X.columns)}\nFix: name columns of X."
        )
    return X[names]


def predict_frame(operator: Estimator, X: Any, keys: Any) -> pd.DataFrame:
    """The keys, `prediction`, and a `probability_<class>` for each class if the model has them."""
    model, X = operator.trained_model("predict"), as_table(X)
    frame = pd.DataFrame(index=X.index if isinstance(X, pd.DataFrame | pd.Series) else None)
    if keys is not None and np.size(keys):
        frame = named_columns(X, keys, "keys")
        if model.columns is None and X.shape[1] != model.width:  # it was trained without names
            X = X.drop(columns=frame.columns)
    answers = _answers(operator, X)
    if clashes := [name for name in answers if name in frame.columns]:
        raise DataError(
            f"The key {clashes[0]!r} has the name of a column of answers.\nFix: rename the key."
        )
    # Left to infer, pandas would turn a declined row's None into NaN.
    columns = {name: pd.Series(each, dtype=_dtype(each)) for name, each in answers.items()}
    table = pd.concat([frame.reset_index(drop=True), pd.DataFrame(columns)], axis=1)
    return table.set_axis(frame.index) if len(frame) else table


def _dtype(values: np.ndarray) -> Any:
    return object if values.dtype == object else None


def _answers(operator: Estimator, X: Any) -> dict[str, np.ndarray]:
    predicted = np.asarray(operator.predict(X))
    predicted = predicted.reshape(len(predicted), -1)
    if predicted.shape[1] > 1:
        return {f"prediction_{target}": column for target, column in enumerate(predicted.T)}
    answers = {"prediction": predicted[:, 0]}
    if hasattr(operator, "predict_proba"):
        columns = operator.predict_proba(X).T
        classes = getattr(operator, "classes_", range(len(columns)))
        answers |= {f"probability_{c}": column for c, column in zip(classes, columns, strict=True)}
    return answers
