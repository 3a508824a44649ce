"""Trials that keep their fold models and out-of-fold predictions."""

import math
import time
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lalite.algorithms.ensemble import opinion, opinion_method
from lalite.algorithms.raw_columns import coded
from lalite.algorithms.tables import take_rows
from lalite.graph.nodes import Node
from lalite.pipeline.run.lower import lower
from lalite.pipeline.run.model import Model
from lalite.pipeline.traits import is_classifier
from lalite.search.auto.referee import Referee
from lalite.search.auto.sizes import subsample
from lalite.search.auto.stopping import fit_until, stops_in_time
from lalite.search.evaluation import Evaluator, outcome_of, summed_up
from lalite.search.held_out import HeldOut
from lalite.search.racing import block_means, is_beaten, paired_difference
from lalite.search.trial import Outcome

FITTING_SHARE = 0.85  # of a fold's time; the rest is for predicting
LEAST_SHARE = 0.3  # what the last step gets, however long those before it took


@dataclass(frozen=True)
class Orders:
    """What the strategy tells a trial."""

    classes: np.ndarray | None
    """The labels; None for regression."""
    stops_on_fold: bool
    """Whether early stopping may watch the held-out fold."""
    seconds: float = math.inf
    may_give_up: bool = False
    rival: tuple[np.ndarray, ...] = ()
    """For each fold, the predictions that the trial must improve on to go on."""
    share: float = 1.0
    """The weight with which it is mixed into those."""


class Payload(NamedTuple):
    """A model for each fold, and their opinions on their held-out rows, one fold after another."""

    models: list[Model]
    opinions: np.ndarray
    preparing: float
    """The seconds of work that no clock could have cut short, had nothing been shared."""


class FoldModels(Evaluator):
    """Gives each complete outcome a `Payload`."""

    def evaluate(
        self, node: Node, leader: Outcome | None = None, rows: int | None = None, orders: Any = None
    ) -> Outcome:
        """The outcome of a seeded tree that is trained on at most `rows` rows of each fold."""
        if orders is None:  # the user's own guess comes with none
            classes = coded(self.task.batch.y)[0] if is_classifier(node) else None
            orders = Orders(classes, stops_on_fold=False)
        with self.threads.limited(node):
            return outcome_of(lambda: self._over_folds(node, leader, rows, orders))

    def on_all_rows(self, node: Node, seconds: float) -> Model:
        """The tree trained on every row."""
        batch = self.task.batch
        with self.threads.limited(node):
            fitted = fit_until(lower(node), batch, None, lambda: seconds)
        return Model.trained_on(fitted, batch)

    def _over_folds(
        self, node: Node, leader: Outcome | None, rows: int | None, orders: Orders
    ) -> Outcome:
        self.cache.next_turn()
        count, deadline = len(self.task.folds), time.monotonic() + orders.seconds
        results, models, opinions, preparing = [], [], [], 0.0
        for index in range(count):
            started = time.monotonic()
            share = max((deadline - started) / (count - index), orders.seconds / count / 2)
            held_out, unstoppable = self._fit(node, index, rows, orders, share)
            preparing += unstoppable
            results.append(self.measured(held_out, time.monotonic() - started))
            models.append(Model.trained_on(held_out.fitted, held_out.train))
            opinions.append(_opinion(held_out, orders.classes))
            scores = [result.score for result in results]
            if not (math.isfinite(scores[-1]) and np.isfinite(opinions[-1]).all()):
                return Outcome("failed", error="The score is NaN or infinite.")
            if not (left := count - index - 1):
                break
            if leader and orders.rival and self._adds_nothing(opinions, orders):
                return summed_up(
                    "pruned", leader.score + paired_difference(scores, leader), results
                )
            needed = 0 if stops_in_time(node) else left * results[-1].fit_seconds
            if orders.may_give_up and time.monotonic() + needed > deadline:
                return Outcome("timeout", error="Stopped because it could not end in time.")
        payload = Payload(models, np.concatenate(opinions), preparing)
        return replace(summed_up("ok", float(np.mean(scores)), results), payload=payload)

    def _fit(
        self, node: Node, index: int, rows: int | None, orders: Orders, seconds: float
    ) -> tuple[HeldOut, float]:
        """A fold's fit, and the seconds that passed before it could be stopped."""
        (training, testing), started = self.task.folds[index], time.monotonic()
        if rows is not None:
            labels = None if orders.classes is None else coded(self.task.batch.y)[1]
            training = subsample(training, rows, labels, self.task.seed)
        moments = [self.cache.clock()]
        train, test = self.whole.rows(training), self.whole.rows(testing)

        def seconds_left() -> float:
            moments.append(self.cache.clock())
            return max(LEAST_SHARE * seconds, FITTING_SHARE * seconds + started - time.monotonic())

        fitted = fit_until(lower(node), train, test if orders.stops_on_fold else None, seconds_left)
        moments.append(self.cache.clock())
        return HeldOut(node, fitted, train, test), moments[1] - moments[0]

    def _adds_nothing(self, opinions: list[np.ndarray], orders: Orders) -> bool:
        """Race the rival against itself with this trial mixed in."""
        mixed: list[tuple[float, np.ndarray]] = []
        alone: list[tuple[float, np.ndarray]] = []
        for (_, rows), ours, theirs in zip(self.task.folds, opinions, orders.rival, strict=False):
            referee = Referee(self.task, rows, orders.classes)
            groups = take_rows(self.task.batch.groups, rows)
            for side, said in ((mixed, theirs + orders.share * (ours - theirs)), (alone, theirs)):
                score, row_scores = referee.measure(said, by_row=True)
                side.append((score, block_means(row_scores, groups)))
        scores, evidence = zip(*alone, strict=True)
        to_come = (math.nan,) * (len(orders.rival) - len(scores))
        rival = Outcome("ok", fold_scores=scores + to_come, evidence=evidence)
        return is_beaten([score for score, _ in mixed], [blocks for _, blocks in mixed], rival)


def _opinion(held_out: HeldOut, classes: np.ndarray | None) -> np.ndarray:
    method = opinion_method(held_out.fitted.offers, classes is not None)
    met = getattr(held_out.fitted.final, "classes_", None)
    return opinion(method, held_out.answers(method), met, classes)
