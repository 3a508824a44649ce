"""A C4.5 tree in flat arrays, and how rows travel down it, a whole level at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

LEAF = -1
# How a node asks about its column. A two-way test's first child is the answer "yes".
AT_MOST, EQUALS, WHICH = range(3)


class Cases(NamedTuple):
    """Rows at nodes. A row with a gap is at several, with a share of its weight at each."""

    row: np.ndarray
    weight: np.ndarray
    node: np.ndarray

    @classmethod
    def at_root(cls, weight: np.ndarray) -> "Cases":
        """Every row, at the root."""
        return cls(np.arange(len(weight)), weight, np.zeros(len(weight), dtype=np.intp))

    def where(self, chosen: np.ndarray) -> "Cases":
        """The cases that a mask or positions pick."""
        return Cases(self.row[chosen], self.weight[chosen], self.node[chosen])


def spans(first: np.ndarray, length: np.ndarray) -> np.ndarray:
    """The ranges `first[i] : first[i] + length[i]`, end to end."""
    return np.repeat(first - (np.cumsum(length) - length), length) + np.arange(length.sum())


def class_counts(
    group: np.ndarray, label: np.ndarray, weight: np.ndarray, groups: int, classes: int
) -> np.ndarray:
    """The weight of each class (columns) in each group (rows)."""
    flat = np.bincount(group * classes + label, weight, groups * classes)
    return flat.reshape(groups, classes)


@dataclass
class Tree:
    """One entry per node in each array. A node's children are `first : first + fanout`."""

    column: np.ndarray
    test: np.ndarray
    value: np.ndarray
    first: np.ndarray
    fanout: np.ndarray
    counts: np.ndarray

    def children(self, nodes: np.ndarray) -> np.ndarray:
        """The children of these nodes, in order."""
        return spans(self.first[nodes], self.fanout[nodes])

    def inner_levels(self, roots: np.ndarray) -> list[np.ndarray]:
        """The nodes that are not leaves, by their depth below these roots."""
        levels = []
        while len(inner := roots[self.column[roots] != LEAF]):
            levels.append(inner)
            roots = self.children(inner)
        return levels

    def over_children(self, nodes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each inner node, the sum of `values`, which has an entry for each of `children`."""
        return np.add.reduceat(values, np.cumsum(self.fanout[nodes]) - self.fanout[nodes])

    def branches(self, X: np.ndarray, cases: Cases) -> np.ndarray:
        """Which child each case at an inner node goes to; NaN if its value is a gap."""
        given = X[cases.row, self.column[cases.node]]
        test, value = self.test[cases.node], self.value[cases.node]
        no = np.where(test == AT_MOST, given > value, given != value)
        return np.where((test == WHICH) | np.isnan(given), given, no)

    def step(self, X: np.ndarray, cases: Cases) -> Cases:
        """Cases at inner nodes, one level down."""
        branch = self.branches(X, cases)
        return moved_down(cases, branch, self.first, self.fanout, self.counts)

    def descend(self, X: np.ndarray, cases: Cases) -> Iterator[Cases]:
        """The cases at each level, from where they are down to the leaves."""
        while len(cases.row):
            yield cases
            cases = self.step(X, cases.where(self.column[cases.node] != LEAF))

    def visits(self, X: np.ndarray, cases: Cases, leaves_only: bool = False) -> Cases:
        """The cases at every node that they pass, or only where they end."""
        levels = [
            level.where(self.column[level.node] == LEAF) if leaves_only else level
            for level in self.descend(X, cases)
        ]
        return Cases(*map(np.concatenate, zip(*levels or [cases], strict=True)))

    def probabilities(self) -> np.ndarray:
        """Each node's class shares. A leaf that no training row reached has its parent's."""
        counts = self.counts.copy()
        inner = np.flatnonzero(self.column != LEAF)
        children, parents = self.children(inner), np.repeat(inner, self.fanout[inner])
        empty = counts[children].sum(axis=1) == 0
        counts[children[empty]] = counts[parents[empty]]
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def compacted(self) -> "Tree":
        """The same tree without the nodes that pruning cut off."""
        root = np.zeros(1, dtype=np.intp)
        kept = np.concatenate([root, *map(self.children, self.inner_levels(root))])
        tree = Tree(**{name: array[kept] for name, array in vars(self).items()})
        tree.fanout[tree.column == LEAF] = 0
        tree.first = 1 + np.cumsum(tree.fanout) - tree.fanout
        return tree


def moved_down(
    cases: Cases, branch: np.ndarray, first: np.ndarray, fanout: np.ndarray, counts: np.ndarray
) -> Cases:
    """Each case at its child. One with a gap goes to all, shared as the children's `counts` are."""
    gap = np.isnan(branch)
    if not gap.any():
        return Cases(cases.row, cases.weight, first[cases.node] + branch.astype(np.intp))
    known, lost = (
        moved_down(cases.where(~gap), branch[~gap], first, fanout, counts),
        cases.where(gap),
    )
    ways = fanout[lost.node]
    child, source = spans(first[lost.node], ways), np.repeat(np.arange(len(ways)), ways)
    size = counts[child].sum(axis=1)
    share = size / np.bincount(source, size)[source]
    shared = Cases(lost.row[source], lost.weight[source] * share, child).where(share > 0)
    return Cases(*map(np.concatenate, zip(known, shared, strict=True)))
