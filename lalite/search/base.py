"""What every search is: a scikit-learn estimator around the loop."""

from collections.abc import Callable
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from tqdm.auto import tqdm

from lalite.errors import ConfigurationError
from lalite.graph.nodes import Node
from lalite.pipeline.estimator import NotFittedError, training_batch
from lalite.pipeline.importing import node_of
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.model import train
from lalite.pipeline.search_space import SearchSpace, seed_from
from lalite.pipeline.traits import may_offer, tags_of
from lalite.search import results
from lalite.search.loop import run_trials
from lalite.search.strategy import Strategy
from lalite.search.task import Task

DEFAULT_TRIALS = 50


def delegated(method: str) -> Any:
    """A method that the best estimator answers, if it can."""

    def is_offered(search: "Search") -> bool:
        if "best_estimator_" in vars(search):
            return hasattr(search.best_estimator_, method)
        return may_offer(search.planned(), method)

    def answer(self: "Search", *args: Any, **kwargs: Any) -> Any:
        self.require_fit()
        call: Callable[..., Any] = getattr(self.best_estimator_, method)
        return call(*args, **kwargs)

    answer.__name__, answer.__doc__ = method, f"The best estimator's `{method}`."
    return available_if(is_offered)(answer)


class Search(BaseEstimator):
    """Tries configurations of a planned pipeline, and trains the best on all the rows."""

    def __init__(
        self,
        estimator: Any = None,
        *,
        max_evals: int | None = None,
        cv: Any = None,
        scoring: Any = None,
        random_state: Any = None,
        progress: bool | None = None,
    ) -> None:
        self.estimator = estimator
        self.max_evals = max_evals
        self.cv = cv
        self.scoring = scoring
        self.random_state = random_state
        self.progress = progress

    def strategy(self, space: SearchSpace, seed: int) -> Strategy:
        """A new strategy for one run."""
        raise NotImplementedError

    def planned(self) -> Node:
        """The tree to search."""
        return node_of(self.estimator)

    def fit(self, X: Any, y: Any = None, groups: Any = None, sample_weight: Any = None) -> Self:
        """Run the trials, then train the best configuration."""
        if self.max_evals is not None and self.max_evals < 1:
            raise ConfigurationError(f"max_evals must be at least 1, but is {self.max_evals!r}.")
        planned, seed = self.planned(), seed_from(self.random_state)
        batch = training_batch(planned, X, y, sample_weight, groups)
        task = Task.of(planned, batch, self.cv, self.scoring, seed)
        self.space_ = SearchSpace.for_training(planned, batch, task.folds, self.scoring)
        strategy = self.strategy(self.space_, seed)
        limit = self.max_evals or (DEFAULT_TRIALS if strategy.is_sampler else None)
        hidden = None if self.progress is None else not self.progress
        running = run_trials(self.space_, strategy, task, limit)
        self.trials_ = list(tqdm(running, total=limit, unit="trial", disable=hidden))
        self.scorer_ = task.scorer
        self.cv_results_ = results.cv_results(self.trials_, len(task.folds))
        self.best_index_ = results.best_index(self.trials_)
        best = self.trials_[self.best_index_]
        self.best_score_, self.best_params_ = best.outcome.score, results.params_of(best)
        self.best_estimator_ = Operator.of(best.node, train(best.node, batch))
        return self

    def require_fit(self) -> None:
        """Refuse a search that has not run."""
        if "best_estimator_" not in vars(self):
            name = type(self).__name__
            raise NotFittedError(f"This {name} is not fitted yet.\nFix: call fit(X, y) first.")

    def summary(self) -> pd.DataFrame:
        """One row for each trial, in order: status, score, seconds, pipeline and error."""
        if "trials_" not in vars(self):
            self.require_fit()
        return results.summary(self.trials_)

    predict = delegated("predict")
    predict_proba = delegated("predict_proba")
    predict_log_proba = delegated("predict_log_proba")
    decision_function = delegated("decision_function")
    transform = delegated("transform")

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The best estimator's score by the search's own scorer."""
        self.require_fit()
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return float(self.scorer_(self.best_estimator_, X, y, **weights))

    def __getattr__(self, name: str) -> Any:
        if name in ("classes_", "n_features_in_", "feature_names_in_"):
            self.require_fit()
            return getattr(self.best_estimator_, name)
        return object.__getattribute__(self, name)

    def __sklearn_is_fitted__(self) -> bool:
        return "best_estimator_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        return tags_of(self.planned())
