import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lalite import DataError
from lalite.algorithms.signals.windows import WindowTransformer

NOISE = np.random.default_rng(0).normal(size=(3, 2, 100))


def features(X, **options):
    cutter = WindowTransformer(**options).fit(X)
    return pd.DataFrame(cutter.transform(X), columns=cutter.get_feature_names_out())


def test_time_features_are_those_of_the_window():
    row, window = features(NOISE, window=40).iloc[5], NOISE[1, :, 20:60]
    expected = {
        "channel1_mean": window[1].mean(),
        "channel1_std": window[1].std(),
        "channel0_max": window[0].max(),
        "channel0_skew": stats.skew(window[0]),
        "channel0_channel1_correlation": stats.pearsonr(*window).statistic,
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(("cycles_per_sample", "band"), [(0.375, 5), (0.1875, 4), (0.046875, 2)])
def test_a_tone_falls_in_its_octave(cycles_per_sample, band):
    row = features([np.sin(2 * np.pi * cycles_per_sample * np.arange(256))], window=1.0).iloc[0]
    assert row[f"channel0_band{band}"] > 0.99
    assert row.channel0_centroid == pytest.approx(2 * cycles_per_sample, abs=0.002)


def test_each_window_knows_its_recording_and_a_short_one_is_one_window():
    X = [np.ones((2, 30)), NOISE[0, :, :4], np.ones((2, 10))]
    rows, recording = WindowTransformer(window=10).fit(X).cut(X)
    assert recording.tolist() == [0] * 5 + [1, 2]
    assert np.isfinite(rows).all()


def test_frames_are_read_by_name_and_padding_is_ignored():
    frames = [pd.DataFrame(each.T, columns=["x", "y"]) for each in NOISE]
    cutter = WindowTransformer().fit(frames)
    padded = np.pad(NOISE, [(0, 0), (0, 0), (0, 9)], constant_values=np.nan)
    for X in ([frame[["y", "x"]] for frame in frames], padded):
        np.testing.assert_allclose(cutter.transform(X), features(NOISE))
    assert cutter.get_feature_names_out()[0] == "x_mean"


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([np.ones((50, 3)), np.ones((60, 3))], "has 60 channels.*\n.*transposing"),
        ([np.array([1, np.nan, 2, 3])], "missing or infinite"),
        ([np.full(4, np.nan)], "missing or infinite"),
        (["text"], "does not hold numbers"),
        (np.ones((2, 2, 2, 2)), "has no windows"),
        (np.ones(5), "has no windows"),
        ([], "0 recordings"),
    ],
)
def test_bad_recordings_are_explained(X, message):
    with pytest.raises(DataError, match=message):
        features(X)
