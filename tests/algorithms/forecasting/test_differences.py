"""The tests that choose the differences, against statsmodels."""

import numpy as np
import pytest
from series_samples import classic

from lalite.algorithms.forecasting.arima.differences import kpss
from lalite.algorithms.forecasting.stl import decomposed


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("item", "lags"), [("lynx", 2), ("lh", 1), ("sunspot.year", 3)])
def test_kpss(item, lags):
    from statsmodels.tsa import stattools

    assert kpss(classic(item)) == pytest.approx(stattools.kpss(classic(item), nlags=lags)[0])


@pytest.mark.parametrize(
    ("length", "period", "trend", "low_pass"),
    [(240, 12, 21, 13), (25, 12, 21, 13), (131, 12, 21, 13), (9, 4, 7, 5), (200, 52, 91, 53)],
)
def test_decomposition(length, period, trend, low_pass):
    from statsmodels.tsa.seasonal import STL

    y = classic("nottem")[:length]
    windows = {"seasonal": 11, "trend": trend, "low_pass": low_pass}
    jumps = {f"{name}_jump": -(-window // 10) for name, window in windows.items()}
    expected = STL(y, period, seasonal_deg=0, **windows, **jumps).fit(inner_iter=2, outer_iter=0)
    np.testing.assert_allclose(
        decomposed(y, period), [expected.seasonal, expected.trend], atol=1e-6
    )
