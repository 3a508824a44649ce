"""The nested form, which hyperopt's `fmin` takes."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

from hyperopt import hp
from hyperopt.pyll import Apply, Literal, as_apply, scope

from lalite.schemas.domains import Range, Values
from lalite.space.draw import Decision, draw
from lalite.space.forms import Const, Dimension, Point, Product, Space, Sum


@scope.define_pure
def lalite_point(*parts: Point) -> Point:
    """The parts of a point, merged."""
    return {name: value for part in parts for name, value in part.items()}


@scope.define_pure
def lalite_value(name: str, domain: Range | Values, drawn: float) -> Point:
    """A draw as a plain member of its domain; hyperopt's own may be floats, or out of bounds."""
    if isinstance(domain, Values):
        return {name: domain.values[int(drawn)]}
    return {name: domain.nearest(float(drawn))}


def to_hyperopt(space: Space, public: Callable[[Any], Any]) -> Apply:
    """An expression whose value is a point. `public` is applied to every listed value."""
    shared: dict[str, Apply] = {}  # hyperopt wants one node for each label

    def dimension(name: str, domain: Range | Values, label: str) -> Apply:
        if isinstance(domain, Values):
            drawn, domain = hp.randint(label, domain.size), Values(tuple(map(public, domain)))
        else:
            drawn = (hp.loguniform if domain.log else hp.uniform)(label, *domain.span)
        return _call("lalite_value", Literal(name), Literal(domain), drawn)

    def fold(part: Space) -> Apply:
        match part:
            case Const(name, value):
                return Literal({name: public(value)})
            case Dimension(name, domain, _, label):
                if label not in shared:
                    shared[label] = dimension(name, domain, label)
                return shared[label]
            case Product(factors):
                return _call("lalite_point", *map(fold, factors))
            case Sum(cases, weights, label):
                if label not in shared:
                    chances = as_apply([weight / sum(weights) for weight in weights])
                    shared[label] = _call(
                        "hyperopt_param", Literal(label), _call("categorical", chances)
                    )
                return _call("switch", shared[label], *map(fold, cases))
        raise ValueError("An empty space has no hyperopt form.")

    with _no_collection():
        return fold(space)


@contextmanager
def _no_collection() -> Iterator[None]:
    """Nothing built here is garbage, yet collections take most of a large expression's time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def point_of_best(space: Space, best: Mapping[str, Any]) -> Point:
    """The point for what `fmin` returns: a draw or an index under each decision's label."""
    if not all(isinstance(value, Real) for value in best.values()):
        return dict(best)  # a choice's label is also its path, and this is a point already

    def decide(decision: Decision) -> Any:
        drawn = best[decision.label]
        if isinstance(decision, Sum):
            return int(drawn)
        return lalite_value("", decision.domain, drawn)[""]

    return draw(space, decide)


def _call(function: str, *arguments: Apply) -> Apply:
    return Apply(function, list(arguments), {}, pure=function.startswith("lalite"))
