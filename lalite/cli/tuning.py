"""`lalite tune`: hold rows out, search on the rest, and write the results."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.table import Column, Table
from sklearn.base import is_classifier, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.model_selection import GroupShuffleSplit, train_test_split

import lalite
from lalite.cli import folder
from lalite.cli.command import Answer, note
from lalite.cli.inputs import TrainingData
from lalite.errors import DataError, UsageError
from lalite.pipeline.operator import Operator
from lalite.pipeline.storage.atomic import whole_file
from lalite.plots.report import leaderboard, leaderboard_rows, metric_of, write_report
from lalite.schemas.values import Json

SEARCH_BY_OPTIMIZER = {
    "hyperopt": "Hyperopt",
    "random": "RandomSearch",
    "grid": "GridSearch",
    "smac": "SMAC",
    "gp": "GaussianProcessSearch",
}
FEWEST_ROWS = 10
SHOWN_TRIALS = 5
LONGEST_CELL = 170
MOST_CODE_LINES = 40


@dataclass(frozen=True, eq=False)
class Run:
    """All that makes a run the same run. Its budget is no part of that."""

    data: TrainingData
    planned: Operator | None
    optimizer: str | None
    scoring: str | None
    task: str | None
    holdout: float
    seed: int

    @cached_property
    def classifies(self) -> bool:
        """Whether the target is a label."""
        from lalite.search.auto.planning import is_classification

        if self.planned is None:
            return self.task == "classification" if self.task else is_classification(self.data.y)
        found = "classification" if is_classifier(self.planned) else None
        found = "regression" if is_regressor(self.planned) else found
        if found is None or self.task not in (None, found) or hasattr(self.planned, "forecast"):
            raise UsageError(
                f"The pipeline must end in a predictor for {self.task or 'labels or quantities'}.\n"
                "Fix: add one, as in PCA >> LR or PCA >> Ridge. For a series, use lalite forecast."
            )
        return found == "classification"

    def identity(self) -> Json:
        """What a later command must share with this one to resume it."""
        table = pd.concat([self.data.X, self.data.y, self.data.groups], axis=1)
        digest = sha256(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
        digest.update(json.dumps(list(table.columns)).encode())
        return {
            "data": digest.hexdigest(),
            "target": self.data.y.name,
            "pipeline": None if self.planned is None else self.planned.pretty_print(),
            "optimizer": self.optimizer or ("auto" if self.planned is None else "hyperopt"),
            "scoring": self.scoring,
            "task": "classification" if self.classifies else "regression",
            "holdout": self.holdout,
            "seed": self.seed,
        }

    def split(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the rows to search on, and of those to hold out."""
        y, groups, rows = self.data.y, self.data.groups, np.arange(len(self.data.y))
        if len(rows) < FEWEST_ROWS:
            raise DataError(
                f"{self.data.name} has {len(rows)} row(s), too few to search on and to hold some "
                f"out.\nFix: give at least {FEWEST_ROWS}."
            )
        if groups is not None:
            splitter = GroupShuffleSplit(1, test_size=self.holdout, random_state=self.seed)
            return next(splitter.split(rows, y, groups))
        # The only row of its class is for learning: held out, it could not even be scored.
        lone = (~y.duplicated(keep=False)).to_numpy() & self.classifies
        if lone.mean() > 0.5:
            raise DataError(
                f"Most values of {y.name!r} occur once, so they are no classes to learn.\n"
                "Fix: give another --target; for a quantity, use a regressor or --task regression."
            )
        strata = y[~lone] if self.classifies else None
        train, test = train_test_split(
            rows[~lone], test_size=self.holdout, stratify=strata, random_state=self.seed
        )
        return np.sort(np.r_[train, rows[lone]]), np.sort(test)

    def search(self, X: pd.DataFrame, y: pd.Series, **options: Any) -> Any:
        """The unfitted search for these training rows."""
        options |= {"random_state": self.seed, "scoring": self.scoring}
        options = {name: value for name, value in options.items() if value is not None}
        if self.planned is None and self.optimizer is None:
            return (lalite.AutoClassifier if self.classifies else lalite.AutoRegressor)(**options)
        planned = lalite.plan(X, y) if self.planned is None else self.planned
        return getattr(lalite, SEARCH_BY_OPTIMIZER[self.optimizer or "hyperopt"])(
            planned, **options
        )


def tune(run: Run, output: Path | None, **budget: Any) -> Answer:
    """Search, score the winner beside a dummy on the held-out rows, and write the run's folder."""
    identity, (train, test) = run.identity(), run.split()
    X, y, groups = run.data.X, run.data.y, run.data.groups
    if output is None:
        mark = sha256(json.dumps(identity).encode()).hexdigest()[:6]
        output = Path(f"{Path(run.data.name).stem}-{mark}")
    paths = folder.claim(output, identity)
    doing = "Resuming" if folder.has_content(paths["journal"]) else "Starting"
    note(f"{doing} a search in {output}: {identity['task']} of {y.name!r}.")

    seen, unseen = (X.iloc[train], y.iloc[train]), (X.iloc[test], y.iloc[test])
    search = run.search(*seen, journal=paths["journal"], **budget)
    search.fit(*seen, groups=None if groups is None else groups.iloc[train])
    winner = search.best_estimator_
    lalite.save(winner, paths["model"])
    with whole_file(paths["code"]) as file:
        file.write(f"{winner.pretty_print()}\n".encode())
    winner.visualize(paths["picture"])

    dummy = (DummyClassifier() if run.classifies else DummyRegressor()).fit(*seen)
    score, baseline = search.score(*unseen), float(search.scorer_(dummy, *unseen))
    verdict = (
        f"{metric_of(search)} on {len(test):,} held-out rows: {score:.4g}; "
        f"a dummy baseline gets {baseline:.4g}. Higher is better."
    )
    write_report(
        search, paths["report"], title=f"{y.name} in {Path(run.data.name).name}", remark=verdict
    )
    best = leaderboard(search).head(SHOWN_TRIALS)
    facts = {
        "ok": True,
        "task": identity["task"],
        "scoring": metric_of(search),
        "trials": len(search.trials_),
        "cv_score": search.best_score_,
        "holdout_score": score,
        "baseline_score": baseline,
        "train_rows": len(train),
        "holdout_rows": len(test),
        "pipeline": winner.pretty_print(),
        "leaderboard": best.reset_index().to_dict("records"),
        "files": paths,
    }
    written = f"Wrote {', '.join(path.name for path in paths.values())} to {output}"
    table = _as_table(best, len(search.trials_))
    return Answer(
        facts, [table, _first_lines(winner.pretty_print(), paths["code"]), "", verdict, written]
    )


def _as_table(best: pd.DataFrame, trials: int) -> Table:
    short = [Column(name, no_wrap=True) for name in ("trial", "status", "score", "seconds")]
    title = f"The best of {trials} trial(s), by cross-validation"
    table = Table(*short, Column("pipeline", overflow="fold"), title=title, box=box.SIMPLE_HEAD)
    for *facts, pipeline in leaderboard_rows(best):
        table.add_row(*facts, _last_steps(pipeline))
    return table


def _last_steps(pipeline: str) -> str:
    """Trials differ most in their model, so a long pipeline loses its first steps."""
    steps = pipeline.split(" >> ")
    while len(steps) > 1 and len(" >> ".join(steps)) > LONGEST_CELL:
        del steps[0]
    kept = " >> ".join(steps)
    return kept if kept == pipeline else f"... >> {kept}"


def _first_lines(code: str, path: Path) -> str:
    lines = code.splitlines()
    rest = f"    # ... and {len(lines) - MOST_CODE_LINES} more lines, in {path}"
    return code if len(lines) <= MOST_CODE_LINES else "\n".join([*lines[:MOST_CODE_LINES], rest])
