"""The four polynomials of a seasonal ARMA model, for many models at once.

`factors[model, side, season]` is a polynomial that starts with 1: side 0 is autoregressive and
side 1 is the moving average; season 1 is in powers of the period. A `point` has the same shape,
but holds partial autocorrelations, as arguments of tanh on side 0 and of sin on side 1. So every
point is stationary and invertible, and a moving average can still reach a unit root.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

# An autoregressive partial autocorrelation stays this far inside ±1, where variances are infinite.
STATIONARY = 1 - 1e-7


class Orders(NamedTuple):
    """What is estimated, once the differences are taken."""

    p: int = 0
    q: int = 0
    P: int = 0
    Q: int = 0
    constant: bool = False

    @property
    def terms(self) -> int:
        """How many autoregressive and moving-average coefficients there are."""
        return self.p + self.q + self.P + self.Q

    @property
    def is_mixed(self) -> bool:
        """Whether roots of the two sides can cancel, which gives the likelihood several peaks."""
        return bool((self.p and self.q) or (self.P and self.Q))

    @property
    def width(self) -> int:
        """The length of an array that holds any of the four polynomials."""
        return max(self[:4]) + 1

    def degree(self, period: int) -> int:
        """The longest lag on either side."""
        return max(self.p + self.P * period, self.q + self.Q * period)

    def slots(self, width: int) -> list[int]:
        """Where the coefficients are in a flattened point, in the order of `names`."""
        rows = ((0, self.p), (2, self.q), (1, self.P), (3, self.Q))
        return [row * width + lag for row, order in rows for lag in range(1, order + 1)]

    def lags(self, period: int) -> list[int]:
        """The lag of each coefficient, in the order of `names`."""
        steps = zip((1, 1, period, period), self[:4], strict=True)
        return [step * power for step, order in steps for power in range(1, order + 1)]

    def names(self) -> list[str]:
        """The coefficients' names, as R has them."""
        stems = zip(("ar", "ma", "sar", "sma"), self[:4], strict=True)
        return [f"{stem}{lag}" for stem, order in stems for lag in range(1, order + 1)]


def white_noise(width: int) -> np.ndarray:
    """The point, and the factors, of a model whose coefficients are all zero."""
    point = np.zeros((2, 2, width))
    point[..., 0] = 1.0
    return point


def factors_at(points: np.ndarray) -> np.ndarray:
    """The polynomials at these points, by the Levinson–Durbin recursion."""
    factors = points.copy()
    factors[:, 0, :, 1:] = STATIONARY * np.tanh(points[:, 0, :, 1:])
    factors[:, 1, :, 1:] = np.sin(points[:, 1, :, 1:])
    for order in range(2, points.shape[-1]):
        factors[..., 1:order] += factors[..., order, None] * factors[..., order - 1 : 0 : -1]
    return factors


def multiplied(factors: np.ndarray, period: int, degree: int) -> np.ndarray:
    """Each side's two factors as one polynomial, followed by `degree` zeros."""
    products = factors[:, :, 1, :, None] * factors[:, :, 0, None, :]
    width = factors.shape[-1]
    sides = products.reshape(-1, width * width) @ _lag_of_product(width, period, degree)
    return np.asarray(sides.reshape(len(factors), 2, -1))


@lru_cache(maxsize=256)
def _lag_of_product(width: int, period: int, degree: int) -> np.ndarray:
    lags = np.add.outer(np.arange(width) * period, np.arange(width)).reshape(-1, 1)
    return np.asarray(lags == np.arange(2 * degree + 1), dtype=float)


def has_roots_beyond(polynomial: list[float], radius: float) -> bool:
    """Whether every root is outside a circle, by running the Levinson–Durbin recursion back."""
    scaled = [value * radius**lag for lag, value in enumerate(polynomial)]
    while len(scaled) > 1:
        if abs(last := scaled[-1]) >= 1:
            return False
        pairs = zip(scaled[:-1], scaled[:0:-1], strict=True)
        scaled = [(ahead - last * back) / (1 - last * last) for ahead, back in pairs]
    return True
