"""Charts of a search's trials. Each draws on `ax`, or on a new figure, and returns the axes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lalite.errors import ConfigurationError, SearchError, did_you_mean, listed
from lalite.graph.nodes import Leaf, Node, essence, walk
from lalite.graph.paths import numbered
from lalite.plots.axes import as_text, axes_for
from lalite.schemas.values import is_number
from lalite.schemas.wording import shortened
from lalite.search.trial import Trial
from lalite.space.decisions import decisions, range_of

STYLES = {
    "ok": {"color": "C0", "s": 22, "alpha": 0.8, "label": "ok"},
    "pruned": {"color": "0.6", "s": 18, "marker": "x", "label": "pruned (estimated)"},
}
BEST = {"color": "C1", "s": 160, "marker": "*", "label": "best", "zorder": 3}


def plot_convergence(searches: Any, by: str = "trial", ax: Any = None) -> Any:
    """The best score so far of a search, a list of searches, or a dict of them by label."""
    if by not in ("trial", "time"):
        raise ConfigurationError(f"by must be 'trial' or 'time', but is {shortened(by)}.")
    if not isinstance(searches, Mapping):
        several = searches if isinstance(searches, Sequence) else [searches]
        searches = dict(zip(numbered([type(s).__name__ for s in several]), several, strict=True))
    trials_by_label = {label: _trials(search) for label, search in searches.items()}
    ax = axes_for(ax)
    for label, trials in trials_by_label.items():
        if by == "time":
            trials = sorted(trials, key=lambda trial: trial.elapsed)
        places = [t.elapsed for t in trials] if by == "time" else range(1, len(trials) + 1)
        scores = [t.outcome.score if _is_complete(t) else np.nan for t in trials]
        ax.step(places, np.fmax.accumulate(scores), where="post", label=as_text(label))
    ax.set(xlabel="trials" if by == "trial" else "seconds", ylabel="best score so far")
    ax.legend(loc="lower right")
    return ax


def plot_choices(search: Any, ax: Any = None) -> Any:
    """One row for each option of each choice, with the scores of the trials that took it."""
    trials, options = _trials(search), defaultdict[str, dict[Node, list[Trial]]](dict)
    for trial in trials:
        for path, value in trial.point.items():
            if isinstance(value, Node):
                options[path].setdefault(value, []).append(trial)
    if not options:
        raise SearchError(
            "This search has no choice to plot.\nFix: use plot_hyperparameter(name) instead."
        )
    rows = [
        (f"{path}: {title} ({len(taken)})", taken)
        for path, by_option in options.items()
        for title, taken in zip(_titles(list(by_option)), by_option.values(), strict=True)
    ]
    ax = axes_for(ax, 7, 1.2 + 0.4 * len(rows))
    placed = [(row, trial) for row, (_, taken) in enumerate(rows) for trial in taken]
    _scatter(ax, search, [(row + _jitter(t), t) for row, t in placed], sideways=True)
    for boundary in np.cumsum([len(each) for each in options.values()])[:-1]:
        ax.axhline(boundary - 0.5, color="0.85", linewidth=1)
    ax.set_yticks(range(len(rows)), [as_text(label) for label, _ in rows])
    ax.set(xlabel="score", ylim=(len(rows) - 0.5, -0.5))
    return ax


def plot_hyperparameter(search: Any, name: str, ax: Any = None) -> Any:
    """Score against one hyperparameter, named by its path or by the end of it."""
    trials = _trials(search)
    path = _path_named(name, trials)
    trials = [trial for trial in trials if path in trial.point]
    values, ax = [trial.point[path] for trial in trials], axes_for(ax)
    if all(map(is_number, values)):
        _scatter(ax, search, list(zip(values, trials, strict=True)))
        own = (d for d in decisions(search.space_.form).values() if getattr(d, "name", "") == path)
        if min(values) > 0 and any((domain := range_of(d)) and domain.log for d in own):
            ax.set_xscale("log")
    else:
        texts = [shortened(value, 30) for value in values]
        ordered = sorted(zip(values, texts, strict=True), key=lambda p: is_number(p[0]) and p[0])
        ticks = list(dict.fromkeys(text for _, text in ordered))
        places = (ticks.index(text) + _jitter(t) for text, t in zip(texts, trials, strict=True))
        _scatter(ax, search, list(zip(places, trials, strict=True)))
        ax.set_xticks(range(len(ticks)), map(as_text, ticks), rotation=90 * (len(ticks) > 6))
    ax.set(xlabel=as_text(path), ylabel="score")
    return ax


def plot_tradeoff(search: Any, ax: Any = None) -> Any:
    """Score against the time to predict a fold, with a line through the trials that none beats."""
    trials = sorted(_trials(search), key=lambda t: np.nan_to_num(t.outcome.predict_seconds))
    timed = [(1000 * t.outcome.predict_seconds, t) for t in trials if t.outcome.predict_seconds > 0]
    front: list[tuple[float, float]] = []
    for milliseconds, trial in timed:
        if _is_complete(trial) and (not front or trial.outcome.score > front[-1][1]):
            front.append((milliseconds, trial.outcome.score))
    front += [(timed[-1][0], score) for _, score in front[-1:]]  # on to the slowest trial
    ax = axes_for(ax)
    ax.step(*np.reshape(front, (-1, 2)).T, where="post", color="C0", label="best at its speed")
    _scatter(ax, search, timed)
    ax.set(xscale="log", xlabel="milliseconds to predict and score one fold", ylabel="score")
    return ax


def _trials(search: Any) -> list[Trial]:
    if "trials_" not in vars(search):
        search.require_fit()
    return list(search.trials_)


def _is_complete(trial: Trial) -> bool:
    return trial.outcome.status == "ok" and trial.rows is None


def _scatter(
    ax: Any, search: Any, placed: Sequence[tuple[float, Trial]], sideways: bool = False
) -> None:
    """Each trial's score at its place."""
    best = search.trials_[search.best_index_] if "best_index_" in vars(search) else None
    layers = [
        ([pair for pair in placed if pair[1].outcome.status == status], style)
        for status, style in STYLES.items()
    ]
    for pairs, style in [*layers, ([pair for pair in placed if pair[1] is best], BEST)]:
        if pairs:
            columns = [place for place, _ in pairs], [trial.outcome.score for _, trial in pairs]
            ax.scatter(*columns[:: -1 if sideways else 1], **style)
    if ax.collections:
        ax.legend(fontsize="small")


def _jitter(trial: Trial) -> float:
    """A small offset that spreads equal scores, and is the same in every drawing."""
    return 0.4 * ((trial.number * 0.618034) % 1 - 0.5)


def _titles(options: list[Node]) -> list[str]:
    """The operators' names, where those tell the options apart."""
    names = [
        " ".join(each.spec.name for each in walk(option) if isinstance(each, Leaf))
        for option in options
    ]
    return [
        name[:50] if name and names.count(name) == 1 else shortened(essence(option), 50)
        for name, option in zip(names, options, strict=True)
    ]


def _path_named(name: str, trials: Sequence[Trial]) -> str:
    paths = list(dict.fromkeys(path for trial in trials for path in trial.point))
    matches = [name] if name in paths else [path for path in paths if path.endswith(f"__{name}")]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ConfigurationError(
            f"Several steps have {name!r}.\nFix: write {listed(map(repr, matches), 'or')}."
        )
    endings = [path.rpartition("__")[2] for path in paths]
    raise ConfigurationError(
        f"No trial set {name!r}.{did_you_mean(name, [*endings, *paths])}\n"
        f"Fix: pick one of {listed(paths, 'or') or 'a search that tunes something'}."
    )
