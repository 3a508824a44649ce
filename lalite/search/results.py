"""Trials as tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lalite.errors import SearchError
from lalite.graph.text import compact
from lalite.pipeline.search_space import public
from lalite.search.trial import Trial


def best_index(trials: Sequence[Trial]) -> int:
    """The earliest of the best complete trials, or the error that says why there is none."""
    complete = [index for index, trial in enumerate(trials) if trial.outcome.status == "ok"]
    if not complete:
        raise SearchError(
            f"All {len(trials)} trial(s) failed. The first was {trials[0].node}:\n"
            f"{trials[0].outcome.error}"
        )
    return max(complete, key=lambda index: trials[index].outcome.score)


def params_of(trial: Trial) -> dict[str, Any]:
    """A trial's point, as `set_params` takes it."""
    return {path: public(value) for path, value in trial.point.items()}


def summary(trials: Sequence[Trial]) -> pd.DataFrame:
    """One row for each trial, in order."""
    rows = [
        (t.outcome.status, t.outcome.score, t.outcome.seconds, compact(t.node), t.outcome.error)
        for t in trials
    ]
    columns = ["status", "score", "seconds", "pipeline", "error"]
    return pd.DataFrame(rows, columns=columns).rename_axis("trial")


def cv_results(trials: Sequence[Trial], folds: int) -> dict[str, Any]:
    """The trials in the form of scikit-learn's `cv_results_`."""
    scores = np.full((len(trials), folds), np.nan)
    for row, trial in zip(scores, trials, strict=True):
        row[: len(trial.outcome.fold_scores)] = trial.outcome.fold_scores
    params = list(map(params_of, trials))
    means = scores.mean(axis=1)
    ranks = pd.Series(means).rank(method="min", ascending=False, na_option="bottom")
    paths = dict.fromkeys(path for each in params for path in each)
    return {
        "params": params,
        **{f"param_{path}": [each.get(path) for each in params] for path in paths},
        **{f"split{fold}_test_score": scores[:, fold] for fold in range(folds)},
        "mean_test_score": means,
        "std_test_score": scores.std(axis=1),
        "rank_test_score": ranks.to_numpy(dtype=int),
    }
