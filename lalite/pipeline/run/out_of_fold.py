"""Values for training rows from fits that never saw those rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lalite.algorithms.scores import class_positions
from lalite.errors import ConfigurationError, DataError
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import Fold, cut_folds
from lalite.pipeline.run.groups import Chain, fit_through
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.sharing import remembered, shared_fit, shared_response
from lalite.pipeline.run.step import Step, takes_weights
from lalite.schemas.values import tagged

SCORE_METHODS = ("predict_proba", "decision_function", "predict")
UNSUPERVISED = ("clusterer", "density_estimator")


def last_step(runner: Runner) -> Runner:
    """The part that has the last word."""
    return [*runner.parts()][-1]


def classes_of(fitted: Runner) -> np.ndarray | None:
    """The classes of a classifier with a single target."""
    classes = getattr(fitted.final, "classes_", None)
    return (
        None if classes is None or not len(classes) or np.ndim(classes[0]) else np.asarray(classes)
    )


def kind_of_estimator(estimator: Any) -> str | None:
    """ "classifier", "regressor" or the like, if the estimator has tags that tell."""
    has_tags = hasattr(estimator, "__sklearn_tags__")
    return estimator.__sklearn_tags__().estimator_type if has_tags else None


def score_method(fitted: Runner, preferred: Sequence[str] = SCORE_METHODS) -> str:
    """The first of the methods that a predictor has, and that gives one table."""
    many_targets = hasattr(fitted.final, "classes_") and classes_of(fitted) is None
    for method in ("predict",) if many_targets else preferred:
        if fitted.offers(method):
            return method
    raise ConfigurationError(
        f"{type(fitted.final).__name__} cannot answer for new rows, so no step can follow it.\n"
        "Fix: make it the last step, and use fit_predict."
    )


def scores(fitted: Runner, method: str, batch: Batch, classes: np.ndarray | None) -> np.ndarray:
    """A method's answer, with a column for each of `classes` even if the fit met fewer.

    Bare labels become probabilities of 0 and 1.
    """
    values = np.asarray(shared_response(fitted, method, batch))
    if classes is None:
        return values
    if method == "predict":
        return np.eye(len(classes))[class_positions(values, classes)]
    met = fitted.final.classes_
    if np.array_equal(met, classes):
        return values
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    never = 0.0 if method == "predict_proba" else values.min()
    widened = np.full((len(values), len(classes)), never)
    widened[:, class_positions(met, classes)] = values
    return widened


def fit_inside(runner: Runner, batch: Batch) -> Runner:
    """Fit what is not the end of its pipeline, so that its last step may do without weights."""
    last = last_step(runner)
    if batch.weight is None or not isinstance(last, Step) or takes_weights(last.leaf):
        return shared_fit(runner, batch)
    return remembered(batch, ("unweighted fit", runner.key), lambda: _fit_unweighted(runner, batch))


def _fit_unweighted(runner: Runner, batch: Batch) -> Runner:
    if not isinstance(runner, Chain):
        return runner.fit(batch.changed(weight=None))
    leading, batch = fit_through(runner.steps[:-1], batch)
    return Chain((*leading, _fit_unweighted(runner.steps[-1], batch)))


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores for the rows at these `positions` of `source`, each from a fit on other rows."""

    source: Batch
    positions: np.ndarray
    scores: np.ndarray

    def as_batch(self) -> Batch:
        """The scores as features, beside their rows' targets, weights and groups."""
        bare = Batch(
            np.empty(len(self.source)), self.source.y, self.source.weight, self.source.groups
        )
        return bare.rows(self.positions).holding(self.scores, None)


def held_out(
    runner: Runner, method: str, batch: Batch, classes: np.ndarray | None, cv: Any = None
) -> HeldOut:
    """Out-of-fold scores for the rows that `batch` came from.

    The steps before `runner` were fitted on those rows too, so each fold fits them again.
    """
    if batch.lineage:
        runner, batch = Chain((*batch.lineage.steps, runner)), batch.lineage.source

    def compute() -> tuple[np.ndarray, np.ndarray]:
        folds = _folds(cv, batch, classes)
        pieces = [
            scores(fit_inside(runner, batch.rows(train)), method, batch.rows(test), classes)
            for train, test in folds
        ]
        return np.concatenate([test for _, test in folds]), np.concatenate(pieces)

    return HeldOut(batch, *remembered(batch, ("held out", runner.key, method, tagged(cv)), compute))


def _folds(cv: Any, batch: Batch, classes: np.ndarray | None) -> list[Fold]:
    if classes is None:
        return cut_folds(cv, batch, stratified=False, seed=0)
    codes = pd.factorize(batch.y.reshape(-1))[
        0
    ]  # splitters sort the labels, which is slow for text
    folds = cut_folds(cv, batch.changed(y=codes), stratified=True, seed=0)
    if codes.max() > 0 and any(np.ptp(codes[train]) == 0 for train, _ in folds):
        raise DataError(
            "A fold leaves only one class to train on, so its rows cannot be scored out of fold.\n"
            "Fix: give each class at least two rows, in at least two groups."
        )
    return folds


def with_held_out_scores(unfitted: Runner, batch: Batch) -> tuple[Runner, Batch]:
    """A predictor's fit, and its out-of-fold scores as the features of the next step."""
    fitted = fit_inside(unfitted, batch)
    # Clusters are numbered anew by every fit, and they owe nothing to the target.
    if batch.y is None or kind_of_estimator(fitted.final) in UNSUPERVISED:
        return fitted, fitted.transform(batch)
    held = held_out(unfitted, score_method(fitted), batch, classes_of(fitted))
    values = held.scores[np.argsort(held.positions)]
    if batch.origin is not held.source.origin:
        values = values[_stand_ins(held.source, batch)]
    return fitted, _as_features(fitted, batch, values)


def _stand_ins(source: Batch, resampled: Batch) -> np.ndarray:
    """Each resampled row's position in the source.

    A made-up row lies among rows that any fit has seen, so its own score would flatter. It gets
    that of a real row of its class.
    """
    origin = resampled.origin
    assert origin is not None
    positions = origin.copy()
    random = np.random.default_rng(0)
    for label in pd.unique(resampled.y[origin < 0].ravel()):
        made_up = (origin < 0) & (resampled.y == label)
        positions[made_up] = random.choice(np.flatnonzero(source.y == label), made_up.sum())
    return positions


def with_scores(fitted: Runner, batch: Batch) -> Batch:
    """New rows with a predictor's scores as their features."""
    values = scores(fitted, score_method(fitted), batch, classes_of(fitted))
    return _as_features(fitted, batch, values)


def _as_features(fitted: Runner, batch: Batch, values: np.ndarray) -> Batch:
    step, table = last_step(fitted), values.reshape(len(values), -1)
    assert isinstance(step, Step)
    if table.shape[1] == 2 and classes_of(fitted) is not None:  # one of two says it all
        table = table[:, 1:]
    names = None if batch.columns is None else step.names_out(batch.columns)
    is_named = names is not None and len(names) == table.shape[1]
    return batch.holding(table, names) if is_named else step.emitted(batch, table)


@dataclass(frozen=True, eq=False)
class Predictor(Step):
    """A predictor. In mid-pipeline it passes on probabilities, margins or values."""

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        return with_held_out_scores(self, batch)

    def transform(self, batch: Batch) -> Batch:
        return with_scores(self, batch)

    def names_out(self, columns: Any) -> np.ndarray:
        stem, classes = self.leaf.spec.name.lower(), classes_of(self)
        if classes is None or len(classes) <= 2:
            return np.array([stem], dtype=object)
        return np.array([f"{stem}_{label}" for label in classes], dtype=object)
