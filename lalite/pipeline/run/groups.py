"""Running steps one after another, and side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lalite.algorithms.concat import joined_names, side_by_side
from lalite.errors import ConfigurationError
from lalite.pipeline.run.batch import Batch, Lineage
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step, build


@dataclass(frozen=True, eq=False)
class Chain(Runner):
    """Each step feeds the next."""

    steps: tuple[Runner, ...]

    @property
    def final(self) -> Any:
        return self.steps[-1].final

    @property
    def learns(self) -> bool:
        return any(step.learns for step in self.steps)

    def offers(self, method: str) -> bool:
        return self.steps[-1].offers(method)

    def parts(self) -> Iterator[Runner]:
        for step in self.steps:
            yield from step.parts()

    def fit(self, batch: Batch) -> "Chain":
        leading, batch = fit_through(self.steps[:-1], batch)
        return Chain((*leading, self.steps[-1].fit(batch)))

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        steps, batch = fit_through(self.steps, batch)
        return Chain(steps), batch

    def transform(self, batch: Batch) -> Batch:
        for step in self.steps:
            batch = step.transform(batch)
        return batch

    def respond(self, method: str, batch: Batch) -> Any:
        for step in self.steps[:-1]:
            batch = step.transform(batch)
        return self.steps[-1].respond(method, batch)


def fit_through(steps: tuple[Runner, ...], batch: Batch) -> tuple[tuple[Runner, ...], Batch]:
    """Fit steps in a row, noting on the batch which of them its rows have shaped."""
    fitted = []
    for step in steps:
        lineage = batch.lineage
        if lineage or step.learns:
            source, before = (lineage.source, lineage.steps) if lineage else (batch, ())
            lineage = Lineage(source, (*before, step))
        trained, batch = step.fit_transform(batch)
        fitted.append(trained)
        batch = batch.changed(lineage=lineage)
    return tuple(fitted), batch


@dataclass(frozen=True, eq=False)
class Fork(Runner):
    """Every branch gets the same batch. The outputs stay apart until they are joined."""

    names: tuple[str, ...]
    branches: tuple[Runner, ...]

    @property
    def final(self) -> Any:
        return self

    @property
    def learns(self) -> bool:
        return any(branch.learns for branch in self.branches)

    def offers(self, method: str) -> bool:
        return method in ("transform", "fit_transform")

    def fit(self, batch: Batch) -> Runner:
        return self.fit_transform(batch)[0]

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        branches, outputs = zip(*(b.fit_transform(batch) for b in self.branches), strict=True)
        for name, output in zip(self.names, outputs, strict=True):
            if output.y is not batch.y or output.origin is not batch.origin:
                raise ConfigurationError(
                    f"The branch {name!r} of a union changes the rows or the target, so its "
                    "output cannot be joined.\nFix: move that step before the union or after Concat."
                )
        return replace(self, branches=branches), self._forked(batch, outputs)

    def transform(self, batch: Batch) -> Batch:
        return self._forked(batch, [branch.transform(batch) for branch in self.branches])

    def _forked(self, batch: Batch, outputs: Any) -> Batch:
        named = zip(self.names, map(joined, outputs), strict=True)
        return batch.changed(X=None, columns=None, branches=tuple(named))


def joined(batch: Batch) -> Batch:
    """The batch with a union's outputs side by side; any other batch as it is."""
    if not batch.branches:
        return batch
    prefixes, outputs = zip(*batch.branches, strict=True)
    X = side_by_side([output.X for output in outputs])
    columns = None
    if all(output.columns is not None for output in outputs):
        columns = np.array(joined_names([o.columns for o in outputs], prefixes), dtype=object)
    if isinstance(X, pd.DataFrame):
        X = X.set_axis(range(X.shape[1]) if columns is None else columns, axis=1)
        X = X if batch.index is None else X.set_axis(batch.index)
    return batch.holding(X, columns)


class Join(Step):
    """`Concat`."""

    def fit(self, batch: Batch) -> Step:
        return replace(self, estimator=build(self.leaf))

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        return self.fit(batch), joined(batch)

    def transform(self, batch: Batch) -> Batch:
        return joined(batch)


@dataclass(frozen=True, eq=False)
class Kept(Runner):
    """A frozen fit: fitting it again changes nothing."""

    fitted: Runner

    @property
    def final(self) -> Any:
        return self.fitted.final

    @property
    def learns(self) -> bool:
        return False

    def offers(self, method: str) -> bool:
        return self.fitted.offers(method)

    def fit(self, batch: Batch) -> Runner:
        return self

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        return self, self.transform(batch)

    def transform(self, batch: Batch) -> Batch:
        return self.fitted.transform(batch)

    def respond(self, method: str, batch: Batch) -> Any:
        return self.fitted.respond(method, batch)
