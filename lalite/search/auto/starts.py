"""Configurations that are good on most tables, and the points of a space nearest to them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lalite.graph.nodes import Leaf, Node, walk
from lalite.schemas.domains import Range
from lalite.schemas.values import is_number
from lalite.space.forms import Const, Dimension, Point, Product, Space, Sum

MANY_ROWS = 10_000
VERY_MANY_ROWS = 100_000


@dataclass(frozen=True)
class Start:
    """A model's hyperparameters, and the optional steps that it would like before it."""

    model: str
    steps: tuple[str, ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict)


def starts(rows: int, classifies: bool) -> Iterator[Start]:
    """Each family's starts, the most promising first."""
    kind = "Classifier" if classifies else "Regressor"
    means, one_hot, log = ("CategoryMeans",), ("OneHotEncoder",), ("LogTarget",)
    splines = ("SplineTransformer",)

    def trees(steps: tuple[str, ...], *values: Any) -> Start:
        return Start(f"LGBM{kind}", steps, dict(zip(TREE_COLUMNS, values, strict=True)))

    def net(steps: tuple[str, ...], *values: Any) -> Start:
        return Start(f"TableNet{kind}", steps, dict(zip(NET_COLUMNS, values, strict=True)))

    def linear(steps: tuple[str, ...], penalty: float) -> Start:
        if classifies:
            return Start("LogisticRegression", steps, {"C": 1 / penalty})
        return Start("Ridge", steps, {"alpha": penalty})

    if rows < MANY_ROWS:
        yield trees(means, 16, 0.06, 10, 0.5, 0.8, 1.0, 63, False)
        yield trees(one_hot, 32, 0.06, 3, 0.95, 0.7, 0.1, 255, False)
        yield trees(one_hot, 6, 0.1, 5, 0.5, 0.8, 1.0, 63, True)
        yield trees(means + log, 32, 0.06, 5, 0.7, 0.8, 0.3, 63, False)
        yield trees(means + log, 24, 0.06, 3, 0.8, 0.8, 1.0, 63, True)
        yield trees(means + log, 5, 0.08, 10, 0.3, 0.8, 3.0, 63, False)
        yield trees(one_hot, 2, 0.2, 10, 0.5, 0.8, 1.0, 63, True)
    else:
        leaves, rate = (32, 0.09) if rows < VERY_MANY_ROWS else (96, 0.2)
        yield trees(means, leaves, rate, 20, 0.8, 1.0, 3.0, 255, False)
        yield trees(means + log, 2 * leaves, 0.08, 5, 0.8, 0.7, 1.0, 255, False)
        yield trees(one_hot, leaves, rate, 5, 0.9, 0.9, 1.0, 255, True)
        yield trees(one_hot, leaves // 4, rate, 20, 0.5, 0.8, 3.0, 255, False)
        yield trees(means + log, 4 * leaves, 0.04, 10, 0.5, 0.8, 10.0, 255, False)
    yield from (linear(splines, 1.0), linear((), 3.0), linear(splines + log, 10.0))
    yield net(splines, 64, 2, 0.004, 0.1)
    yield net((), 64, 2, 0.004, 0.1)
    yield net(splines + log, 128, 3, 0.006, 0.1)
    yield net(log, 64, 2, 0.008, 1.0)


TREE_COLUMNS = (
    "num_leaves",
    "learning_rate",
    "min_child_samples",
    "colsample_bytree",
    "subsample",
    "reg_lambda",
    "max_bin",
    "extra_trees",
)
NET_COLUMNS = ("width", "depth", "learning_rate", "weight_decay")


def nearest(space: Space, start: Start) -> Point:
    """The point with the start's model, and as many of its steps and values as the space allows."""
    return _nearest(space, start)[0]


def _nearest(space: Space, start: Start) -> tuple[Point, float]:
    """A point and its merit: the model counts most, then each step, then each value."""
    match space:
        case Const(name, Node() as option):
            names = {node.spec.name for node in walk(option) if isinstance(node, Leaf)}
            return {name: option}, 1e6 * (start.model in names) + 1e3 * len(names & {*start.steps})
        case Const(name, value, default):
            return {name: value}, value == start.values.get(name.rpartition("__")[2], default)
        case Dimension(name, domain, default):
            wanted = start.values.get(name.rpartition("__")[2], default)
            if wanted in domain:
                return {name: wanted}, 1
            if not isinstance(domain, Range):
                return {name: domain.example}, 0
            return {name: domain.nearest(wanted) if is_number(wanted) else domain.at(0.5)}, 0
        case Product(factors):
            found = [_nearest(factor, start) for factor in factors]
            point = {name: value for each, _ in found for name, value in each.items()}
            return point, sum(merit for _, merit in found)
    assert isinstance(space, Sum)
    return max((_nearest(case, start) for case in space.cases), key=lambda each: each[1])
