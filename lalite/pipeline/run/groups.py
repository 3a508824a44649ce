"""Running steps one after another, and side by side."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any
from weakref import ref

import numpy as np
import pandas as pd

from lalite.algorithms.concat import joined_names, side_by_side
from lalite.errors import ConfigurationError
from lalite.pipeline.run.batch import Batch, Lineage
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.sharing import along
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
        return transform_through(self.steps, batch)

    def respond(self, method: str, batch: Batch) -> Any:
        return self.steps[-1].respond(method, transform_through(self.steps[:-1], batch))


def fit_through(steps: Sequence[Runner], batch: Batch) -> tuple[tuple[Runner, ...], Batch]:
    """Fit steps in a row, noting on the batch which of them its rows have shaped."""
    learners = (index for index, step in enumerate(steps) if batch.lineage or step.learns)
    first = next(learners, len(steps))
    idle, source = _fit_each(steps[:first], batch, lambda _: None)
    rest, past = steps[first:], source.lineage or Lineage(source, ())

    def lineage_after(count: int) -> Lineage | None:
        return Lineage(past.source, (*past.steps, *rest[:count])) if count else source.lineage

    fitted, output = _fit_each(rest, source, lineage_after)
    return (*idle, *fitted), output


def _fit_each(
    steps: Sequence[Runner], batch: Batch, lineage_after: Callable[[int], Lineage | None]
) -> tuple[tuple[Runner, ...], Batch]:
    def noted(count: int, batch: Batch) -> Batch:
        return batch.changed(lineage=lineage_after(count), tie=batch.tie)

    def advance(index: int, batch: Batch) -> tuple[Runner, Batch]:
        return steps[index].fit_transform(noted(index, batch))

    if not steps:
        return (), batch
    fitted, output = along(batch, steps, attrgetter("key"), advance)
    return fitted, noted(len(steps), output)


def transform_through(fitted: Sequence[Runner], batch: Batch) -> Batch:
    """New rows after fitted steps in a row."""
    if batch.tie:
        return along(batch, fitted, ref, lambda i, batch: (None, fitted[i].transform(batch)))[1]
    for step in fitted:
        batch = step.transform(batch)
    return batch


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
        branches, outputs = zip(*(_fit_branch(b, batch) for b in self.branches), strict=True)
        for name, output in zip(self.names, outputs, strict=True):
            if output.y is not batch.y or output.origin is not batch.origin:
                raise ConfigurationError(
                    f"The branch {name!r} of a union changes the rows or the target, so its "
                    "output cannot be joined.\n"
                    "Fix: move that step before the union or after Concat."
                )
        return replace(self, branches=branches), self._forked(batch, outputs)

    def transform(self, batch: Batch) -> Batch:
        outputs = [transform_through(_steps_of(branch), batch) for branch in self.branches]
        return self._forked(batch, outputs)

    def _forked(self, batch: Batch, outputs: Any) -> Batch:
        bare = (joined(output).changed(lineage=None) for output in outputs)
        return batch.changed(
            X=None, columns=None, branches=tuple(zip(self.names, bare, strict=True))
        )


def _steps_of(branch: Runner) -> tuple[Runner, ...]:
    return branch.steps if isinstance(branch, Chain) else (branch,)


def _fit_branch(branch: Runner, batch: Batch) -> tuple[Runner, Batch]:
    fitted, output = fit_through(_steps_of(branch), batch)
    return Chain(fitted) if isinstance(branch, Chain) else fitted[0], output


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

    @property
    def key(self) -> Hashable:
        return self.fitted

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
