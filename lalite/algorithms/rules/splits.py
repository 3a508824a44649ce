"""C4.5's tests: the best one for each pair of a column and a node, for many pairs at once.

Information is in bits times weight. Arrays of counts have one row for each class.
"""

from typing import NamedTuple

import numpy as np

TOLERANCE = 1e-6
# A side of a numeric test needs a tenth of an average class, but never more rows than this.
MOST_ROWS_ASKED_OF_A_SIDE = 25


class Tally(NamedTuple):
    """Class weights by cell: a distinct value within a pair. A pair's cells are in value order."""

    pairs: np.ndarray  # the pairs that have any known value
    starts: np.ndarray  # the first cell of each of those
    group: np.ndarray  # each cell's position in `pairs`
    code: np.ndarray
    counts: np.ndarray
    known: np.ndarray  # `counts` summed for each of `pairs`


class Tests(NamedTuple):
    """The best test of some of a tally's groups. A numeric one cuts between its two codes."""

    group: np.ndarray
    gain: np.ndarray
    spread: np.ndarray  # the sum of w log w over the weights of the branches
    code: np.ndarray
    next_code: np.ndarray


def tally(
    pair: np.ndarray, code: np.ndarray, label: np.ndarray, weight: np.ndarray, classes: int
) -> Tally:
    """Sum the weights of cases by pair, value and class."""
    bits = int(code.max()).bit_length()
    key = (pair << bits) | code
    if (size := int(key.max()) + 1) <= len(key):
        counts = np.bincount(label * size + key, weight, classes * size).reshape(classes, size)
        keys = np.flatnonzero(counts.any(axis=0))
        counts = counts.take(keys, axis=1)
    else:
        order = np.argsort(key)
        keys, _, cell = _runs(key[order])
        counts = np.bincount(label[order] * len(keys) + cell, weight[order], classes * len(keys))
        counts = counts.reshape(classes, len(keys))
    pairs, starts, group = _runs(keys >> bits)
    known = np.add.reduceat(counts, starts, axis=1)
    return Tally(pairs, starts, group, keys & ((1 << bits) - 1), counts, known)


def _runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct values of a sorted array, where each starts, and each entry's run."""
    is_new = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    starts = np.flatnonzero(is_new)
    return ordered[starts], starts, np.cumsum(is_new) - 1


def xlogx(weight: np.ndarray) -> np.ndarray:
    """w log2 w, which is 0 at 0."""
    return np.asarray(weight * np.log2(np.maximum(weight, 1e-300)))


def information(counts: np.ndarray) -> np.ndarray:
    """The entropy of each column of class weights, times its weight."""
    return np.asarray(xlogx(counts.sum(axis=0)) - xlogx(counts).sum(axis=0))


def first_best(group: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """The position of the first greatest merit in each run of a sorted `group`."""
    _, starts, run = _runs(group)
    best = np.flatnonzero(merit >= np.maximum.reduceat(merit, starts)[run] - TOLERANCE)
    return best[_runs(run[best])[1]]


def which_tests(cells: Tally, least: float) -> Tests:
    """A branch for each category; two of them must hold `least` weight."""
    size = cells.counts.sum(axis=0)
    gain = information(cells.known) - np.add.reduceat(information(cells.counts), cells.starts)
    spread = np.add.reduceat(xlogx(size), cells.starts)
    group = np.flatnonzero(np.add.reduceat(size >= least - TOLERANCE, cells.starts) >= 2)
    unused = np.zeros(len(group), dtype=np.intp)
    return Tests(group, gain[group], spread[group], unused, unused)


def equals_tests(cells: Tally, least: float) -> Tests:
    """One category against the rest: the one with the best gain ratio."""
    size, whole = cells.counts.sum(axis=0), cells.known.sum(axis=0)[cells.group]
    cell = np.flatnonzero(np.minimum(size, whole - size) >= least - TOLERANCE)
    group = cells.group[cell]
    gain, spread = _two_way(cells, group, cells.counts[:, cell])
    best = first_best(group, gain / (xlogx(whole[cell]) - spread))
    code = cells.code[cell[best]]
    return Tests(group[best], gain[best], spread[best], code, code)


def at_most_tests(cells: Tally, least: float) -> Tests:
    """The threshold with the best gain, less the bits that it takes to name one of those tried."""
    running = np.cumsum(cells.counts, axis=1)
    before = running[:, cells.starts] - cells.counts[:, cells.starts]
    whole, offset = cells.known.sum(axis=0), before.sum(axis=0)
    side = np.maximum(least, np.minimum(0.1 * whole / len(running), MOST_ROWS_ASKED_OF_A_SIDE))
    low, high = offset + side - TOLERANCE, offset + whole - side + TOLERANCE
    passed = running.sum(axis=0)
    allowed = (passed >= low[cells.group]) & (passed <= high[cells.group])

    # Gain is convex along a run of one class, so only the ends of the run can be best.
    present = cells.counts > 0
    one_class = (present[:, 1:-1] | present[:, 2:]).sum(axis=0, dtype=np.int32) == 1
    worth_trying = allowed.copy()
    worth_trying[1:-1] &= ~(one_class & allowed[:-2] & allowed[2:])

    cell = np.flatnonzero(worth_trying)
    group = cells.group[cell]
    gain, spread = _two_way(cells, group, running.take(cell, axis=1) - before.take(group, axis=1))
    best = first_best(group, gain)
    gain = gain[best] - np.log2(np.add.reduceat(allowed, cells.starts)[group[best]])
    best, gain = best[gain > TOLERANCE], gain[gain > TOLERANCE]
    return Tests(
        group[best], gain, spread[best], cells.code[cell[best]], cells.code[cell[best] + 1]
    )


def _two_way(cells: Tally, group: np.ndarray, yes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gain and spread of tests that send these class weights to the first branch."""
    no = cells.known.take(group, axis=1) - yes
    spread = xlogx(yes.sum(axis=0)) + xlogx(no.sum(axis=0))
    left_over = spread - (xlogx(yes) + xlogx(no)).sum(axis=0)
    return information(cells.known)[group] - left_over, spread
