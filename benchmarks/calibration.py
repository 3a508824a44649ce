"""Calibration and the steps around it: quality on public tables, and speed beside scikit-learn.

python benchmarks/calibration.py [quality] [parity] [speed] [--tiny]
"""

import argparse
import tempfile
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from common import load_table, print_row, tables
from scipy.special import expit
from sklearn import calibration, compose, linear_model, naive_bayes, pipeline, preprocessing, svm
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV

from lalite import GridSearch, ops
from lalite.metrics import brier_score

CALIBRATORS = ops.Platt | ops.Isotonic | ops.AVA | ops.Temperature
METHODS = {"Platt": "sigmoid", "Isotonic": "isotonic", "Temperature": "temperature"}


def quality(tiny):
    """Hold-out Brier scores before and after the calibrator that cross-validation picks."""
    numbers = ops.Project(columns={"type": "number"}) >> ops.SimpleImputer >> ops.StandardScaler
    labels = ops.Project(columns={"type": "string"}) >> ops.OneHotEncoder(sparse_output=False)
    classifiers = {
        "naive Bayes": ops.GaussianNB(),
        "SVC": ops.SVC(),
        "forest": ops.RandomForestClassifier(n_estimators=50, random_state=0),
        "boosting": ops.LGBMClassifier(random_state=0),
    }
    print_row("table", "classifier", "Brier alone", "calibrated", "by", "seconds", header=True)
    for name in tables("classification")[-1:] if tiny else tables("classification"):
        X, X_test, y, y_test = load_table(name)
        for label, classifier in classifiers.items():
            alone = (numbers & labels) >> ops.Concat >> classifier
            planned, started = (alone >> CALIBRATORS).freeze_trainable(), time.perf_counter()
            search = GridSearch(
                planned, scoring="neg_brier_score", cv=3, random_state=0, progress=False
            )
            best = search.fit(X, y).best_estimator_
            seconds = time.perf_counter() - started
            before = "no probabilities"
            if hasattr(alone, "predict_proba"):
                before = f"{brier_score(y_test, alone.fit(X, y).predict_proba(X_test)):.4f}"
            after = f"{brier_score(y_test, best.predict_proba(X_test)):.4f}"
            print_row(name, label, before, after, str(best[-1]).partition("(")[0], f"{seconds:.1f}")


def least_seconds(jobs, repeats):
    """Each job's best time. They take turns, so that a busy spell slows all alike."""
    times = np.full((repeats, len(jobs)), np.nan)
    for repeat, position in np.ndindex(times.shape):
        started = time.perf_counter()
        jobs[position]()
        times[repeat, position] = time.perf_counter() - started
    return times.min(axis=0)


def parity(tiny):
    """Agreement with `CalibratedClassifierCV(ensemble=False)` on the same folds, and fit times."""
    cases = [
        (naive_bayes.GaussianNB(), 10_000),
        (linear_model.LogisticRegression(), 10_000),
        (svm.SVC(), 1_500),
    ]
    header = "classifier", "classes", "calibrator", "largest difference", "ms", "scikit-learn ms"
    print_row(*header, "speed-up", header=True)
    for classifier, rows in cases:
        for classes in (2, 4):
            X, y = make_classification(
                200 if tiny else rows, n_informative=6, n_classes=classes, random_state=0
            )
            for name in ("Platt", "Isotonic"):
                cv = StratifiedKFold(5)
                ours = classifier >> getattr(ops, name)(cv=cv)
                theirs = calibration.CalibratedClassifierCV(
                    classifier, method=METHODS[name], cv=cv, ensemble=False
                )
                own, peer = least_seconds(
                    [partial(m.fit, X, y) for m in (ours, theirs)], 1 if tiny else 5
                )
                gap = abs(ours.predict_proba(X) - theirs.predict_proba(X)).max()
                times = f"{own * 1e3:.1f}", f"{peer * 1e3:.1f}", f"{peer / own:.2f}x"
                print_row(type(classifier).__name__, classes, name, f"{gap:.0e}", *times)


class Margin(ClassifierMixin, BaseEstimator):
    """Lets scikit-learn's wrappers work on a column of scores."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return X[:, 0]

    def predict(self, X):
        return (X[:, 0] > 0).astype(int)


def on_scores(rows):
    """Each step's name, then our job and the peer's: to fit it, and answer for every row."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 1)) * 3
    y = (random.random(rows) < expit(X[:, 0] / 2)).astype(int)
    frozen, everything = FrozenEstimator(Margin().fit(X, y)), [(np.arange(rows),) * 2]
    peers = {
        name: calibration.CalibratedClassifierCV(frozen, method=method, cv=everything)
        for name, method in METHODS.items()
    }
    peers["Threshold"] = TunedThresholdClassifierCV(frozen, scoring="f1", cv="prefit", refit=False)
    for name in ("Platt", "Isotonic", "AVA", "Temperature", "Threshold", "Abstain"):
        yield name, predicting(getattr(ops, name)(), X, y), predicting(peers.get(name), X, y)


def predicting(model, X, y):
    return None if model is None else lambda: model.fit(X, y).predict(X)


def on_features(rows):
    """The same for the feature, target and training steps."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 10))
    y, classes = np.exp(X[:, 0] + 0.1 * random.normal(size=rows)), (X[:, 0] > 0).astype(int)
    times = pd.DataFrame({"at": pd.to_datetime(random.integers(0, 2 * 10**9, rows), unit="s")})
    texts = times.astype(str)
    crossed = pipeline.make_pipeline(
        preprocessing.KBinsDiscretizer(10, encode="ordinal", subsample=None),
        preprocessing.FunctionTransformer(lambda codes: codes @ [[10], [1]]),
        preprocessing.OneHotEncoder(),
    )
    yield (
        "FeatureCross",
        partial(ops.FeatureCross().fit_transform, X[:, :2]),
        partial(crossed.fit_transform, X[:, :2]),
    )
    yield "DateParts, dates", partial(ops.DateParts().fit_transform, times), None
    yield "DateParts, text", partial(ops.DateParts().fit_transform, texts), None
    yield "GaussianNoise", partial(ops.GaussianNoise().fit_transform, X, y), None
    retargeted = partial(compose.TransformedTargetRegressor, linear_model.Ridge())
    peers = {
        "LogTarget": retargeted(func=np.log, inverse_func=np.exp),
        "BoxCoxTarget": retargeted(transformer=preprocessing.PowerTransformer("box-cox")),
    }
    for name, peer in peers.items():
        yield (
            f"{name} >> Ridge",
            predicting(getattr(ops, name) >> ops.Ridge, X, y),
            predicting(peer, X, y),
        )

    def checkpointed():
        with tempfile.TemporaryDirectory() as folder:
            ops.Checkpointed(ops.SGDClassifier(), folder).fit(X, classes)

    def bare_loop():
        model = linear_model.SGDClassifier()
        for batch in np.array_split(random.permutation(rows), max(rows // 1000, 1)):
            model.partial_fit(X[batch], classes[batch], classes=[0, 1])

    yield "Checkpointed, 10 saves (beside a bare partial_fit loop)", checkpointed, bare_loop


def speed(tiny):
    """Each operator at two sizes, beside the nearest thing in scikit-learn."""
    sizes = (200, 2_000) if tiny else (10_000, 1_000_000)
    header = [f"{who}, {rows:,} rows" for rows in sizes for who in ("ms", "scikit-learn ms")]
    print_row("operator", *header, header=True)
    cells = {}
    for rows, repeats in zip(sizes, (5, 1), strict=True):
        for name, *jobs in (*on_scores(rows), *on_features(rows)):
            seconds = least_seconds([job for job in jobs if job], repeats)
            cells.setdefault(name, []).extend([*(f"{s * 1e3:.1f}" for s in seconds), "–"][:2])
    for name, row in cells.items():
        print_row(name, *row)


def main():
    parts = {part.__name__: part for part in (quality, parity, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--tiny", action="store_true", help="only show that it runs")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts or parts:
        parts[name](arguments.tiny)
        print()


if __name__ == "__main__":
    main()
