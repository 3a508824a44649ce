"""One configuration, and what came of trying it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lalite.graph.nodes import Node
from lalite.space.forms import Point

STATUSES = ("ok", "pruned", "failed", "timeout", "crashed")


@dataclass(frozen=True, slots=True)
class Outcome:
    """`status` is one of `STATUSES`. Only ok and pruned have a score."""

    status: str
    score: float = math.nan
    fold_scores: tuple[float, ...] = ()
    seconds: float = 0.0
    error: str | None = None
    warnings: tuple[str, ...] = ()
    fit_seconds: float = 0.0
    """What one fold's fit costs when nothing is shared with other trials."""
    predict_seconds: float = 0.0
    """What predicting and scoring one fold costs."""
    metrics: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """With several metrics, the fold scores of each."""
    evidence: tuple[np.ndarray, ...] = field(default=(), repr=False, compare=False)
    """For each fold, what racing pairs a later trial against. A finished search keeps none."""
    payload: Any = field(default=None, repr=False, compare=False)
    """Whatever else an evaluator hands to its strategy. It is neither kept nor journaled."""


@dataclass(frozen=True, slots=True)
class Trial:
    """A point of the space, the seeded tree that it stands for, and its outcome."""

    point: Point
    node: Node
    outcome: Outcome
    number: int = 0
    rows: int | None = None
    """The size of the subsample that it ran on, if it ran on one."""
    elapsed: float = 0.0
    """Seconds of searching when the trial ended, earlier runs of its journal included."""
