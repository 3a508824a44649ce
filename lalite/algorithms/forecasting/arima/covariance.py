"""The banded covariance of an ARMA series once its autoregressive polynomial is applied.

With the polynomial applied (and zeros before the start), what is left is a moving average but
for the first few steps, so its covariance is banded (after Ansley, 1979). Arrays here have one
entry for each of many models, because a call costs more than a short series does.
"""

from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dpbtrf, dtbtrs


@lru_cache(maxsize=64)
def _patterns(degree: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sums of two lags, their differences, and which of a band's last entries are inside it."""
    lags = np.arange(degree + 1)
    sums = np.add.outer(lags, lags)
    return sums, lags - lags[:, None], (sums <= degree).astype(float)


def covariance_band(sides: np.ndarray, length: int, autoregressive: bool = True) -> np.ndarray:
    """`band[model, step, lag]`: the covariance of `step` with `step + lag`, for unit shocks.

    `sides` is as `multiplied` gives it. Without `autoregressive`, side 0 must be 1.
    """
    degree = sides.shape[-1] // 2
    sums, differences, inside = _patterns(degree)
    ahead = sides.take(sums, axis=-1)
    settled = ahead[:, 1] @ sides[:, 1, : degree + 1, None]
    band = settled.reshape(-1, 1, degree + 1).repeat(length, axis=1)
    if autoregressive:
        # The series' covariance is H + H', where H is `half` divided by the AR polynomial A.
        # So that of the filtered series is half·A' + A·half', which sums up step by step.
        ar = sides[:, 0]
        half = np.linalg.solve(ahead[:, 0] + ar.take(differences, axis=-1), settled)
        half_ahead = half[..., 0].take(sums, axis=-1, mode="clip") * inside
        growth = half * ahead[:, 0] + ar[:, : degree + 1, None] * half_ahead
        band[:, :degree] = growth[:, : min(degree, length)].cumsum(axis=1)
    band[:, -degree - 1 :] *= inside[-length:]
    return band


def lagged(columns: np.ndarray, degree: int) -> np.ndarray:
    """`[column, lag, step]`: each row at every lag up to `degree`, with zeros before the start."""
    count, length = columns.shape
    padded = np.zeros((count, degree + length))
    padded[:, degree:] = columns
    size = padded.itemsize
    strides = (padded.strides[0], -size, size)
    return np.ndarray((count, degree + 1, length), float, padded, degree * size, strides).copy()


def whitened(band: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`columns[column, model, step]` made uncorrelated, and each covariance's log-determinant.

    All the models go to LAPACK as one block-diagonal matrix. A covariance that rounding has left
    singular gets a determinant of NaN.
    """
    models, length, width = band.shape
    factor, failed_at = dpbtrf(band.reshape(-1, width).T, lower=1)
    if failed_at:
        mended, model = band.copy(), (failed_at - 1) // length
        mended[model] = np.arange(width) == 0
        white, log_determinants = whitened(mended, columns)
        log_determinants[model] = np.nan
        return white, log_determinants
    white = dtbtrs(factor, columns.reshape(len(columns), -1).T, uplo="L")[0]
    return white.T.reshape(columns.shape), 2 * np.log(factor[0]).reshape(models, length).sum(axis=1)
