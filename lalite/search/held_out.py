"""A fitted pipeline beside the rows of a fold that it has not seen."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from lalite.graph.nodes import Node
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.model import Model
from lalite.pipeline.run.runner import Runner


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Answers about `test` go through the cache, and are worked out once for all the metrics."""

    node: Node
    fitted: Runner
    train: Batch
    test: Batch
    _answers: dict[str, Any] = field(default_factory=dict)

    def answers(self, method: str) -> Any:
        """What `predict` or a like method says of the held-out rows."""
        if method not in self._answers:
            self._answers[method] = self.fitted.respond(method, self.test)
        return self._answers[method]

    def operator(self) -> Operator:
        """The trained operator, for a scorer. It knows `test.X` by sight."""
        plain = Model.trained_on(self.fitted, self.train)
        return Operator.of(self.node, _Recalling(**vars(plain), held_out=self))

    def plain_operator(self) -> Operator:
        """The trained operator with no link to the search, for code that may do anything."""
        return Operator.of(self.node, Model.trained_on(self.fitted, self.train))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Recalling(Model):
    held_out: HeldOut

    def respond(self, method: str, X: Any) -> Any:
        if X is self.held_out.test.X:
            return deepcopy(self.held_out.answers(method))
        return super().respond(method, X)
