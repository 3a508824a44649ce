"""Running scikit-learn's label encoders, which are fitted on one argument."""

from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step, build


class LabelStep(Step):
    """The labels to encode are the step's input; the pipeline's target is no part of its fit."""

    def fit(self, batch: Batch) -> Step:
        return self.fitted(build(self.leaf).fit(self.features(batch)), None)

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        step = self.fit(batch)
        return step, step.transform(batch)
