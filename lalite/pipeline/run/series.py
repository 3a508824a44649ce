"""Running a forecaster: its rows are consecutive steps, and its dates are the batch's index."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from lalite.errors import ConfigurationError, UsageError
from lalite.graph.nodes import Leaf, Node, edge_leaves
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step, build


def _forecasts(leaf: Leaf) -> bool:
    return bool(leaf.spec.overlay.get("data", {}).get("form") == "series")


@lru_cache(maxsize=256)
def is_forecaster(node: Node) -> bool:
    """Whether the tree, or some option for its last step, ends in a forecaster."""
    return any(map(_forecasts, edge_leaves(node, -1)))


def series_batch(X: Any, y: Any, weight: Any, groups: Any) -> Batch:
    """The arguments of `fit(y)` or `fit(X, y)` as a batch. With no regressors it has no columns."""
    from lalite.algorithms.forecasting.series import read_history, unpacked

    if weight is not None or groups is not None:
        raise UsageError(
            "A forecaster takes one series, with no sample_weight and no groups.\n"
            "Fix: make a value NaN to leave it out; lalite.forecast_many takes many series."
        )
    X, y, index = unpacked(X, y)
    values = read_history(y)
    if X is None:
        return Batch(np.empty((len(values), 0)), values, index=index)
    batch = Batch.of(X, values)
    if batch.index is None or batch.index is index:
        return batch.changed(index=index)
    return batch.changed(X=batch.X.set_axis(index), index=index)


@dataclass(frozen=True, eq=False)
class ForecastStep(Step):
    """The last step of a pipeline for a series."""

    def fit(self, batch: Batch) -> Step:
        from lalite.algorithms.forecasting.series import TimeSeries

        if batch.origin is not None:
            raise ConfigurationError(
                f"A step before {self.leaf.spec.name} changes the rows, which are steps in time.\n"
                "Fix: leave that step out; NaN in the series marks a value to ignore."
            )
        estimator = build(self.leaf)
        X = batch.X if estimator.uses_regressors else None
        series = TimeSeries.of(X, batch.y, batch.index, None if X is None else batch.columns)
        return self.fitted(estimator.fit_series(series), batch.columns)

    def respond(self, method: str, batch: Batch) -> Any:
        series = self.estimator.series_
        series.timeline.require_continued(len(series), batch.index, "X")
        return getattr(self.estimator, method)(batch.X)

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        raise ConfigurationError(
            f"{self.leaf.spec.name} forecasts, so it must be the last step.\n"
            "Fix: to model what it misses, write Hybrid(first, second)."
        )
