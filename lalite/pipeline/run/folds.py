"""Cutting rows into folds."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from lalite.errors import ConfigurationError, DataError
from lalite.graph.nodes import Node
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.series import is_forecaster
from lalite.pipeline.traits import is_classifier

DEFAULT_FOLDS = 5
Fold = tuple[np.ndarray, np.ndarray]


def folds_for(node: Node, cv: Any, batch: Batch, seed: int, horizon: Any = None) -> list[Fold]:
    """The folds that a search over this tree is scored on."""
    if is_forecaster(node):
        from lalite.pipeline.run.rolling import rolling_folds  # which builds on this module

        return rolling_folds(cv, batch, horizon)
    if horizon is not None:
        raise ConfigurationError(
            "horizon is the length of a forecaster's backtests, and this pipeline ends in none.\n"
            "Fix: leave it out, or make the regressor a forecaster: Lagged(regressor=...)."
        )
    return cut_folds(cv, batch, is_classifier(node), seed)


def require_cv(cv: Any, fewest: int) -> None:
    """Refuse what is neither a number of folds nor a source of them."""
    if isinstance(cv, bool | float | str) or (isinstance(cv, int | np.integer) and cv < fewest):
        raise ConfigurationError(
            f"cv must be an integer >= {fewest}, a splitter or a list of splits, but is {cv!r}."
        )


def cut_folds(cv: Any, batch: Batch, stratified: bool, seed: int) -> list[Fold]:
    """Training and test rows for a splitter, a list of splits, or a number of folds.

    A number gives shuffled folds that are stratified for classes and never split a group.
    """
    from sklearn.model_selection import check_cv

    rows = np.zeros((len(batch), 1))
    require_cv(cv, fewest=2)
    if cv is None or isinstance(cv, int | np.integer):
        with warnings.catch_warnings():  # a rare class is spread over as many folds as it can be
            warnings.filterwarnings("ignore", "The least populated class")
            splitter = _default_splitter(cv, batch, stratified, seed)
            y = batch.y
            if y is not None and y.ndim == 1 and y.dtype == object:
                y = pd.factorize(y)[0]  # a splitter takes no objects but strings
            splits = list(splitter.split(rows, y, *[batch.groups] * (batch.groups is not None)))
        return [(train, test) for train, test in splits if len(test)]
    splits = list(check_cv(cv).split(batch.X, batch.y, batch.groups))
    positions = np.arange(len(batch))
    return [(positions[train], positions[test]) for train, test in splits]


def _default_splitter(cv: Any, batch: Batch, stratified: bool, seed: int) -> Any:
    from sklearn import model_selection as splitters

    grouped = batch.groups is not None
    units = len(np.unique(batch.groups)) if batch.groups is not None else len(batch)
    folds = min(DEFAULT_FOLDS, units) if cv is None else int(cv)
    if not 2 <= folds <= units:
        unit = "group" if grouped else "sample"
        raise DataError(
            f"The data has {units} {unit}(s), too few for {max(folds, 2)} folds "
            f"(n_samples={len(batch)}).\nFix: give more data, or a smaller cv."
        )
    has_classes = stratified and batch.y is not None and batch.y.ndim == 1
    if has_classes and pd.Series(batch.y).value_counts().max() >= folds:
        kind = splitters.StratifiedGroupKFold if grouped else splitters.StratifiedKFold
    else:
        kind = splitters.GroupKFold if grouped else splitters.KFold
    return kind(folds, shuffle=True, random_state=seed)
