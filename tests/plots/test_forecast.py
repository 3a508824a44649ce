"""The chart of a forecast."""

import numpy as np
from matplotlib.figure import Figure
from series_samples import passengers

from lalite.ops import LogTarget, SeasonalNaive


def test_history_forecast_and_interval_are_on_the_original_scale():
    y = passengers().to_period("M")
    model = (LogTarget >> SeasonalNaive).fit(y)
    ax = model.plot_forecast(ax=Figure().subplots())
    past, ahead = ax.lines
    forecast = model.forecast(24, level=95)
    np.testing.assert_allclose(past.get_ydata(), y)
    np.testing.assert_allclose(ahead.get_ydata(), forecast["mean"])
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == forecast["upper"].max()
