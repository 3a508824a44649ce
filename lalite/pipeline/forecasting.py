"""Forecasting with a whole pipeline: regressors go through its steps, and answers come back."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.metaestimators import available_if

from lalite.algorithms.tables import as_table
from lalite.graph.nodes import Frozen, Node
from lalite.pipeline.run.groups import Chain, Kept
from lalite.pipeline.run.model import Model
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.series import is_forecaster
from lalite.pipeline.run.step import Step
from lalite.pipeline.run.target import Retargeted, TargetStep
from lalite.pipeline.traits import may_offer
from lalite.schemas.wording import shortened


def of_forecasters(method: str) -> Any:
    """Give an operator a method only if it ends in a forecaster that has it."""

    def check(operator: "Forecasting") -> bool:
        if is_forecaster(operator._node) and may_offer(operator._node, method):
            return True
        raise AttributeError(f"{shortened(operator)} is not a forecaster with {method}.")

    return available_if(check)


class Forecasting:
    """The methods of an operator that ends in a forecaster."""

    _node: Node
    _model: Model | None

    if TYPE_CHECKING:

        def trained_model(self, action: str) -> Model: ...

    @of_forecasters("forecast")
    def forecast(self, h: int, X: Any = None, level: float | None = None) -> pd.DataFrame:
        """The next `h` steps: `mean`, and with a `level` such as 95, `lower` and `upper`.

        `X` holds the regressors of those steps. After `LogTarget` or `BoxCoxTarget`, `mean` is
        the forecast's median.
        """
        model = self.trained_model("forecast")
        frame = model.runner.final.forecast(h, _regressors(model, X, h), level)
        return _restored(model, frame)

    @of_forecasters("update")
    def update(self, new_values: Any, X: Any = None) -> Self:
        """Move on past the values that followed the series, without fitting again."""
        from lalite.algorithms.forecasting.series import read_values

        model = self.trained_model("move on")
        series = model.runner.final.series_
        series.timeline.require_continued(len(series), new_values, "the new values")
        values = read_values([new_values] if np.isscalar(new_values) else new_values)
        for target in _targets(model):
            values = target.transform(values)
        moved = copy(model.runner.final).update(values, _regressors(model, X, len(values)))
        self._model = replace(model, runner=_ending_in(model.runner, moved))
        if isinstance(self._node, Frozen):
            self._node = replace(self._node, fit=_ending_in(self._node.fit, moved))
        return self

    @of_forecasters("fitted_values")
    def fitted_values(self) -> pd.Series:
        """Each step of the series as it was forecast from the steps before it."""
        model = self.trained_model("give fitted values")
        return _restored(model, model.runner.final.fitted_values())

    @of_forecasters("summary")
    def summary(self) -> Any:
        """An ARIMA fit's coefficients with standard errors, its measures, and a Ljung–Box test."""
        return self.trained_model("give a summary").runner.final.summary()

    @of_forecasters("forecast")
    def plot_forecast(
        self, h: int | None = None, X: Any = None, level: float | None = 95, **options: Any
    ) -> Any:
        """A chart of the history, the forecast and its interval."""
        from lalite.plots.forecast import plot_forecast

        return plot_forecast(self, h, X, level, **options)


def history(model: Model) -> pd.Series:
    """The series that a pipeline has seen, on the scale on which it was given."""
    series = model.runner.final.series_
    return _restored(model, series.labelled(series.values))


def _steps(runner: Runner) -> Iterator[Runner]:
    """The steps in order, with frozen runs opened."""
    for part in runner.parts():
        yield from _steps(part.fitted) if isinstance(part, Kept) else [part]


def _targets(model: Model) -> list[Any]:
    return [step.estimator for step in _steps(model.runner) if isinstance(step, TargetStep)]


def _restored(model: Model, labelled: Any) -> Any:
    """A series or a frame of the forecaster's, with each target step undone."""
    for target in reversed(_targets(model)):
        values = labelled.to_numpy()
        labelled[:] = target.inverse_transform(values.reshape(-1)).reshape(values.shape)
    return labelled


def _regressors(model: Model, X: Any, steps: int) -> Any:
    """What the forecaster gets of these rows."""
    from lalite.algorithms.forecasting.series import require_given

    series = model.runner.final.series_
    if not series.names:
        return X
    require_given(X, series.names if model.columns is None else model.needed(), steps)
    series.timeline.require_continued(len(series), X := as_table(X), "X")
    batch = model.batch(X.to_frame() if isinstance(X, pd.Series) else X)
    for step in list(_steps(model.runner))[:-1]:
        batch = batch if isinstance(step, TargetStep) else step.transform(batch)
    return batch.X


def _ending_in(runner: Runner, forecaster: Any) -> Runner:
    """The same runner around another last estimator."""
    match runner:
        case Chain(steps=steps):
            return replace(runner, steps=(*steps[:-1], _ending_in(steps[-1], forecaster)))
        case Retargeted(inner=inner):
            return replace(runner, inner=_ending_in(inner, forecaster))
        case Kept(fitted=fitted):
            return replace(runner, fitted=_ending_in(fitted, forecaster))
    assert isinstance(runner, Step)
    return replace(runner, estimator=forecaster)
