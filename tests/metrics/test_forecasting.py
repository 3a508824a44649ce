"""MASE and sMAPE, against values worked out from their definitions."""

import numpy as np
import pytest

from lalite import DataError
from lalite.metrics import mase, smape


def test_smape():
    assert smape([100, 0, np.nan, -1], [150, 0, 3, 1]) == pytest.approx((40 + 0 + 200) / 3)


def test_mase():
    past = [1, 5, 3, 9, np.nan, 12]
    assert mase([10, np.nan, 20], [11, 0, 15], past) == pytest.approx(3 / 4)
    assert mase([10, 20], [11, 15], past, period=2) == pytest.approx(3 / 3)


def test_mase_stays_finite_where_the_baseline_is_perfect():
    assert mase([1], [2], [1, 5, 1, 5], period=2) == 1 / 4
    assert mase([1], [3], [7, 7, 7]) == 2


def test_lengths_must_agree():
    with pytest.raises(DataError, match="a forecast for each true value"):
        smape([1, 2], [1])
