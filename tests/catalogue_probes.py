"""Data notes against the real libraries: each probe changes one thing about an example's data."""

from dataclasses import replace

import numpy as np
import pandas as pd
from catalogue_conformance import Verdict, failure
from catalogue_examples import ROWS, labels
from scipy import sparse

from lalite import DataError
from lalite.algorithms.tables import dense
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.lower import lower


def _with_gaps(X):
    return np.where(np.eye(*X.shape, dtype=bool), np.nan, X)


def _with_column(X, values):
    return pd.DataFrame(X).add_prefix("x").assign(more=values)


PROBES = {
    "gaps": lambda X, y: (_with_gaps(X), y),
    "negative values": lambda X, y: (X - 1.5, y),
    "sparse": lambda X, y: (sparse.csr_matrix(X), y),
    "sparse with gaps": lambda X, y: (sparse.csr_matrix(_with_gaps(X)), y),
    "text": lambda X, y: (_with_column(X, np.resize(["a", "b", "c", "d"], ROWS)), y),
    "dates": lambda X, y: (_with_column(X, pd.date_range("2020-01-01", periods=ROWS)), y),
    "two columns": lambda X, y: (X[:, :2], y),
    "three classes": lambda X, y: (X, labels(3)),
    "text labels": lambda X, y: (X, np.array(["no", "yes"])[labels()]),
    "a negative target": lambda X, y: (X, y - 2),
}


def probed(case, titles=tuple(PROBES)):
    """For each probe, whether the steps run with no check in their way, and the checks' verdict."""
    for title in titles:
        X, y = PROBES[title](case.X, case.y)
        yield _verdict(replace(case, X=X, y=y), title)


def _verdict(case, title):
    pipeline = case.pipeline.freeze_trainable()
    error = failure(_run_unchecked, pipeline, Batch.of(case.X, case.y))
    try:
        pipeline.validate_schema(case.X, case.y)
    except DataError as refusal:
        return Verdict(f"{pipeline} on {title}", error, refusal.message)
    return Verdict(f"{pipeline} on {title}", error)


def _run_unchecked(pipeline, batch):
    fitted = lower(pipeline.node).fit(batch)
    if fitted.offers("predict"):
        fitted.respond("predict", batch)
    elif fitted.offers("transform"):
        fitted.transform(batch)


def broken_promises(gives, before, after):
    """What a transformer's `gives` notes say that is untrue of this input and output."""
    facts_before, facts_after = _facts(before), _facts(after)
    for key, fact in facts_after.items():
        promised = facts_before[key] if gives.get(key) == "same" else gives.get(key)
        # "Negative" is a warning that some data makes true; its absence is the promise.
        if isinstance(promised, bool) and fact != promised and (fact or key != "negative"):
            yield f"{key} is {fact}"
    growth = after.shape[1] - before.shape[1]
    if {"same": growth != 0, "fewer": growth > 0, "more": growth < 0}.get(
        str(gives.get("columns"))
    ):
        yield f"{before.shape[1]} columns became {after.shape[1]}"


def _facts(X):
    values = np.asarray(dense(X), dtype=float)
    negative = bool((values < 0).any())
    return {
        "gaps": bool(np.isnan(values).any()),
        "negative": negative,
        "sparse": sparse.issparse(X),
    }
