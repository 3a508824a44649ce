"""Trials as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lalite.errors import SearchError
from lalite.graph.text import compact
from lalite.pipeline.search_space import public
from lalite.search.trial import Trial


class SearchTypeError(SearchError, TypeError):
    """Every trial failed, the first with a `TypeError`, which scikit-learn's callers look for."""


class SearchWarning(UserWarning):
    """The one warning that stands for all those that a search's fits raised."""


def best_index(trials: Sequence[Trial]) -> int | None:
    """The earliest of the best complete trials; one on a subsample only if there is no other."""
    complete = [index for index, trial in enumerate(trials) if trial.outcome.status == "ok"]
    return max(
        complete, key=lambda i: (trials[i].rows or np.inf, trials[i].outcome.score), default=None
    )


def require_success(trials: Sequence[Trial], max_opt_time: float | None) -> None:
    """Say why a search has no best trial, if it has none."""
    if best_index(trials) is not None:
        return
    causes = [trial for trial in trials if trial.outcome.status != "timeout"]
    if causes:
        is_type_error = str(causes[0].outcome.error).startswith("TypeError:")
        raise (SearchTypeError if is_type_error else SearchError)(
            f"All {len(trials)} trial(s) failed. The first was {causes[0].node}:\n"
            f"{causes[0].outcome.error}"
        )
    limit = "max_opt_time" if max_opt_time else "max_eval_time"
    first = f" The first was {trials[0].node}:\n{trials[0].outcome.error}" if trials else ""
    raise SearchError(
        f"No trial ended in time.{first}\n"
        f"Fix: raise {limit}, or use fewer rows. Starting a worker takes a second or two."
    )


def digest(counts: Mapping[str, int]) -> str:
    """The gathered warnings in two lines."""
    text = max(counts, key=counts.__getitem__)
    return (
        f"The search's fits raised {len(counts)} distinct warning(s), which search.warnings_ "
        f"counts. The commonest, from {counts[text]} trial(s):\n{text.splitlines()[0][:300]}"
    )


def params_of(trial: Trial) -> dict[str, Any]:
    """A trial's point, as `set_params` takes it."""
    return {path: public(value) for path, value in trial.point.items()}


def summary(trials: Sequence[Trial], metrics: Sequence[str] = ()) -> pd.DataFrame:
    """One row for each trial, in order; with several metrics, a column for each too."""
    rows = [
        (t.outcome.status, t.outcome.score, t.outcome.seconds, compact(t.node), t.outcome.error)
        for t in trials
    ]
    table = pd.DataFrame(rows, columns=["status", "score", "seconds", "pipeline", "error"])
    for name in metrics:
        outcomes = (trial.outcome for trial in trials)
        means = [np.mean(o.metrics[name]) if o.status == "ok" else np.nan for o in outcomes]
        table[f"test_{name}" if name in table else name] = means
    return table.rename_axis("trial")


def cv_results(trials: Sequence[Trial], folds: int, metrics: Sequence[str] = ()) -> dict[str, Any]:
    """The trials in the form of scikit-learn's `cv_results_`. Only ok trials have a mean."""
    params, outcomes = list(map(params_of, trials)), [trial.outcome for trial in trials]
    table: dict[str, Any] = {
        "mean_fit_time": np.array([outcome.fit_seconds for outcome in outcomes]),
        "mean_score_time": np.array([outcome.predict_seconds for outcome in outcomes]),
        "params": params,
    }
    for row, point in enumerate(params):
        for path, value in point.items():
            if (key := f"param_{path}") not in table:
                table[key] = np.ma.masked_all(len(trials), dtype=object)
            table[key].data[row], table[key].mask[row] = value, False
    is_complete = np.array([outcome.status == "ok" for outcome in outcomes], dtype=bool)
    for name in metrics or ["score"]:
        scores = np.full((len(trials), folds), np.nan)
        for cells, outcome in zip(scores, outcomes, strict=True):
            done = outcome.metrics.get(name, ()) if metrics else outcome.fold_scores
            cells[: len(done)] = done[:folds]
        means = np.where(is_complete, scores.mean(axis=1), np.nan)
        ranks = pd.Series(means).rank(method="min", ascending=False, na_option="bottom")
        table |= {f"split{fold}_test_{name}": scores[:, fold] for fold in range(folds)}
        table[f"mean_test_{name}"], table[f"std_test_{name}"] = means, scores.std(axis=1)
        table[f"rank_test_{name}"] = ranks.to_numpy(dtype=np.int32)
    return table
