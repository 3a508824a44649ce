"""Classification based on associations (Liu, Hsu and Ma, 1998)."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils._param_validation import Interval

from lalite.algorithms.rules import mining
from lalite.algorithms.rules.base import ReadableClassifier

SMALLEST_BIN = 0.05


class ArulesCBA(ReadableClassifier):
    """An ordered list of association rules; the first that matches a row gives its class.

    It takes categories as they are, and cuts numbers where the classes change. A missing value
    matches no condition.

    Parameters
    ----------
    min_support : float, default=0.01
        The least share of rows that a rule matches and is right about.
    min_confidence : float, default=0.5
        The least share of the rows that a rule matches which it is right about.
    max_length : int, default=5
        The most conditions in a rule.
    max_bins : int, default=4
        The most ranges that a numeric column is cut into.
    max_candidates : int, default=10000
        The most rules of each length that are looked at: those with the most support.

    Attributes
    ----------
    items_ : list of tuple
        Each condition, as (column, above, at most). A category counts as its position.
    rules_ : list of tuple
        Each rule's positions in `items_`, in order. The last rule has none, and matches any row.
    counts_ : ndarray of shape (n_rules, n_classes)
        The training rows behind each rule.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "min_support": [Interval(Real, 0, 1, closed="both")],
        "min_confidence": [Interval(Real, 0, 1, closed="both")],
        "max_length": [Interval(Integral, 1, None, closed="left")],
        "max_bins": [Interval(Integral, 2, None, closed="left")],
        "max_candidates": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self,
        min_support: float = 0.01,
        min_confidence: float = 0.5,
        *,
        max_length: int = 5,
        max_bins: int = 4,
        max_candidates: int = 10_000,
    ) -> None:
        self.min_support = min_support
        self.min_confidence = min_confidence
        self.max_length = max_length
        self.max_bins = max_bins
        self.max_candidates = max_candidates

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Mine the rules, then keep those that cover the training rows best."""
        self._validate_params()
        X, labels, weight = self._training_table(X, y, sample_weight)
        self.items_ = [
            (column, *bounds)
            for column, values in enumerate(X.T)
            for bounds in self._ranges(column, values, labels, weight)
        ]
        rows = self._has_items(X), labels, weight, len(self.classes_)
        limits = {name: value for name, value in self.get_params().items() if name != "max_bins"}
        rules = mining.cover(mining.mine(*rows, **limits), *rows)
        self.rules_ = [rule.items for rule in rules]
        self.counts_ = np.array([rule.counts for rule in rules])
        return self

    def _ranges(
        self, column: int, values: np.ndarray, labels: np.ndarray, weight: np.ndarray
    ) -> list[tuple[float, float]]:
        known = ~np.isnan(values)
        distinct, rank = np.unique(values[known], return_inverse=True)
        if self.categories_[column] is not None:
            is_common = np.bincount(rank, weight[known]) >= self.min_support * weight.sum() - 1e-6
            return [(code - 1, code) for code in distinct[is_common].tolist()]
        if len(distinct) < 2:
            return []
        tree = DecisionTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=self.max_bins,
            min_weight_fraction_leaf=SMALLEST_BIN if len(distinct) > self.max_bins else 0.0,
            random_state=0,
        )
        # The tree works in single precision, which holds ranks where it would blur values.
        nodes = tree.fit(rank[:, None], labels[known], weight[known]).tree_
        cuts = distinct[np.sort(nodes.threshold[nodes.feature >= 0]).astype(int)].tolist()
        return list(zip([-np.inf, *cuts], [*cuts, np.inf], strict=True)) if cuts else []

    def _has_items(self, X: np.ndarray) -> np.ndarray:
        has = np.empty((len(self.items_), len(X)), dtype=bool)
        for item, (column, above, at_most) in enumerate(self.items_):
            has[item] = (X[:, column] <= at_most) & ((X[:, column] > above) | (above == -np.inf))
        return has

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares behind each row's first matching rule, with one row's worth of doubt."""
        has = self._has_items(self._new_table(X))
        first = np.zeros(has.shape[1], dtype=np.intp)
        for position, items in reversed(list(enumerate(self.rules_))):
            first[has[list(items)].all(axis=0)] = position
        counts = self.counts_[first] + 1 / len(self.classes_)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def export_text(self) -> str:
        """The rules in order, each with its class and its training rows/errors."""
        names, lines = self._names(), []
        for items, counts in zip(self.rules_, self.counts_, strict=True):
            conditions = " and ".join(self._condition(names, *self.items_[i]) for i in items)
            verdict = self._verdict(counts.argmax(), counts)
            lines.append(f"if {conditions}: {verdict}" if items else f"otherwise: {verdict}")
        return "\n".join(lines)

    def _condition(self, names: list[str], column: int, above: float, at_most: float) -> str:
        name, categories = names[column], self.categories_[column]
        if categories is not None:
            return f"{name} = {categories[int(at_most)]}"
        if at_most == np.inf:
            return f"{name} > {above:.12g}"
        return f"{'' if above == -np.inf else f'{above:.12g} < '}{name} <= {at_most:.12g}"
