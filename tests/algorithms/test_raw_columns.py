from decimal import Decimal

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

from lalite.algorithms.raw_columns import AsNumbers, CategoryCodes, CategoryMeans, SoftScaler, coded


def column(*values):
    return pd.DataFrame({"a": list(values)})


def test_anything_becomes_a_number_or_a_gap():
    frame = pd.DataFrame(
        {
            "text": ["1.5", "?", None],
            "exact": [Decimal("0.25"), None, Decimal(2)],
            "flag": pd.array([True, None, False], dtype="boolean"),
            "wait": pd.to_timedelta([60, None, 1], "s"),
            "ratio": [np.inf, 1.0, -np.inf],
        }
    )
    gap = np.nan
    expected = [[1.5, 0.25, 1, 60, gap], [gap, gap, gap, gap, 1], [gap, 2, 0, 1, gap]]
    assert_array_equal(AsNumbers().fit_transform(frame), expected)


def test_codes_go_by_frequency_and_the_rest_share_zero():
    codes = CategoryCodes(max_categories=2).fit(column("b", None, None, "a", "a", "a"))
    assert codes.transform(column("a", None, "b", "new")).ravel().tolist() == [1, 2, 0, 0]


def test_a_gap_among_integers_leaves_their_codes_alone():
    codes = CategoryCodes().fit(column(7, 7, 8))
    assert codes.transform(column(8, np.nan, 7)).ravel().tolist() == [2, 0, 1]


def test_means_are_smoothed_toward_the_overall_mean():
    means = CategoryMeans("numbers", smooth=2).fit(column("a", "a", "b"), [1, 3, 8])
    assert_allclose(means.transform(column("a", "b", "new", None)).ravel(), [-1, 4 / 3, 0, 0])


def test_a_weight_counts_as_repeated_rows():
    weighted = CategoryMeans().fit(column(*"abbc"), [0, 1, 0, 1], sample_weight=[2, 1, 0, 1])
    repeated = CategoryMeans().fit(column(*"aabc"), [0, 0, 1, 1])
    assert_allclose(weighted.transform(column(*"abc")), repeated.transform(column(*"abc")))


def test_means_put_a_mixed_category_between_pure_ones():
    X, y = column(*"aabbcc"), ["x", "x", "z", "z", "x", "z"]
    a, b, c = CategoryMeans().fit(X, y).transform(column(*"abc")).ravel()
    assert min(a, b) < c < max(a, b)


def test_scaling_bounds_outliers_and_marks_gaps():
    X = np.column_stack([[*range(99), np.nan], np.ones(100)])
    scaler = SoftScaler().fit(X)
    assert scaler.get_feature_names_out().tolist() == ["x0", "x1", "x0_missing"]
    scaled = scaler.transform([[49, 1], [np.nan, np.nan], [1e30, 1]])
    assert_allclose(scaled, [[0, 0, 0], [0, 0, 1], [4, 0, 0]])


def test_labels_that_come_late_are_coded_too():
    y = np.array(["m"] * 2000 + ["z", "a"])
    for ours, numpys in zip(coded(y), np.unique(y, return_inverse=True), strict=True):
        assert_array_equal(ours, numpys)
