"""Cross-validating one configuration, with all the work that trials can share done once."""

import math
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from lalite.graph.nodes import Node, map_leaves
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.cache import Cache
from lalite.pipeline.run.lower import lower
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.tie import Demand, Tie, kin
from lalite.search.heard import listening
from lalite.search.held_out import HeldOut
from lalite.search.racing import block_means, is_beaten, paired_difference
from lalite.search.task import Task
from lalite.search.threads import Threads
from lalite.search.trial import Outcome


class FoldResult(NamedTuple):
    """What came of one fold."""

    score: float
    evidence: np.ndarray
    metrics: dict[str, float]
    fit_seconds: float
    predict_seconds: float


def outcome_of(run: Callable[[], Outcome]) -> Outcome:
    """What `run` gives, with its seconds and warnings. An exception is a failed outcome."""
    started = time.perf_counter()
    with listening() as heard:
        try:
            outcome = run()
        except Exception as cause:
            outcome = Outcome("failed", error=f"{type(cause).__name__}: {cause}")
    return replace(outcome, seconds=time.perf_counter() - started, warnings=tuple(heard))


class Evaluator:
    """Runs a task's trials. Each process that takes part in a search keeps one, with its cache."""

    def __init__(self, task: Task) -> None:
        self.task, self.threads = task, Threads(task.batch)
        inspects = any(each.may_inspect for each in (task.scorer, *task.metrics.values()))
        self.cache, self._demand = Cache(task.cache_bytes), Demand(inspects)
        self.whole = task.batch.changed(tie=Tie(self.cache, self._demand))

    @staticmethod
    def family(node: Node) -> Hashable | None:
        """Equal for trials that one fit answers; None if no predictor declares such a fit.

        A transformer's values make no family: what follows it is the real work, and differs.
        """
        family = map_leaves(node, lambda leaf: kin(leaf) if leaf.spec.role == "predictor" else leaf)
        return None if family == node else family

    def expect(self, nodes: Iterable[Node]) -> None:
        """Take notice of trials to come, so that the first one's fit can answer the rest."""
        for node in nodes if self.task.cache_bytes else ():
            self._demand.expect(node)

    def fold(self, index: int) -> tuple[Batch, Batch]:
        """A fold's training and held-out rows, tied to the cache."""
        train, test = self.task.folds[index]
        return self.whole.rows(train), self.whole.rows(test)

    def evaluate(self, node: Node, leader: Outcome | None = None) -> Outcome:
        """The outcome of a seeded tree, which is dropped once it cannot catch up with `leader`."""
        return outcome_of(lambda: self._cross_validated(node, leader))

    def _cross_validated(self, node: Node, leader: Outcome | None) -> Outcome:
        self.cache.next_turn()
        if self.task.cache_bytes:
            self._demand.ask(node)
        runner = lower(node)
        results: list[FoldResult] = []
        with self.threads.limited(node):
            for index in range(len(self.task.folds)):
                results.append(self._on_fold(node, runner, index))
                scores = [each.score for each in results]
                if not math.isfinite(scores[-1]):
                    return Outcome("failed", error="The score is NaN or infinite.")
                if leader and is_beaten(scores, [each.evidence for each in results], leader):
                    return summed_up(
                        "pruned", leader.score + paired_difference(scores, leader), results
                    )
        return summed_up("ok", float(np.mean(scores)), results)

    def _on_fold(self, node: Node, runner: Runner, index: int) -> FoldResult:
        (train, test), started = self.fold(index), self.cache.clock()
        held_out = HeldOut(node, runner.fit(train), train, test)
        return self.measured(held_out, self.cache.clock() - started)

    def measured(self, held_out: HeldOut, fit_seconds: float) -> FoldResult:
        """A fold's result by each of the task's metrics."""
        task, started = self.task, self.cache.clock()
        score, row_scores = task.scorer.measure(held_out, by_row=task.racing)
        predict_seconds = self.cache.clock() - started
        metrics = {
            name: score if scorer is task.scorer else scorer.measure(held_out).score
            for name, scorer in task.metrics.items()
        }
        evidence = block_means(row_scores, held_out.test.groups)
        return FoldResult(score, evidence, metrics, fit_seconds, predict_seconds)


def summed_up(status: str, score: float, results: list[FoldResult]) -> Outcome:
    """The outcome of a trial that got through these folds."""
    scores, evidence, metrics, fit_seconds, predict_seconds = zip(*results, strict=True)
    return Outcome(
        status,
        score,
        scores,
        fit_seconds=fmean(fit_seconds),
        predict_seconds=fmean(predict_seconds),
        metrics={name: tuple(each[name] for each in metrics) for name in metrics[0]},
        evidence=evidence,
    )
