"""The legal values of the hyperparameters that neural estimators share."""

from numbers import Integral
from typing import Any

from sklearn.utils._param_validation import Interval

COUNT: list[Any] = [Interval(Integral, 1, None, closed="left")]
RUNNING: dict[str, list[Any]] = {
    "batch_size": COUNT,
    "device": [str],
    "progress": ["boolean", None],
}
PRETRAINED: dict[str, list[Any]] = RUNNING | {"model_name": [str], "revision": [str, None]}
