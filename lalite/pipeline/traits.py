"""What a tree can do, told before any fit."""

from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from itertools import islice

from sklearn.base import BaseEstimator
from sklearn.utils import Tags, TransformerTags, get_tags

from lalite.graph.nodes import Choice, Frozen, Leaf, Node, Seq, Union, edge_leaves, walk
from lalite.pipeline.run.lower import flat_steps, is_no_op
from lalite.pipeline.run.step import needs, prototype

TRANSFORMING = ("transform", "fit_transform")


def may_offer(node: Node, method: str) -> bool:
    """Whether the last step, or some option for it, has a method."""
    match node:
        case Frozen(fit=fit):
            return bool(fit.offers(method))
        case Union():
            return method in TRANSFORMING
        case Seq(parts=parts) if method == "inverse_transform":
            return all(may_offer(part, method) for part in parts)
        case Seq():
            return any(may_offer(part, method) for part in _answering(node, method))
        case Leaf():
            names = TRANSFORMING if method == "fit_transform" else [method]
            resamples = node.spec.role == "resampler" and method in TRANSFORMING
            return resamples or any(hasattr(prototype(node), name) for name in names)
    return any(may_offer(option, method) for option in node.inner)


def _answering(node: Node, method: str) -> Iterator[Node]:
    """The last step, then each predictor whose answer the steps after it may pass on."""
    *leading, last = flat_steps(node)
    yield last
    for part in reversed(leading):
        if not _may_pass_on(last, method):
            return
        if may_offer(part, "predict"):
            yield part
        last = part


def _may_pass_on(node: Node, method: str) -> bool:
    if isinstance(node, Leaf):
        return is_no_op(node) or method in node.spec.overlay.get("passesOn", ())
    passing = (_may_pass_on(part, method) for part in node.inner)
    return any(passing) if isinstance(node, Choice) else isinstance(node, Seq) and all(passing)


def leaf_tags(leaf: Leaf) -> Tags:
    """An estimator's tags; plain ones for a class that has none, or cannot tell them yet."""
    estimator = prototype(leaf)
    try:
        return get_tags(estimator)
    except (AttributeError, TypeError):
        tags = get_tags(BaseEstimator())
        tags.estimator_type = getattr(estimator, "_estimator_type", None)
        return tags


def tags_of(node: Node) -> Tags:
    """scikit-learn's tags for a tree: its input is its first step's, and the rest its last's."""
    return deepcopy(_tags_of(node))


@lru_cache(maxsize=256)
def _tags_of(node: Node) -> Tags:
    ends = _answering(node.body if isinstance(node, Frozen) else node, "predict")
    lasts = [leaf_tags(leaf) for end in ends for leaf in edge_leaves(end, -1)]
    tags = deepcopy(next((each for each in lasts if each.estimator_type), lasts[0]))
    if may_offer(node, "transform") and not may_offer(node, "predict"):
        tags.transformer_tags = tags.transformer_tags or TransformerTags()
        tags.estimator_type = tags.classifier_tags = tags.regressor_tags = None
    tags.input_tags = deepcopy(leaf_tags(next(edge_leaves(node, 0))).input_tags)
    leaves = [each for each in islice(walk(node), 100) if isinstance(each, Leaf)]
    # A step that takes only dense input is given a dense copy.
    tags.input_tags.sparse = all(needs(leaf).form == "table" for leaf in leaves)
    tags.input_tags.allow_nan &= isinstance(node, Leaf) or any(
        leaf.spec.overlay.get("data", {}).get("gives", {}).get("gaps") is False for leaf in leaves
    )
    tags.requires_fit, tags.array_api_support = True, False
    return tags


def is_classifier(node: Node) -> bool:
    """Whether the tree ends in a classifier."""
    return bool(_tags_of(node).estimator_type == "classifier")
