"""Domains: the sets of values that a search draws from."""

import math
import random
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from lalite.schemas.values import plain, tagged


@dataclass(frozen=True, eq=False)
class Values:
    """A finite set, in order."""

    values: tuple[Any, ...]

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return {tagged(value): index for index, value in enumerate(self.values)}

    @property
    def size(self) -> int:
        """How many values there are."""
        return len(self.values)

    @property
    def example(self) -> Any:
        """One member."""
        return self.values[0]

    def index(self, value: Any) -> int:
        """Where a member stands."""
        return self._indices[tagged(value)]

    def distinct(self) -> list[Any]:
        """The values, each once."""
        return [self.values[index] for index in self._indices.values()]

    def grid(self, points: int) -> list[Any]:
        """Every value, however few points are asked for."""
        return list(self.values)

    def split(self, cuts: Iterable[float]) -> list["Domain"]:
        """Each value on its own."""
        return [Values((value,)) for value in self.values]

    def __contains__(self, value: Any) -> bool:
        return tagged(value) in self._indices

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Values) and list(self._indices) == list(other._indices)

    def __hash__(self) -> int:
        return hash(tuple(self._indices))

    def __repr__(self) -> str:
        return repr(list(self.values))

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, (self.values,)


@dataclass(frozen=True)
class Range:
    """The `int`s, or else the `float`s, between two bounds. Only a float range has open ends."""

    low: float
    high: float
    integer: bool = False
    log: bool = False
    low_open: bool = False
    high_open: bool = False

    @property
    def size(self) -> float:
        """How many values there are; infinite for a stretch of real numbers."""
        if self.integer:
            return max(0, self.high - self.low + 1)
        if self.low == self.high:
            return 0 if self.low_open or self.high_open else 1
        return math.inf if self.first <= self.last else 0

    @property
    def first(self) -> Any:
        """The least member."""
        return math.nextafter(self.low, math.inf) if self.low_open else self.low

    @property
    def last(self) -> Any:
        """The greatest member."""
        return math.nextafter(self.high, -math.inf) if self.high_open else self.high

    @property
    def example(self) -> Any:
        """One member, even of an unbounded range."""
        nearest = min(max(0, self.first), self.last)
        return int(nearest) if self.integer else float(nearest)

    def scaled(self, value: float) -> float:
        """A value on the scale along which this range is drawn evenly."""
        return math.log(value) if self.log else value

    @cached_property
    def span(self) -> tuple[float, float]:
        """The ends on that scale. Each integer owns the half step on both its sides."""
        margin = 0.5 if self.integer else 0
        return self.scaled(self.low - margin), self.scaled(self.high + margin)

    def nearest(self, value: float) -> Any:
        """The member closest to a number."""
        inside = min(max(value, self.first), self.last)
        return round(inside) if self.integer else float(inside)

    def at(self, position: float) -> Any:
        """The member at a position from 0 to 1."""
        start, end = self.span
        scaled = start + position * (end - start)
        return self.nearest(math.exp(scaled) if self.log else scaled)

    def position(self, value: float) -> float:
        """Where a member stands, from 0 to 1."""
        start, end = self.span
        return (self.scaled(value) - start) / (end - start) if end > start else 0.5

    def draw(self, rng: random.Random) -> Any:
        """A random member, of six significant digits where that keeps it inside."""
        return self.tidy(self.at(rng.random()))

    def tidy(self, value: Any) -> Any:
        """A member with no more digits than a reader wants."""
        short = value if self.integer else float(f"{value:.6g}")
        wide = self.high - self.low > 1e-2 * abs(value)
        return short if wide and short in self else value

    def grid(self, points: int) -> list[Any]:
        """Members evenly spaced on the range's scale, closed ends included."""
        if self.size <= points:
            return list(self)
        if points == 1:
            return [self.at(0.5)]
        steps = points - 1 + self.low_open + self.high_open
        start, end = self.scaled(self.low), self.scaled(self.high)
        scaled = (start + (end - start) * (i + self.low_open) / steps for i in range(points))
        exact = (float(f"{math.exp(value) if self.log else value:.14g}") for value in scaled)
        return list(dict.fromkeys(map(self.nearest, exact)))

    def split(self, cuts: Iterable[float]) -> list["Domain"]:
        """Pieces in order, such that each cut is a piece of its own or lies between two."""
        inside = sorted(cut for cut in cuts if self.low <= cut <= self.high and math.isfinite(cut))
        pieces = []
        for start, end in pairwise([None, *inside, None]):
            pieces.append(self._between(start, end))
            if end is not None and (point := int(end) if self.integer else float(end)) == end:
                only = replace(self, low=point, high=point, low_open=False, high_open=False)
                pieces += [only] if point in self else []
        return [piece for piece in pieces if piece.size]

    def _between(self, start: float | None, end: float | None) -> "Range":
        low, high, low_open, high_open = self.low, self.high, self.low_open, self.high_open
        if start is not None:
            low, low_open = (math.floor(start) + 1, False) if self.integer else (float(start), True)
        if end is not None:
            high, high_open = (math.ceil(end) - 1, False) if self.integer else (float(end), True)
        return Range(low, high, self.integer, self.log, low_open, high_open)

    def joined(self, above: "Range") -> "Range | None":
        """The union with the range just above, or None if something lies between."""
        if (self.integer, self.log) != (above.integer, above.log):
            return None
        if self.integer:
            touches = above.low == self.high + 1
        else:
            touches = above.low == self.high and self.high_open != above.low_open
        return replace(self, high=above.high, high_open=above.high_open) if touches else None

    def __contains__(self, value: Any) -> bool:
        value = plain(value)
        return type(value) is (int if self.integer else float) and self.first <= value <= self.last

    def __iter__(self) -> Iterator[Any]:
        """The members of a finite range."""
        return iter(range(int(self.low), int(self.high) + 1) if self.integer else [self.first])

    def __repr__(self) -> str:
        options = [
            *["exclusiveMin=True"] * self.low_open,
            *["exclusiveMax=True"] * self.high_open,
            *["distribution='loguniform'"] * self.log,
        ]
        arguments = ", ".join([repr(self.low), repr(self.high), *options])
        return f"{'Int' if self.integer else 'Float'}({arguments})"


Domain = Values | Range


def merged(pieces: Iterable[Domain]) -> list[Domain]:
    """The same set in the fewest pieces: touching ranges joined, and lone values gathered."""
    values: list[Any] = []
    ranges: list[Range] = []
    for piece in pieces:
        if isinstance(piece, Values):
            values += piece.values
        elif ranges and (joined := ranges[-1].joined(piece)):
            ranges[-1] = joined
        else:
            ranges.append(piece)
    values += [piece.example for piece in ranges if piece.size == 1]
    gathered = [Values(tuple(values))] if values else []
    return [*gathered, *(piece for piece in ranges if piece.size > 1)]
