"""Data whose rows are whole things, such as images and recordings."""

from typing import Any

import numpy as np
import pandas as pd

from lalite.algorithms.tables import as_table


def cells(X: Any) -> list[Any]:
    """What each row holds, with lists and tensors as arrays. A single column stands for itself."""
    X = as_table(X)
    X = X.to_numpy() if isinstance(X, pd.DataFrame | pd.Series) else X
    rows = X[:, 0] if getattr(X, "shape", ())[1:] == (1,) else X
    return [np.asarray(row) if isinstance(row, list | tuple) else as_table(row) for row in rows]
