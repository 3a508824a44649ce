"""A search as one HTML page that needs no other file and runs no script."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from importlib.metadata import version
from importlib.resources import files
from io import StringIO
from pathlib import Path
from string import Template
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import is_classifier, is_regressor

from lalite import __version__
from lalite.errors import listed
from lalite.graph.text import Printer
from lalite.pipeline.operator import Operator
from lalite.pipeline.storage.atomic import whole_file
from lalite.plots.search import plot_convergence

LONGEST_LEADERBOARD = 15
SCORED = ("ok", "pruned")
# Options that say where and how visibly a search runs, not what it finds.
NOT_REPRODUCED = ("estimator", "journal", "client", "progress", "warm_start")
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


def write_report(search: Any, path: str | Path, title: str | None = None, remark: str = "") -> Path:
    """Write the page for a search that has run. `remark` is shown under the title."""
    summary = search.summary()
    planned = Operator.of(search.space_.planned)
    winner = search.best_estimator_ if search.__sklearn_is_fitted__() else search.best_pipeline_
    texts = {
        "title": title or f"{type(search).__name__} report",
        "remark": remark,
        "overview": _overview(search, summary),
        "winner_code": winner.pretty_print(),
        "search_code": _search_code(search, planned),
        "versions": f"lalite {__version__}, scikit-learn {version('scikit-learn')}",
    }
    markup = {
        "winner": _inline(winner.visualize().svg),
        "plan": _inline(planned.visualize().svg),
        "leaderboard": _leaderboard_table(search),
        "convergence": _convergence(search),
        "failures": _failures(summary),
    }
    template = Template((files(__package__) / "report.html").read_text(encoding="utf-8"))
    page = template.substitute({name: escape(text) for name, text in texts.items()} | markup)
    with whole_file(path) as file:
        file.write(page.encode(errors="backslashreplace"))
    return Path(path)


def leaderboard(search: Any) -> pd.DataFrame:
    """The trials that have a score, best first; one that was pruned ranks below all others."""
    summary = search.summary()[["status", "score", "seconds", "pipeline"]]
    scored = summary[summary["status"].isin(SCORED)]
    return scored.sort_values(["status", "score"], ascending=[True, False], kind="stable")


def leaderboard_rows(best: pd.DataFrame) -> list[tuple[str, ...]]:
    """Each trial's number, status, score, seconds and pipeline, as text."""
    return [
        (str(t.Index), t.status, f"{t.score:.4g}", f"{t.seconds:.2f}", t.pipeline)
        for t in best.itertuples()
    ]


def metric_of(search: Any) -> str:
    """The name of the score that a search chose by."""
    if search.scorer_.name or search.scoring is not None:
        return str(search.scorer_.name or "score")
    return "accuracy" if is_classifier(search) else "r2" if is_regressor(search) else "score"


def _overview(search: Any, summary: pd.DataFrame) -> str:
    counts = listed(
        f"{count} {status}" for status, count in summary["status"].value_counts().items()
    )
    return (
        f"{type(search).__name__} ran {len(summary)} trial(s) in {summary['seconds'].sum():.1f} s: "
        f"{counts}. The winner's cross-validated {metric_of(search)} is {search.best_score_:.4g}. "
        "It was chosen by that score, so expect a little less on new rows."
    )


def _search_code(search: Any, planned: Operator) -> str:
    name, defaults = type(search).__name__, type(search)().get_params(deep=False)
    given = search.get_params(deep=False) | {"random_state": search.random_state_}
    printer = Printer()
    arguments = [
        f"{option}={printer.value(value)}"
        for option, value in given.items()
        if option not in NOT_REPRODUCED and repr(value) != repr(defaults[option])
    ]
    lines = [f"from lalite import {name}", printer.preamble(catalogue=True).strip()]
    if search.estimator is not None:  # or else it makes its own plan
        lines.append(planned.pretty_print())
        arguments.insert(0, "pipeline")
    lines.append(f"search = {name}({', '.join(arguments)}).fit(X, y)")
    return "\n".join(filter(None, lines))


def _leaderboard_table(search: Any) -> str:
    rows = leaderboard_rows(leaderboard(search).head(LONGEST_LEADERBOARD))
    return _table(["trial", "status", metric_of(search), "seconds", "pipeline"], rows)


def _failures(summary: pd.DataFrame) -> str:
    failed = summary[~summary["status"].isin(SCORED)].fillna({"error": ""})
    if failed.empty:
        return "<p>No trial failed.</p>"
    # Errors that differ only in their numbers have one cause.
    causes = failed["error"].map(lambda error: re.sub(r"\d[\d.e+-]*", "#", error))
    groups = [group for _, group in failed.groupby([failed["status"], causes], sort=False)]
    rows = []
    for group in sorted(groups, key=len, reverse=True):
        first = group.iloc[0]
        example = f"{first['error']}\n\nFirst in trial {first.name}: {first['pipeline']}"
        rows.append((len(group), first["status"], example))
    return _table(["trials", "status", "cause"], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    return "\n".join(["<table>", line("th", header), *(line("td", r) for r in rows), "</table>"])


def _convergence(search: Any) -> str:
    figure, svg = Figure(figsize=(8, 3.2), layout="constrained"), StringIO()
    plot_convergence(search, ax=figure.subplots())
    figure.savefig(svg, format="svg", metadata=NO_METADATA)
    return _inline(svg.getvalue())


def _inline(svg: str) -> str:
    return svg[svg.index("<svg") :]
