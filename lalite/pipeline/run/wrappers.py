"""The two ways in which a step wraps its neighbours."""

from dataclasses import dataclass
from typing import ClassVar

from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step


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
