"""Charts of probabilities and of the decisions made from them.

Each takes a trained model, a list of them or a dict of them by label, and rows that they did not
train on. It draws on `ax`, or on a new figure, and returns the axes.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lalite.algorithms.decisions import are_right, positive_position, sureness
from lalite.algorithms.scores import Sweep
from lalite.errors import ConfigurationError
from lalite.metrics.calibration import brier_score, reliability_table
from lalite.metrics.decisions import coverage
from lalite.metrics.outcomes import Outcomes
from lalite.plots.axes import as_text, axes_for
from lalite.schemas.wording import shortened

MOST_POINTS = 2_000
FEW_ROWS = 5
UNIT = (-0.02, 1.02)


def reliability(models: Any, X: Any, y: Any, bins: int = 10, ax: Any = None) -> Any:
    """Observed against predicted rates; a calibrated model lies on the diagonal.

    A dot's area tells its share of the rows. The line leaves out bins of just a few.
    """
    curves = []
    for label, model in _labelled(models):
        if not hasattr(model, "predict_proba"):
            raise ConfigurationError(
                f"{label} gives no probabilities to plot.\nFix: add a calibrator: model >> Platt."
            )
        probabilities, classes = model.predict_proba(X), model.classes_
        table = reliability_table(y, probabilities, bins=bins, classes=classes)
        curves.append(
            (f"{label} (Brier {brier_score(y, probabilities, classes=classes):.3f})", table)
        )
    ax = axes_for(ax, 5.5, 5.0)
    ax.plot([0, 1], [0, 1], ":", color="0.4")
    for label, table in curves:
        steady = table[table["count"] >= min(FEW_ROWS, table["count"].median())]
        [line] = ax.plot(steady["predicted"], steady["observed"], label=label)
        areas = 8 + 250 * table["count"] / table["count"].sum()
        ax.scatter(table["predicted"], table["observed"], areas, color=line.get_color())
    of = as_text(repr(classes.tolist()[1])) if len(classes) == 2 else "the likeliest class"
    ax.set(xlabel=f"predicted probability of {of}", ylabel="observed rate", xlim=UNIT, ylim=UNIT)
    ax.legend(loc="upper left", fontsize="small")
    return ax


def precision_recall(models: Any, X: Any, y: Any, pos_label: Any = None, ax: Any = None) -> Any:
    """The precision and recall of every cut-off. A dot marks where `predict` stands."""
    ax = axes_for(ax)
    for label, model in _labelled(models):
        classes = model.classes_
        positive = classes.tolist()[positive_position(classes, pos_label, "precision_recall")]
        sweep = _outcomes(model, X, y)[0].sweep(positive, "precision_recall")
        called, are_positive = (
            np.asarray(v, dtype=object) == positive for v in (model.predict(X), y)
        )
        hits = (called & are_positive).sum()
        point = hits / max(are_positive.sum(), 1), hits / max(called.sum(), 1)
        _draw(ax, sweep.recall, sweep.precision, point, label)
    ax.set(xlabel=f"recall of {as_text(repr(positive))}", ylabel="precision", xlim=UNIT, ylim=UNIT)
    ax.legend(loc="lower left", fontsize="small")
    return ax


def accuracy_coverage(models: Any, X: Any, y: Any, ax: Any = None) -> Any:
    """The accuracy of answering only the surest rows. A dot marks where `predict` stands."""
    ax = axes_for(ax)
    for label, model in _labelled(models):
        outcomes, are_probabilities = _outcomes(model, X, y)
        likeliest, sure = sureness(outcomes.scores, are_probabilities)
        sweep = Sweep.of(sure, likeliest == outcomes.labels, None)
        predicted = model.predict(X)
        share = coverage(y, predicted, classes=model.classes_)
        point = share, are_right(y, predicted).mean() / (share or 1)
        _draw(ax, sweep.coverage, sweep.precision, point, label)
    ax.set(xlabel="coverage", ylabel="accuracy on the answered rows", xlim=UNIT)
    ax.legend(loc="lower left", fontsize="small")
    return ax


def _labelled(models: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(models, Mapping):
        several = models if isinstance(models, list | tuple) else [models]
        pairs = [(shortened(getattr(m, "best_estimator_", m), 48), m) for m in several]
    else:
        pairs = list(models.items())
    if not pairs:
        raise ConfigurationError("There is no model to plot.\nFix: pass one, or a list of them.")
    return ((as_text(label), model) for label, model in pairs)


def _outcomes(model: Any, X: Any, y: Any) -> tuple[Outcomes, bool]:
    """The model's scores beside the truth, and whether they are probabilities."""
    are_probabilities = hasattr(model, "predict_proba")
    scores = model.predict_proba(X) if are_probabilities else model.decision_function(X)
    return Outcomes.of(y, scores, model.classes_), are_probabilities


def _draw(ax: Any, x: np.ndarray, y: np.ndarray, point: tuple[float, float], label: str) -> None:
    """A sweep's curve, without the cut-off that accepts nothing, and one point."""
    shown = np.unique(np.linspace(1, len(x) - 1, MOST_POINTS).astype(int))
    [line] = ax.plot(x[shown], y[shown], label=label)
    ax.scatter(*point, 60, color=line.get_color(), edgecolors="black", zorder=3)
