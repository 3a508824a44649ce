"""Target steps: the rest of the sequence learns a transformed target."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from lalite.errors import DataError
from lalite.pipeline.run.batch import Batch, Lineage
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.sharing import derived, shared_fit
from lalite.pipeline.run.step import Step, build
from lalite.pipeline.run.wrappers import WrapsAfter


class TargetStep(WrapsAfter):
    """An estimator with `fit(y)`, `transform(y)` and `inverse_transform(y)`."""

    def around(self, inner: Runner) -> Runner:
        return Retargeted(self, inner)

    def fit(self, batch: Batch) -> Step:
        if batch.y is None:
            raise DataError(f"{self.leaf.spec.name} transforms the target, but y is None.")
        return self.fitted(build(self.leaf).fit(batch.y), None)


def _retargeted(step: Step, batch: Batch) -> Batch:
    """The batch with the new target, which the rows that earlier steps are refitted on get too."""

    def transformed(rows: Batch) -> Batch:
        lineage = rows.lineage and Lineage(transformed(rows.lineage.source), rows.lineage.steps)
        return rows.changed(y=step.estimator.transform(rows.y), lineage=lineage)

    return derived(batch, ("target", step.key), lambda: transformed(batch))


@dataclass(frozen=True, eq=False)
class Retargeted(Runner):
    """`inner` is trained on the transformed target, and its predictions are transformed back."""

    step: Step
    inner: Runner

    @property
    def final(self) -> Any:
        return self.inner.final

    def offers(self, method: str) -> bool:
        return self.inner.offers(method)

    def parts(self) -> Iterator[Runner]:
        yield self.step
        yield from self.inner.parts()

    def fit(self, batch: Batch) -> Runner:
        step = cast(Step, shared_fit(self.step, batch))
        return Retargeted(step, self.inner.fit(_retargeted(step, batch)))

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        step = cast(Step, shared_fit(self.step, batch))
        inner, output = self.inner.fit_transform(_retargeted(step, batch))
        return Retargeted(step, inner), output.changed(y=batch.y)

    def transform(self, batch: Batch) -> Batch:
        return self.inner.transform(batch)

    def respond(self, method: str, batch: Batch) -> Any:
        return self.step.estimator.inverse_transform(self.inner.respond(method, batch))
