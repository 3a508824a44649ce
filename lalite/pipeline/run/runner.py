"""What every lowered part of a pipeline can do."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, fields
from typing import Any

from lalite.pipeline.run.batch import Batch
from lalite.schemas.values import tagged


@dataclass(frozen=True, eq=False)
class Runner:
    """A part of a pipeline, fitted or not. It never changes: fitting gives a new runner."""

    def fit(self, batch: Batch) -> "Runner":
        """A fitted copy, to be the end of a pipeline."""
        raise NotImplementedError

    def fit_transform(self, batch: Batch) -> tuple["Runner", Batch]:
        """A fitted copy, and the batch that the next step is trained on."""
        raise NotImplementedError

    def transform(self, batch: Batch) -> Batch:
        """What the next step gets for new rows."""
        raise NotImplementedError

    def respond(self, method: str, batch: Batch) -> Any:
        """The answer of `predict`, `predict_proba` or a like method for new rows."""
        raise NotImplementedError

    def offers(self, method: str) -> bool:
        """Whether `respond` knows this method."""
        return hasattr(self.final, method)

    @property
    def final(self) -> Any:
        """The estimator that has the last word, and so the classes."""
        raise NotImplementedError

    @property
    def learns(self) -> bool:
        """Whether a fit depends on the rows; if not, held-out rows cannot leak into it."""
        return True

    @property
    def key(self) -> Hashable:
        """Equal for unfitted runners that would learn the same from the same batch."""
        return type(self), *(_key_of(getattr(self, each.name)) for each in fields(self))

    def parts(self) -> Iterator["Runner"]:
        """One runner for each step of the flat sequence that this was assembled from."""
        yield self


def _key_of(value: Any) -> Hashable:
    if isinstance(value, Runner):
        return value.key
    return tuple(map(_key_of, value)) if isinstance(value, tuple) else tagged(value)
