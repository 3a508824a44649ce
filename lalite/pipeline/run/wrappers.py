"""The ways in which a step wraps its neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.sharing import shared_fit
from lalite.pipeline.run.step import Step, build


@dataclass(frozen=True, eq=False)
class WrapsBefore(Step):
    """A step that works on the answers of all that precedes it, as a calibrator does."""

    skips_stateless: ClassVar[bool] = True

    def around(self, inner: Runner) -> Runner:
        """This step and `inner` as one runner, whose `parts` end with this step."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class WrapsAfter(Step):
    """A step that changes the target for all that follows it in its sequence."""

    def around(self, inner: Runner) -> Runner:
        """This step and `inner` as one runner, whose `parts` begin with this step."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Unaltered(Runner):
    """A predictor and the `NoOp` after it, as in `SVC >> (NoOp | Platt)`: its answers stand."""

    inner: Runner
    step: Step

    @property
    def final(self) -> Any:
        return self.inner.final

    @property
    def learns(self) -> bool:
        return self.inner.learns

    def offers(self, method: str) -> bool:
        return self.inner.offers(method) or method in ("transform", "fit_transform")

    def parts(self) -> Iterator[Runner]:
        yield from self.inner.parts()
        yield self.step

    def _around(self, fitted: Runner) -> Runner:
        return Unaltered(fitted, self.step.fitted(build(self.step.leaf), None))

    def fit(self, batch: Batch) -> Runner:
        return self._around(shared_fit(self.inner, batch))

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        fitted, output = self.inner.fit_transform(batch)
        return self._around(fitted), output

    def transform(self, batch: Batch) -> Batch:
        return self.inner.transform(batch)

    def respond(self, method: str, batch: Batch) -> Any:
        return self.inner.respond(method, batch)
