"""How a table's size decides its folds and its first subsample."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lalite.algorithms.raw_columns import coded
from lalite.graph.nodes import Leaf, Node, walk
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import Fold, cut_folds

CELLS_IN_A_TEXT = 100
FEWEST_CELLS = 15  # a row costs this much however narrow it is
LARGE_CELLS = 1_000_000
FIRST_CELLS = 100_000
FEWEST_FIRST_ROWS = 300
FIRST_ROWS_PER_CLASS = 30
ROWS_FOR_ONE_FOLD = 5_000
MOST_HELD_OUT = 20_000


@dataclass(frozen=True)
class Size:
    """`cells` stands for the work of one row: its values, times the classes if above two."""

    rows: int
    cells: float
    outputs: int

    @classmethod
    def of(cls, planned: Node, batch: Batch, classes: np.ndarray | None) -> "Size":
        """The size of a search's data."""
        X = batch.X
        width = X.nnz / len(batch) if sparse.issparse(X) else math.prod(getattr(X, "shape", ())[1:])
        leaves = (node for node in walk(planned) if isinstance(node, Leaf))
        if any(leaf.spec.overlay.get("data", {}).get("form") == "text" for leaf in leaves):
            width += CELLS_IN_A_TEXT
        outputs = len(classes) if classes is not None and len(classes) > 2 else 1
        return cls(len(batch), max(FEWEST_CELLS, width * outputs), outputs)

    @property
    def is_large(self) -> bool:
        """Whether a trial on all the rows takes more than a few seconds."""
        return self.rows * self.cells > LARGE_CELLS

    @property
    def first_rows(self) -> int | None:
        """The subsample on which each family of model is tried first; None for all the rows."""
        rows = max(
            FEWEST_FIRST_ROWS, FIRST_ROWS_PER_CLASS * self.outputs, int(FIRST_CELLS / self.cells)
        )
        return rows if self.is_large and 3 * rows < self.rows else None

    @property
    def needs_one_fold(self) -> bool:
        """Whether one held-out part tells models apart, so that five would waste the time."""
        return self.is_large and self.rows >= ROWS_FOR_ONE_FOLD


def one_fold(batch: Batch, stratified: bool, seed: int) -> list[Fold]:
    """A fifth of the rows held out; a smaller share of a very large table."""
    every = max(int(np.clip(len(batch) / ROWS_FOR_ONE_FOLD, 5, 10)), len(batch) // MOST_HELD_OUT)
    if batch.groups is not None:
        return cut_folds(None, batch, False, seed)[:1]
    order = _shuffled(np.arange(len(batch)), coded(batch.y)[1] if stratified else None, seed)
    is_held = np.zeros(len(batch), dtype=bool)
    is_held[order[every - 1 :: every]] = True
    return [(np.flatnonzero(~is_held), np.flatnonzero(is_held))]


def with_every_class(folds: list[Fold], y: np.ndarray) -> list[Fold]:
    """The folds, with a class that one would never train on moved to its training rows."""
    codes, mended = coded(y)[1], []
    for train, test in folds:
        is_met = np.isin(codes[test], np.flatnonzero(np.bincount(codes[train])))
        if is_met.sum() > 1:
            mended.append((np.sort(np.concatenate([train, test[~is_met]])), test[is_met]))
    return mended or folds


def subsample(
    rows: np.ndarray, size: int | None, labels: np.ndarray | None, seed: int
) -> np.ndarray:
    """About `size` of the rows, each class in proportion and none left out. `labels` are codes."""
    if size is None or size >= len(rows):
        return rows
    order = _shuffled(rows, labels, seed)
    places = np.linspace(0, len(rows) - 1, size).astype(int)
    if labels is not None:
        in_order = labels[order]
        places = np.union1d(places, 1 + np.flatnonzero(in_order[1:] != in_order[:-1]))
    return np.sort(order[places])


def _shuffled(rows: np.ndarray, labels: np.ndarray | None, seed: int) -> np.ndarray:
    """The rows in random order, but class by class."""
    order = np.random.default_rng(seed).permutation(rows)
    if labels is None:
        return order
    return order[np.argsort(labels[order], kind="stable")]
