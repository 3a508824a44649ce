"""What a search offers once it has run."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from lalite.errors import ConfigurationError
from lalite.graph.nodes import Node
from lalite.pipeline.estimator import NotFittedError
from lalite.pipeline.importing import node_of
from lalite.pipeline.operator import Operator
from lalite.pipeline.traits import may_offer, tags_of
from lalite.search import results
from lalite.search.options import SearchOptions
from lalite.search.task import Task
from lalite.search.trial import Trial


def offered(method: str) -> Any:
    """Give a search a method only if its best estimator has it, or may come to."""

    def check(search: "FittedSearch") -> bool:
        if "best_estimator_" in vars(search):
            return hasattr(search.best_estimator_, method)
        return may_offer(search.planned(), method)

    return available_if(check)


def delegated(method: str) -> Any:
    """A method that the best estimator answers."""

    def answer(self: "FittedSearch", *args: Any, **kwargs: Any) -> Any:
        self.require_fit()
        call: Callable[..., Any] = getattr(self.best_estimator_, method)
        return call(*args, **kwargs)

    answer.__name__, answer.__doc__ = method, f"The best estimator's `{method}`."
    return offered(method)(answer)


class FittedSearch(SearchOptions):
    """The trials as tables and charts, and the best estimator's answers."""

    best_estimator_: Operator

    def planned(self) -> Node:
        """The tree to search."""
        if self.estimator is None:
            name = type(self).__name__
            raise ConfigurationError(
                f"{name} has no pipeline to search.\nFix: pass one first, as in {name}(PCA >> LR)."
            )
        return node_of(self.estimator)

    def keep_results(self, trials: list[Trial], task: Task) -> None:
        """Set every fitted attribute but `best_estimator_`."""
        self.trials_, self.scorer_, self.n_splits_ = trials, task.scorer, len(task.folds)
        self.metrics_, self.random_state_ = list(task.metrics), task.seed
        self.cv_results_ = results.cv_results(trials, self.n_splits_, self.metrics_)
        heard = Counter(text for trial in trials for text in trial.outcome.warnings)
        self.warnings_ = dict(heard.most_common())
        if (index := results.best_index(trials)) is not None:
            best = trials[index]
            self.best_index_, self.best_score_ = index, best.outcome.score
            self.best_params_, self.best_pipeline_ = results.params_of(best), Operator.of(best.node)

    def require_fit(self) -> None:
        """Refuse a search that has no trained best estimator."""
        if "best_estimator_" in vars(self):
            return
        name = type(self).__name__
        if "best_pipeline_" in vars(self):
            raise NotFittedError(
                f"This {name} has trials, but did not train the best of them.\n"
                "Fix: train it with search.best_pipeline_.fit(X, y)."
            )
        raise NotFittedError(f"This {name} is not fitted yet.\nFix: call fit(X, y) first.")

    def summary(self) -> pd.DataFrame:
        """One row for each trial, in order: status, score, seconds, pipeline and error."""
        if "trials_" not in vars(self):
            self.require_fit()
        return results.summary(self.trials_, self.metrics_)

    predict = delegated("predict")
    predict_proba = delegated("predict_proba")
    predict_log_proba = delegated("predict_log_proba")
    decision_function = delegated("decision_function")
    score_samples = delegated("score_samples")
    transform = delegated("transform")
    inverse_transform = delegated("inverse_transform")
    forecast = delegated("forecast")
    update = delegated("update")
    plot_forecast = delegated("plot_forecast")

    @offered("transform")
    def fit_transform(self, X: Any, y: Any = None, **of_rows: Any) -> Any:
        """Search, then give the best estimator's output for the same rows."""
        return self.fit(X, y, **of_rows).transform(X)

    def predict_frame(self, X: Any, keys: Any = ()) -> Any:
        """The best estimator's `predict_frame`."""
        self.require_fit()
        return self.best_estimator_.predict_frame(X, keys)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The best estimator's score by the metric that the search chose by."""
        self.require_fit()
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return float(self.scorer_(self.best_estimator_, X, y, **weights))

    def plot_convergence(self, *others: Any, by: str = "trial", ax: Any = None) -> Any:
        """The best score so far, by "trial" or by "time", beside that of any other searches."""
        from lalite.plots.search import plot_convergence

        return plot_convergence([self, *others], by=by, ax=ax)

    def plot_choices(self, ax: Any = None) -> Any:
        """The scores of each option of each choice."""
        from lalite.plots.search import plot_choices

        return plot_choices(self, ax=ax)

    def plot_hyperparameter(self, name: str, ax: Any = None) -> Any:
        """Score against one hyperparameter, named as `C` or by its whole path."""
        from lalite.plots.search import plot_hyperparameter

        return plot_hyperparameter(self, name, ax=ax)

    def plot_tradeoff(self, ax: Any = None) -> Any:
        """Score against the time to predict."""
        from lalite.plots.search import plot_tradeoff

        return plot_tradeoff(self, ax=ax)

    def report(self, path: str | Path) -> Any:
        """Write the search as one self-contained HTML page."""
        from lalite.plots.report import write_report

        return write_report(self, path)

    def __getattr__(self, name: str) -> Any:
        if name in ("classes_", "n_features_in_", "feature_names_in_", "best_estimator_"):
            self.require_fit()
            return getattr(self.best_estimator_, name)
        return object.__getattribute__(self, name)

    def __sklearn_is_fitted__(self) -> bool:
        return "best_estimator_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        return tags_of(self.planned())
