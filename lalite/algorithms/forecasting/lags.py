"""Polynomials in the lag operator. Each is an array of coefficients that starts with 1."""

import numpy as np
from scipy.linalg.lapack import dtbtrs


def differencing(d: int, D: int = 0, period: int = 1) -> np.ndarray:
    """The polynomial that takes `d` differences and `D` seasonal ones."""
    polynomial = np.zeros(d + D * period + 1)
    polynomial[0] = 1.0
    for lag in [1] * d + [period] * D:
        polynomial[lag:] = polynomial[lag:] - polynomial[:-lag]
    return polynomial


def applied(polynomial: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The polynomial applied along the last axis, at the steps that have all its lags.

    A gap spoils only the steps whose lags land on it.
    """
    degree = len(polynomial) - 1
    length = max(values.shape[-1] - degree, 0)
    result = values[..., degree:]
    for lag in polynomial.nonzero()[0][1:].tolist():
        result = result + polynomial[lag] * values[..., degree - lag : degree - lag + length]
    return result


def continued(polynomial: np.ndarray, past: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """The values after `past` that give `inputs` when the polynomial is applied to them.

    `inputs` is one path, or has a path in each row. Steps before `past` count as zero.
    """
    degree, length = len(polynomial) - 1, inputs.shape[-1]
    known = np.array(inputs, dtype=float, ndmin=2)
    if len(recent := past[max(len(past) - degree, 0) :]):
        carried = np.convolve(polynomial, recent)[len(recent) :][:length]
        known[:, : len(carried)] -= carried
    band = np.tile(polynomial[:length], (length, 1))
    return np.asarray(dtbtrs(band.T, known.T, uplo="L", diag="U")[0].T.reshape(inputs.shape))


def interpolated(values: np.ndarray) -> np.ndarray:
    """The values with straight lines across their gaps, and level beyond the outermost."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    steps = np.arange(len(values))
    return np.asarray(np.interp(steps, steps[~missing], values[~missing]))
