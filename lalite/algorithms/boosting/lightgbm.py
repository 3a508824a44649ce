"""LightGBM."""

import math
from functools import cache
from typing import Any, ClassVar

import lightgbm
from lightgbm.basic import _ConfigAliases

from lalite.algorithms.boosting.adapter import (
    BoostedClassifier,
    BoostedRegressor,
    Booster,
    Rows,
    Stopping,
    usable_threads,
)

MULTICLASS_OBJECTIVES = ("multiclass", "multiclass_ova", "multiclassova", "ova", "ovr", "softmax")


@cache
def parameter_names() -> frozenset[str]:
    """Every name that LightGBM knows, aliases included."""
    by_main_name = _ConfigAliases._get_all_param_aliases()
    return frozenset(name for names in by_main_name.values() for name in names)


class _LightGBM(Booster):
    marks_categories: ClassVar = "categorical_feature"

    def _train(self, params: dict[str, Any], training: Rows, stopping: Stopping) -> Any:
        if params.keys().isdisjoint(["verbose", "verbosity"]):
            params["verbose"] = -1
        threads = params.setdefault("n_jobs", usable_threads())
        if params.keys().isdisjoint(["force_col_wise", "force_row_wise"]):
            # Left alone, LightGBM times both ways, so runs may differ. By rows is the faster, but
            # on several threads it adds in an order that depends on their number.
            params["force_row_wise" if threads == 1 else "force_col_wise"] = True
        for name in ("learning_rate", "num_leaves"):  # their defaults would overrule an alias
            for alias in params.keys() & _ConfigAliases.get(name) - {name}:
                params[name] = params.pop(alias)
        options = {} if stopping.held_out is None else _validation(stopping.held_out)
        options["categorical_feature"] = list(self.categories_) or "auto"
        return self.library(**params).fit(*training, callbacks=[_Clock(stopping)], **options)

    def _answer_options(self) -> dict[str, Any]:
        return {"num_iteration": self._rounds}


class _Clock:
    """Ends boosting when the time is up, at the round that did best on the held-out rows."""

    def __init__(self, stopping: Stopping) -> None:
        self.stopping, self.least_loss, self.best_round = stopping, math.inf, 0

    def __call__(self, state: Any) -> None:
        results, loss = state.evaluation_result_list or [], -state.iteration
        if results:
            _, _, score, higher_is_better, *_ = results[0]
            loss = -score if higher_is_better else score
        if loss < self.least_loss:
            self.least_loss, self.best_round = loss, state.iteration
        if self.stopping.is_late():
            raise lightgbm.EarlyStopException(self.best_round, results)


def _validation(rows: Rows) -> dict[str, Any]:
    return {"eval_X": rows.X, "eval_y": rows.y, "eval_sample_weight": [rows.weight]}


class LGBMClassifier(BoostedClassifier, _LightGBM):
    """LightGBM's gradient-boosted trees, for classes."""

    library = lightgbm.LGBMClassifier

    def _train(self, params: dict[str, Any], training: Rows, stopping: Stopping) -> Any:
        if params.get("objective") in MULTICLASS_OBJECTIVES:
            params["num_class"] = len(self.classes_)  # LightGBM sets it only from three up
        params["class_weight"] = self._by_code(params.get("class_weight"))
        return super()._train(params, training, stopping)


class LGBMRegressor(BoostedRegressor, _LightGBM):
    """LightGBM's gradient-boosted trees, for numbers."""

    library = lightgbm.LGBMRegressor
