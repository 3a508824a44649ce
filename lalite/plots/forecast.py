"""A chart of a series, its forecast and the interval."""

from typing import Any

import pandas as pd

from lalite.errors import UsageError
from lalite.pipeline.forecasting import history
from lalite.plots.axes import as_text, axes_for
from lalite.schemas.wording import shortened

FEWEST_STEPS = 10
# More history than this many horizons, or steps, would squeeze the forecast out of sight.
HORIZONS_SHOWN, STEPS_SHOWN = 10, 200


def plot_forecast(
    forecaster: Any, h: int | None = None, X: Any = None, level: float | None = 95, ax: Any = None
) -> Any:
    """Draw a fitted forecaster or search on `ax`, or on a new figure, and return the axes.

    With no `h` it forecasts the rows of `X`, or else two seasons.
    """
    forecaster = getattr(forecaster, "best_estimator_", forecaster)
    if not hasattr(forecaster, "plot_forecast") or not hasattr(forecaster, "trained_model"):
        raise UsageError(
            f"plot_forecast needs a fitted forecaster, and {shortened(forecaster)} is not one.\n"
            "Fix: fit one first, as in AutoARIMA().fit(y)."
        )
    model = forecaster.trained_model("forecast")
    if h is None:
        period = getattr(model.runner.final, "period_", 1)
        h = max(2 * period, FEWEST_STEPS) if X is None else len(X)
    forecast = _on_dates(forecaster.forecast(h, X, level))
    past = _on_dates(history(model).iloc[-max(HORIZONS_SHOWN * h, STEPS_SHOWN) :])
    ax = axes_for(ax, 8, 4)
    ax.plot(past.index, past, color="0.25", linewidth=1.2, label="history")
    ax.plot(forecast.index, forecast["mean"], color="C0", marker="." * (h == 1), label="forecast")
    if level is not None:
        bounds = forecast["lower"], forecast["upper"]
        ax.fill_between(
            forecast.index, *bounds, color="C0", alpha=0.2, label=f"{level:g}% interval"
        )
    ax.set_xlabel(as_text(past.index.name or ""))
    ax.legend(loc="upper left")
    return ax


def _on_dates(labelled: Any) -> Any:
    return labelled.to_timestamp() if isinstance(labelled.index, pd.PeriodIndex) else labelled
