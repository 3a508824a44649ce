"""Steps that change the rows during `fit` alone."""

from typing import Any

import numpy as np
import pandas as pd

from lalite.algorithms.tables import row_count, take_rows
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step, build


class Resample(Step):
    """An estimator with `fit_resample(X, y)`.

    Its `sample_indices_` tell each output row's input row. Without them, the input rows must come
    first and in order; the rest count as made up, each with the mean weight and its own group.
    """

    def offers(self, method: str) -> bool:
        return method in ("transform", "fit_transform")

    def fit(self, batch: Batch) -> Step:
        step = self.fit_transform(batch)[0]
        assert isinstance(step, Step)
        return step

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        estimator = build(self.leaf)
        X, y = estimator.fit_resample(self.features(batch), self.target(batch))
        before, after = len(batch), row_count(X)
        kept = np.asarray(getattr(estimator, "sample_indices_", np.arange(min(before, after))))
        made_up = after - len(kept)
        # Out-of-fold scores are looked up by origin, so it counts the rows of the lineage's source.
        is_source = batch.lineage is None or batch.origin is batch.lineage.source.origin
        origin = np.arange(before) if is_source or batch.origin is None else batch.origin
        weight, groups = take_rows(batch.weight, kept), take_rows(batch.groups, kept)
        if made_up and weight is not None:
            weight = np.append(weight, np.full(made_up, weight.mean()))
        if made_up and groups is not None:
            codes = np.unique(groups, return_inverse=True)[1]
            groups = np.append(codes, codes.max() + 1 + np.arange(made_up))
        output = Batch.of(X, y, weight, groups)
        return self.fitted(estimator, batch.columns), output.changed(
            origin=np.append(origin[kept], np.full(made_up, -1)),
            columns=batch.columns,
            index=output.index if batch.index is None else _fresh_index(output),
        )

    def transform(self, batch: Batch) -> Batch:
        return batch

    def names_out(self, columns: Any) -> Any:
        return columns


def _fresh_index(batch: Batch) -> object:
    return pd.RangeIndex(len(batch)) if batch.index is None else batch.index
