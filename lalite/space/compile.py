"""From a graph to its space."""

from dataclasses import replace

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


def compile_graph(planned: Node) -> Space:
    """Every configuration of the graph that a search may try."""
    check_tree(planned)
    return _compile(rooted(planned), "", "")


def _compile(node: Node, path: str, label: str) -> Space:
    """`path` leads each name below the node. `label` also tells a choice's options apart."""
    if isinstance(node, Frozen):
        return UNIT
    if isinstance(node, Choice):
        options = list(dict.fromkeys(node.parts))
        titles = numbered([kind_name(option) for option in options])
        step = path.removesuffix("__")
        cases = [
            product_of([Const(step, option), _compile(option, path, f"{label}{title}/")])
            for option, title in zip(options, titles, strict=True)
        ]
        return sum_of([(case, 1) for case in cases], label.removesuffix("/"))
    inner = [_compile(s, f"{path}{name}__", f"{label}{name}/") for name, s in steps(node).items()]
    if not isinstance(node, Leaf):
        return product_of(inner)
    if isinstance(own := leaf_space(node), Empty):
        raise unsatisfiable(node)
    return product_of([placed(own, path, label), *inner])


def placed(space: Space, path: str, label: str, case: str = "") -> Space:
    """An operator's own space, named and labelled for its place in the graph."""
    match space:
        case Const(name, value, default):
            return Const(path + name, value, default)
        case Dimension(name, domain, default):
            return Dimension(path + name, domain, default, f"{label}{name} in {domain}")
        case Product(factors):
            return Product(
                tuple(placed(f, path, label, f"{case}.{i}") for i, f in enumerate(factors))
            )
        case Sum(cases):
            inner = (placed(each, path, label, f"{case}.{i}") for i, each in enumerate(cases))
            return replace(space, cases=tuple(inner), label=f"{label}case{case}")
    return space
