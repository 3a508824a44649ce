"""CatBoost."""

import inspect
import math
from functools import cache
from typing import Any, ClassVar

import catboost
import pandas as pd

from lalite.algorithms.boosting.adapter import (
    BoostedClassifier,
    BoostedRegressor,
    Booster,
    Rows,
    Stopping,
    usable_threads,
)

BY_COLUMN = (
    "feature_weights",
    "first_feature_use_penalties",
    "monotone_constraints",
    "per_object_feature_penalties",
)


@cache
def parameter_names() -> frozenset[str]:
    """Every name that CatBoost knows."""
    classes = catboost.CatBoostClassifier, catboost.CatBoostRegressor
    return frozenset(name for cls in classes for name in inspect.signature(cls).parameters)


class _CatBoost(Booster):
    aliases: ClassVar = {
        "depth": ("max_depth",),
        "iterations": ("n_estimators", "num_boost_round", "num_trees"),
        "random_state": ("random_seed",),
    }
    marks_categories: ClassVar = "cat_features"

    @property
    def n_iter_(self) -> int:
        """How many rounds the answers use."""
        return int(self.model_.tree_count_)

    def _train(self, params: dict[str, Any], training: Rows, stopping: Stopping) -> Any:
        if params.keys().isdisjoint(["logging_level", "silent", "verbose"]):
            params["silent"] = True
        params.setdefault("allow_writing_files", False)
        params.setdefault("thread_count", usable_threads())
        for name in BY_COLUMN:
            if isinstance(params.get(name), dict):
                params[name] = {self._positions(key): v for key, v in params[name].items()}
        if "ignored_features" in params:
            params["ignored_features"] = self._positions(params["ignored_features"])
        held_out = None if stopping.held_out is None else self._pool(stopping.held_out)
        # Any callback makes CatBoost work out its metrics in every round.
        clock = [_Clock(stopping)] if stopping.deadline < math.inf else None
        model = self.library(**params)
        return model.fit(self._pool(training), eval_set=held_out, callbacks=clock)

    def _pool(self, rows: Rows) -> Any:
        categorical = list(self.categories_)
        return catboost.Pool(rows.X, rows.y, weight=rows.weight, cat_features=categorical)

    def _matrix(self, X: Any, fitting: bool = False) -> Any:
        matrix = super()._matrix(X)
        if not self.categories_:
            # CatBoost marks the array that it is given as read-only.
            return matrix.view() if hasattr(matrix, "view") else matrix
        codes = pd.DataFrame(matrix).fillna(dict.fromkeys(self.categories_, -1))
        return codes.astype(dict.fromkeys(self.categories_, int))

    def _answer_options(self) -> dict[str, Any]:
        return {"ntree_end": self._rounds or 0, "thread_count": usable_threads()}


class _Clock:
    """Ends boosting when the time is up."""

    def __init__(self, stopping: Stopping) -> None:
        self.stopping = stopping

    def after_iteration(self, state: Any) -> bool:
        return not self.stopping.is_late()


class CatBoostClassifier(BoostedClassifier, _CatBoost):
    """CatBoost's gradient-boosted trees, for classes."""

    library = catboost.CatBoostClassifier

    def _train(self, params: dict[str, Any], training: Rows, stopping: Stopping) -> Any:
        params["class_weights"] = self._by_code(params.get("class_weights"))
        return super()._train(params, training, stopping)


class CatBoostRegressor(BoostedRegressor, _CatBoost):
    """CatBoost's gradient-boosted trees, for numbers."""

    library = catboost.CatBoostRegressor
