"""Growing a C4.5 tree breadth first, so that each NumPy call serves every node of a level."""

from collections.abc import Iterator

import numpy as np

from lalite.algorithms.rules import splits
from lalite.algorithms.rules.splits import TOLERANCE, xlogx
from lalite.algorithms.rules.tree import (
    AT_MOST,
    EQUALS,
    LEAF,
    WHICH,
    Cases,
    Tree,
    class_counts,
    moved_down,
)

FINDERS = {AT_MOST: splits.at_most_tests, EQUALS: splits.equals_tests, WHICH: splits.which_tests}
# Columns are tallied together up to this many values, which stay in the processor's cache.
VALUES_AT_ONCE = 30_000
# A column with this many categories per row is nearly a key, and would inflate the average gain.
CATEGORIES_PER_ROW = 0.3
GAIN_SLACK = 1e-3


class Grower:
    """One training table. `fanouts` has each column's number of categories, or 0 for numbers."""

    def __init__(
        self,
        X: np.ndarray,
        labels: np.ndarray,
        classes: int,
        fanouts: np.ndarray,
        binary_splits: bool,
        least: float,
    ) -> None:
        self.X, self.labels, self.classes, self.least = X, labels, classes, least
        self.tests = np.where(fanouts == 0, AT_MOST, EQUALS if binary_splits else WHICH)
        self.fanouts = np.where(self.tests == WHICH, fanouts, 2)
        key_like = fanouts >= CATEGORIES_PER_ROW * len(X)
        self.averaged = ~key_like | key_like.all()
        self.codes = np.empty(X.shape[::-1], dtype=np.int32)
        self.numbers: dict[int, np.ndarray] = {}
        for column, values in enumerate(X.T):
            code = values
            if fanouts[column] == 0:
                self.numbers[column], code = np.unique(values, return_inverse=True)
            self.codes[column] = np.where(np.isnan(values), -1, code)

    def grow(self, weight: np.ndarray) -> Tree:
        """The unpruned tree."""
        cases, levels, nodes, done = Cases.at_root(weight), [], 1, 0
        while nodes:
            level = self._level(cases, nodes)
            cases = cases.where(level.column[cases.node] != LEAF)
            done, nodes = done + nodes, int(level.fanout.sum())
            branch = level.branches(self.X, cases)
            known = ~np.isnan(branch)
            child = level.first[cases.node[known]] + branch[known].astype(np.intp)
            sizes = np.bincount(child, cases.weight[known], nodes)[:, None]
            cases = moved_down(cases, branch, level.first, level.fanout, sizes)
            level.first += done
            levels.append(vars(level).values())
        return Tree(*map(np.concatenate, zip(*levels, strict=True)))

    def _level(self, cases: Cases, nodes: int) -> Tree:
        """The nodes that these cases are at, with their children numbered from 0."""
        counts = class_counts(cases.node, self.labels[cases.row], cases.weight, nodes, self.classes)
        size = counts.sum(axis=1)
        is_open = (size >= 2 * self.least - TOLERANCE) & (size > counts.max(axis=1) + TOLERANCE)
        column, value = np.full(nodes, LEAF), np.zeros(nodes)
        if is_open.any():
            cases = cases.where(is_open[cases.node])
            cases = cases._replace(node=(np.cumsum(is_open) - 1)[cases.node])
            column[is_open], value[is_open] = self._choose(cases, size[is_open])
        fanout = np.where(column == LEAF, 0, self.fanouts[column])
        return Tree(column, self.tests[column], value, np.cumsum(fanout) - fanout, fanout, counts)

    def _choose(self, cases: Cases, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each node's column and value: the best gain ratio, given at least average gain."""
        shape = len(self.codes), len(size)
        gain, ratio = np.full(shape, np.nan), np.zeros(shape)
        code, next_code = np.zeros((2, *shape), dtype=np.intp)
        for columns, cells in self._tallies(cases, len(size)):
            found = FINDERS[self.tests[columns[0]]](cells, self.least)
            offset, node = np.divmod(cells.pairs[found.group], len(size))
            at = columns[offset], node
            # The rows with a gap gain nothing, and count as one more branch.
            gaps = size[node] - cells.known.sum(axis=0)[found.group]
            gain[at] = found.gain / size[node]
            ratio[at] = found.gain / (xlogx(size[node]) - found.spread - xlogx(gaps))
            code[at], next_code[at] = found.code, found.next_code
        counted = ~np.isnan(gain) & self.averaged[:, None]
        average = np.sum(gain, axis=0, where=counted) / np.maximum(counted.sum(axis=0), 1)
        ratio[~(gain >= average - GAIN_SLACK) | ~counted.any(axis=0)] = 0
        best = ratio.max(axis=0)
        column = np.argmax(ratio >= best - TOLERANCE, axis=0)
        at = column, np.arange(len(size))
        column = np.where(best > TOLERANCE, column, LEAF)
        return column, self._values(column, code[at], next_code[at])

    def _tallies(self, cases: Cases, nodes: int) -> Iterator[tuple[np.ndarray, splits.Tally]]:
        """The known values of a few columns at a time, all with one kind of test."""
        at_once = max(1, VALUES_AT_ONCE // len(cases.row))
        labels, weights = np.tile(self.labels[cases.row], at_once), np.tile(cases.weight, at_once)
        pairs = (np.arange(at_once)[:, None] * nodes + cases.node).ravel()
        for test in FINDERS:
            alike = np.flatnonzero(self.tests == test)
            for start in range(0, len(alike), at_once):
                columns = alike[start : start + at_once]
                code = np.concatenate([self.codes[column].take(cases.row) for column in columns])
                known = slice(len(code)) if code.min() >= 0 else np.flatnonzero(code >= 0)
                if len(code := code[known]):
                    pair, label, weight = pairs[known], labels[known], weights[known]
                    yield columns, splits.tally(pair, code, label, weight, self.classes)

    def _values(self, column: np.ndarray, code: np.ndarray, next_code: np.ndarray) -> np.ndarray:
        """A category's code, or a threshold: the last training value up to the cut's middle."""
        value = code.astype(float)
        for each in self.numbers.keys() & set(column.tolist()):
            numbers, here = self.numbers[each], column == each
            with np.errstate(invalid="ignore"):  # a cut may have infinity on a side
                middle = numbers[code[here]] / 2 + numbers[next_code[here]] / 2
            last = np.searchsorted(numbers, middle, side="right") - 1
            value[here] = numbers[np.clip(last, code[here], next_code[here] - 1)]
        return value
