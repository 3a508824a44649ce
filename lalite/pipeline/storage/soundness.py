"""Checks on the stored indices that compiled code follows without looking."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor
from sklearn.neighbors import BallTree, KDTree
from sklearn.tree._tree import TREE_LEAF, Tree


def require_sound(value: Any) -> None:
    """Raise `ValueError` for a value that would make `predict` read outside an array, or loop."""
    if isinstance(value, Tree):
        splits = np.flatnonzero(value.children_left != TREE_LEAF)
        _require_children(value.node_count, splits, value.children_left, value.children_right)
        _require_below(value.n_features, value.feature[splits])
    elif isinstance(value, TreePredictor):
        nodes = value.nodes
        splits = np.flatnonzero(nodes["is_leaf"] == 0)
        _require_children(len(nodes), splits, nodes["left"], nodes["right"])
        by_category = nodes[splits][nodes["is_categorical"][splits] != 0]
        _require_below(len(value.raw_left_cat_bitsets), by_category["bitset_idx"])
    elif isinstance(value, KDTree | BallTree):
        rows, order, nodes, _ = value.get_arrays()
        _require_below(len(rows), order)
        _require_below(len(order) + 1, np.r_[nodes["idx_start"], nodes["idx_end"]])
    elif sparse.issparse(value) and hasattr(value, "check_format"):
        value.check_format(full_check=True)
    elif hasattr(value, "__dict__"):
        _require_width(vars(value))


def _require_width(state: dict[str, Any]) -> None:
    """An estimator checks the width of its input, so its trees must stay within that width."""
    if isinstance(tree := state.get("tree_"), Tree):
        _require_below(state["n_features_in_"] + 1, np.array([tree.n_features]))
    for predictors in state.get("_predictors", ()) if "_bin_mapper" in state else ():
        for each in predictors:
            _require_below(state["n_features_in_"], each.nodes["feature_idx"])


def _require_children(count: int, splits: np.ndarray, *sides: np.ndarray) -> None:
    _require_below(count, np.array([0]))
    for children in sides:
        _require_below(count, children[splits])
        if (children[splits] <= splits).any():
            raise ValueError("a tree has a branch that leads back to itself")


def _require_below(limit: int, indices: np.ndarray) -> None:
    if ((indices < 0) | (indices >= limit)).any():
        raise ValueError("a tree has an index that is out of range")
