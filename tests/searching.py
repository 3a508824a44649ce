"""Operators whose score is a formula or whose fit misbehaves, for testing searches."""

import ctypes
import math
import os
import resource
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

import lalite
from lalite import make_operator
from lalite.schemas import Enum, Float, Int

X = np.arange(20.0).reshape(10, 2)
y = np.arange(10.0)
FOLDS = [(np.arange(5), np.arange(5, 10)), (np.arange(5, 10), np.arange(5))]


class Formula(RegressorMixin, BaseEstimator):
    """Scores 0 at x=0.3, rate=0.01, n=7 and kind="b", and less anywhere else."""

    def __init__(self, x=0.9, rate=1.0, n=1, kind="a", flag=False, pause=0.0):
        self.x, self.rate, self.n, self.kind, self.flag, self.pause = x, rate, n, kind, flag, pause

    def fit(self, X, y):
        time.sleep(self.pause)
        self.rows_, self.pid_ = len(X), os.getpid()
        return self

    def predict(self, X):
        return np.zeros(len(X))

    def score(self, X, y):
        misses = [4 * (self.x - 0.3), math.log10(self.rate / 0.01) / 2, (self.n - 7) / 8]
        return -sum(miss**2 for miss in misses) - 0.3 * (self.kind != "b") - 0.1 * self.flag


class Unruly(RegressorMixin, BaseEstimator):
    """Does what `act` says in each fit that has at least `rows` rows; otherwise scores `value`."""

    def __init__(self, act="nothing", value=1.0, rows=0, note=None):
        self.act, self.value, self.rows, self.note = act, value, rows, note

    def fit(self, X, y):
        if len(X) >= self.rows:
            if self.note:
                Path(self.note).write_text(str(os.getpid()))
            ACTS[self.act]()
        self.threads_ = os.environ.get("OMP_NUM_THREADS")
        return self

    def predict(self, X):
        return np.zeros(len(X))

    def score(self, X, y):
        return self.value


def _segfault():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.string_at(0)


def _eat_memory():
    """Takes 200 MB, and then meets the end that the kernel has for a process that takes all."""
    hoard = np.ones(25_000_000)
    os.kill(os.getpid(), signal.SIGKILL)
    return hoard


def _swallow_interrupt():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        return


ACTS = {
    "nothing": lambda: None,
    "fail": lambda: 1 / 0,
    "warn": lambda: warnings.warn("mind the gap", stacklevel=1),
    "sleep": lambda: time.sleep(3600),
    "hold the lock": lambda: ctypes.PyDLL(None).sleep(3600),
    "wait for a child": lambda: subprocess.run(["sleep", "3600"]),
    "segfault": _segfault,
    "exit": lambda: sys.exit(3),
    "eat memory": _eat_memory,
    "ask for too much": lambda: np.ones(2**55),
    "interrupt": lambda: signal.raise_signal(signal.SIGINT),
    "swallow an interrupt": _swallow_interrupt,
}


def formula(*constraints, **given):
    """`Formula`, tuned over the given domains under these constraints."""
    operator = make_operator(Formula).customize_schema(relevantToOptimizer=[])
    return operator.customize_schema(constraint=list(constraints))(**given)


def unruly(act="nothing", **given):
    return make_operator(Unruly).customize_schema(relevantToOptimizer=[])(act=act, **given)


def bowl(*constraints, **given):
    """A space with a linear, a logarithmic, an integer and a listed dimension."""
    rate = Float(1e-5, 10.0, distribution="loguniform")
    domains = {"x": Float(0.0, 1.0), "rate": rate, "n": Int(1, 20), "kind": Enum(["a", "b", "c"])}
    return formula(*constraints, **domains | given)


def search(kind, planned, **options):
    """An unfitted search of this kind, seeded and on two fixed folds."""
    return getattr(lalite, kind)(planned, **{"cv": FOLDS, "random_state": 0} | options)


def run(kind, planned, **options):
    return search(kind, planned, **options).fit(X, y)


def trials_of(fitted):
    """What two runs of one search must agree on."""
    table = fitted.summary()[["pipeline", "status", "score"]]
    return table.astype(str).fillna("none").to_numpy().tolist()


def python(code, **options):
    """A new interpreter that runs `code` and can import this module."""
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    env = os.environ | {"PYTHONPATH": path} | options.pop("env", {})
    command = (
        [sys.executable, str(code)] if isinstance(code, Path) else [sys.executable, "-c", code]
    )
    return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True, **options)


def eventually(condition, seconds=120):
    """Wait for something that another process does."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found
