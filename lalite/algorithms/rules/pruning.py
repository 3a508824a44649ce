"""Cutting a grown tree back, in place: by pessimistic estimates, or by errors on held-out rows."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from lalite.algorithms.rules.splits import TOLERANCE, first_best
from lalite.algorithms.rules.tree import LEAF, Cases, Tree, class_counts

ROOT = np.zeros(1, dtype=np.intp)
# The simpler of two trees wins unless it is expected to make this many more errors.
SIMPLICITY_BONUS = 0.1


def training_errors(counts: np.ndarray) -> np.ndarray:
    """The weight outside the largest class of each row of counts."""
    return np.asarray(counts.sum(axis=1) - counts.max(axis=1))


def pessimistic_errors(counts: np.ndarray, confidence: float) -> np.ndarray:
    """The upper confidence limit of the errors of leaves with these counts."""
    size, errors = np.maximum(counts.sum(axis=1), 1e-12), training_errors(counts)
    z = max(ndtri(1 - confidence), 0.0)
    # Wilson's limit with a continuity correction holds from one error up; at none it is exact.
    corrected = np.minimum(np.maximum(errors, 1) + 0.5, size)
    deviation = np.sqrt(corrected * (1 - corrected / size) + z**2 / 4)
    wilson = (corrected + z**2 / 2 + z * deviation) / (1 + z**2 / size)
    flawless = size * (1 - confidence ** (1 / size))
    wilson = np.maximum(wilson, 1)
    return np.asarray(flawless + np.minimum(errors, 1) * (wilson - flawless))


def replace_by_leaves(
    tree: Tree,
    as_leaf: Callable[[np.ndarray], np.ndarray],
    bonus: float,
    roots: np.ndarray = ROOT,
    errors: np.ndarray | None = None,
) -> None:
    """Make a leaf of each node below `roots` that does no worse so. `errors` is kept up to date."""
    errors = as_leaf(np.arange(len(tree.column))) if errors is None else errors
    for nodes in reversed(tree.inner_levels(roots)):
        leaf, subtree = as_leaf(nodes), tree.over_children(nodes, errors[tree.children(nodes)])
        cut = leaf <= subtree + bonus
        tree.column[nodes[cut]] = LEAF
        errors[nodes] = np.where(cut, leaf, subtree)


def collapse(tree: Tree) -> None:
    """Drop the tests that do not lower the training error."""
    replace_by_leaves(tree, lambda nodes: training_errors(tree.counts[nodes]), 1e-3)


def prune_by_held_out(tree: Tree, X: np.ndarray, labels: np.ndarray, weight: np.ndarray) -> None:
    """Reduced-error pruning: drop the tests that do not lower the error on these rows."""
    seen = tree.visits(X, Cases.at_root(weight))
    wrong = labels[seen.row] != tree.counts.argmax(axis=1)[seen.node]
    errors = np.bincount(seen.node, seen.weight * wrong, len(tree.column))
    replace_by_leaves(tree, errors.__getitem__, TOLERANCE)


class PessimisticPruner:
    """Each node, bottom up, stays, becomes a leaf, or gives way to its largest branch."""

    def __init__(self, tree: Tree, X: np.ndarray, labels: np.ndarray, confidence: float) -> None:
        self.tree, self.X, self.labels, self.confidence = tree, X, labels, confidence
        self.errors = pessimistic_errors(tree.counts, confidence)

    def _as_leaf(self, nodes: np.ndarray) -> np.ndarray:
        return pessimistic_errors(self.tree.counts[nodes], self.confidence)

    def prune(self, weight: np.ndarray, raising: bool) -> None:
        """Prune the tree, which was grown on rows of these weights."""
        tree = self.tree
        if not raising:
            return replace_by_leaves(tree, self._as_leaf, SIMPLICITY_BONUS)
        for nodes, largest, others in reversed(self._levels(weight)):
            leaf = self._as_leaf(nodes)
            subtree = tree.over_children(nodes, self.errors[tree.children(nodes)])
            branch = self._errors_with(largest, others)
            cut = leaf <= np.minimum(subtree, branch) + SIMPLICITY_BONUS
            tree.column[nodes[cut]] = LEAF
            self.errors[nodes] = np.where(cut, leaf, subtree)
            if (raised := ~cut & (branch <= subtree + SIMPLICITY_BONUS)).any():
                moving = others.where(np.isin(others.node, largest[raised]))
                self._raise(nodes[raised], largest[raised], moving)
        return None

    def _levels(self, weight: np.ndarray) -> list[tuple[np.ndarray, np.ndarray, Cases]]:
        """Each level's inner nodes, their largest children, and the other children's cases.

        Those cases are put at the largest child: they alone move if it takes its parent's place.
        """
        tree, levels = self.tree, []
        largest_sibling = np.zeros(len(tree.column), dtype=np.intp)
        descent = tree.descend(self.X, Cases.at_root(weight))
        next(descent)
        for nodes, cases in zip(tree.inner_levels(ROOT), descent, strict=True):
            children, ways = tree.children(nodes), tree.fanout[nodes]
            largest = children[first_best(np.repeat(nodes, ways), tree.counts[children].sum(1))]
            largest_sibling[children] = np.repeat(largest, ways)
            target = largest_sibling[cases.node]
            levels.append((nodes, largest, cases._replace(node=target).where(target != cases.node)))
        return levels

    def _errors_with(self, roots: np.ndarray, extra: Cases) -> np.ndarray:
        """The estimated errors of these subtrees, if they got the extra cases too."""
        # Rows are renumbered as cases, so that each can be traced back to its root.
        numbered = extra._replace(row=np.arange(len(extra.row)))
        ended = self.tree.visits(self.X[extra.row], numbered, leaves_only=True)
        leaves, one_case, added = self._summed(ended._replace(row=extra.row[ended.row]))
        counts = self.tree.counts[leaves] + added
        change = pessimistic_errors(counts, self.confidence) - self.errors[leaves]
        root = np.searchsorted(roots, extra.node[ended.row[one_case]])
        return np.asarray(self.errors[roots] + np.bincount(root, change, len(roots)))

    def _summed(self, cases: Cases) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The nodes that these cases are at, a case at each, and the class weights at each."""
        nodes, one_case, group = np.unique(cases.node, return_index=True, return_inverse=True)
        labels, classes = self.labels[cases.row], self.tree.counts.shape[1]
        return nodes, one_case, class_counts(group, labels, cases.weight, len(nodes), classes)

    def _raise(self, nodes: np.ndarray, branches: np.ndarray, extra: Cases) -> None:
        """Put each branch in its parent's place, and prune it again with the cases it gains."""
        tree = self.tree
        passed, _, added = self._summed(tree.visits(self.X, extra))
        tree.counts[passed] += added
        self.errors[passed] = self._as_leaf(passed)
        for array in (tree.column, tree.test, tree.value, tree.first, tree.fanout):
            array[nodes] = array[branches]
        replace_by_leaves(tree, self._as_leaf, SIMPLICITY_BONUS, nodes, self.errors)
