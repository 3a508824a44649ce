"""How a grid moves along one range from round to round."""

import math
from collections.abc import Callable
from typing import Any

from lalite.schemas.domains import Range

LARGEST_EXPONENT = 700  # of a float


class Axis:
    """The values tried so far for one hyperparameter, and the step between the latest ones."""

    def __init__(self, domain: Range, points: int) -> None:
        self._domain, self._reach = domain, max(1, points // 2)
        self._tried = set(grid := domain.grid(points))
        start, end = map(domain.scaled, grid[:2]) if len(grid) > 1 else domain.span
        self._step = end - start

    def around(self, best: Any, is_legal: Callable[[Any], bool]) -> list[Any]:
        """The next values: further out if the best is at an edge, and otherwise closer to it.

        Only a log scale may leave its range, since there the range is a guess at magnitudes.
        """
        values = self._centred(best, is_legal)
        low, high = min(self._tried), max(self._tried)
        shifts = (best == low and values[0] < low) or (best == high and values[-1] > high)
        if not shifts:
            self._step /= 2
            values = self._centred(best, is_legal)
        self._tried.update(values)
        return values

    def _centred(self, best: Any, is_legal: Callable[[Any], bool]) -> list[Any]:
        domain, values = self._domain, {best}
        for steps in (*range(-self._reach, 0), *range(1, self._reach + 1)):
            scaled = domain.scaled(best) + steps * self._step
            exact = math.exp(min(scaled, LARGEST_EXPONENT)) if domain.log else scaled
            value = round(exact) if domain.integer else float(f"{exact:.12g}")
            if (value > 0 if domain.log else value in domain) and is_legal(value):
                values.add(value)
        return sorted(values)
