"""Joining nodes, and refusing the shapes that cannot run."""

from collections.abc import Sequence
from itertools import pairwise

from lalite.errors import ConfigurationError, UsageError
from lalite.graph.nodes import (
    Choice,
    Frozen,
    Group,
    Leaf,
    Node,
    Seq,
    Union,
    edge_leaves,
    walk,
    within_depth,
)


def combine(kind: type[Group], operands: Sequence[Node]) -> Node:
    """The operands under one combinator, with runs of that combinator flattened."""
    if not operands:
        raise UsageError(f"A {kind.word} needs at least one operator.")
    if len(operands) == 1 and operands[0].name is None:
        return operands[0]
    _check_parts(kind, operands)
    parts: list[Node] = []
    depth = 0
    for operand in operands:
        flat = isinstance(operand, kind) and operand.name is None
        parts += operand.inner if flat else [operand]
        depth = max(depth, operand.depth + (not flat))
    group = kind(tuple(parts))
    vars(group)["depth"] = depth  # known already; working it out would make long chains quadratic
    return within_depth(group)


def canonical(node: Node) -> Node:
    """The tree as the combinators would have built it."""
    node = node.with_inner(canonical)
    if isinstance(node, Group):
        flat = combine(type(node), node.parts)
        return flat.named(node.name or flat.name)
    return node


def check_shape(node: Node) -> None:
    """Refuse a tree that the combinators would have refused."""
    for each in walk(within_depth(node)):
        if isinstance(each, Group):
            _check_parts(type(each), each.parts)


def forks(node: Node) -> bool:
    """Whether the node may end in several outputs side by side."""
    match node:
        case Union():
            return True
        case Seq(parts=parts):
            return forks(parts[-1])
        case Choice(parts=parts):
            return any(map(forks, parts))
        case Frozen(body=body):
            return forks(body)
    return False


def _check_parts(kind: type[Group], parts: Sequence[Node]) -> None:
    if kind is Seq:
        for left, right in pairwise(parts):
            if forks(left):
                _require_join(left, right)
    elif kind is Union:
        for index, branch in enumerate(parts):
            _refuse_stray_join(parts[:index], branch)


def _require_join(left: Node, right: Node) -> None:
    for leaf in edge_leaves(right, 0):
        if not leaf.spec.joins:
            last = left.parts[-1] if isinstance(left, Seq) else left
            raise ConfigurationError(
                f"({last}) gives several outputs side by side, but {leaf.spec.name} takes one.\n"
                f"Fix: join them first, as in ({last}) >> Concat >> {leaf.spec.name}."
            )


def _refuse_stray_join(before: Sequence[Node], branch: Node) -> None:
    """`a & b >> Concat` is `a & (b >> Concat)`: a join with nothing to join gives that away."""
    if not (before and isinstance(branch, Seq)):
        return
    for index, (left, right) in enumerate(pairwise(branch.parts), start=1):
        if isinstance(right, Leaf) and right.spec.joins and not forks(left):
            meant = Union((*before, combine(Seq, branch.parts[:index])))
            raise ConfigurationError(
                f"Python reads this as {Union((*before, branch))}, because >> binds tighter "
                f"than &, so {right.spec.name} has nothing to join.\n"
                f"Fix: add brackets: {Seq((meant, *branch.parts[index:]))}."
            )
