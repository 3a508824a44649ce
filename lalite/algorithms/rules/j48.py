"""Quinlan's C4.5, release 8."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from lalite.algorithms.rules import pruning
from lalite.algorithms.rules.base import ReadableClassifier
from lalite.algorithms.rules.growing import Grower
from lalite.algorithms.rules.tree import AT_MOST, EQUALS, LEAF, Cases, Tree


class J48(ReadableClassifier):
    """A C4.5 decision tree. It takes numbers, categories and missing values as they are.

    Parameters
    ----------
    confidence : float, default=0.25
        The confidence level of pessimistic pruning. A smaller one prunes more.
    reduced_error_pruning : bool, default=False
        Whether to prune by the errors on held-out rows, in place of `confidence`.
    min_samples_leaf : int, default=2
        The least number of rows in at least two branches of every test.
    binary_splits : bool, default=False
        Whether a test on categories picks out one of them, rather than branching on all.
    subtree_raising : bool, default=True
        Whether pessimistic pruning may put a node's largest branch in its place.
    unpruned : bool, default=False
        Whether to keep every test that lowers the training error.
    pruning_folds : int, default=3
        Reduced-error pruning holds out one row in this many.
    random_state : int, RandomState instance or None, default=None
        Picks the rows that reduced-error pruning holds out.

    Attributes
    ----------
    n_leaves_ : int
        The number of leaves.
    tree_ : dict of ndarray
        The nodes' columns, tests, children and class weights.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "confidence": [Interval(Real, 0, 1, closed="neither")],
        "reduced_error_pruning": ["boolean"],
        "min_samples_leaf": [Interval(Integral, 1, None, closed="left")],
        "binary_splits": ["boolean"],
        "subtree_raising": ["boolean"],
        "unpruned": ["boolean"],
        "pruning_folds": [Interval(Integral, 2, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        confidence: float = 0.25,
        *,
        reduced_error_pruning: bool = False,
        min_samples_leaf: int = 2,
        binary_splits: bool = False,
        subtree_raising: bool = True,
        unpruned: bool = False,
        pruning_folds: int = 3,
        random_state: Any = None,
    ) -> None:
        self.confidence = confidence
        self.reduced_error_pruning = reduced_error_pruning
        self.min_samples_leaf = min_samples_leaf
        self.binary_splits = binary_splits
        self.subtree_raising = subtree_raising
        self.unpruned = unpruned
        self.pruning_folds = pruning_folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree, then prune it. A weight counts as that many rows."""
        self._validate_params()
        X, labels, weight = self._training_table(X, y, sample_weight)
        if self.unpruned:
            tree = self._grown(X, labels, weight)
        elif self.reduced_error_pruning:
            held = self._held_out(labels)
            tree = self._grown(X[~held], labels[~held], weight[~held])
            pruning.prune_by_held_out(tree, X[held], labels[held], weight[held])
        else:
            tree = self._grown(X, labels, weight)
            pruner = pruning.PessimisticPruner(tree, X, labels, self.confidence)
            pruner.prune(weight, self.subtree_raising)
        tree = tree.compacted()
        self.tree_, self.probabilities_ = vars(tree), tree.probabilities()
        self.n_leaves_ = int(np.sum(tree.column == LEAF))
        return self

    def _grown(self, X: np.ndarray, labels: np.ndarray, weight: np.ndarray) -> Tree:
        fanouts = np.array([len(categories or ()) for categories in self.categories_])
        classes, least = len(self.classes_), self.min_samples_leaf
        tree = Grower(X, labels, classes, fanouts, self.binary_splits, least).grow(weight)
        pruning.collapse(tree)
        return tree

    def _held_out(self, labels: np.ndarray) -> np.ndarray:
        """A mask of one row in `pruning_folds`, spread evenly over the classes."""
        shuffled = check_random_state(self.random_state).permutation(len(labels))
        by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
        held = np.zeros(len(labels), dtype=bool)
        held[by_class[self.pruning_folds - 1 :: self.pruning_folds]] = True
        return held

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares of each row's leaf. A row with a gap gets a blend of several leaves."""
        X = self._new_table(X)
        ended = Tree(**self.tree_).visits(X, Cases.at_root(np.ones(len(X))), leaves_only=True)
        shares = self.probabilities_[ended.node].T * ended.weight
        return np.column_stack([np.bincount(ended.row, share, len(X)) for share in shares])

    def export_text(self) -> str:
        """The tree, a branch to a line. A leaf shows its class and its training rows/errors."""
        names, tree = self._names(), Tree(**self.tree_)
        if tree.column[0] == LEAF:
            return self._leaf_text(tree, 0)
        lines, open_nodes = [], [self._branches(tree, 0, names)]
        while open_nodes:
            for child, condition in open_nodes[-1]:
                line = "|   " * (len(open_nodes) - 1) + condition
                if tree.column[child] == LEAF:
                    lines.append(f"{line}: {self._leaf_text(tree, child)}")
                    continue
                lines.append(line)
                open_nodes.append(self._branches(tree, child, names))
                break
            else:
                open_nodes.pop()
        return "\n".join(lines)

    def _branches(self, tree: Tree, node: int, names: list[str]) -> Iterator[tuple[int, str]]:
        column, value = tree.column[node], tree.value[node]
        categories = self.categories_[column] or []
        if tree.test[node] == AT_MOST:
            answers = [f"<= {value:.12g}", f"> {value:.12g}"]
        elif tree.test[node] == EQUALS:
            answers = [f"= {categories[int(value)]}", f"!= {categories[int(value)]}"]
        else:
            answers = [f"= {category}" for category in categories]
        return enumerate((f"{names[column]} {answer}" for answer in answers), tree.first[node])

    def _leaf_text(self, tree: Tree, node: int) -> str:
        return self._verdict(self.probabilities_[node].argmax(), tree.counts[node])
