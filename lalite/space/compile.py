"""From a graph to its space, with no data: the steps are then independent."""

from dataclasses import replace
from typing import NamedTuple

from lalite.graph.nodes import Choice, Frozen, Leaf, Node
from lalite.graph.paths import kind_name, numbered, rooted, steps
from lalite.space.forms import (
    UNIT,
    Const,
    Dimension,
    Empty,
    Product,
    Space,
    Sum,
    product_of,
    sum_of,
)
from lalite.space.leaf import leaf_space
from lalite.space.validate import check_tree, unsatisfiable


class Place(NamedTuple):
    """`path` leads each name below a node. `label` also tells a choice's options apart."""

    path: str = ""
    label: str = ""

    def step(self, name: str) -> "Place":
        """The place of a step directly inside."""
        return Place(f"{self.path}{name}__", f"{self.label}{name}/")

    @property
    def own_path(self) -> str:
        """The path by which the node itself is set."""
        return self.path.removesuffix("__")

    @property
    def own_label(self) -> str:
        """The label of the node's own decision."""
        return self.label.removesuffix("/")


def compile_graph(planned: Node) -> Space:
    """Every configuration of the graph that a search may try."""
    check_tree(planned)
    return _compile(rooted(planned), Place())


def _compile(node: Node, place: Place) -> Space:
    if isinstance(node, Frozen):
        return UNIT
    if isinstance(node, Choice):
        cases = [
            product_of([Const(place.own_path, option), _compile(option, inside)])
            for option, inside in options_of(node, place)
        ]
        return sum_of([(case, 1) for case in cases], place.own_label)
    inner = [_compile(step, place.step(name)) for name, step in steps(node).items()]
    if not isinstance(node, Leaf):
        return product_of(inner)
    if isinstance(own := leaf_space(node), Empty):
        raise unsatisfiable(node)
    return product_of([placed(own, place), *inner])


def options_of(choice: Choice, place: Place) -> list[tuple[Node, Place]]:
    """A choice's distinct options, each with its place."""
    options = list(dict.fromkeys(choice.parts))
    titles = numbered([kind_name(option) for option in options])
    return [
        (option, Place(place.path, f"{place.label}{title}/"))
        for option, title in zip(options, titles, strict=True)
    ]


def placed(space: Space, place: Place, case: str = "") -> Space:
    """An operator's own space, named and labelled for its place in the graph."""
    path, label = place
    match space:
        case Const(name, value, default):
            return Const(path + name, value, default)
        case Dimension(name, domain, default):
            return Dimension(path + name, domain, default, f"{label}{name} in {domain}")
        case Product(factors):
            return Product(tuple(placed(f, place, f"{case}.{i}") for i, f in enumerate(factors)))
        case Sum(cases):
            inner = (placed(each, place, f"{case}.{i}") for i, each in enumerate(cases))
            return replace(space, cases=tuple(inner), label=f"{label}case{case}")
    return space
