"""One configuration, and what came of trying it."""

import math
from dataclasses import dataclass

from lalite.graph.nodes import Node
from lalite.space.forms import Point


@dataclass(frozen=True)
class Outcome:
    """`status` is ok, pruned, failed, timeout or crashed. Only ok and pruned have a score."""

    status: str
    score: float = math.nan
    fold_scores: tuple[float, ...] = ()
    seconds: float = 0.0
    error: str | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trial:
    """A point of the space, the seeded tree that it stands for, and its outcome."""

    point: Point
    node: Node
    outcome: Outcome
