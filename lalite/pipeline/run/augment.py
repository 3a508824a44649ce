"""Running `ImageAugment`."""

import numpy as np

from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.resample import Resample
from lalite.pipeline.run.runner import Runner


class Augment(Resample):
    """An image and its copies are one group, so that no later step's folds part them."""

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        groups = np.arange(len(batch)) if batch.groups is None else batch.groups
        return super().fit_transform(batch.changed(groups=groups))
