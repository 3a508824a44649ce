"""A whole fitted pipeline, at the border with the caller's data."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lalite.graph.nodes import Leaf, Node
from lalite.pipeline.data_checks import require_suited
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.groups import Fork, Kept, joined
from lalite.pipeline.run.lower import lower
from lalite.pipeline.run.new_rows import (
    kinds_trained_on,
    labels_in,
    refuse_lone_row,
    with_columns,
    with_kinds,
)
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step
from lalite.space.validate import require_trainable


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted runner, with the names, width and column kinds of its training data."""

    runner: Runner
    columns: np.ndarray | None = None
    width: int | None = None
    kinds: tuple[str, ...] | None = None
    labels: list[Any] | None = None
    """A frame's column labels, where they are not all text."""
    categories: dict[str, tuple[str, ...]] | None = None
    """The labels of each text column that has few, by which a file's spelling is mended."""

    @classmethod
    def trained_on(cls, runner: Runner, batch: Batch) -> "Model":
        """A runner that was fitted on this batch."""
        shape: Any = getattr(batch.X, "shape", ())
        if not shape and len(batch) and isinstance(batch.X[0], list | tuple):
            shape = len(batch), len(batch.X[0])
        if len(shape) != 2:
            return cls(runner)
        is_labelled = isinstance(batch.X, pd.DataFrame) and batch.columns is None
        labels = batch.X.columns.to_list() if is_labelled else None
        return cls(runner, batch.columns, shape[1], kinds_trained_on(batch.X), labels)

    @classmethod
    def of_part(cls, runner: Runner) -> "Model":
        """A fitted step or run of steps, taken out of its pipeline."""
        first = next(runner.parts())
        if isinstance(first, Kept | Fork):
            inner = first.fitted if isinstance(first, Kept) else first.branches[0]
            return replace(cls.of_part(inner), runner=runner)
        columns = first.columns_in if isinstance(first, Step) else None
        return cls(runner, columns, getattr(first.final, "n_features_in_", None))

    def with_categories(self, batch: Batch) -> "Model":
        """The model with the `categories` of its training batch. Trials do without."""
        if self.columns is None or not {"string", "numeral"} & {*(self.kinds or ())}:
            return self
        kinds = zip(self._index, self._kinds_used, strict=True)
        found = {n: labels_in(batch.X[n]) for n, kind in kinds if kind in ("string", "numeral")}
        return replace(self, categories={name: each for name, each in found.items() if each})

    def attribute(self, name: str, node: Node) -> tuple[Any] | None:
        """A fitted attribute, in a tuple. A pipeline shows only those that describe it whole."""
        own = {"feature_names_in_": self.columns, "n_features_in_": self.width}
        if own.get(name) is not None:
            return (own[name],)
        # Copies share a fit, so nothing that would change it is shown.
        is_hidden = name in own or name.startswith(("partial_fit", "set_"))
        shown = not is_hidden and (name == "classes_" or isinstance(node, Leaf))
        is_hyperparameter = isinstance(node, Leaf) and name in node.spec.hyperparams.properties
        if shown and not is_hyperparameter and hasattr(self.runner.final, name):
            return (getattr(self.runner.final, name),)
        return None

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index([] if self.columns is None else self.columns)

    def batch(self, X: Any) -> Batch:
        """New rows, with a frame's columns found by name and put in the order of training."""
        if self.columns is None:
            has_labels = (
                isinstance(X, pd.DataFrame) and self.labels and set(self.labels) <= set(X.columns)
            )
            return Batch.of(X[self.labels] if has_labels else X)
        if isinstance(X, pd.DataFrame) and X.columns.equals(self._index):
            frame = with_kinds(X, self._kinds_used) if self.kinds else X
            return Batch(frame, columns=self.columns, index=X.index)
        refuse_lone_row(X, self._index)
        batch = Batch.of(X)
        if not isinstance(batch.X, pd.DataFrame) or batch.columns is None:
            return batch
        frame = with_columns(batch.X, self.needed(), self._index)
        return Batch.of(
            with_kinds(frame, [*filter(None, self._kinds_used)]) if self.kinds else frame
        )

    def needed(self) -> list[str]:
        """The training columns that the pipeline reads, in order."""
        used = columns_used(self.runner)
        return [name for name in self._index if used is None or name in used]

    @cached_property
    def _kinds_used(self) -> list[str | None]:
        needed = set(self.needed())
        pairs = zip(self._index, self.kinds or (), strict=True)
        return [kind if name in needed else None for name, kind in pairs]

    def respond(self, method: str, X: Any) -> Any:
        """The answer of `predict` or a like method."""
        return self.runner.respond(method, self.batch(X))

    def transform(self, X: Any) -> Batch:
        """What comes out of the last step."""
        return joined(self.runner.transform(self.batch(X)))


def columns_used(runner: Runner) -> set[str] | None:
    """The input columns that a runner reads; None if it reads them all."""
    first = next(runner.parts())
    if isinstance(first, Kept):
        return columns_used(first.fitted)
    if branches := getattr(first, "branches", ()):
        used = [columns_used(branch) for branch in branches]
        return None if None in used else set().union(*filter(None, used))
    if isinstance(first, Step) and first.leaf.spec.overlay.get("selectsByName"):
        return None if first.columns_out is None else set(first.columns_out)
    return None


def runner_for(node: Node, batch: Batch) -> Runner:
    """The unfitted runner, once the whole pipeline is known to suit this data."""
    require_trainable(node)
    require_suited(node, batch)
    return lower(node)


def train(node: Node, batch: Batch) -> Model:
    """Check a tree and fit it."""
    return Model.trained_on(runner_for(node, batch).fit(batch), batch).with_categories(batch)
