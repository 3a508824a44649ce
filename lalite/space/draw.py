"""Walking a space: from decisions to a point, and from a point back to its decisions."""

import random
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from lalite.graph.nodes import Node
from lalite.schemas.domains import Range, Values
from lalite.schemas.values import UNSET, is_number, tagged
from lalite.space.forms import Const, Dimension, Empty, Point, Product, Space, Sum, parts

Decision = Sum | Dimension
Decide = Callable[[Decision], Any]
"""Gives the index of a sum's case, or a dimension's value."""
Trace = dict[str, Any]
"""The answer to each decision on the way to a point, by the decision's label."""


def draw(space: Space, decide: Decide) -> Point:
    """The point that these decisions lead to. Only the decisions on its way are asked for."""
    match space:
        case Const(name, value):
            return {name: value}
        case Dimension(name):
            return {name: decide(space)}
        case Product(factors):
            return {name: v for factor in factors for name, v in draw(factor, decide).items()}
        case Sum(cases):
            return draw(cases[decide(space)], decide)
    raise ValueError("An empty space has no point to draw.")


def at_random(rng: random.Random) -> Decide:
    """Decides by the space's own weights and distributions."""

    def decide(decision: Decision) -> Any:
        if isinstance(decision, Sum):
            return rng.choices(range(len(decision.cases)), decision.weights)[0]
        domain = decision.domain
        return rng.choice(domain.values) if isinstance(domain, Values) else domain.draw(rng)

    return decide


def locate(space: Space, point: Point) -> Trace | None:
    """The decisions that lead to a point; None if it is not in the space."""
    found = (trace for trace, used in _matches(space, point) if used == len(point))
    return next(found, None)


def _matches(space: Space, point: Point) -> Iterator[tuple[Trace, int]]:
    """The way through the space that explains most of the point, with how many names it does."""
    match space:
        case Const(name) if point.get(name, UNSET) in space.domain:
            yield {}, 1
        case Dimension(name, domain, _, label) if point.get(name, UNSET) in domain:
            yield {label: point[name]}, 1
        case Product(factors):
            whole: Trace = {}
            total = 0
            for factor in factors:
                if (match := next(_matches(factor, point), None)) is None:
                    return
                whole |= match[0]
                total += match[1]
            yield whole, total
        case Sum(cases, _, label):
            ways = [
                ({label: index} | trace, used)
                for index, case in enumerate(cases)
                for trace, used in _matches(case, point)
            ]
            yield from sorted(ways, key=lambda way: -way[1])[:1]


def points(space: Space, values_of: Callable[[Any], Any] = iter) -> Iterator[Point]:
    """Every point, where `values_of` lists each domain; by default, of a finite space."""
    match space:
        case Const(name, value):
            yield {name: value}
        case Dimension(name, domain):
            yield from ({name: value} for value in values_of(domain))
        case Product(factors):
            for each in product(*(points(factor, values_of) for factor in factors)):
                yield {name: value for point in each for name, value in point.items()}
        case Sum(cases):
            for case in cases:
                yield from points(case, values_of)


def default_points(space: Space) -> Iterator[Point]:
    """Points as near the defaults as the space allows, until every option has been in one."""
    constants = (part for part in parts(space) if isinstance(part, Const))
    untried = {(each.name, each.value) for each in constants if isinstance(each.value, Node)}
    while True:
        point, fresh, _ = _nearest_default(space, untried)
        yield point
        untried -= {pair for pair in point.items() if isinstance(pair[1], Node)}
        if not (untried and fresh):
            return


def _nearest_default(space: Space, untried: set[Any]) -> tuple[Point, int, int]:
    """A point, how many untried options are in it, and how many values are off their default."""
    match space:
        case Const(name, Node() as option):
            return {name: option}, (name, option) in untried, 0
        case Const(name, value, default):
            return {name: value}, 0, tagged(value) != tagged(default)
        case Dimension(name, domain, default):
            return {name: _closest(domain, default)}, 0, default not in domain
        case Product(factors):
            found = [_nearest_default(factor, untried) for factor in factors]
            point = {name: value for each in found for name, value in each[0].items()}
            return point, sum(each[1] for each in found), sum(each[2] for each in found)
        case Sum(cases):
            found = [_nearest_default(case, untried) for case in cases]
            is_choice = any(isinstance(value, Node) for each in found for value in each[0].values())
            return min(found, key=lambda each: (-each[1], 0 if is_choice else each[2]))
    assert isinstance(space, Empty)
    raise ValueError("An empty space has no default.")


def _closest(domain: Values | Range, default: Any) -> Any:
    if default in domain:
        return default
    if isinstance(domain, Values):
        return domain.example
    inside = is_number(default) and domain.nearest(default)
    is_open_end = inside in (domain.first, domain.last) and inside not in (domain.low, domain.high)
    return domain.tidy(domain.at(0.5)) if not is_number(default) or is_open_end else inside
