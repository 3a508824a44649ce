"""A model's score on each part of the data, where an average would hide a bad one."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics._scorer import _Scorer
from sklearn.utils import get_tags

from lalite.algorithms.decisions import are_right
from lalite.algorithms.tables import as_table, take_rows
from lalite.errors import ConfigurationError, DataError, listed
from lalite.metrics.scorers import scorer_for
from lalite.pipeline.keyed import named_columns
from lalite.pipeline.run.batch import Batch

RESAMPLES = 200
LARGEST_RESAMPLE = 5_000
MOST_SLICES = 1_000
Estimate = tuple[float, float, float]


def by_slice(
    model: Any,
    X: Any,
    y: Any,
    by: Any,
    *,
    scoring: Any = None,
    level: float = 95,
    sample_weight: Any = None,
    random_state: int | None = 0,
) -> pd.DataFrame:
    """A row for each slice, with its `count`, its `score`, and an interval `lower` to `upper`.

    `by` is a column's name, a list of names, or a value for each row. The score is by default
    accuracy or R². Accuracy gets Wilson's interval, and any other score a bootstrap's.
    """
    if not 1 < level < 100:
        raise ConfigurationError(f"level is a percentage, such as 95, but is {level!r}.")
    batch = Batch.of(X, y, sample_weight)
    keys, slices = _slices(batch, by)
    if is_classifier(model) and batch.y.ndim == 1:
        _require_known_labels(batch.y, model.classes_)
    if is_classifier(model) and scoring in (None, "accuracy") and batch.y.ndim == 1:
        right = are_right(batch.y, model.predict(batch.X))
        weight = np.ones(len(batch)) if batch.weight is None else batch.weight
        estimates = [wilson(right[rows], weight[rows], level) for rows in slices]
    else:
        score, random = _score_of_rows(model, batch, scoring), np.random.default_rng(random_state)
        estimates = [_bootstrap(score, rows, level, random) for rows in slices]
    table = pd.DataFrame(estimates, index=keys, columns=["score", "lower", "upper"])
    table.insert(0, "count", list(map(len, slices)))
    return table


def _require_known_labels(y: np.ndarray, classes: np.ndarray) -> None:
    if set(classes.tolist()).isdisjoint(y.tolist()):
        raise DataError(
            f"y has labels such as {y.tolist()[0]!r}, but the model predicts "
            f"{listed(map(repr, classes.tolist()), 'or')}.\nFix: give y as it was in training."
        )


def _slices(batch: Batch, by: Any) -> tuple[pd.Index, list[np.ndarray]]:
    """Each slice's key and rows. Rows with a missing key are a slice too."""
    by, known = as_table(by), getattr(batch.X, "columns", ())
    are_names = isinstance(by, list) and (len(by) != len(batch) or set(by) <= set(known))
    if np.ndim(by) == 0 or are_names:
        by = named_columns(batch.X, by, "by")
    elif hasattr(by, "reindex") and _is_reordered(by.index, batch.index):
        by = by.reindex(batch.index)
    columns = [column.reset_index(drop=True) for _, column in pd.DataFrame(by).items()]
    if not columns or len(columns[0]) != len(batch):
        raise DataError(f"by needs columns' names, or a value for each of the {len(batch)} rows.")
    groups = columns[0].groupby(columns, dropna=False, observed=True)
    if groups.ngroups > MOST_SLICES:
        raise DataError(
            f"by makes {groups.ngroups:,} slices, and the limit is {MOST_SLICES:,}.\n"
            "Fix: put numbers into ranges first, as with pandas.qcut(column, 5)."
        )
    sizes = groups.size()
    ordered = np.argsort(groups.ngroup().to_numpy(), kind="stable")
    return sizes.index, np.split(ordered, np.cumsum(sizes.to_numpy())[:-1])


def _is_reordered(index: pd.Index, other: pd.Index | None) -> bool:
    """Whether the index has another's labels, so that pandas would match the rows by them."""
    is_alike = other is not None and index.is_unique and len(index) == len(other)
    return bool(is_alike and index.isin(other).all())


def wilson(right: np.ndarray, weight: np.ndarray, level: float) -> Estimate:
    """A share and its interval, which stays wide for a few rows that are all right."""
    if not weight.any():
        return np.nan, np.nan, np.nan
    share, count = np.average(right, weights=weight), weight.sum() ** 2 / (weight @ weight)
    pull = NormalDist().inv_cdf(0.5 + level / 200) ** 2 / count
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return share, np.clip(middle - reach, 0, share), np.clip(middle + reach, share, 1)


@dataclass(frozen=True)
class _Replay:
    """Stands in for a model that has answered every row once: its `X` is row numbers."""

    model: Any
    method: str
    answers: np.ndarray

    def __sklearn_tags__(self) -> Any:
        return get_tags(self.model)

    def __getattr__(self, name: str) -> Any:
        if name == "classes_":
            return self.model.classes_
        if name != self.method:
            raise AttributeError(name)

        def answer(rows: np.ndarray) -> np.ndarray:
            return self.answers[rows]

        answer.__name__ = name  # scikit-learn tells the kind of answer by it
        return answer


def _score_of_rows(model: Any, batch: Batch, scoring: Any) -> Callable[[np.ndarray], float]:
    scorer, X = scorer_for(scoring or ("r2" if is_regressor(model) else None), model), batch.X
    if isinstance(scorer, _Scorer):
        methods = np.atleast_1d(scorer._response_method).tolist()
        method = next((each for each in methods if hasattr(model, each)), methods[-1])
        model, X = _Replay(model, method, getattr(model, method)(X)), np.arange(len(batch))

    def score(rows: np.ndarray) -> float:
        weights = {} if batch.weight is None else {"sample_weight": batch.weight[rows]}
        return scorer(model, take_rows(X, rows), batch.y[rows], **weights)

    score(np.arange(len(batch)))  # a scorer that does not suit the model fails here, aloud
    return score


def _bootstrap(
    score: Callable[[np.ndarray], float], rows: np.ndarray, level: float, random: Any
) -> Estimate:
    def score_or_nan(rows: np.ndarray) -> float:
        try:
            return score(rows)
        except ValueError:  # as where a slice has only one class
            return np.nan

    size = min(len(rows), LARGEST_RESAMPLE)
    with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
        whole = score_or_nan(rows)
        if size < 2 or np.isnan(whole):
            return whole, np.nan, np.nan
        again = [score_or_nan(random.choice(rows, size)) for _ in range(RESAMPLES)]
        ends = np.nanpercentile(again, [50 - level / 2, 50 + level / 2])
    # A large slice is resampled in part; the spread shrinks with the root of the size.
    lower, upper = whole + (ends - whole) * np.sqrt(size / len(rows))
    return whole, min(lower, whole), max(upper, whole)
