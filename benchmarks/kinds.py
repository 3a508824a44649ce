"""Tables, text, images and signals through one search, each beside a plain baseline.

    python benchmarks/kinds.py [--full | --tiny] [trees] [car] [embedding] [rows]

The images are Fashion-MNIST, by Xiao, Rasul and Vollgraf of Zalando Research (MIT licence), from
Debian's package dataset-fashion-mnist. notebooks/sample_data.py credits the other data.
"""

import argparse
import gzip
import re
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_row
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GroupShuffleSplit,
    StratifiedKFold,
    cross_val_score,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from lalite import Hyperopt, ops
from lalite.algorithms.neural.memo import EMBEDDINGS
from lalite.ops import BERT, J48, KNN, LR, MLP, PAC, SVC, ArulesCBA, ResNet50, Tfidf

sys.path.append(str(Path(__file__).parents[1] / "notebooks"))
import sample_data

FASHION = Path("/usr/share/datasets/fashion-mnist")
FIELDS = "rows", "embedded", "reviews", "tokens", "images", "side", "trials"
SIZES = {
    "tiny": (2_000, 20, 40, 16, 80, 32, 2),
    "default": (100_000, 200, 2_000, 64, 600, 96, 15),
    "full": (100_000, 2_000, 8_000, 256, 4_000, 224, 50),
}
TABLE = J48 | ArulesCBA | ops.OneHotEncoder >> (LR | KNN)


def timed(job, *arguments, **options):
    started = time.perf_counter()
    return job(*arguments, **options), time.perf_counter() - started


def failures(search):
    return int((~search.summary().status.isin(["ok", "pruned"])).sum())


def tree_tables(rows):
    """Each table as J48 takes it, as scikit-learn's tree does, and its classes."""
    random = np.random.default_rng(0)
    X, y = make_classification(rows, 20, n_informative=10, random_state=0)
    yield "20 numbers", X, X, y
    X = np.where(random.random(X.shape) < 0.05, np.nan, X)
    yield "20 numbers, 5% missing", X, X, y
    X, y = make_classification(rows, 10, n_informative=5, n_classes=5, flip_y=0.2, random_state=0)
    yield "10 numbers, 5 classes, noisy", X, X, y
    X, y = sample_data.car()
    drawn = random.integers(len(X), size=rows)
    X, y = X.iloc[drawn], y.to_numpy()[drawn]
    y = np.where(random.random(rows) < 0.1, random.permutation(y), y)
    yield "6 categories (Car, redrawn), noisy", X, pd.get_dummies(X), y


def trees(size):
    columns = "J48, a tenth of the rows (s)", "J48 (s)", "scikit-learn (s)", "Ratio"
    print_row(f"Fitting {size['rows']:,} rows", *columns, header=True)
    for name, X, encoded, y in tree_tables(size["rows"]):
        tenth = timed(J48().fit, X[: len(y) // 10], y[: len(y) // 10])[1]
        ours = timed(J48().fit, X, y)[1]
        theirs = timed(DecisionTreeClassifier(random_state=0).fit, encoded, y)[1]
        print_row(name, *(f"{figure:.2f}" for figure in (tenth, ours, theirs, ours / theirs)))


def car(size):
    X, y = sample_data.car()
    folds, fresh = (StratifiedKFold(10, shuffle=True, random_state=seed) for seed in (0, 1))
    search = Hyperopt(TABLE, max_evals=50, cv=folds, random_state=0).fit(X, y)
    print_row("Car, ten folds", "Accuracy", "On ten other folds", header=True)
    for name, model in [
        ("J48", J48()),
        (f"Tuned: `{search.best_estimator_}`", search.best_estimator_),
    ]:
        print_row(
            name, *(f"{cross_val_score(model, X, y, cv=cv).mean():.1%}" for cv in (folds, fresh))
        )


def embedding(size):
    X, y = sample_data.reviews(size["embedded"])
    BERT().fit_transform(["Load the model first."])
    EMBEDDINGS.clear()
    once = timed(BERT().fit_transform, X)[1]
    EMBEDDINGS.clear()
    search = Hyperopt(BERT >> (LR | KNN), max_evals=30, cv=5, random_state=0)
    searching = timed(search.fit, X, y)[1]
    print_row("Reviews", "Embedding once (s)", "30 trials, 5 folds (s)", "Ratio", header=True)
    print_row(len(X), f"{once:.1f}", f"{searching:.1f}", f"{searching / once:.2f}")


def fashion(count):
    def read(name, header):
        return np.frombuffer(
            gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header
        )

    images = read("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    return images[:count], read("t10k-labels-idx1-ubyte.gz", 8)[:count]


def plain(*steps):
    return make_pipeline(*steps, LogisticRegression(max_iter=1000))


def tasks(size):
    """Each task's name, data, planned pipeline, and baseline with its name."""
    yield "Car", sample_data.car(), TABLE, "one-hot", plain(OneHotEncoder())

    words = Tfidf(max_features=5_000, stop_words="english")
    texts = (BERT(max_length=size["tokens"]) | words) >> (LR | MLP(max_iter=20) | KNN | SVC | PAC)
    reviews = sample_data.reviews(size["reviews"])
    name = f"IMDB reviews (BERT reads {size['tokens']} tokens)"
    yield name, reviews, texts, "word counts", plain(CountVectorizer())

    clothes, resnet = fashion(size["images"]), ResNet50(image_size=size["side"])
    flat = plain(FunctionTransformer(lambda images: images.reshape(len(images), -1) / 255))
    yield "Fashion-MNIST, features", clothes, resnet >> LR(solver="lbfgs"), "pixels", flat
    yield "Fashion-MNIST, own head", clothes, resnet, "pixels", flat

    windows = ops.WindowTransformer >> (KNN | ops.XGBoost | LR) >> ops.Voting
    moments = FunctionTransformer(lambda X: [[*each.mean(1), *each.std(1)] for each in X])
    baseline = "means and deviations", plain(moments, StandardScaler())
    yield "Exercises, by person", sample_data.exercises(), windows, *baseline

    network = ops.StandardScaler >> ops.TorchMLP
    yield "Digits", load_digits(return_X_y=True), network, "scaled pixels", plain(StandardScaler())


def held_out(X, y, groups=None):
    """X_train, X_test, y_train, y_test, and the training rows' groups."""
    if groups is None:
        return *train_test_split(X, y, test_size=0.25, random_state=0, stratify=y), None
    train, test = next(GroupShuffleSplit(test_size=0.3, random_state=0).split(X, y, groups))
    return [X[i] for i in train], [X[i] for i in test], y[train], y[test], groups[train]


def rows(size):
    columns = "Training / hold-out rows", "Tuned", "Logistic baseline", "Failed trials", "Seconds"
    print_row(f"Accuracy after {size['trials']} trials", *columns, "Winner", header=True)
    for name, data, planned, features, baseline in tasks(size):
        X_train, X_test, y_train, y_test, groups = held_out(*data)
        search = Hyperopt(planned, max_evals=size["trials"], cv=3, random_state=0)
        seconds = timed(search.fit, X_train, y_train, groups=groups)[1]
        print_row(
            name,
            f"{len(y_train)} / {len(y_test)}",
            f"{search.score(X_test, y_test):.1%}",
            f"{clone(baseline).fit(X_train, y_train).score(X_test, y_test):.1%} ({features})",
            failures(search),
            f"{seconds:.0f}",
            " >> ".join(re.findall(r"(?:^|>> )(\w+)", repr(search.best_estimator_))),
        )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (trees, car, embedding, rows)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(jobs), help=f"any of {', '.join(jobs)}")
    for option in ("tiny", "full"):
        parser.add_argument(f"--{option}", dest="size", action="store_const", const=option)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for job in arguments.jobs:
        jobs[job](dict(zip(FIELDS, SIZES[arguments.size or "default"], strict=True)))
        print()
