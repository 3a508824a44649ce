"""Every point of a grid."""

from lalite.pipeline.search_space import SearchSpace
from lalite.search.base import Search
from lalite.search.strategy import Strategy
from lalite.space.forms import Point, Space
from lalite.space.grid import grid_points


class Grid(Strategy):
    """The grid in order, the last step varying fastest."""

    is_sampler = False

    def __init__(self, space: Space, points: int) -> None:
        self._points = grid_points(space, points)

    def ask(self) -> Point | None:
        return next(self._points, None)


class GridSearch(Search):
    """Try every listed value, and three values of each range."""

    def strategy(self, space: SearchSpace, seed: int) -> Strategy:
        return Grid(space.form, 3)
