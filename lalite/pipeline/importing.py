"""From scikit-learn's objects to trees."""

from copy import deepcopy
from typing import Any

from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from lalite.errors import UsageError
from lalite.graph.combine import combine
from lalite.graph.nodes import Frozen, Group, Leaf, Node, Seq, Union, map_nodes
from lalite.graph.paths import numbered, steps
from lalite.pipeline.estimator import Estimator
from lalite.pipeline.run.groups import Fork
from lalite.pipeline.run.lower import assemble, lower
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step
from lalite.schemas.catalogue import catalogue, path_of, spec_of
from lalite.schemas.extract import signature_of
from lalite.schemas.values import tagged
from lalite.schemas.wording import shortened

PIPELINES = ("sklearn.pipeline.Pipeline", "imblearn.pipeline.Pipeline")


def is_estimator(value: Any) -> bool:
    """Whether this is an estimator, not its class."""
    return not isinstance(value, type) and hasattr(value, "fit") and hasattr(value, "get_params")


def as_nodes(value: Any) -> Any:
    """A value with each operator and estimator that it is or lists replaced by its tree."""
    if isinstance(value, Estimator) or is_estimator(value):
        return node_of(value)
    if type(value) in (list, tuple):
        items = [as_nodes(item) for item in value]
        if any(new is not old for new, old in zip(items, value, strict=True)):
            return type(value)(items)
    return value


def owned(value: Any) -> Any:
    """A value that the caller can no longer change."""
    is_container = isinstance(value, list | dict | set) or hasattr(type(value), "__array__")
    holds_nodes = map_nodes(value, lambda node: None) is not value
    return deepcopy(value) if is_container and not holds_nodes else value


def node_of(operand: Any) -> Node:
    """The tree of an operator, or of a plain estimator, which is then not tuned."""
    if isinstance(operand, Estimator):
        return operand.node
    if isinstance(operand, type) and hasattr(operand, "fit"):
        name = operand.__name__
        raise UsageError(
            f"{name} is a plain class, not an operator.\n"
            f"Fix: write {name}() to use it as it is, or make_operator({name}) to tune it."
        )
    if not hasattr(operand, "fit"):
        raise UsageError(
            f"{shortened(operand)} is neither an operator nor an estimator.\n"
            "Fix: combine operators from lalite.ops; NoOp stands for 'no step'."
        )
    return imported(operand, fitted=False)[0]


def is_fitted(estimator: Any) -> bool:
    """Whether a scikit-learn estimator has been fitted."""
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def imported(estimator: Any, fitted: bool) -> tuple[Node, Runner | None]:
    """An estimator's tree and, if `fitted`, a runner around a copy of its fit."""
    if estimator is None or isinstance(estimator, str):
        return _bundled("NoOp", fitted)
    if isinstance(estimator, Estimator):
        return estimator.node, estimator.trained_model("be imported").runner if fitted else None
    path = path_of(type(estimator))
    if path in PIPELINES:
        return _group(Seq, estimator.steps, fitted)
    if path == "sklearn.pipeline.FeatureUnion" and not estimator.transformer_weights:
        kept = [(name, each) for name, each in estimator.transformer_list if each != "drop"]
        return _in_a_row([_group(Union, kept, fitted), _bundled("ConcatFeatures", fitted)])
    if path == "sklearn.frozen.FrozenEstimator":
        node, runner = imported(estimator.estimator, fitted=True)
        return Frozen(node, runner), lower(Frozen(node, runner))
    leaf = Leaf(spec_of(type(estimator)), _changed_params(estimator), pinned=True)
    return leaf, _holding(leaf, deepcopy(estimator)) if fitted else None


def _changed_params(estimator: Any) -> dict[str, Any]:
    """The values that differ from the class's defaults, or from lalite's."""
    spec, defaults = spec_of(type(estimator)), signature_of(type(estimator)).defaults
    if hasattr(estimator, "get_params"):
        values = estimator.get_params(deep=False)
    else:
        values = {name: getattr(estimator, name) for name in spec.hyperparams.properties}
    known = spec.hyperparams

    def differs(name: str, value: Any) -> bool:
        if name not in defaults or tagged(value) != tagged(defaults[name]):
            return not known.is_default(name, value)
        is_other = name in known.stated and not known.is_default(name, value)
        return is_other and known.checks[name].accepts(value)

    return {name: owned(as_nodes(value)) for name, value in values.items() if differs(name, value)}


def _holding(leaf: Leaf, estimator: Any) -> Runner:
    step = lower(leaf)
    assert isinstance(step, Step)
    return step.fitted(estimator, getattr(estimator, "feature_names_in_", None))


def _bundled(name: str, fitted: bool) -> tuple[Node, Runner | None]:
    leaf = Leaf(catalogue()[name])
    return leaf, _holding(leaf, leaf.spec.cls()) if fitted else None


def _group(kind: type[Group], named: Any, fitted: bool) -> tuple[Node, Runner | None]:
    nodes, runners = zip(*(imported(each, fitted) for _, each in named), strict=True)
    usual = numbered([type(each).__name__.lower() for _, each in named])
    if [name for name, _ in named] != usual:
        nodes = tuple(node.named(name) for node, (name, _) in zip(nodes, named, strict=True))
    if kind is Seq:
        return _in_a_row(list(zip(nodes, runners, strict=True)))
    union = Union(nodes)
    return union, Fork(tuple(steps(union)), runners) if fitted else None


def _in_a_row(pairs: list[tuple[Node, Runner | None]]) -> tuple[Node, Runner | None]:
    runners = [part for _, runner in pairs if runner for part in runner.parts()]
    return combine(Seq, [node for node, _ in pairs]), assemble(runners) if runners else None
