"""A space as an indented outline, for a reader."""

from collections.abc import Iterator

from lalite.graph.nodes import Node
from lalite.schemas.wording import shortened
from lalite.space.forms import Const, Dimension, Product, Space, Sum


def outline(space: Space) -> Iterator[str]:
    """One line for each path, with cases under their chances."""
    match space:
        case Const(name, value):
            yield f"{name} = {shortened(value, 100 if isinstance(value, Node) else 60)}"
        case Dimension(name, domain):
            yield f"{name} in {domain}"
        case Product(factors):
            for factor in factors:
                yield from outline(factor)
        case Sum(cases, weights):
            yield "one of:"
            for case, weight in zip(cases, weights, strict=True):
                first, *rest = list(outline(case)) or ["defaults"]
                yield f"  {weight / sum(weights):4.0%} {first}"
                yield from (f"       {line}" for line in rest)
