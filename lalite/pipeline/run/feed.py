"""Handing a batch's features to an estimator in the form that it takes."""

from typing import Any

import pandas as pd
from scipy import sparse

from lalite.algorithms.tables import one_column
from lalite.errors import DataError
from lalite.pipeline.run.batch import Batch
from lalite.schemas.datatypes import LARGEST_DENSE_COPY, Needs


def features_for(needs: Needs, batch: Batch, step: str) -> Any:
    """`X` as a frame, a dense copy or a column of text, as the step needs."""
    X = batch.X
    if needs.form == "text":
        return one_column(X, step)
    if sparse.issparse(X) and not needs.sparse:
        if (cells := X.shape[0] * X.shape[1]) > LARGEST_DENSE_COPY:
            raise DataError(
                f"{step} needs dense input, and a dense copy would have {cells:,} cells; the limit "
                f"is {LARGEST_DENSE_COPY:,}.\nFix: put TruncatedSVD or a selector before it."
            )
        batch = batch.changed(X=X.toarray())
    elif isinstance(X, pd.Series) and needs.form == "table":
        return X.to_frame()
    return batch.framed() if needs.frames else batch.X
