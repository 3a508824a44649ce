"""What a window of a recording is like, in time and in frequency. None grows with its length."""

import numpy as np
from scipy import fft, special

FLAT = 1e-30  # the power of a constant channel, which keeps every ratio finite
STATISTICS = (
    "mean",
    "std",
    "min",
    "max",
    "log_power",
    "skew",
    "line_length",
    "crossings",
    "centroid",
    "entropy",
)


def feature_names(channels: list[str], bands: int, correlations: bool) -> list[str]:
    """The name of each column of `window_features`."""
    kinds = [*STATISTICS, *(f"band{band}" for band in range(bands))]
    pairs = zip(*np.triu_indices(len(channels) * correlations, 1), strict=True)
    return [f"{channel}_{kind}" for channel in channels for kind in kinds] + [
        f"{channels[first]}_{channels[second]}_correlation" for first, second in pairs
    ]


def window_features(windows: np.ndarray, bands: int, correlations: bool) -> np.ndarray:
    """A row for each window of an array of shape (windows, channels, samples)."""
    mean, low, high = windows.mean(axis=2), windows.min(axis=2), windows.max(axis=2)
    centred = (windows - mean[..., None]) * (high > low)[..., None]
    power = np.mean(centred**2, axis=2)
    standard = centred / np.sqrt(power + FLAT)[..., None]
    in_time = [
        mean,
        np.sqrt(power),
        low,
        high,
        np.log10(power + FLAT),
        np.mean(standard * standard * standard, axis=2),
        np.abs(np.diff(windows)).mean(axis=2),
        np.diff(centred > 0).mean(axis=2),
    ]
    columns = [np.stack([*in_time, *_in_frequency(standard, bands)], axis=2).reshape(len(mean), -1)]
    if correlations:
        first, second = np.triu_indices(windows.shape[1], 1)
        products = standard @ standard.transpose(0, 2, 1)
        columns.append(products[:, first, second] / windows.shape[2])
    return np.hstack(columns)


def _in_frequency(windows: np.ndarray, bands: int) -> list[np.ndarray]:
    """The spectrum's centre and entropy, and its share in each octave, lowest first."""
    samples = windows.shape[2]
    taper = np.hanning(samples + 2)[1:-1]
    spectrum = np.abs(fft.rfft(windows * taper)[..., 1:]) ** 2
    share = spectrum / (spectrum.sum(axis=2, keepdims=True) + FLAT)
    frequency = 2 * fft.rfftfreq(samples)[1:]  # as a share of the highest that the rate can hold
    band = np.clip(np.ceil(np.log2(frequency) - 1e-9) + bands - 1, 0, None)
    by_band = share @ (band[:, None] == np.arange(bands))
    entropy = special.entr(share).sum(axis=2) / np.log(max(len(frequency), 2))
    return [share @ frequency, entropy, *np.moveaxis(by_band, 2, 0)]
