"""The tree. Nodes are immutable and equal by content; a step's name is no part of that."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar

from lalite.errors import ConfigurationError
from lalite.schemas.builders import Schema
from lalite.schemas.checks import Estimable
from lalite.schemas.spec import Spec
from lalite.schemas.values import ByIdentity, Json, tagged

DEEPEST = 50


@dataclass(frozen=True, eq=False, repr=False)
class Node(Estimable):
    """`name` is the step's name where it was given one; otherwise its parent derives it."""

    name: str | None = field(default=None, kw_only=True)

    @property
    def inner(self) -> tuple["Node", ...]:
        """The nodes directly inside this one."""
        raise NotImplementedError

    def with_inner(self, change: Callable[["Node"], "Node"]) -> "Node":
        """A copy with `change` applied to each node directly inside."""
        raise NotImplementedError

    def _content(self) -> Hashable:
        raise NotImplementedError

    @cached_property
    def key(self) -> Hashable:
        """Equal for nodes of equal content."""
        return type(self).__name__, self._content()

    @cached_property
    def depth(self) -> int:
        """How many nodes lie on the longest path down from here."""
        return 1 + max((node.depth for node in self.inner), default=0)

    @cached_property
    def _hash(self) -> int:
        return hash(self.key)

    def named(self, name: str | None) -> "Node":
        """The same node under another name."""
        return self if name == self.name else replace(self, name=name)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Node) and self.key == other.key)

    def __getstate__(self) -> Json:
        # A cached hash is wrong in another process.
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __repr__(self) -> str:
        from lalite.graph.text import expression

        return expression(self)


@dataclass(frozen=True, eq=False, repr=False)
class Leaf(Node):
    """One operator with what is bound to it. If `pinned`, the unbound rest is not tuned."""

    spec: Spec
    params: Mapping[str, Any] = field(default_factory=dict)
    pinned: bool = False

    @cached_property
    def inner(self) -> tuple[Node, ...]:
        found: list[Node] = []
        for value in self.params.values():
            map_nodes(value, found.append)
        return tuple(found)

    def with_inner(self, change: Callable[[Node], Node]) -> "Leaf":
        if not self.inner:
            return self
        return replace(self, params={n: map_nodes(v, change) for n, v in self.params.items()})

    def _content(self) -> Hashable:
        return self.spec, tagged(dict(self.params)), self.pinned

    def bind(self, values: Mapping[str, Any]) -> "Leaf":
        """A copy with these values bound too. Nothing is validated."""
        return Leaf(self.spec, {**self.params, **values}, self.pinned, name=self.name)

    @property
    def domains(self) -> dict[str, Schema]:
        """The hyperparameters that were given a domain to tune over."""
        return {name: value for name, value in self.params.items() if isinstance(value, Schema)}

    @property
    def values(self) -> Json:
        """Every hyperparameter's value: bound, or else the default."""
        return {**self.spec.hyperparams.defaults, **self.params}


@dataclass(frozen=True, eq=False, repr=False)
class Group(Node):
    """Nodes joined by one combinator."""

    symbol: ClassVar[str]
    word: ClassVar[str]
    parts: tuple[Node, ...]

    @property
    def inner(self) -> tuple[Node, ...]:
        return self.parts

    def with_inner(self, change: Callable[[Node], Node]) -> "Group":
        return replace(self, parts=tuple(map(change, self.parts)))

    def _content(self) -> Hashable:
        return self.parts


class Seq(Group):
    """Each part feeds the next."""

    symbol, word = ">>", "pipeline"


class Union(Group):
    """Every part gets the same input."""

    symbol, word = "&", "union"


class Choice(Group):
    """A search picks one part."""

    symbol, word = "|", "choice"


@dataclass(frozen=True, eq=False, repr=False)
class Frozen(Node):
    """A tree with the fit that it keeps. Nothing inside it is tuned or fitted again."""

    body: Node
    fit: Any

    @property
    def inner(self) -> tuple[Node, ...]:
        return ()

    def with_inner(self, change: Callable[[Node], Node]) -> "Frozen":
        return self

    def _content(self) -> Hashable:
        return self.body, ByIdentity(self.fit)


def map_nodes(value: Any, change: Callable[[Node], Any]) -> Any:
    """A hyperparameter's value with `change` applied to each node that it is or lists."""
    if isinstance(value, Node):
        return change(value)
    if type(value) in (list, tuple):
        items = [map_nodes(item, change) for item in value]
        if any(new is not old for new, old in zip(items, value, strict=True)):
            return type(value)(items)
    return value


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, parents first. Frozen trees are not entered."""
    yield node
    for inner in node.inner:
        yield from walk(inner)


def map_leaves(node: Node, change: Callable[[Leaf], Node]) -> Node:
    """The tree with `change` applied to each leaf, held operators first."""
    node = node.with_inner(lambda inner: map_leaves(inner, change))
    return change(node) if isinstance(node, Leaf) else node


def edge_leaves(node: Node, side: int) -> Iterator[Leaf]:
    """The leaves that may come first (`side` 0) or last (`side` -1)."""
    match node:
        case Leaf():
            yield node
        case Frozen(body=body):
            yield from edge_leaves(body, side)
        case Seq(parts=parts):
            yield from edge_leaves(parts[side], side)
        case Group(parts=parts):
            for part in parts:
                yield from edge_leaves(part, side)


def pinned(node: Node) -> Node:
    """The tree with every unbound hyperparameter held at its default."""
    return map_leaves(node, lambda leaf: replace(leaf, pinned=True))


def seeded(node: Node, seed: int) -> Node:
    """The tree with `seed` given to each estimator that has no `random_state` yet."""

    def with_seed(leaf: Leaf) -> Leaf:
        unseeded = leaf.values.get("random_state", 0) is None
        return leaf.bind({"random_state": seed}) if unseeded else leaf

    return map_leaves(node, with_seed)


def essence(node: Node) -> Node:
    """The tree without what makes no difference to a fit: values at their defaults, and pins."""

    def bare(leaf: Leaf) -> Leaf:
        is_default = leaf.spec.hyperparams.is_default
        return Leaf(leaf.spec, {n: v for n, v in leaf.params.items() if not is_default(n, v)})

    return map_leaves(node, bare)


def within_depth(node: Node) -> Node:
    """The node, unless it is nested past the limit."""
    if node.depth > DEEPEST:
        raise ConfigurationError(
            f"This pipeline is nested more than {DEEPEST} levels deep, which is the limit.\n"
            "Fix: flatten it; a run of one combinator, as in a >> b >> c, counts as one level."
        )
    return node
