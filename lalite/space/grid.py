"""The grid form, which scikit-learn's `GridSearchCV` takes."""

from collections.abc import Iterator
from typing import Any

from lalite.errors import ConfigurationError
from lalite.space import draw
from lalite.space.flat import to_flat
from lalite.space.forms import Point, Space, count

MOST_POINTS = 1_000_000


def grid_size(space: Space, points: int) -> int:
    """How many configurations the grid has, or an error if it is too large to run."""
    if type(points) is not int or points < 1:
        raise ConfigurationError(f"points must be an integer >= 1, but is {points!r}.")
    total = count(space, lambda domain: len(domain.grid(min(points, MOST_POINTS + 1))))
    if total > MOST_POINTS:
        raise ConfigurationError(
            f"This grid has {total:,} points, and the limit is {MOST_POINTS:,}.\n"
            "Fix: use a sampler such as Hyperopt or RandomSearch, or bind more hyperparameters."
        )
    return int(total)


def to_grid(space: Space, points: int) -> list[dict[str, list[Any]]]:
    """The flat cases, each range replaced by `points` values."""
    grid_size(space, points)
    return [{name: domain.grid(points) for name, domain in case.items()} for case in to_flat(space)]


def grid_points(space: Space, points: int) -> Iterator[Point]:
    """The same grid point by point, the last step varying fastest."""
    grid_size(space, points)
    return draw.points(space, lambda domain: domain.grid(points))
