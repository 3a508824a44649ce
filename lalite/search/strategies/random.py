"""Points drawn by chance."""

import random

from lalite.pipeline.search_space import SearchSpace
from lalite.search.base import Search
from lalite.search.clock import Clock
from lalite.search.strategy import Strategy
from lalite.search.task import Task
from lalite.space.draw import at_random, draw
from lalite.space.forms import Point, Space


class Chance(Strategy):
    """Draws by the space's own weights and distributions."""

    learns = False

    def __init__(self, space: Space) -> None:
        self._space = space

    def ask(self, rng: random.Random) -> Point:
        return draw(self._space, at_random(rng))


class RandomSearch(Search):
    """Search by drawing configurations at random, none of them twice."""

    def strategy(self, space: SearchSpace, task: Task, clock: Clock) -> Strategy:
        return Chance(space.form)
