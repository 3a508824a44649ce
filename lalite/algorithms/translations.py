"""Hyperparameters as users write them, turned into those that a library takes today."""

import math
from typing import Any

L1_RATIO_BY_PENALTY = {"l1": 1.0, "l2": 0.0, None: 0.0}


def logistic_penalty(arguments: dict[str, Any]) -> dict[str, Any]:
    """scikit-learn has replaced `penalty` by `l1_ratio`, and by an infinite `C` for none."""
    if "penalty" not in arguments:
        return arguments
    rest = dict(arguments)
    penalty = rest.pop("penalty")
    if penalty == "elasticnet":
        return {"l1_ratio": 0.5} | rest
    return rest | {"l1_ratio": L1_RATIO_BY_PENALTY[penalty]} | ({} if penalty else {"C": math.inf})
