"""Values for training rows from fits that never saw those rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import Fold, cut_folds
from lalite.pipeline.run.groups import Chain
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step

SCORE_METHODS = ("predict_proba", "decision_function", "predict")


def score_method(runner: Runner, preferred: Sequence[str] = SCORE_METHODS) -> str:
    """The first of the methods that a predictor has."""
    return next(method for method in preferred if runner.offers(method))


def scores(fitted: Runner, method: str, batch: Batch, classes: np.ndarray | None) -> np.ndarray:
    """A method's answer, with a column for each of `classes` even if the fit met fewer."""
    values = np.asarray(fitted.respond(method, batch))
    met = getattr(fitted.final, "classes_", None)
    if method == "predict" or classes is None or met is None or len(met) == len(classes):
        return values
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    never = 0.0 if method == "predict_proba" else values.min()
    widened = np.full((len(values), len(classes)), never)
    widened[:, np.searchsorted(classes, met)] = values
    return widened


def out_of_fold(
    runner: Runner, method: str, batch: Batch, folds: Sequence[Fold], classes: np.ndarray | None
) -> np.ndarray:
    """Each row's scores from the runner as fitted on the other folds."""
    pieces = [
        scores(runner.fit(batch.rows(train)), method, batch.rows(test), classes)
        for train, test in folds
    ]
    return np.concatenate(pieces)[np.argsort(np.concatenate([test for _, test in folds]))]


@dataclass(frozen=True, eq=False)
class Predictor(Step):
    """A predictor. In mid-pipeline it passes on probabilities, margins or values."""

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        step = self.fit(batch)
        if batch.y is None:
            return step, step.transform(batch)
        method, classes = score_method(step), getattr(step.final, "classes_", None)

        def crossed(runner: Runner, rows: Batch) -> np.ndarray:
            folds = cut_folds(None, rows, stratified=classes is not None, seed=0)
            return out_of_fold(runner, method, rows, folds, classes)

        # The steps before this one were fitted on these rows too, so each fold refits them.
        source = batch.lineage.source if batch.lineage else batch
        whole = Chain((*batch.lineage.steps, self)) if batch.lineage else self
        values = crossed(whole, source)
        if batch.origin is not source.origin:
            assert batch.origin is not None
            values = values[_positions_in(source, batch.origin)]
            if (made_up := batch.origin < 0).any():
                values[made_up] = crossed(self, batch)[made_up]
        return step, passed_on(step, batch, values)

    def transform(self, batch: Batch) -> Batch:
        return passed_on(self, batch, self.respond(score_method(self), batch))

    def names_out(self, columns: Any) -> np.ndarray:
        stem, classes = self.leaf.spec.name.lower(), getattr(self.final, "classes_", ())
        several = len(classes) > 2 and score_method(self) != "predict"
        return np.array([f"{stem}_{c}" for c in classes] if several else [stem], dtype=object)


def _positions_in(source: Batch, origin: np.ndarray) -> np.ndarray:
    return origin if source.origin is None else np.searchsorted(source.origin, origin)


def passed_on(step: Step, batch: Batch, values: Any) -> Batch:
    """A predictor's scores as features. Of two classes' probabilities, one says it all."""
    table = np.asarray(values).reshape(len(values), -1)
    classes = getattr(step.final, "classes_", ())
    table = table[:, 1:] if len(classes) == table.shape[1] == 2 else table
    names = None if batch.columns is None else step.names_out(batch.columns)
    return (
        batch.holding(table, names)
        if np.size(names) == table.shape[1]
        else step.emitted(batch, table)
    )
