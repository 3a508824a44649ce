"""What connects a batch to the work that a search's trials share."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from lalite.graph.nodes import Leaf, Node, walk
from lalite.pipeline.run.cache import Cache


def answered_by_one_fit(leaf: Leaf) -> str | None:
    """The hyperparameter of which one fit answers several values, if the schema declares one."""
    return leaf.spec.overlay.get("oneFit", {}).get("hyperparameter")


def kin(leaf: Leaf) -> Leaf:
    """What all the leaves that one fit answers have in common."""
    name = answered_by_one_fit(leaf)
    if name is None:
        return leaf
    return Leaf(leaf.spec, {n: value for n, value in leaf.params.items() if n != name})


class Demand:
    """The values that trials have asked of each kin of leaves, or are expected to.

    With `inspects_models`, a scorer may read any attribute of a fit, and not only its answers.
    """

    def __init__(self, inspects_models: bool = False) -> None:
        self.inspects_models = inspects_models
        self._expected: dict[Leaf, set[Hashable]] = {}
        self._asked: dict[Leaf, set[Hashable]] = {}

    def expect(self, node: Node) -> None:
        """Take notice of a trial to come."""
        for family, value in _wants(node):
            self._expected.setdefault(family, set()).add(value)

    def ask(self, node: Node) -> None:
        """Note the trial that starts."""
        for family, value in _wants(node):
            self._asked.setdefault(family, set()).add(value)

    def expected(self, family: Leaf) -> set[Hashable]:
        """The values that a fit for this kin should be ready to answer."""
        return self._expected.get(family, set())

    def is_varied(self, family: Leaf) -> bool:
        """Whether several values are wanted, so that a fit is worth keeping."""
        return len(self.expected(family) | self._asked.get(family, set())) > 1


def _wants(node: Node) -> Iterator[tuple[Leaf, Hashable]]:
    for leaf in walk(node):
        if isinstance(leaf, Leaf) and (name := answered_by_one_fit(leaf)):
            value = leaf.values[name]
            if isinstance(value, Hashable):  # a list of Ridge's penalties is fitted alone
                yield kin(leaf), value


@dataclass(frozen=True, eq=False)
class Tie:
    """Batches whose ties have equal names hold the same rows with the same features."""

    cache: Cache
    demand: Demand
    name: Hashable = None

    def named(self, name: Hashable) -> "Tie":
        """The tie of another batch of the same search."""
        return Tie(self.cache, self.demand, name)
