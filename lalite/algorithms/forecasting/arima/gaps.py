"""Missing values, as unknowns with a flat prior (Gómez, Maravall and Peña, 1999).

Each gap adds a column to a matrix D that says how its value enters the filtered series, whose
covariance is S. The system [[S, D], [D', 0]] gives the gaps' best values and their covariance, and
its determinant is the one that the exact likelihood needs. In order of time the system is banded,
so the cost is linear however many gaps there are. A forecast is a run of gaps at the end.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgbsv

from lalite.algorithms.forecasting.arima.covariance import lagged


class Filled(NamedTuple):
    """The gaps at their most likely values, for each column."""

    shifts: np.ndarray
    columns: np.ndarray
    log_determinant: float
    covariance: np.ndarray


class Gaps:
    """Where the system's entries go, for one pattern of gaps and one width of band."""

    def __init__(self, missing: np.ndarray, difference: np.ndarray, degree: int) -> None:
        lost = len(difference) - 1
        length, first = len(missing) - lost, missing.nonzero()[0] - lost
        steps = first[:, None] + np.arange(lost + degree + 1)
        # `_effects @ ar` is what a change of one in each gap does at those steps.
        differenced = np.zeros(steps.shape)
        differenced[:, : lost + 1] = difference
        self._reaches = (steps >= 0) & (steps < length)
        self._effects = lagged(differenced * self._reaches, degree).transpose(0, 2, 1)
        self._gap, self._step = self._reaches.nonzero()[0], steps[self._reaches]

        # Each gap's equation stands amid those of the steps that it reaches.
        times = np.concatenate([np.arange(length), first + (lost + degree) / 2])
        places = times.argsort(kind="stable").argsort()
        self._of_steps, self._of_gaps = places[:length], places[length:]
        later = np.arange(length)[:, None] + np.arange(degree + 1)
        self._in_band = later < length
        rows = np.concatenate([places[later[self._in_band]], places[self._step]])
        columns = np.concatenate([places[self._in_band.nonzero()[0]], self._of_gaps[self._gap]])
        self._half = half = int(np.abs(rows - columns).max())
        self._shape = len(places), 3 * half + 1
        self._entries = columns * 3 * half + 2 * half + rows, rows * 3 * half + 2 * half + columns

    def filled(
        self, band: np.ndarray, ar: np.ndarray, columns: np.ndarray, last: int = 0
    ) -> Filled:
        """Solve for one model's filtered columns, and for the covariance of the `last` gaps."""
        effects = (self._effects @ ar)[self._reaches]
        system = np.zeros(self._shape)
        for entries in self._entries:
            system.reshape(-1)[entries] = np.concatenate([band[self._in_band], effects])
        count, asked = len(columns), self._of_gaps[len(self._of_gaps) - last :]
        known = np.zeros((count + last, len(system)))
        known[:count, self._of_steps] = columns
        known[count + np.arange(last), asked] = 1.0
        half = self._half
        factor, _, solved, singular = dgbsv(half, half, system.T, known.T, 1, 1)
        shifts = -solved[self._of_gaps, :count].T
        changes = [np.bincount(self._step, effects * s[self._gap], len(band)) for s in shifts]
        log_determinant = np.nan if singular else np.log(np.abs(factor[2 * half])).sum()
        return Filled(shifts, columns + changes, log_determinant, -solved[asked, count:])
