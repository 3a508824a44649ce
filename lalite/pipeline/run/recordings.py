"""From recordings to windows, and from the windows' answers back to recordings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from lalite.algorithms.tables import take_rows
from lalite.errors import ConfigurationError
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.groups import Chain, Kept, transform_through
from lalite.pipeline.run.out_of_fold import (
    Predictor,
    classes_of,
    score_method,
    scores,
    with_held_out_scores,
    with_scores,
)
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.sharing import shared_fit, shared_response
from lalite.pipeline.run.step import Step, build
from lalite.pipeline.run.wrappers import Unaltered, WrapsBefore


class Windows(Step):
    """`WindowTransformer`. A window has its recording's target, weight and index label.

    Each recording is a group, unless the caller gave wider ones, so no inner fold splits it.
    """

    @property
    def learns(self) -> bool:
        return False  # the schema cannot say `stateless`, which promises a row for each row

    def fit(self, batch: Batch) -> Step:
        return self.fitted(build(self.leaf).fit(self.features(batch)), batch.columns)

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        fitted = self.fit(batch)
        return fitted, fitted.transform(batch)

    def transform(self, batch: Batch) -> Batch:
        features, recording = self.estimator.cut(self.features(batch))
        return batch.holding(features, self.columns_out).changed(
            y=take_rows(batch.y, recording),
            weight=take_rows(batch.weight, recording),
            groups=recording if batch.groups is None else batch.groups[recording],
            origin=recording if batch.origin is None else batch.origin[recording],
            index=None if batch.index is None else batch.index[recording],
        )


class Vote(WrapsBefore, Predictor):
    """`Voting`."""

    skips_stateless: ClassVar[bool] = False

    def around(self, inner: Runner) -> Runner:
        return Voted(inner, self) if inner.offers("predict") else self.fit(Batch(None))

    def fit(self, batch: Batch) -> Step:
        raise ConfigurationError(
            "Voting merges the answers of a predictor, and none comes before it.\n"
            "Fix: write WindowTransformer >> LR >> Voting, with any predictor in place of LR."
        )


@dataclass(frozen=True, eq=False)
class Voted(Runner):
    """`inner` answers for each window, and `step` merges those answers."""

    inner: Runner
    step: Step

    @property
    def final(self) -> Any:
        return self.inner.final

    def offers(self, method: str) -> bool:
        merged = self.step.leaf.spec.overlay["passesOn"]
        return method in merged and self.inner.offers(method)

    def parts(self) -> Iterator[Runner]:
        yield from self.inner.parts()
        yield self.step

    def fit(self, batch: Batch) -> Runner:
        step = self.step.fitted(build(self.step.leaf).fit(), None)
        return Voted(shared_fit(self.inner, batch), step)

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        return with_held_out_scores(self, batch)

    def transform(self, batch: Batch) -> Batch:
        return with_scores(self, batch)

    def respond(self, method: str, batch: Batch) -> Any:
        own = batch if batch.origin is None else batch.changed(origin=None)
        predictor, windows = _last_with_its_input(self.inner, own)
        answers = shared_response(predictor, method, windows)
        if windows.origin is None:
            return answers
        voting, classes = self.step.estimator, classes_of(predictor)
        if method != "predict" or not hasattr(predictor.final, "classes_"):
            return voting.average(answers, windows.origin)
        if classes is None:
            raise ConfigurationError(
                "Voting elects one class for each recording, but the classifier has several "
                "targets.\nFix: give y as one column of labels."
            )
        merit = scores(predictor, score_method(predictor), windows, classes)
        return voting.elect(answers, merit, windows.origin, classes)


def _last_with_its_input(fitted: Runner, batch: Batch) -> tuple[Runner, Batch]:
    if isinstance(fitted, Kept):
        return _last_with_its_input(fitted.fitted, batch)
    if isinstance(fitted, Unaltered):
        return _last_with_its_input(fitted.inner, batch)
    if isinstance(fitted, Chain):
        return _last_with_its_input(fitted.steps[-1], transform_through(fitted.steps[:-1], batch))
    return fitted, batch
