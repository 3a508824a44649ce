"""XGBoost."""

import inspect
from functools import cache
from typing import Any, ClassVar

import xgboost
from scipy import sparse

from lalite.algorithms.boosting.adapter import (
    BoostedClassifier,
    BoostedRegressor,
    Booster,
    Rows,
    Stopping,
)
from lalite.algorithms.tables import dense

# What the estimators hand on to XGBoost's core without naming it in their signature.
CORE_PARAMETERS = """
    aft_loss_distribution aft_loss_distribution_scale alpha disable_default_eval_metric eta
    feature_selector huber_slope lambda max_cached_hist_node min_split_loss normalize_type nthread
    num_class one_drop process_type quantile_alpha rate_drop refresh_leaf sample_type seed
    seed_per_iteration skip_drop top_k tweedie_variance_power updater
"""


@cache
def parameter_names() -> frozenset[str]:
    """Every name that XGBoost knows."""
    return frozenset([*inspect.signature(xgboost.XGBModel).parameters, *CORE_PARAMETERS.split()])


class _XGBoost(Booster):
    aliases: ClassVar = {
        "learning_rate": ("eta",),
        "random_state": ("seed",),
        "reg_lambda": ("lambda",),
    }

    @property
    def n_iter_(self) -> int:
        """How many rounds the answers use."""
        trees = self.model_.get_booster()
        return int(getattr(trees, "best_iteration", trees.num_boosted_rounds() - 1)) + 1

    def _train(self, params: dict[str, Any], training: Rows, stopping: Stopping) -> Any:
        columns = range(self.n_features_in_)
        params.setdefault("verbosity", 0)
        if self.categories_:
            params["feature_types"] = ["c" if i in self.categories_ else "q" for i in columns]
            params["enable_categorical"] = True
        if isinstance(by_name := params.get("monotone_constraints"), dict):
            signs = {self._positions(name): sign for name, sign in by_name.items()}
            params["monotone_constraints"] = tuple(signs.get(i, 0) for i in columns)
        elif isinstance(by_name, list):
            params["monotone_constraints"] = tuple(by_name)
        if isinstance(groups := params.get("interaction_constraints"), list | tuple):
            params["interaction_constraints"] = str(self._positions(groups))
        options = {} if stopping.held_out is None else _validation(stopping.held_out)
        callbacks = params.pop("callbacks", None)
        model = self.library(callbacks=[*(callbacks or ()), _Clock(stopping)], **params)
        model.fit(training.X, training.y, sample_weight=training.weight, verbose=False, **options)
        model.callbacks = callbacks
        return model

    def _matrix(self, X: Any, fitting: bool = False) -> Any:
        # XGBoost takes a sparse matrix's zeros for gaps, so new rows must be stored as the old.
        if fitting:
            self.trained_sparse_ = sparse.issparse(X)
        matrix = super()._matrix(X)
        if not self.trained_sparse_:
            return dense(matrix)
        matrix = sparse.csr_matrix(matrix, copy=True)
        matrix.eliminate_zeros()
        return matrix

    def _answer_options(self) -> dict[str, Any]:
        return {"iteration_range": (0, self._rounds)} if self._rounds else {}


class _Clock(xgboost.callback.TrainingCallback):
    """Ends boosting when the time is up."""

    def __init__(self, stopping: Stopping) -> None:
        self.stopping = stopping

    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        return self.stopping.is_late()


def _validation(rows: Rows) -> dict[str, Any]:
    return {"eval_set": [(rows.X, rows.y)], "sample_weight_eval_set": [rows.weight]}


class XGBClassifier(BoostedClassifier, _XGBoost):
    """XGBoost's gradient-boosted trees, for classes."""

    library = xgboost.XGBClassifier

    def _train(self, params: dict[str, Any], training: Rows, stopping: Stopping) -> Any:
        if str(params.get("objective")).startswith("multi:"):
            params["num_class"] = len(self.classes_)  # XGBoost sets it only from three up
        return super()._train(params, training, stopping)


class XGBRegressor(BoostedRegressor, _XGBoost):
    """XGBoost's gradient-boosted trees, for numbers."""

    library = xgboost.XGBRegressor
