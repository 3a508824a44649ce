"""Whether a model needs more capacity, more data, or neither."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor

from lalite.algorithms.tables import as_frame, column_kinds
from lalite.errors import DataError, UsageError
from lalite.graph.nodes import Frozen, seeded
from lalite.metrics.scorers import scorer_for
from lalite.pipeline.importing import node_of
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import Fold, cut_folds
from lalite.schemas.values import is_number, plain

UNDERFITS, MORE_DATA, LEVELLED_OFF = "underfits", "would gain from more data", "has levelled off"
FEWEST_ROWS, MOST_SIZES = 20, 7
REFERENCE_ROWS, REFERENCE_COLUMNS = 10_000, 200
# Shares of the way from the dummy's score to the best score that any fit shows.
NOTABLE_GAIN, NOTABLE_SKILL = 0.02, 0.1
NOTABLE_CUT = 0.15


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """A `verdict`, the `advice` that explains it, and the learning `curve` behind both.

    The curve has a row for each size: `rows`, the mean `train`, `validation` and `baseline`
    scores, and the validation score's standard `error`.
    """

    verdict: str
    advice: str
    curve: pd.DataFrame
    target: float | None = None

    def plot(self, ax: Any = None) -> Any:
        """Draw the learning curve, and return its Matplotlib axes."""
        from lalite.plots.learning import learning_curve

        return learning_curve(self, ax)

    def __repr__(self) -> str:
        table = self.curve.to_string(index=False, float_format="{:.4g}".format)
        return f"The model {self.verdict}. {self.advice}\n{table}"


def diagnose(
    op: Any,
    X: Any,
    y: Any,
    target: float | None = None,
    *,
    scoring: Any = None,
    cv: Any = None,
    groups: Any = None,
    random_state: int = 0,
) -> Diagnosis:
    """Cross-validate copies of `op` on doubling numbers of rows, beside a dummy, and judge.

    `target` is the score that would be good enough, by `scoring`: accuracy or R² by default.
    """
    from sklearn.dummy import DummyClassifier, DummyRegressor

    model, batch = Operator.of(seeded(node_of(op), random_state)), Batch.of(X, y, None, groups)
    classifies = is_classifier(model)
    if y is None or not (classifies or is_regressor(model)) or hasattr(model, "forecast"):
        raise UsageError("diagnose needs a classifier or a regressor, and its target y.")
    if isinstance(model.node, Frozen):
        raise UsageError("A frozen model learns nothing from more rows.\nFix: pass it unfrozen.")
    if not (target is None or is_number(plain(target))):
        raise UsageError(
            f"target is the score to reach, but is {target!r}.\nFix: give a number, such as 0.9."
        )
    is_loss = isinstance(scoring, str) and scoring.startswith("neg_")
    if target is not None and not callable(scoring) and target > (best := 0 if is_loss else 1):
        fix = f"the loss with its sign, {-target}" if is_loss else "a share, as in 0.9"
        raise UsageError(
            f"target={target} is out of reach: this score is at best {best}.\nFix: give {fix}."
        )
    folds = [
        (_nested_order(train, batch, classifies, random_state), test)
        for train, test in cut_folds(cv, batch, classifies, random_state)
    ]
    trial = _Trial(batch, folds, scorer_for(scoring, model))
    scores = trial.on_doubling_sizes(model)
    dummy = Operator.of(node_of(DummyClassifier() if classifies else DummyRegressor()))
    blind = trial.on_features(np.zeros((len(batch), 1)))
    curve = pd.DataFrame(
        [
            [size, *each.mean(axis=0), _error(each[:, 1]), blind.scores(dummy, size)[:, 1].mean()]
            for size, each in scores.items()
        ],
        columns=["rows", "train", "validation", "error", "baseline"],
    )
    validation = np.array([each[:, 1] for each in scores.values()])
    reference = None if target is not None else _reference_score(trial, classifies, random_state)
    return Diagnosis(*_judged(curve, validation, target, reference), curve, target)


def _error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else 0.0


def _nested_order(rows: np.ndarray, batch: Batch, classifies: bool, seed: int) -> np.ndarray:
    """The rows shuffled so that every head of them is a fair sample, with all the classes."""
    rows = np.random.default_rng(seed).permutation(rows)
    if not classifies or batch.y.ndim > 1:
        return rows
    by_class = pd.Series(rows).groupby(batch.y[rows])
    progress = by_class.cumcount() / by_class.transform("size")
    return rows[np.argsort(progress.to_numpy(), kind="stable")]


@dataclass(frozen=True)
class _Trial:
    """The data, folds and scorer on which every model of one diagnosis is tried."""

    batch: Batch
    folds: list[Fold]
    scorer: Callable[..., float]

    def on_features(self, X: Any) -> "_Trial":
        return _Trial(Batch.of(X, self.batch.y, None, self.batch.groups), self.folds, self.scorer)

    def scores(self, model: Operator, size: int) -> np.ndarray:
        """For each fold, the score on `size` training rows and on the held-out ones."""
        scores = []
        for ordered, test in self.folds:
            seen, unseen = self.batch.rows(ordered[:size]), self.batch.rows(test)
            fitted = clone(model).fit(seen.X, seen.y, groups=seen.groups)
            scores.append([self.scorer(fitted, rows.X, rows.y) for rows in (seen, unseen)])
        return np.array(scores)

    def on_doubling_sizes(self, model: Operator) -> dict[int, np.ndarray]:
        """Scores by size, smallest first, as far down as the model can be fitted."""
        size = min(len(train) for train, _ in self.folds)
        scores = {size: self.scores(model, size)}
        while (size := size // 2) >= FEWEST_ROWS and len(scores) < MOST_SIZES:
            try:
                scores[size] = self.scores(model, size)
            except ValueError:  # as where it needs more neighbours than there are rows
                break
        scores = {size: each for size, each in sorted(scores.items()) if np.isfinite(each).all()}
        if len(scores) < 2:
            raise DataError(
                f"A learning curve needs finite scores at two sizes, of {FEWEST_ROWS} training "
                f"rows or more, and {len(self.batch)} rows do not give them.\nFix: give more data."
            )
        return scores


def _reference_score(trial: _Trial, classifies: bool, seed: int) -> float | None:
    """What boosted trees reach on one fold of a plain table: a score known to be possible."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    X, y = trial.batch.X, trial.batch.y
    is_table = not sparse.issparse(X) and getattr(X, "ndim", 0) == 2
    if not is_table or not 0 < X.shape[1] <= REFERENCE_COLUMNS or y.ndim > 1:
        return None
    numbers = np.column_stack(
        [
            column.astype(float) if kind == "number" else pd.factorize(column.astype(str))[0]
            for (_, column), kind in zip(as_frame(X).items(), column_kinds(X), strict=True)
        ]
    )
    kind = HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor
    trees = kind(max_iter=50, learning_rate=0.15, early_stopping=False, random_state=seed)
    one_fold = _Trial(trial.batch, trial.folds[:1], trial.scorer).on_features(numbers)
    return float(one_fold.scores(Operator.of(node_of(trees)), REFERENCE_ROWS)[0, 1])


def _judged(
    curve: pd.DataFrame, validation: np.ndarray, target: float | None, reference: float | None
) -> tuple[str, str]:
    """The verdict and its advice. `validation` has a row for each size, a column for each fold."""
    last = curve.iloc[-1]
    span = (
        max(curve["train"].max(), last.baseline if reference is None else reference) - last.baseline
    )
    capacity = "Try a larger or less regularised model, or richer features."
    on_own_rows = f"It scores {last.train:.3g} even on its own training rows"
    if target is not None and max(last.train, last.validation) < target:
        return UNDERFITS, f"{on_own_rows}, short of the target, {target:g}. {capacity}"
    if target is None:
        skill = last.train - last.baseline
        if reference is not None and skill < (reference - last.baseline) / 2 - last.error:
            return UNDERFITS, f"{on_own_rows}; boosted trees reach {reference:.3g}. {capacity}"
        is_near_dummy = last.validation - last.baseline < 2 * last.error
        if skill <= NOTABLE_SKILL * span or (is_near_dummy and skill < 2 * NOTABLE_SKILL * span):
            return UNDERFITS, f"{on_own_rows}; a dummy scores {last.baseline:.3g}. {capacity}"
    change = np.diff(curve["validation"])[-1]
    doubling = f"The last doubling of the rows moved its held-out score by {change:+.2g}"
    doubling += f", to {last.validation:.3g}."
    # Near the top, a small gain is a large share of the errors that remain.
    remaining = last.baseline + span - last.validation
    notable = np.clip(
        NOTABLE_CUT * remaining, NOTABLE_CUT * NOTABLE_GAIN * span, NOTABLE_GAIN * span
    )
    if _is_rising(validation, last.train - last.validation, notable):
        return MORE_DATA, f"{doubling} Gather more rows, or else regularise."
    if last.train - last.validation > 2 * NOTABLE_SKILL * span:
        return LEVELLED_OFF, f"{doubling} It scores {last.train:.3g} in training, so regularise it."
    return LEVELLED_OFF, f"{doubling} More rows of the same kind would add little."


def _is_rising(validation: np.ndarray, gap: float, notable: float) -> bool:
    """Whether the last doublings gained beyond chance, and left as much to gain."""
    earlier = validation[-3:-1]
    gains = (validation[-1] - earlier.mean(axis=0)) / ((len(earlier) + 1) / 2)
    # One more doubling closes only a part of the gap between training and held-out scores.
    room = max(gap, (validation[-1] - validation[-2]).mean()) / 3
    return bool(gains.mean() > max(notable, 2 * _error(gains)) and room > notable)
