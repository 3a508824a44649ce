"""Calibrators, `Threshold` and `Abstain`: steps that learn from a classifier's held-out scores."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lalite.errors import ConfigurationError, DataError
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.groups import Chain
from lalite.pipeline.run.out_of_fold import (
    SCORE_METHODS,
    Predictor,
    classes_of,
    fit_inside,
    held_out,
    kind_of_estimator,
    score_method,
    scores,
    with_held_out_scores,
    with_scores,
)
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step, build
from lalite.pipeline.run.wrappers import WrapsBefore

MARGINS = "decision_function"


class Decision(WrapsBefore, Predictor):
    """An `OnScores` estimator. With no predictor before it, its input is a column of scores."""

    def around(self, inner: Runner) -> Runner:
        name, before = self.leaf.spec.name, type(inner.final).__name__
        if not inner.offers("predict"):
            return Chain((inner, self))
        if kind_of_estimator(inner.final) not in ("classifier", None):
            raise ConfigurationError(
                f"{name} works on a classifier's scores, and {before} is not a classifier.\n"
                f"Fix: put a classifier before it, as in LR >> {name}."
            )
        if isinstance(inner, Decided) and inner.final.stage >= max(self.final.stage, 1):
            raise ConfigurationError(
                f"{name} would undo the {before} before it.\n"
                "Fix: order them as classifier >> calibrator >> Threshold >> Abstain, each once."
            )
        return Decided(inner, self)


@dataclass(frozen=True, eq=False)
class Decided(Runner):
    """`inner` is trained on all rows, and `step` on the scores that it gives to unseen ones."""

    inner: Runner
    step: Step

    @property
    def final(self) -> Any:
        return self.step.final

    def parts(self) -> Iterator[Runner]:
        yield from self.inner.parts()
        yield self.step

    def _passes_on(self, method: str) -> bool:
        return method in self.step.leaf.spec.overlay.get("passesOn", ())

    def offers(self, method: str) -> bool:
        return (self.inner if self._passes_on(method) else self.step).offers(method)

    def fit(self, batch: Batch) -> Runner:
        return self._fit_with_evidence(batch)[0]

    def _fit_with_evidence(self, batch: Batch) -> tuple["Decided", Batch]:
        """The fit, and the scores that its step learned from."""
        if batch.y is None:
            raise DataError(
                f"{self.step.leaf.spec.name} requires y to be passed, but the target y is None."
            )
        cv = self.step.leaf.values["cv"]
        if isinstance(self.inner, Decided) and cv is None:
            inner, evidence = self._reusing_folds(self.inner, batch)
        else:
            inner, evidence = self._crossing(batch, cv)
        estimator = build(self.step.leaf).fit(
            evidence.X,
            evidence.y,
            evidence.weight,
            classes=classes_of(inner),
            probabilities=self._method_to_learn(inner) != MARGINS,
        )
        return Decided(inner, self.step.fitted(estimator, None)), evidence

    def _method_to_learn(self, inner: Runner) -> str:
        # After a Threshold, only the distance from its cut-off tells what it would predict.
        follows_cutoff = getattr(inner.final, "stage", 0) == 1 and self.final.stage > 1
        return MARGINS if follows_cutoff else score_method(inner, self.final.reads)

    def _crossing(self, batch: Batch, cv: Any) -> tuple[Runner, Batch]:
        """The classifier's fit and its held-out scores, which a search shares among steps."""
        inner = fit_inside(self.inner, batch)
        classes, method = self._checked_classes(inner), self._method_to_learn(inner)
        if self.inner.learns or batch.lineage:
            return inner, held_out(self.inner, method, batch, classes, cv).as_batch()
        return inner, batch.holding(scores(inner, method, batch, classes), None)

    def _reusing_folds(self, earlier: "Decided", batch: Batch) -> tuple[Runner, Batch]:
        """The same after another such step, without fitting the classifier on folds of folds."""
        inner, evidence = earlier._fit_with_evidence(batch)
        method = self._method_to_learn(inner)
        return inner, evidence.holding(inner._rescored(evidence, method), None)

    def _rescored(self, evidence: Batch, method: str) -> np.ndarray:
        """What the fitted step makes of the held-out scores that it learned from."""
        fitted, classes = self.final, self.final.classes_
        if len(classes) == 2 or method == MARGINS:
            # One curve does not reorder the rows, so a cut-off on it is still out of fold. Curves
            # fitted on folds would have their steps elsewhere than the one that is served.
            return getattr(fitted, method)(evidence.X)
        step = _Refit(self.step.leaf, classes=classes, probabilities=fitted.probabilities_)
        held = held_out(step, method, evidence, classes)
        return held.scores[np.argsort(held.positions)]

    def _checked_classes(self, inner: Runner) -> np.ndarray:
        name, classes = self.step.leaf.spec.name, classes_of(inner)
        if classes is None:
            raise DataError(
                f"{name} needs a classifier of a single target before it, with classes_.\n"
                "Fix: give y as one column of labels."
            )
        if getattr(inner.final, "decision_function_shape", None) == "ovo" and len(classes) > 2:
            raise ConfigurationError(
                f"{name} needs a margin for each class, not for each pair of classes.\n"
                "Fix: decision_function_shape='ovr'."
            )
        return classes

    @cached_property
    def _method(self) -> str:
        """The classifier's method that gives the kind of scores that the step was fitted on."""
        return score_method(self.inner, SCORE_METHODS[0 if self.final.probabilities_ else 1 :])

    def respond(self, method: str, batch: Batch) -> Any:
        if self._passes_on(method):
            return self.inner.respond(method, batch)
        final = self.final
        return getattr(final, method)(scores(self.inner, self._method, batch, final.classes_))

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        return with_held_out_scores(self, batch)

    def transform(self, batch: Batch) -> Batch:
        return with_scores(self, batch)


@dataclass(frozen=True, eq=False)
class _Refit(Step):
    """A calibrator on a fold of scores, which may lack a class."""

    classes: Any = None
    probabilities: bool = False

    def fit(self, batch: Batch) -> Step:
        known = self.classes, self.probabilities
        return replace(self, estimator=build(self.leaf).fit(batch.X, batch.y, batch.weight, *known))
