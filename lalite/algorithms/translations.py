"""Hyperparameters as users write them, turned into those that a library takes today."""

import math
from typing import Any

L1_RATIO_BY_PENALTY = {"l1": 1.0, "l2": 0.0, "elasticnet": 0.5, None: 0.0}


def logistic_penalty(arguments: dict[str, Any]) -> dict[str, Any]:
    """scikit-learn has replaced `penalty` by `l1_ratio`, and by an infinite `C` for none."""
    rest = dict(arguments)
    penalty = rest.pop("penalty", "l2")
    is_stated = "penalty" in arguments and penalty != "elasticnet"
    if is_stated or rest.get("l1_ratio") is None:
        rest["l1_ratio"] = L1_RATIO_BY_PENALTY[penalty]
    return rest if penalty else rest | {"C": math.inf}


def logistic_penalties(arguments: dict[str, Any]) -> dict[str, Any]:
    """`LogisticRegressionCV` has replaced `penalty` by the `l1_ratios` to try."""
    rest = dict(arguments)
    penalty, given = rest.pop("penalty", "l2"), rest.get("l1_ratios")
    if penalty == "l1" or given is None:
        rest["l1_ratios"] = (L1_RATIO_BY_PENALTY[penalty],)
    return rest


def shuffled_folds(arguments: dict[str, Any]) -> dict[str, Any]:
    """`TargetEncoder` has replaced `shuffle` and `random_state` by a splitter as its `cv`."""
    from sklearn.model_selection import KFold

    rest = dict(arguments)
    shuffle, seed = rest.pop("shuffle", True), rest.pop("random_state", None)
    folds = rest.get("cv") or 5
    if isinstance(folds, int) and (seed is not None or not shuffle):
        rest["cv"] = KFold(folds, shuffle=shuffle, random_state=seed if shuffle else None)
    return rest


def unseen_category_code(arguments: dict[str, Any]) -> dict[str, Any]:
    """`OrdinalEncoder` must survive a category that a fold has not seen, so that gets -1."""
    encodes_unseen = arguments.get("handle_unknown") == "use_encoded_value"
    if encodes_unseen and arguments.get("unknown_value") is None:
        return arguments | {"unknown_value": -1}
    return arguments
