"""Checking data against a tree. An estimator's tags fill in what its schema file leaves out."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

from sklearn.utils import get_tags

from lalite.graph.nodes import Leaf, Node, pinned, walk
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import Fold
from lalite.pipeline.run.step import prototype, takes_weights
from lalite.schemas.data.inference import type_of
from lalite.schemas.data.types import DataType
from lalite.schemas.datatypes import needs_of
from lalite.schemas.values import Json
from lalite.space.forms import Space
from lalite.space.shaped import compile_for, require_fitting

TARGET_BY_TYPE = {"classifier": "classes", "regressor": "numbers"}


@lru_cache(maxsize=1024)
def notes_of(leaf: Leaf, methods: tuple[str, ...] = ()) -> Json:
    """A leaf's data notes. With `methods`, also whether it `answers` one of them."""
    stated = leaf.spec.overlay.get("data", {})
    notes = _told_by_tags(leaf) | stated
    notes |= {"sparse": needs_of(stated, prototype(leaf)).sparse, "weights": takes_weights(leaf)}
    notes["weights"] |= leaf.spec.role != "predictor" and bool(leaf.spec.overlay.get("stateless"))
    if leaf.spec.role == "decision":
        return notes | {"weights": True}
    return notes | _answering(leaf, notes, methods)


def _told_by_tags(leaf: Leaf) -> Json:
    """Only scikit-learn's own tags are believed: other classes inherit strict ones unawares."""
    if not leaf.spec.path.startswith("sklearn.") or leaf.inner:
        return {"form": "any" if leaf.inner or not leaf.spec.overlay else "table"}
    try:
        tags = get_tags(prototype(leaf))
    except (AttributeError, TypeError):
        return {"form": "any"}
    takes = tags.input_tags
    notes = {"target": TARGET_BY_TYPE.get(tags.estimator_type)}
    if tags.no_validation or not takes.two_d_array or takes.pairwise:
        return notes | {"form": "any"}
    kinds = {} if takes.string or takes.categorical else {"kinds": ["number"]}
    return notes | kinds | {"gaps": takes.allow_nan, "negative": not takes.positive_only}


def _answering(leaf: Leaf, notes: Json, methods: tuple[str, ...]) -> Json:
    """`probabilities` is turned into `answers`, in the notes and in each of their `when`s."""

    def answers(stated: bool | None) -> bool:
        offered = {method: hasattr(prototype(leaf), method) for method in methods}
        if stated is not None and "predict_proba" in offered:
            offered["predict_proba"] = stated
        return not methods or any(offered.values())

    whens = [
        when | ({"answers": answers(when["probabilities"])} if "probabilities" in when else {})
        for when in notes.get("when", ())
    ]
    return {"answers": answers(notes.get("probabilities")), "when": whens}


def type_for(node: Node, batch: Batch, folds: Sequence[Fold] = ()) -> DataType:
    """The batch's type. Distinct values are slow to count, so only if a width depends on them."""
    encodes, is_bounded = _interests(node)
    training = [train for train, _ in folds]
    count_values = encodes and (is_bounded or bool(folds))
    return type_of(batch.X, batch.y, batch.weight is not None, training, count_values)


@lru_cache(maxsize=256)
def _interests(node: Node) -> tuple[bool, bool]:
    notes = [each.spec.overlay.get("data", {}) for each in walk(node) if isinstance(each, Leaf)]
    widths = [each.get("gives", {}).get("columns") for each in notes]
    bounds = [b for each in notes for bounds in each.get("atMost", {}).values() for b in bounds]
    return "categories" in widths, any(bound.startswith("columns") for bound in bounds)


def require_suited(node: Node, batch: Batch, tuned: bool = False, is_training: bool = True) -> None:
    """Refuse data that a step cannot take: as the tree stands, or however it is `tuned`."""
    data = type_for(node, batch)
    _require_suited(node, data if is_training else data.as_new_rows(), tuned)


@lru_cache(maxsize=256)
def _require_suited(node: Node, data: DataType, tuned: bool) -> None:
    require_fitting(node if tuned else pinned(node), data, notes_of)


def space_for(planned: Node, data: DataType, scoring: Any) -> tuple[Space, list[str]]:
    """What can be fitted on the data and scored, and why the rest was dropped."""
    methods = tuple(_methods_for(scoring))
    return compile_for(planned, data, partial(notes_of, methods=methods))


def _methods_for(scoring: Any) -> Sequence[str]:
    """The methods of which a scorer needs one; none if it is unknown, or any predictor will do."""
    if isinstance(scoring, dict | list | tuple | set):
        each = map(_methods_for, scoring.values() if isinstance(scoring, dict) else scoring)
        return min(filter(None, each), key=len, default=())
    if isinstance(scoring, str):
        from lalite.metrics.scorers import get_scorer

        scoring = get_scorer(scoring)
    methods = getattr(scoring, "_response_method", "predict")
    methods = [methods] if isinstance(methods, str) else methods
    return () if "predict" in methods else methods
