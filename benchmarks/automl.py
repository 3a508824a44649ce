"""`AutoClassifier` and `AutoRegressor` with 15 s, beside FLAML and AutoGluon with 60 s.

Each system runs in a process of its own, on one core, and is scored on the same held-out quarter:
by log loss for classes, and by RMSE for numbers. All the tables take about 27 minutes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import fmean, geometric_mean

from common import SOURCES, Source, load_table, peer_python, print_row

# No default of lalite's was chosen by looking at these tables.
UNSEEN = {
    "concrete": Source("modeldata", "compressive_strength", "regression"),
    "lending_club": Source("modeldata", "Class", "classification"),
    "flights": Source("nycflights13", "arr_delay", "regression", ("arr_time", "air_time")),
    "military": Source("openintro", "gender", "classification"),
}
MORE_UNSEEN = {
    "cells": Source("modeldata", "class", "classification", ("case",)),
    "nassCDS": Source("DAAG", "dead", "classification", ("injSeverity",)),
    "CPS1988": Source("AER", "wage", "regression"),
    "movies": Source(
        "ggplot2movies", "rating", "regression", tuple(f"r{i + 1}" for i in range(10))
    ),
}
TABLES = SOURCES | UNSEEN | MORE_UNSEEN
PEERS = ("FLAML", "AutoGluon")
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def fit_lalite(X, y, classifies, seconds):
    from lalite import AutoClassifier, AutoRegressor

    kind = AutoClassifier if classifies else AutoRegressor
    search = kind(max_opt_time=seconds, random_state=0, progress=False)
    return lambda: search.fit(X, y)


def fit_flaml(X, y, classifies, seconds):
    from flaml import AutoML

    task, metric = ("classification", "log_loss") if classifies else ("regression", "rmse")
    search = AutoML(task=task, metric=metric, time_budget=seconds, n_jobs=1, seed=0, verbose=0)
    return lambda: search.fit(X, y) or search


def fit_autogluon(X, y, classifies, seconds):
    from autogluon.tabular import TabularPredictor

    others = "CAT", "XGB", "RF", "XT", "LR"
    predictor = TabularPredictor(
        y.name,
        problem_type=None if classifies else "regression",
        eval_metric="log_loss" if classifies else "root_mean_squared_error",
        path="models",
        verbosity=0,
    )
    return lambda: predictor.fit(
        X.assign(**{y.name: y}),
        time_limit=seconds,
        hyperparameters={"GBM": [{"extra_trees": True}, {}], **{name: {} for name in others}},
        num_bag_folds=5,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )


SYSTEMS = {"lalite": fit_lalite, "FLAML": fit_flaml, "AutoGluon": fit_autogluon}


def measure(system, table, seconds):
    """One system on one table, in this process. Its import is not timed."""
    import numpy as np
    from sklearn.metrics import log_loss, root_mean_squared_error

    X, X_test, y, y_test = load_table(table, TABLES[table])
    X, y, X_test, y_test = X[y.notna()], y.dropna(), X_test[y_test.notna()], y_test.dropna()
    classifies = TABLES[table].kind == "classification"
    fit = SYSTEMS[system](X, y, classifies, seconds)
    started = time.perf_counter()
    model = fit()
    spent = time.perf_counter() - started
    if classifies:
        loss = log_loss(y_test, np.asarray(model.predict_proba(X_test)), labels=sorted(y.unique()))
    else:
        loss = root_mean_squared_error(y_test, model.predict(X_test))
    estimate = -model.best_score_ if system == "lalite" else None
    return {"rows": len(X) + len(X_test), "loss": loss, "seconds": spent, "estimate": estimate}


def measured(system, table, seconds):
    """The same in a process of its own; None if the system fails."""
    python = sys.executable if system == "lalite" else os.path.abspath(peer_python("automl"))
    command = [python, os.path.abspath(__file__), table, "--one", system, "--seconds", str(seconds)]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | dict.fromkeys(THREADS, "1")
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        print(f"{system} failed on {table}:\n{done.stderr[-600:]}", file=sys.stderr)
        return None
    return json.loads(done.stdout.splitlines()[-1])


def shown(result):
    return f"{result['loss']:.5g} ({result['seconds']:.0f} s)" if result else "failed"


def compare(table, seconds, peer_seconds):
    """Print a table's row, and give lalite's loss over each peer's and over its own estimate."""
    ours = measured("lalite", table, seconds) or sys.exit(1)
    theirs = {peer: measured(peer, table, peer_seconds) for peer in PEERS}
    ratios = {peer: ours["loss"] / result["loss"] for peer, result in theirs.items() if result}
    ratios["best_score_"] = ours["loss"] / ours["estimate"]
    figures = (f"{ratios[name]:.3f}" if name in ratios else "" for name in (*PEERS, "best_score_"))
    print_row(table, f"{ours['rows']:,}", *map(shown, (ours, *theirs.values())), *figures)
    return ratios


def sum_up(title, rows):
    for name in (*PEERS, "best_score_"):
        if ratios := [row[name] for row in rows if name in row]:
            means = f"{geometric_mean(ratios):.3f}", f"{fmean(ratios):.3f}", f"{max(ratios):.3f}"
            print_row(title, name, *means, f"{sum(r < 1 for r in ratios)} of {len(ratios)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}")
    parser.add_argument("--seconds", type=float, default=15, help="lalite's budget")
    parser.add_argument("--peer-seconds", type=float, default=60, help="each peer's budget")
    parser.add_argument("--full", action="store_true", help="add four more unseen tables")
    parser.add_argument("--one", choices=SYSTEMS, help="run one system here, and print JSON")
    options = parser.parse_args()
    if unknown := set(options.tables) - TABLES.keys():
        parser.error(f"unknown tables: {', '.join(sorted(unknown))}")
    if options.one:
        print(json.dumps(measure(options.one, options.tables[0], options.seconds)))
        return
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    names = options.tables or list(TABLES if options.full else SOURCES | UNSEEN)
    against = (f"Loss / {name}" for name in (*PEERS, "best_score_"))
    print_row("Table", "Rows", "lalite", *PEERS, *against, header=True)
    rows = {name: compare(name, options.seconds, options.peer_seconds) for name in names}
    print()
    print_row("Tables", "Loss over", "Geometric mean", "Mean", "Worst", "Lower on", header=True)
    sum_up("all", rows.values())
    sum_up("unseen", [row for name, row in rows.items() if name not in SOURCES])


if __name__ == "__main__":
    main()
