"""Running an ensemble, whose fold models have many fitted steps in common."""

from typing import Any

from lalite.pipeline.estimator import Estimator
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.cache import Cache
from lalite.pipeline.run.out_of_fold import Predictor
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.tie import Demand, Tie

CACHE_BYTES = 200e6


class Blend(Predictor):
    """A fitted step that several members hold transforms new rows once for them all."""

    @property
    def branches(self) -> list[Runner]:
        """The runners that the input goes to; none if some member is a bare estimator."""
        fits = [fit for fits in self.estimator.estimators_ for fit in fits]
        return list(map(_runner_of, fits)) if all(isinstance(f, Estimator) for f in fits) else []

    def respond(self, method: str, batch: Batch) -> Any:
        if not self.branches:
            return super().respond(method, batch)
        tied = batch.changed(tie=Tie(Cache(CACHE_BYTES), Demand()))
        return self.estimator.answer(
            method, lambda fit, asked: _runner_of(fit).respond(asked, tied)
        )


def _runner_of(operator: Estimator) -> Runner:
    return operator.trained_model("predict").runner
