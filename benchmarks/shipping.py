"""The command line and saved models, beside a plain script and beside skops.

python benchmarks/shipping.py [--rows 10000000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import joblib
import pandas as pd
import skops.io
from common import median_seconds, print_row
from sklearn.datasets import make_classification

import lalite
from lalite import ops

LALITE = [sys.executable, "-m", "lalite"]
SKOPS_TRUSTS = ["sklearn.tree._tree.Tree", "lalite.algorithms.tables.one_column"]
PLAIN_SCRIPT = """
import sys, joblib, pandas as pd
model = joblib.load(sys.argv[1])
with open(sys.argv[3], "w") as out:
    for i, chunk in enumerate(pd.read_csv(sys.argv[2], dtype={"id": str}, chunksize=100_000)):
        X = chunk.drop(columns="id")
        answers = pd.DataFrame({"id": chunk["id"], "prediction": model.predict(X)})
        answers[[f"probability_{c}" for c in model.classes_]] = model.predict_proba(X)
        answers.to_csv(out, index=False, header=i == 0)
"""
# A child starts with its parent's peak memory, so a small process stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(*command):
    """A command's seconds and its peak memory in MB."""
    started = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", MEASURE, *command])
    return time.perf_counter() - started, int(peak) / 1024


def write_rows(path, rows):
    numbers = ", ".join(f"hash(i, {k}) % 100000 / 1000 AS x{k}" for k in range(5))
    label = "['red', 'green', 'blue'][1 + i % 3] AS colour"
    query = f"SELECT printf('%09d', i) AS id, {numbers}, {label} FROM range({rows}) AS t(i)"
    duckdb.execute(f"COPY ({query}) TO '{path}'")


def predicting(most_rows):
    write_rows("train.csv", 2000)
    X = pd.read_csv("train.csv").drop(columns="id")
    numbers = ops.Project(drop_columns=["colour"]) >> ops.StandardScaler
    labels = ops.Project(columns=["colour"]) >> ops.OneHotEncoder
    model = ((numbers & labels) >> ops.Concat >> ops.LR).fit(X, (X["x0"] > X["x1"]).astype(int))
    lalite.save(model, "model.lalite")
    joblib.dump(plain_model(X), "model.joblib")
    print_row("predict: rows", "lalite s", "MB", "plain script s", "MB", "ratio", header=True)
    for rows in (most_rows // 10, most_rows):
        write_rows("new.csv", rows)
        own = measured(*LALITE, "predict", "model.lalite", "new.csv", "--keys", "id", "-o", "a.csv")
        plain = measured(sys.executable, "-c", PLAIN_SCRIPT, "model.joblib", "new.csv", "b.csv")
        first = [pd.read_csv(name, nrows=1000, dtype={"id": str}) for name in ("a.csv", "b.csv")]
        pd.testing.assert_frame_equal(*first, atol=1e-3)
        figures = (f"{figure:.1f}" for figure in (*own, *plain))
        print_row(f"{rows:,}", *figures, f"{own[0] / plain[0]:.2f}")


def plain_model(X):
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    prepare = make_column_transformer((OneHotEncoder(), ["colour"]), remainder=StandardScaler())
    return make_pipeline(prepare, LogisticRegression()).fit(X, (X["x0"] > X["x1"]).astype(int))


def saving():
    X, y = make_classification(1000, random_state=0)
    print_row("model", "save ms", "load ms", "skops dump ms", "skops load ms", header=True)
    cases = {
        f"forest of {n} trees": (ops.RandomForestClassifier(n_estimators=n), X, y)
        for n in (50, 500)
    }
    for words in (2000, 20000):
        cases[f"{words:,} words"] = ops.Tfidf(), [f"word{i}" for i in range(words)], None
    for name, (operator, X, y) in cases.items():
        print_row(name, *save_and_load(operator.fit(X, y)))


def save_and_load(model):
    plain = model.export_to_sklearn_pipeline()
    jobs = [
        lambda: lalite.save(model, "m.lalite"),
        lambda: lalite.load("m.lalite"),
        lambda: skops.io.dump(plain, "m.skops"),
        lambda: skops.io.load("m.skops", trusted=SKOPS_TRUSTS),
    ]
    return [f"{1000 * median_seconds(job, 1):.0f}" for job in jobs]


def reading():
    print_row("steps", "parse ms", "from_json ms", header=True)
    for steps in (100, 1000):
        text = " >> ".join(f"PCA(n_components={n + 1})" for n in range(steps))
        jobs = (lalite.parse, text), (lalite.from_json, lalite.parse(text).to_json())
        seconds = [median_seconds(lambda job=job: job[0](job[1]), 3) for job in jobs]
        print_row(steps, *(f"{1000 * each:.0f}" for each in seconds))


def commands():
    print_row("command", "seconds", header=True)
    for words, repeats in (
        (["--help"], 9),
        (["check", "PCA >> LR"], 1),
        (["tune", "wine", "--pipeline", "StandardScaler >> (LR | KNN)", "--max-evals", "20"], 1),
    ):
        command = [*LALITE, *words]
        seconds = median_seconds(
            lambda c=command: subprocess.run(c, capture_output=True, check=True), repeats
        )
        print_row(f"`lalite {words[0]}`", f"{seconds:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows, start = parser.parse_args().rows, Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for table in (commands, lambda: predicting(rows), saving, reading):
            table()
            print()
        os.chdir(start)
