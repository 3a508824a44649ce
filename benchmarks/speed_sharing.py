"""What sharing costs and saves: a choice among the calibrators, and a search's peak memory."""

import argparse
import multiprocessing
import resource
import sys
import time
import timeit
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import print_row
from speed_tables import Table

from lalite import GridSearch, RandomSearch, ops
from lalite.schemas import Float

MB = 2**20


def calibrators(rows, clock):
    table = Table.named("credit_data", rows)
    options = {"cv": table.folds(), "scoring": "neg_brier_score", "progress": False}
    classifiers = {
        "Forest of 30 trees": ops.RandomForestClassifier(n_estimators=30),
        "SVC": ops.SVC,
        "GaussianNB": ops.GaussianNB,
    }

    def seconds(classifier, calibrator):
        planned = table.prepared_by_lalite(ops.StandardScaler) >> classifier >> calibrator
        search = GridSearch(planned.freeze_trainable(), random_state=0, **options)
        return timeit.timeit(lambda: search.fit(table.X, table.y), number=1, timer=clock)

    choice = ops.Platt | ops.Isotonic | ops.AVA | ops.Temperature
    seconds(ops.GaussianNB, choice)  # pays for the imports
    print_row("Classifier", "Platt", "Choice of four", "Ratio", header=True)
    for name, classifier in classifiers.items():
        one, four = seconds(classifier, ops.Platt), seconds(classifier, choice)
        print_row(name, f"{one:.2f} s", f"{four:.2f} s", f"{four / one:.2f}")


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        MB if sys.platform == "darwin" else 1024
    )


def growth_of_a_search(rows, trials, cache_mb):
    """The data's megabytes, and how far a search raises the process's peak above what it held."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 20))
    y = X @ rng.normal(size=20) + rng.normal(size=rows)
    # Nearly every trial brings a prefix of its own, so the cache is kept full.
    scaler = ops.StandardScaler | ops.MinMaxScaler | ops.MaxAbsScaler
    reducer = ops.PCA(n_components=Float(0.5, 0.999)) | ops.NoOp
    planned = (scaler >> reducer >> ops.Ridge(alpha=Float(0.01, 100.0))).freeze_trainable()
    options = {"cache_mb": cache_mb, "random_state": 0, "progress": False}
    warnings.simplefilter("ignore")
    RandomSearch(planned, max_evals=10, **options).fit(X[:100], y[:100])
    before = peak_mb()
    RandomSearch(planned, max_evals=trials, **options).fit(X, y)
    return (X.nbytes + y.nbytes) / MB, peak_mb() - before


def memory(scale):
    print_row("Rows", "Trials", "Data", "Cache bound", "Peak growth", "Past the bound", header=True)
    for rows, trials, bound in [(1_000_000 // scale, 8, 1024), (20_000, 1000 // scale, 100)]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            data, growth = fresh.submit(growth_of_a_search, rows, trials, bound).result()
        sizes = (f"{size:,.0f} MB" for size in (data, bound, growth))
        print_row(f"{rows:,}", f"{trials:,}", *sizes, f"{(growth - bound) / data:.1f}x the data")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shrink", type=int, default=1, help="divide the sizes by this")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    memory(options.shrink)  # first, since a new process inherits its parent's peak
    print()
    clock = time.process_time if options.cpu_time else time.perf_counter
    calibrators(2000 // options.shrink, clock)


if __name__ == "__main__":
    main()
