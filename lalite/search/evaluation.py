"""Cross-validating one configuration."""

import time
import warnings

import numpy as np

from lalite.graph.nodes import Node
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.lower import lower
from lalite.pipeline.run.model import Model
from lalite.search.task import Task
from lalite.search.trial import Outcome


class Evaluator:
    """Runs a task's trials. Each process that takes part in a search keeps one."""

    def __init__(self, task: Task) -> None:
        self._task = task

    def evaluate(self, node: Node, leader: Outcome | None = None) -> Outcome:
        """The outcome of a seeded tree. An estimator's error is a failed outcome."""
        started, whole = time.perf_counter(), self._task.batch
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                scores = [
                    self._score(node, whole.rows(train), whole.rows(test))
                    for train, test in self._task.folds
                ]
                error = None if np.isfinite(scores).all() else "The score is NaN or infinite."
            except Exception as cause:
                error = f"{type(cause).__name__}: {cause}"
        seconds = time.perf_counter() - started
        heard = tuple(dict.fromkeys(f"{w.category.__name__}: {w.message}" for w in caught))
        if error:
            return Outcome("failed", seconds=seconds, error=error, warnings=heard)
        return Outcome("ok", float(np.mean(scores)), tuple(scores), seconds, warnings=heard)

    def _score(self, node: Node, train: Batch, test: Batch) -> float:
        trained = Operator.of(node, Model.trained_on(lower(node).fit(train), train))
        weights = {} if test.weight is None else {"sample_weight": test.weight}
        return float(self._task.scorer(trained, test.X, test.y, **weights))
