"""From trees to scikit-learn's objects."""

from copy import deepcopy
from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from lalite.algorithms.tables import dense, one_column
from lalite.graph.nodes import Frozen, Leaf, Node, Seq, Union
from lalite.graph.paths import kind_name, steps
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.groups import Kept, joined
from lalite.pipeline.run.lower import fitted_steps, flat_steps, lower
from lalite.pipeline.run.model import Model
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Skipped, Step, build, needs
from lalite.space.validate import require_trainable


def export(node: Node, model: Model | None) -> Pipeline:
    """A `Pipeline` that gives the same answers. It shares nothing with the operator."""
    require_trainable(node)
    exported = _Exporter().alone(node, model.runner if model else None, is_last=True)
    return exported if isinstance(exported, Pipeline) else _pipeline(Seq((node,)), [exported])


def _pipeline(node: Node, estimators: list[Any]) -> Pipeline:
    return Pipeline(list(zip(steps(node), estimators, strict=True)))


def _has_counterpart(node: Node, is_last: bool) -> bool:
    """Whether a plain `Pipeline` would run these steps as lalite does."""
    flat = list(flat_steps(node))
    for index, step in enumerate(flat, start=1):
        final = ("predictor",) * (is_last and index == len(flat))
        if isinstance(step, Leaf) and step.spec.role not in ("transformer", "join", *final):
            return False
    return True


class _Exporter:
    """Follows whether the data may be sparse, since scikit-learn makes no dense copies."""

    def __init__(self) -> None:
        self._may_be_sparse = False

    def alone(self, node: Node, fitted: Runner | None, is_last: bool) -> Any:
        """A node that is no step of a sequence, with whatever must be done before it."""
        name = kind_name(node)
        before = self._preparation(name, node) if isinstance(node, Leaf) else []
        exported = self.node(node, fitted, is_last)
        return Pipeline([*before, (name, exported)]) if before else exported

    def node(self, node: Node, fitted: Runner | None, is_last: bool) -> Any:
        if not _has_counterpart(node, is_last):
            return _as_operator(node, fitted, is_last)
        if isinstance(node, Frozen):
            return FrozenEstimator(self.node(node.body, node.fit, is_last))
        if isinstance(node, Leaf):
            return self._leaf(node, fitted.fitted if isinstance(fitted, Kept) else fitted)
        runners = fitted_steps(node, fitted) if fitted else [None] * len(node.inner)
        parts = list(zip(steps(node).items(), runners, strict=True))
        if isinstance(node, Union):
            return self._union(parts)
        exported: list[tuple[str, Any]] = []
        for index, ((name, step), runner) in enumerate(parts, start=1):
            if isinstance(step, Leaf) and step.spec.joins:
                continue  # a FeatureUnion joins by itself
            if isinstance(step, Leaf):
                exported += self._preparation(name, step)
            exported.append((name, self.node(step, runner, is_last and index == len(parts))))
        return Pipeline(exported or [("concatfeatures", "passthrough")])

    def _union(self, parts: list[Any]) -> FeatureUnion:
        before, after, branches = self._may_be_sparse, False, []
        for (name, step), runner in parts:
            self._may_be_sparse = before
            branches.append((name, self.alone(step, runner, is_last=False)))
            after |= self._may_be_sparse
        self._may_be_sparse = after
        return FeatureUnion(branches)

    def _preparation(self, name: str, leaf: Leaf) -> list[Any]:
        """The steps that do what lalite does unasked: pick a column of text, or make a copy."""
        need = needs(leaf)
        if need.form == "text":
            return [(f"column-for-{name}", FunctionTransformer(one_column))]
        if self._may_be_sparse and not need.sparse:
            self._may_be_sparse = False
            copy = FunctionTransformer(dense, accept_sparse=True, feature_names_out="one-to-one")
            return [(f"dense-for-{name}", copy)]
        return []

    def _leaf(self, leaf: Leaf, fitted: Runner | None) -> Any:
        self._may_be_sparse |= (
            leaf.spec.overlay.get("data", {}).get("gives", {}).get("sparse") is True
        )
        if isinstance(fitted, Skipped):
            return "passthrough"
        return deepcopy(fitted.estimator) if isinstance(fitted, Step) else build(leaf)


def _as_operator(node: Node, fitted: Runner | None, is_last: bool) -> Any:
    """Calibrators, resamplers and the like stay one lalite step inside the `Pipeline`."""
    model = Model.of_part(deepcopy(fitted)) if fitted else None
    return Operator.of(node, model) if is_last else Transforming(Operator.of(node, model))


class Transforming(TransformerMixin, BaseEstimator):
    """An operator in mid-pipeline: a predictor passes on its out-of-fold scores."""

    def __init__(self, operator: Operator) -> None:
        self.operator = operator

    def fit(self, X: Any, y: Any = None) -> "Transforming":
        """Train the operator."""
        self.operator.fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Train the operator, and give what the next step is trained on."""
        batch = Batch.of(X, y)
        runner, output = lower(self.operator.node).fit_transform(batch)
        self.operator = Operator.of(self.operator.node, Model.trained_on(runner, batch))
        return joined(output).X

    def transform(self, X: Any) -> Any:
        """What the next step gets for new rows."""
        return self.operator.trained_model("transform").transform(X).X

    def __sklearn_is_fitted__(self) -> bool:
        return self.operator.state == "trained"
