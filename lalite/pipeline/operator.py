"""The one class behind every operator and pipeline."""

import os
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sklearn.utils import Bunch

from lalite.errors import UnknownNameError, UsageError, did_you_mean
from lalite.graph import json_form, text
from lalite.graph.combine import combine
from lalite.graph.nodes import (
    Choice,
    Frozen,
    Group,
    Leaf,
    Seq,
    Union,
    edge_leaves,
    pinned,
    within_depth,
)
from lalite.graph.paths import rooted, steps, unnamed
from lalite.pipeline import importing
from lalite.pipeline.data_checks import notes_of, require_suited
from lalite.pipeline.estimator import Estimator, training_batch
from lalite.pipeline.introspection import OfLeaf, manual_of, signature_of_call
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.groups import Fork, Kept
from lalite.pipeline.run.lower import assemble, fitted_steps
from lalite.pipeline.run.model import Model
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step
from lalite.pipeline.traits import may_offer
from lalite.schemas.catalogue import catalogue
from lalite.schemas.data.json_form import input_schema, output_schema
from lalite.schemas.named_values import HyperparametersOf, ValuesOf, bound_by
from lalite.schemas.spec import Spec
from lalite.schemas.values import Json, plain
from lalite.schemas.wording import shortened
from lalite.space.validate import check_leaf, check_tree, is_trainable

if TYPE_CHECKING:
    from lalite.pipeline.search_space import SearchSpace

NO_OP = Leaf(catalogue()["NoOp"])


class Operator(Estimator):
    """An estimator with a schema, or a pipeline of them made with `>>`, `&` and `|`."""

    __doc__ = OfLeaf(manual_of, __doc__)
    __signature__ = OfLeaf(signature_of_call, None)

    def __init__(self) -> None:
        """scikit-learn builds estimators with no arguments; such an operator is `NoOp()`."""
        self._node = NO_OP

    @classmethod
    def entry(cls, spec: Spec) -> Self:
        """A catalogue entry: it has nothing bound, and never changes."""
        operator = cls.of(Leaf(spec))
        operator._is_entry = True
        return operator

    def as_nodes(self, value: Any) -> Any:
        return importing.as_nodes(
            os.fspath(value) if isinstance(value, os.PathLike) else plain(value)
        )

    @property
    def state(self) -> str:
        """ "planned" (something is left to a search), "trainable" or "trained"."""
        if self._model:
            return "trained"
        return "trainable" if not self._is_entry and is_trainable(self._node) else "planned"

    def _leaf(self, action: str) -> Leaf:
        node = self._node.body if isinstance(self._node, Frozen) else self._node
        if not isinstance(node, Leaf):
            raise UsageError(
                f"{shortened(self)} is a pipeline, and only a single operator can {action}.\n"
                "Fix: use one of its named_steps, or set_params(step__name=value)."
            )
        return node

    def __call__(self, *named_values: Any, **hyperparams: Any) -> "Operator":
        """A new operator with these values bound too, validated at once."""
        leaf = self._leaf("be called")
        bound = bound_by(leaf.spec, named_values, hyperparams)
        leaf = leaf.bind({name: importing.owned(self.as_nodes(v)) for name, v in bound.items()})
        check_leaf(leaf)
        return self.of(within_depth(leaf))

    def __rshift__(self, other: Any) -> "Operator":
        return combined(Seq, [self, other])

    def __rrshift__(self, other: Any) -> "Operator":
        return combined(Seq, [other, self])

    def __and__(self, other: Any) -> "Operator":
        return combined(Union, [self, other])

    def __rand__(self, other: Any) -> "Operator":
        return combined(Union, [other, self])

    def __or__(self, other: Any) -> "Operator":
        return combined(Choice, [self, other])

    def __ror__(self, other: Any) -> "Operator":
        return combined(Choice, [other, self])

    def __bool__(self) -> bool:
        if self._model:
            return True
        raise UsageError(
            f"{shortened(self)} has no truth value, so 'or' and 'and' cannot combine operators.\n"
            "Fix: write a | b to choose one, or a & b to run both."
        )

    def freeze_trainable(self) -> "Operator":
        """A copy in which a search leaves every unbound hyperparameter at its default."""
        return self.of(pinned(self._node), self._model)

    def freeze_trained(self) -> "Operator":
        """A copy that keeps this fit through later fits, searches and `clone`."""
        model = self.trained_model("freeze its fit")
        is_frozen = isinstance(self._node, Frozen)
        return self.of(self._node if is_frozen else Frozen(self._node, model.runner), model)

    def hyperparam_schema(self, name: str | None = None) -> Json:
        """The JSON Schema of all hyperparameters and their constraints, or of the named one."""
        known = self._leaf("have a hyperparameter schema").spec.hyperparams
        return deepcopy(known.to_schema() if name is None else known.properties[name])

    def input_schema(self) -> Json:
        """The JSON Schema of `{"X": rows, "y": labels}` as the first step takes them."""
        firsts = [input_schema(notes_of(leaf)) for leaf in edge_leaves(self._node, 0)]
        return _joined_schemas(firsts)

    def output_schema(self) -> Json:
        """The JSON Schema of what the last step's `predict`, or else `transform`, gives."""
        lasts = edge_leaves(self._node, -1)
        given = [output_schema(notes_of(leaf), may_offer(leaf, "predict")) for leaf in lasts]
        return _joined_schemas(given)

    def validate_schema(self, X: Any, y: Any = None) -> None:
        """Raise where a step cannot take what reaches it; if planned, only where no choice can."""
        check_tree(self._node)
        if self._model:
            batch = self._model.batch(X)
            require_suited(self._node, Batch.of(batch.X, y), is_training=False)
        else:
            batch = training_batch(self._node, X, y, None, None)
            require_suited(self._node, batch, tuned=self.state == "planned")

    def get_defaults(self) -> Json:
        """Each hyperparameter's value when it is not bound."""
        return deepcopy(self._leaf("have defaults").spec.hyperparams.defaults)

    def customize_schema(
        self,
        relevantToOptimizer: Iterable[str] | None = None,
        constraint: Any = None,
        **schemas: Any,
    ) -> "Operator":
        """A new operator with these schemas replaced, these names tuned, this constraint added."""
        leaf = self._leaf("have its schema customized")
        spec = leaf.spec.customized(relevantToOptimizer, constraint, **schemas)
        if self._is_entry:
            return self.entry(spec)
        return self.of(replace(leaf, spec=spec))()

    def search_space(
        self, X: Any = None, y: Any = None, *, cv: Any = None, scoring: Any = None
    ) -> "SearchSpace":
        """What a search may try, less whatever the data, the folds and the scorer rule out."""
        from lalite.pipeline.search_space import SearchSpace

        return SearchSpace.of(self._node, X, y, cv=cv, scoring=scoring)

    def auto_configure(self, X: Any, y: Any = None, optimizer: Any = None, **options: Any) -> Any:
        """The best trained pipeline that `optimizer`, by default `Hyperopt`, finds."""
        from lalite.search.auto_configure import auto_configure

        return auto_configure(self, X, y, optimizer, **options)

    def pretty_print(self) -> str:
        """Python text, with imports, that rebuilds this operator; `lalite.parse` reads it."""
        return text.script(self._node)

    def to_json(self) -> Json:
        """A versioned JSON value that `lalite.from_json` reads. It holds no fit."""
        return json_form.to_document(self._node)

    def export_to_sklearn_pipeline(self) -> Any:
        """The same steps as a scikit-learn `Pipeline`, fitted if this is trained."""
        from lalite.pipeline.exporting import export

        return export(self._node, self._model)

    def visualize(self, path: str | Path | None = None) -> Any:
        """The graph as a picture: shown in a notebook, or written to .svg, .png or .pdf."""
        from lalite.plots.graph import visualize

        return visualize(self, path)

    def predict_frame(self, X: Any, keys: Any = ()) -> Any:
        """A DataFrame of the `keys` columns beside each row's prediction and probabilities."""
        from lalite.pipeline.keyed import predict_frame

        return predict_frame(self, X, keys)

    @property
    def named_steps(self) -> Bunch:
        """The steps by name, trained if this is. They are views: change them by `set_params`."""
        node, model = rooted(self._node), self._model
        while isinstance(node, Frozen):
            model, node = Model(node.fit), node.body
        if isinstance(node, Leaf):
            raise AttributeError(f"{node.spec.name} is a single operator, and has no named_steps.")
        named = steps(node)
        models = [Model.of_part(r) for r in fitted_steps(node, model.runner)] if model else None
        views = Bunch()
        for index, (name, step) in enumerate(named.items()):
            views[name] = self.of(unnamed(step), models[index] if models else None)
            views[name]._read_only = name
        return views

    @property
    def steps(self) -> list[tuple[str, "Operator"]]:
        """The steps in order, each with its name."""
        return list(self.named_steps.items())

    def __getitem__(self, key: int | str | slice) -> "Operator":
        """A step by position or name, or a slice of the steps as a pipeline."""
        named = self.named_steps
        if isinstance(key, slice):
            kind = type(self._node) if isinstance(self._node, Group) else Seq
            return combined(Seq if kind is Choice else kind, list(named.values())[key])
        return named[key] if isinstance(key, str) else list(named.values())[key]

    __iter__ = None  # `__getitem__` alone would make libraries take an operator for a list

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "_node" not in vars(self):
            raise AttributeError(name)
        if isinstance(getattr(type(self), name, None), property) or hasattr(Estimator, name):
            try:
                return object.__getattribute__(self, name)
            except AttributeError as error:  # scikit-learn hides the reason in the cause
                raise error.__cause__ or error from None
        node = self._node.body if isinstance(self._node, Frozen) else self._node
        if self._model and (found := self._model.attribute(name, node)):
            return found[0]
        if isinstance(node, Leaf) and not name.endswith("_"):
            if name == "enum":
                return HyperparametersOf(node.spec)
            if self._is_entry and name in node.spec.hyperparams.properties:
                return ValuesOf(node.spec, name)
            if name in node.values:
                return self.get_params(deep=False)[name]
        is_its_method = isinstance(node, Leaf) and hasattr(node.spec.cls, name)
        if not self._model and (name.endswith("_") or is_its_method):
            self.trained_model(f"have {name}")
        advice = did_you_mean(name, [n for n in dir(self) if not n.startswith("_")])
        if self._model and not isinstance(node, Leaf) and hasattr(self._model.runner.final, name):
            advice = f" Its last step has: pipeline[-1].{name}."
        raise UnknownNameError(f"{shortened(self)} has no attribute {name!r}.{advice}")

    def __setattr__(self, name: str, value: Any) -> None:
        node = vars(self).get("_node")
        if name[0] != "_" and isinstance(node, Leaf) and name in node.spec.hyperparams.properties:
            self.set_params(**{name: value})
        else:
            object.__setattr__(self, name, value)

    def __dir__(self) -> list[str]:
        names = set(object.__dir__(self))
        if isinstance(self._node, Leaf):
            names |= {"enum", *self._node.spec.hyperparams.properties}
        if self._model and isinstance(self._model.runner, Step):
            names |= {n for n in vars(self._model.runner.final) if n.endswith("_")}
        return sorted(names)

    def __repr__(self) -> str:
        shown = text.expression(self._node)
        return shown.removesuffix("()") if self._is_entry else shown

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "image/svg+xml": self.visualize().svg}

    _repr_html_ = None  # scikit-learn's diagram would hide the graph


def combined(kind: type[Group], operands: Iterable[Any]) -> Operator:
    """Operands under one combinator. If all are trained, so is the result."""
    operators = [each if isinstance(each, Operator) else _adopted(each) for each in operands]
    node = combine(kind, [each.node for each in operators])
    models = [each._model for each in operators if each._model]
    if kind is Choice or len(models) < len(operators):
        return Operator.of(node)
    runners: list[Runner] = []
    for each, model in zip(operators, models, strict=True):
        runner = model.runner
        if isinstance(each.node, Frozen):
            runners.append(Kept(each.node.fit))
        elif isinstance(each.node, kind) and each.node.name is None:
            runners += fitted_steps(each.node, runner)
        else:
            runners.append(runner)
    if kind is Union and len(runners) > 1:
        whole: Any = Fork(tuple(steps(node)), tuple(runners))
    else:
        whole = assemble([part for runner in runners for part in runner.parts()])
    return Operator.of(node, replace(models[0], runner=whole))


def _joined_schemas(schemas: list[Json]) -> Json:
    return schemas[0] if len(schemas) == 1 else {"anyOf": schemas}


def _adopted(operand: Any) -> Operator:
    return Operator.of(importing.node_of(operand))
