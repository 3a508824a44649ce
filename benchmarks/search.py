"""The search loop: its workers, its own cost, proposal time, and how good each strategy is.

python benchmarks/search.py [workers] [loop] [proposals] [strategies] [--full | --tiny]
"""

import argparse
import random
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import hyperopt
import numpy as np
import pandas as pd
from common import SOURCES, load_table, median_seconds, print_row, tables
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.datasets import load_iris

import lalite
from lalite import ops
from lalite.schemas import Float, Int
from lalite.search.evaluation import Evaluator
from lalite.search.strategies.tpe import Parzen
from lalite.search.trial import Outcome, Trial
from lalite.search.workers.pool import map_over

STRATEGIES = ["RandomSearch", "Hyperopt", "SMAC", "GaussianProcessSearch"]


class Busy(RegressorMixin, BaseEstimator):
    """A fit keeps one core busy for a fifth of a second, so five folds take a second."""

    def __init__(self, level=0.0):
        self.level = level

    def fit(self, X, y):
        end = time.process_time() + 0.2
        while time.process_time() < end:
            pass
        self.is_fitted_ = True
        return self

    def predict(self, X):
        return np.full(len(X), self.level)


def workers(size):
    trials = {"tiny": 2, "usual": 30, "full": 100}[size]
    planned = lalite.make_operator(Busy)(level=Float(0.0, 2.0))
    print_row(f"{trials} trials of a second", "whole fit, s", "speed-up", header=True)
    seconds = {}
    for n_jobs in (1, 2):
        search = lalite.Hyperopt(planned, max_evals=trials, racing=False, n_jobs=n_jobs)
        seconds[n_jobs] = median_seconds(partial(search.fit, *load_iris(return_X_y=True)), 1)
        speed_up = seconds[1] / seconds[n_jobs]
        print_row(f"n_jobs={n_jobs}", f"{seconds[n_jobs]:.1f}", f"{speed_up:.2f}x")


class NoWork(Evaluator):
    def evaluate(self, node, leader=None):
        return Outcome("ok", score := random.random(), (score,) * 5)


class LoopOnly(lalite.RandomSearch):
    """All of a random search but its fits, so its proposals are counted against the loop."""

    evaluator_class = NoWork


def loop(size):
    planned = (
        (ops.StandardScaler | ops.MinMaxScaler)
        >> (ops.PCA | ops.NoOp)
        >> (ops.LR | ops.KNN | ops.DecisionTree)
    )

    def fit(trials, journal=None):
        search = LoopOnly(planned, max_evals=trials, journal=journal, refit=False, progress=False)
        search.fit(*load_iris(return_X_y=True))

    fit(10)
    print_row("Trials", "ms a trial", "with a journal", "peak kB a trial", "peak MB", header=True)
    for trials in (100, 200) if size == "tiny" else (1000, 10_000):
        plain = median_seconds(partial(fit, trials), 1)
        with tempfile.TemporaryDirectory() as folder:
            journaled = median_seconds(partial(fit, trials, Path(folder, "run.jsonl")), 1)
        tracemalloc.start()
        fit(trials)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        times = (f"{1000 * seconds / trials:.2f}" for seconds in (plain, journaled))
        print_row(trials, *times, f"{peak / 1000 / trials:.1f}", f"{peak / 1e6:.0f}")


def wide_space(options, parameters):
    """A choice of operators with this many real hyperparameters each."""

    class Wide(BaseEstimator):
        def __init__(self, **values):
            self.values = values

        def fit(self, X, y):
            return self

    def option(number):
        names = [f"p{number}_{index}" for index in range(parameters)]
        properties = {name: Float(0.0, 1.0, default=0.5) for name in names}
        schema = {"type": "object", "properties": properties, "relevantToOptimizer": names}
        return lalite.make_operator(Wide, schema)

    return lalite.make_choice(*map(option, range(options))).search_space()


def proposals(size):
    history = 25 if size == "tiny" else 100
    print_row(
        f"250 parameters, after {history} trials",
        "lalite, ms",
        "hyperopt, ms",
        "ratio",
        header=True,
    )
    for options, parameters in ((25, 10), (1, 250)):
        space, rng = wide_space(options, parameters), random.Random(0)
        strategy = Parzen(space.form)
        for _ in range(history):
            point = strategy.ask(rng)
            strategy.tell(Trial(point, space.node_at(point), Outcome("ok", rng.random())))
        ours = median_seconds(partial(strategy.ask, rng))

        expression, trials = space.to_hyperopt(), hyperopt.Trials()
        objective = lambda _: random.random()  # noqa: E731
        hyperopt.fmin(
            objective, expression, hyperopt.rand.suggest, history, trials=trials, verbose=False
        )
        domain = hyperopt.Domain(objective, expression)
        theirs = median_seconds(partial(hyperopt.tpe.suggest, [history], domain, trials, 0), 3)
        times = f"{1000 * ours:.1f}", f"{1000 * theirs:.0f}", f"{theirs / ours:.0f}x"
        print_row(f"{options} option(s) of {parameters}", *times)


def planned_for(kind):
    numbers = ops.Project(columns={"type": "number"}) >> ops.SimpleImputer(strategy="median")
    labels = ops.Project(columns={"type": "string"}) >> ops.OneHotEncoder(sparse_output=False)
    features = ((numbers >> ops.StandardScaler) & labels).freeze_trainable() >> ops.Concat
    trees = {"n_estimators": Int(10, 60, distribution="loguniform")}
    if kind == "classification":
        models = ops.LR(solver="lbfgs") | ops.KNN | ops.DecisionTree | ops.LGBMClassifier(**trees)
    else:
        simple = ops.Ridge | ops.KNeighborsRegressor | ops.DecisionTreeRegressor
        models = simple | ops.LGBMRegressor(**trees)
    return features >> models


def best_score(rows, trials, job):
    table, strategy, seed = job
    X, _, y, _ = load_table(table)
    kind = SOURCES[table].kind
    scoring = "neg_log_loss" if kind == "classification" else "neg_root_mean_squared_error"
    options = {"max_evals": trials, "cv": 3, "scoring": scoring, "random_state": seed}
    search = getattr(lalite, strategy)(planned_for(kind), **options, refit=False, progress=False)
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        search.fit(X[:rows], y[:rows])
    return search.best_score_, time.process_time() - started


def strategies(size):
    sizes = {"tiny": (200, 25, 1), "usual": (600, 100, 3), "full": (3000, 100, 5)}
    rows, trials, seeds = sizes[size]
    names = tables()[:1] if size == "tiny" else tables()
    jobs = pd.MultiIndex.from_product([names, STRATEGIES, range(seeds)])
    done = map_over(partial(best_score, rows, trials), jobs, n_jobs=-1)
    results = pd.DataFrame(list(done), index=jobs, columns=["score", "seconds"])
    scores = results.score.unstack(1)[STRATEGIES]
    title = f"Best loss of {trials} trials on {rows} rows, mean of {seeds} seed(s)"
    print_row(title, *STRATEGIES, header=True)
    for name in names:
        print_row(name, *(f"{-score:.5g}" for score in scores.loc[name].mean()))
    print_row("**mean rank**", *(f"{r:.2f}" for r in scores.rank(axis=1, ascending=False).mean()))
    print_row(
        "CPU s a search", *(f"{s:.1f}" for s in results.seconds.unstack(1)[STRATEGIES].mean())
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (workers, loop, proposals, strategies)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for flag in ("full", "tiny"):
        parser.add_argument(f"--{flag}", dest="size", action="store_const", const=flag)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.size or "usual")
        print()
