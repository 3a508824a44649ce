"""The last step of an automatic search: from its library to one trained operator."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from lalite import ops
from lalite.errors import SearchError
from lalite.graph.nodes import Leaf, Node, edge_leaves
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.lower import lower
from lalite.pipeline.run.model import Model
from lalite.pipeline.run.step import Step, build
from lalite.search.auto.fold_models import FoldModels
from lalite.search.auto.library import Candidate
from lalite.search.auto.selection import STEPS, select
from lalite.search.auto.thrift import Thrift
from lalite.search.loop import Run
from lalite.search.trial import Trial
from lalite.search.workers.limits import Unanswered

LEAST_WEIGHT = 0.02  # a member with less costs more time in predicting than it gives
LEAST_SECONDS = 0.3


def can_average(planned: Node) -> bool:
    """Whether the last step predicts its likeliest class. Averaging would undo a threshold."""
    return not any(leaf.spec.overlay.get("passesOn") for leaf in edge_leaves(planned, -1))


def result(run: Run, best: Trial) -> tuple[Operator, float]:
    """The trained operator and its estimated score."""
    strategy = run.strategy
    assert isinstance(strategy, Thrift)
    _recover(run, strategy)
    library = strategy.library
    if not (candidates := library.candidates):
        raise SearchError(
            "The journal's best trial could not be trained again in time.\n"
            "Fix: raise max_opt_time, or call search.best_pipeline_.fit(X, y) yourself."
        )
    weights, score = select(
        run.task,
        [each.opinions for each in candidates],
        strategy.orders.classes,
        STEPS if library.mixes else 1,
        max(LEAST_SECONDS, run.clock.left()),
    )
    if np.isnan(score):
        score = candidates[0].trial.outcome.score
    if library.mixes:
        return _ensemble(run, strategy, weights), score
    chosen = next((each for each in candidates if each.trial.number == best.number), candidates[0])
    node = chosen.trial.node
    model = chosen.models[0] if strategy.keeps_fold_model else _refitted(run, chosen)
    model = model.with_categories(run.task.batch)
    return Operator.of(node, model), score if can_average(node) else chosen.trial.outcome.score


def _recover(run: Run, strategy: Thrift) -> None:
    """A journal holds no models, so the best of its trials run again."""
    library = strategy.library
    for trial in strategy.worth_recovering():
        seconds = run.clock.left() - library.selection_seconds
        is_behind = any(c.trial.outcome.score >= trial.outcome.score for c in library.candidates)
        if is_behind and trial.outcome.seconds > seconds:
            continue
        orders = replace(strategy.orders, seconds=max(LEAST_SECONDS, seconds))
        with suppress(Unanswered):
            outcome = run.call(FoldModels.evaluate, trial.node, None, trial.rows, orders)
            if outcome.payload:
                library.add(trial, outcome.payload)


def _ensemble(run: Run, strategy: Thrift, weights: np.ndarray) -> Operator:
    kept = [i for i in np.argsort(-weights, kind="stable") if weights[i] >= LEAST_WEIGHT]
    members = [strategy.library.candidates[i] for i in kept]
    entry = ops.EnsembleRegressor if strategy.orders.classes is None else ops.EnsembleClassifier
    shares = (weights[kept] / weights[kept].sum()).round(4).tolist()
    leaf = entry(estimators=[Operator.of(m.trial.node) for m in members], weights=shares).node
    step, batch = lower(leaf), run.task.batch
    assert isinstance(leaf, Leaf) and isinstance(step, Step)
    fits = [[Operator.of(m.trial.node, model) for model in m.models] for m in members]
    fitted = step.fitted(build(leaf).keep(fits, strategy.orders.classes), batch.columns)
    return Operator.of(leaf, Model.trained_on(fitted, batch).with_categories(batch))


def _refitted(run: Run, chosen: Candidate) -> Model:
    """Trained on all the rows; if there is no time for that, its last fold model."""
    seconds = max(run.clock.left(), run.clock.left_at_most() / 2)
    with suppress(Unanswered):
        model: Model = run.call(FoldModels.on_all_rows, chosen.trial.node, seconds)
        return model
    return chosen.models[-1]
