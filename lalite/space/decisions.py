"""A space's decisions as named questions, for optimizers that know nothing of its shape."""

from typing import Any

from lalite.graph.nodes import Node
from lalite.graph.paths import kind_name, numbered
from lalite.schemas.domains import Range, Values
from lalite.space.draw import Decision, draw, locate
from lalite.space.forms import Const, Dimension, Point, Space, Sum, parts


def decisions(space: Space) -> dict[str, Decision]:
    """Each decision by its label; of several with one label, the first."""
    found: dict[str, Decision] = {}
    for part in parts(space):
        if isinstance(part, Sum | Dimension):
            found.setdefault(part.label, part)
    return found


def way_to(space: Space, point: Point) -> list[Decision]:
    """The decisions on the way to a point; none if it is not in the space."""
    met: list[Decision] = []
    if (trace := locate(space, point)) is not None:
        draw(space, lambda decision: met.append(decision) or trace[decision.label])  # type: ignore[func-returns-value]
    return met


def range_of(decision: Decision) -> Range | None:
    """The range that a decision picks a number from; None if it picks one of a list."""
    domain = getattr(decision, "domain", None)
    return domain if isinstance(domain, Range) else None


def answers(decision: Decision) -> Values:
    """The list that a decision picks from: a sum's indices, or a dimension's values."""
    if isinstance(decision, Sum):
        return Values(tuple(range(len(decision.cases))))
    assert isinstance(decision.domain, Values)
    return decision.domain


def titled(decision: Decision) -> dict[str, Any]:
    """The same list under distinct texts, since other libraries take `True` for `1`."""
    values = answers(decision).values
    if isinstance(decision, Sum):
        titles = list(map(_title, decision.cases))
    else:
        titles = [value if isinstance(value, str) else repr(value) for value in values]
    return dict(zip(numbered(titles), values, strict=True))


def _title(case: Space) -> str:
    options = (p.value for p in parts(case) if isinstance(p, Const) and isinstance(p.value, Node))
    return next(map(kind_name, options), "case")
