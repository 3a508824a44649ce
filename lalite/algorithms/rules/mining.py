"""Apriori for rules that predict a class, and CBA's choice among them.

Itemset libraries weigh no rows and bound no level of the search, so a wide table exhausts them.
"""

from collections.abc import Iterator
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np

CELLS_AT_ONCE = 4_000_000
ROUNDING = 1e-6


class Rule(NamedTuple):
    """The items that a row must have, and the class weights of the training rows that do."""

    items: tuple[int, ...]
    counts: np.ndarray


def mine(
    has: np.ndarray,
    labels: np.ndarray,
    weight: np.ndarray,
    classes: int,
    *,
    min_support: float,
    min_confidence: float,
    max_length: int,
    max_candidates: int,
) -> list[Rule]:
    """The rules, most confident first, then most supported, then shortest.

    `has[item, row]` tells whether the row has the item. A rule that is never wrong is not made
    longer, since no longer one could come before it.
    """
    by_class = [(has[:, labels == c], weight[labels == c]) for c in range(classes)]
    least = min_support * weight.sum() - ROUNDING
    rules: list[tuple[tuple[float, float], Rule]] = []
    itemsets = np.empty((1, 0), dtype=np.intp)
    while len(itemsets) and itemsets.shape[1] < max_length:
        longer, counts = np.empty((0, itemsets.shape[1] + 1), np.intp), np.empty((0, classes))
        for more, more_counts in _extended(itemsets, by_class, max(least, ROUNDING)):
            longer, counts = np.vstack([longer, more]), np.vstack([counts, more_counts])
            kept = np.sort(np.argsort(-counts.max(axis=1), kind="stable")[:max_candidates])
            longer, counts = longer[kept], counts[kept]
        confidence = counts.max(axis=1) / counts.sum(axis=1)
        good = np.flatnonzero(confidence >= min_confidence - 1e-12)
        rank = zip(-confidence[good].round(12), -counts[good].max(axis=1), strict=True)
        rules += zip(rank, map(Rule, map(tuple, longer[good].tolist()), counts[good]), strict=True)
        itemsets = longer[confidence < 1]
    return [rule for _, rule in sorted(rules, key=lambda ranked: ranked[0])]


def _extended(
    itemsets: np.ndarray, by_class: list[tuple[np.ndarray, np.ndarray]], least: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of itemsets with one later item more, in which some class has the `least` weight."""
    items, rows = len(by_class[0][0]), sum(len(weight) for _, weight in by_class)
    weighted = [(has * weight).T for has, weight in by_class]
    at_once = max(1, CELLS_AT_ONCE // max(rows, items * len(by_class)))
    for start in range(0, len(itemsets), at_once):
        block = itemsets[start : start + at_once]
        covered = (has[block].all(axis=1).astype(float) for has, _ in by_class)
        counts = np.stack(list(map(np.matmul, covered, weighted)), axis=2)
        is_later = np.arange(items) > block.max(axis=1, initial=-1)[:, None]
        parent, item = np.nonzero(is_later & (counts.max(axis=2) >= least))
        yield np.column_stack([block[parent], item]), counts[parent, item]


def cover(
    rules: list[Rule], has: np.ndarray, labels: np.ndarray, weight: np.ndarray, classes: int
) -> list[Rule]:
    """The decision list with the fewest training errors. It ends in a rule with no items.

    A rule is kept if it is right about a row that no earlier rule covers.
    """
    # Most rules are passed over, which takes only a few operations on integers used as sets.
    rows_with = [_as_bits(row) for row in has]
    rows_of = [_as_bits(labels == label) for label in range(classes)]
    uncovered = np.ones(len(labels), dtype=bool)
    open_bits, rest = _as_bits(uncovered), np.bincount(labels, weight, classes)
    kept: list[Rule] = []
    best, fewest, errors, prior = (0, rest), rest.sum() - rest.max(), 0.0, rest
    for rule in rules:
        label = rule.counts.argmax()
        if not reduce(and_, map(rows_with.__getitem__, rule.items), open_bits & rows_of[label]):
            continue
        kept.append(rule)
        covered = uncovered & has[list(rule.items)].all(axis=0)
        uncovered &= ~covered
        open_bits, rest = _as_bits(uncovered), np.bincount(labels, weight * uncovered, classes)
        errors += weight[covered & (labels != label)].sum()
        if (total := errors + rest.sum() - rest.max()) < fewest - ROUNDING:
            best, fewest = (len(kept), rest if open_bits else prior), total
    return [*kept[: best[0]], Rule((), best[1])]


def _as_bits(mask: np.ndarray) -> int:
    return int.from_bytes(np.packbits(mask).tobytes())
