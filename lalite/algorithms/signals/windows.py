"""Cutting recordings into windows."""

from collections.abc import Iterator
from itertools import groupby
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils._param_validation import Interval, RealNotInt
from sklearn.utils.validation import check_is_fitted

from lalite.algorithms.cells import cells
from lalite.algorithms.signals.features import feature_names, window_features
from lalite.errors import DataError, listed

FEWEST_SAMPLES_BY_SHARE = 8
VALUES_AT_ONCE = 100_000
SHAPES = (
    "Fix: give arrays of shape (channels, samples), transposing any that have time first, or "
    "DataFrames with a column for each channel."
)


class WindowTransformer(TransformerMixin, BaseEstimator):
    """Cuts each recording into windows, and gives each window a row of features.

    Parameters
    ----------
    window : int or float, default=0.25
        A window's length: a number of samples, or a share of each recording (8 samples at least).
        A shorter recording is one window.
    overlap : float, default=0.5
        The share of a window that the next one covers too.
    bands : int, default=6
        The number of octaves, from half the sampling rate down, whose share of power is a feature.
    correlations : bool, default=True
        Whether the correlation of each pair of channels is a feature.

    Attributes
    ----------
    channels_ : list of str
        The channels' names: a DataFrame's columns, or else "channel0" and so on.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "window": [
            Interval(Integral, 2, None, closed="left"),
            Interval(RealNotInt, 0, 1, closed="right"),
        ],
        "overlap": [Interval(Real, 0, 1, closed="left")],
        "bands": [Interval(Integral, 1, 32, closed="both")],
        "correlations": ["boolean"],
    }

    def __init__(
        self,
        window: float = 0.25,
        *,
        overlap: float = 0.5,
        bands: int = 6,
        correlations: bool = True,
    ) -> None:
        self.window = window
        self.overlap = overlap
        self.bands = bands
        self.correlations = correlations

    def fit(self, X: Any, y: Any = None) -> Self:
        """Note the channels, which every recording must have."""
        self._validate_params()
        first = _recordings(X)[0]
        self.is_named_ = isinstance(first, pd.DataFrame)
        unnamed = [f"channel{i}" for i in range(0 if self.is_named_ else len(_samples(first, 0)))]
        self.channels_ = unnamed or list(map(str, first.columns))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A row for each window, recording after recording."""
        return self.cut(X)[0]

    def cut(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each window's features, and the position of its recording."""
        check_is_fitted(self)
        windows = [self._windows(each, row) for row, each in enumerate(_recordings(X))]
        features = [window_features(b, self.bands, self.correlations) for b in _blocks(windows)]
        return np.vstack(features), np.repeat(np.arange(len(windows)), list(map(len, windows)))

    def _windows(self, recording: Any, row: int) -> np.ndarray:
        """A view of shape (windows, channels, samples)."""
        if self.is_named_ and isinstance(recording, pd.DataFrame):
            recording = recording.rename(columns=str)
            if missing := [name for name in self.channels_ if name not in recording]:
                raise DataError(
                    f"Recording {row} lacks the channel(s) {listed(map(repr, missing))}.\n"
                    "Fix: give every recording the same columns."
                )
            recording = recording[self.channels_]
        signal = _samples(recording, row)
        channels, samples = signal.shape
        if channels != len(self.channels_):
            raise DataError(
                f"Recording {row} has {channels} channels, but the first in training had "
                f"{len(self.channels_)}.\n{SHAPES}"
            )
        length = self.window
        if not isinstance(length, Integral):
            length = max(round(length * samples), FEWEST_SAMPLES_BY_SHARE)
        length = min(int(length), samples)
        step = max(1, int(length * (1 - self.overlap) + 1e-9))
        return np.asarray(sliding_window_view(signal, length, axis=1)[:, ::step].swapaxes(0, 1))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each feature's channel and kind, as in "channel0_std"."""
        check_is_fitted(self)
        return np.array(feature_names(self.channels_, self.bands, self.correlations), dtype=object)


def _recordings(X: Any) -> list[Any]:
    if not (recordings := cells(X)):
        raise DataError("WindowTransformer got 0 recordings, but needs at least 1.")
    return recordings


def _samples(recording: Any, row: int) -> np.ndarray:
    """A recording as floats of shape (channels, samples), less any padding of NaN at its end."""
    try:
        signal = np.asarray(recording, dtype=float)
    except (TypeError, ValueError):
        raise DataError(f"Recording {row} does not hold numbers alone.\n{SHAPES}") from None
    shape, signal = signal.shape, np.atleast_2d(signal.T if hasattr(recording, "iloc") else signal)
    if signal.ndim == 2 and not np.isfinite(signal).all():
        signal = signal[:, : np.flatnonzero(~np.isnan(signal).all(axis=0)).max(initial=-1) + 1]
        if not (signal.size and np.isfinite(signal).all()):
            raise DataError(
                f"Recording {row} has missing or infinite samples.\n"
                "Fix: interpolate them; only NaN at the end of every channel counts as padding."
            )
    if signal.ndim != 2 or signal.shape[1] < 2 or not signal.size:
        raise DataError(f"Recording {row} has the shape {shape}, which has no windows.\n{SHAPES}")
    return signal


def _blocks(windows: list[np.ndarray]) -> Iterator[np.ndarray]:
    """The windows in order, in blocks of one length that are neither tiny nor huge."""
    for shape, alike in groupby(windows, key=lambda each: each.shape[1:]):
        rows = [window for each in alike for window in each]
        at_once = max(1, VALUES_AT_ONCE // (shape[0] * shape[1]))
        for start in range(0, len(rows), at_once):
            yield np.array(rows[start : start + at_once])
