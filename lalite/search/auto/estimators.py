"""`AutoClassifier` and `AutoRegressor`."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lalite import ops
from lalite.algorithms.raw_columns import coded
from lalite.errors import ConfigurationError, DataError
from lalite.graph.nodes import Node
from lalite.pipeline.estimator import training_batch
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import DEFAULT_FOLDS
from lalite.pipeline.search_space import SearchSpace
from lalite.pipeline.traits import may_offer, tags_of
from lalite.search.auto import final
from lalite.search.auto.fold_models import FoldModels, Orders
from lalite.search.auto.library import Library
from lalite.search.auto.planning import checked_target, plan
from lalite.search.auto.sizes import Size, one_fold, with_every_class
from lalite.search.auto.stopping import stopping_early
from lalite.search.auto.thrift import Thrift
from lalite.search.base import DEFAULT_TRIALS, Search
from lalite.search.clock import Clock
from lalite.search.loop import Run
from lalite.search.strategy import Strategy
from lalite.search.task import Task

ISOLATED_SHARE = 0.35  # of the time left: the loop kills a worker that takes much more


@dataclass(eq=False, repr=False)
class AutoSearch(Search):
    """What the two share; `docs/automl.md` explains them."""

    _: KW_ONLY
    ensemble: bool = True

    evaluator_class: ClassVar[Any] = FoldModels
    classifies: ClassVar[bool]

    def check_options(self) -> None:
        super().check_options()
        self.require("ensemble", "True or False", bool)

    def planned(self) -> Node:
        """The user's tree; before the data is known, the ensemble stands for the automatic one."""
        if self.estimator is None:
            return (ops.EnsembleClassifier if self.classifies else ops.EnsembleRegressor).node
        return super().planned()

    def problem(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> tuple[Node, Batch]:
        _refuse_target_in(X, y)
        y = checked_target(y, self.classifies)
        if self.classifies and (y == y[0]).all():
            raise DataError(
                f"y has only one class, {y[0]}.\nFix: give rows of two classes or more."
            )
        if self.estimator is None:
            planned = plan(X, y, "classification" if self.classifies else "regression").node
        else:
            planned = stopping_early(self._own_plan())
        return planned, training_batch(planned, X, y, sample_weight, groups)

    def _own_plan(self) -> Node:
        planned = self.planned()
        wanted = "classifier" if self.classifies else "regressor"
        if tags_of(planned).estimator_type != wanted or may_offer(planned, "forecast"):
            raise ConfigurationError(
                f"{type(self).__name__} searches pipelines that end in a {wanted}, and this one "
                "does not.\nFix: end it in one, or use Hyperopt, which takes any pipeline."
            )
        return planned

    def task(self, planned: Node, batch: Batch, seed: int) -> Task:
        cv, scoring = self.cv, self.scoring
        if cv is None and Size.of(planned, batch, self._classes(batch)).needs_one_fold:
            cv = one_fold(batch, self.classifies, seed)
        elif cv is None and batch.groups is None:
            cv = max(2, min(DEFAULT_FOLDS, len(batch) // 4))  # a metric needs a few rows
        if scoring is None and not self.classifies:
            scoring = "neg_root_mean_squared_error"
        elif scoring is None:
            scoring = "neg_log_loss" if may_offer(planned, "predict_proba") else "accuracy"
        task = Search.task(replace(self, cv=cv, scoring=scoring), planned, batch, seed)
        if self.classifies and self.cv is None and batch.groups is None:
            return replace(task, folds=with_every_class(task.folds, batch.y))
        return task

    def _classes(self, batch: Batch) -> np.ndarray | None:
        return coded(batch.y)[0] if self.classifies else None

    def strategy(self, space: SearchSpace, task: Task, clock: Clock) -> Strategy:
        classes = self._classes(task.batch)
        library = Library(task, classes, self.ensemble and final.can_average(space.planned))
        orders = Orders(classes, stops_on_fold=self.estimator is None)
        if self.needs_isolation() or self.client or self.n_jobs not in (None, 1):
            return Thrift(space, task, clock, library, orders, ISOLATED_SHARE)
        clock.reserve = -math.inf  # the first trial runs however late it is, to give some model
        return Thrift(space, task, clock, library, orders, 1.0)

    def trial_limit(self, strategy: Strategy) -> int | None:
        return self.max_evals or (DEFAULT_TRIALS if self.max_opt_time is None else None)

    def needs_isolation(self) -> bool:
        """The automatic plan's models mind the clock themselves, which saves starting a worker."""
        is_trusted = self.estimator is None and not self.warm_start and self.max_eval_time is None
        return super().needs_isolation() and not is_trusted

    def finish(self, run: Run) -> Operator:
        """The ensemble of fold models, or the single best pipeline."""
        best, self.best_score_ = final.result(run, self.trials_[self.best_index_])
        return best


def _refuse_target_in(X: Any, y: Any) -> None:
    is_named = isinstance(X, pd.DataFrame) and isinstance(y, pd.Series) and y.name in X
    if is_named and X[y.name].equals(y):
        raise DataError(
            f"X still holds the target {y.name!r}, so a model would only read it off.\n"
            f"Fix: X.drop(columns={y.name!r})."
        )


class AutoClassifier(AutoSearch):
    """Finds a classifier for a raw table: an ensemble that prints as ordinary lalite.

    It searches `estimator`, by default `lalite.plan(X, y)`, and scores by log loss unless
    `scoring` is given. `ensemble=False` gives the single best pipeline.
    """

    classifies = True


class AutoRegressor(AutoSearch):
    """Finds a regressor for a raw table: an ensemble that prints as ordinary lalite.

    It searches `estimator`, by default `lalite.plan(X, y)`, and scores by RMSE unless `scoring`
    is given. `ensemble=False` gives the single best pipeline.
    """

    classifies = False
