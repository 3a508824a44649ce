"""Running the encoders that learn from labels."""

from dataclasses import replace

import numpy as np

from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step, build

MOST_CLASSES, FEWEST_ROWS_IN_A_CLASS = 20, 5


class LabelStep(Step):
    """The labels to encode are the step's input; the pipeline's target is no part of its fit."""

    def fit(self, batch: Batch) -> Step:
        return self.fitted(build(self.leaf).fit(self.features(batch)), None)

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        step = self.fit(batch)
        return step, step.transform(batch)


class TargetEncoding(Step):
    """scikit-learn reads whole numbers as classes, so prices would get a column for each price."""

    def fit(self, batch: Batch) -> Step:
        return replace(self._suited_to(batch.y).fit(batch), leaf=self.leaf)

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        step, output = self._suited_to(batch.y).fit_transform(batch)
        assert isinstance(step, Step)
        return replace(step, leaf=self.leaf), output

    def _suited_to(self, y: np.ndarray | None) -> Step:
        if self.leaf.values["target_type"] == "auto" and y is not None and y.dtype.kind in "iuf":
            counts = np.unique(y, return_counts=True)[1]
            if len(counts) > MOST_CLASSES and counts.min() < FEWEST_ROWS_IN_A_CLASS:
                return Step(self.leaf.bind({"target_type": "continuous"}))
        return Step(self.leaf)
