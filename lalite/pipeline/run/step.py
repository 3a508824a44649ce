"""Running one estimator."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context

from lalite.algorithms.tables import column_names
from lalite.errors import ConfigurationError
from lalite.graph.nodes import Frozen, Leaf, Node, map_nodes
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.feed import features_for
from lalite.pipeline.run.guard import guarded, may_write
from lalite.pipeline.run.one_fit import from_one_fit
from lalite.pipeline.run.runner import Runner
from lalite.schemas.datatypes import Needs, needs_of


def build(leaf: Leaf) -> Any:
    """A new, unfitted estimator for a leaf. It shares no mutable value with the leaf."""
    arguments = leaf.spec.arguments(leaf.params)
    return leaf.spec.cls(**{name: _argument(value) for name, value in arguments.items()})


def _argument(value: Any) -> Any:
    held = map_nodes(value, _held_estimator)
    return deepcopy(value) if held is value else held


def _held_estimator(node: Node) -> Any:
    from lalite.pipeline.operator import Operator  # an operator runs steps, which hold operators
    from lalite.pipeline.run.model import Model

    if isinstance(node, Frozen):
        return Operator.of(node, Model.of_part(node.fit))
    is_bare = isinstance(node, Leaf) and node.spec.role in ("predictor", "transformer")
    return build(node) if isinstance(node, Leaf) and is_bare else Operator.of(node)


@lru_cache(maxsize=1024)
def prototype(leaf: Leaf) -> Any:
    """An estimator to ask for tags and methods, never to fit. Domains count as unbound."""
    values = {name: value for name, value in leaf.params.items() if name not in leaf.domains}
    known = leaf.spec.hyperparams
    required = dict.fromkeys(known.properties.keys() - known.defaults.keys())
    return build(Leaf(leaf.spec, required | values))


@lru_cache(maxsize=1024)
def needs(leaf: Leaf) -> Needs:
    """How a leaf's estimator is fed."""
    return needs_of(leaf.spec.data_notes(leaf.values), prototype(leaf))


@cache
def fit_parameters(cls: Any) -> frozenset[str]:
    """The names that a class's `fit` takes; "**" among them if it takes any."""
    parameters = inspect.signature(cls.fit).parameters.values()
    return frozenset("**" if p.kind is p.VAR_KEYWORD else p.name for p in parameters)


def takes_weights(leaf: Leaf) -> bool:
    """Whether `sample_weight` has an effect on the leaf's fit."""
    stated = leaf.spec.overlay.get("data", {}).get("weights")
    return "sample_weight" in fit_parameters(leaf.spec.cls) if stated is None else bool(stated)


@lru_cache(maxsize=1024)
def _record(leaf: Leaf) -> SimpleNamespace:
    return SimpleNamespace(has_passed=False)


@contextmanager
def checked_once(leaf: Leaf) -> Iterator[None]:
    """A block in which scikit-learn does not check values again that it has already accepted."""
    record = _record(leaf)
    with config_context(skip_parameter_validation=record.has_passed or None):
        yield
    record.has_passed = not may_write(leaf)  # the user's own code keeps all its checks


@dataclass(frozen=True, eq=False)
class Step(Runner):
    """A transformer. Once fitted it has its `estimator`, and the names going in and out."""

    leaf: Leaf
    estimator: Any = None
    columns_in: np.ndarray | None = None
    columns_out: np.ndarray | None = None

    @property
    def final(self) -> Any:
        return prototype(self.leaf) if self.estimator is None else self.estimator

    @property
    def learns(self) -> bool:
        return not self.leaf.spec.overlay.get("stateless", False)

    def features(self, batch: Batch) -> Any:
        """The batch's features, as this step's estimator takes them."""
        X = features_for(needs(self.leaf), batch, self.leaf.spec.name)
        if isinstance(X, pd.DataFrame) and self._was_fitted_on_array():
            X = X.to_numpy()
        return guarded(self.leaf, X)

    def target(self, batch: Batch) -> Any:
        """The batch's target, as a copy if this step's estimator may write into it."""
        return guarded(self.leaf, batch.y)

    def _was_fitted_on_array(self) -> bool:
        fitted = vars(self.estimator) if self.estimator is not None else {}
        unnamed = "n_features_in_" in fitted and "feature_names_in_" not in fitted
        return unnamed and not needs(self.leaf).frames

    def fit_arguments(self, batch: Batch) -> dict[str, Any]:
        """The weights and groups, as far as the estimator takes them."""
        arguments = {}
        if batch.weight is not None and takes_weights(self.leaf):
            arguments["sample_weight"] = guarded(self.leaf, batch.weight)
        if batch.groups is not None and "groups" in fit_parameters(self.leaf.spec.cls):
            arguments["groups"] = guarded(self.leaf, batch.groups)
        return arguments

    def fit(self, batch: Batch) -> "Step":
        if batch.weight is not None and not takes_weights(self.leaf):
            raise ConfigurationError(
                f"{self.leaf.spec.name} cannot take sample_weight, so the weights would be "
                "ignored.\nFix: end the pipeline in a step that takes them, or fit without."
            )
        if shared := from_one_fit(self, batch, build):
            return self.fitted(shared.estimator, batch.columns)
        estimator = build(self.leaf)
        with checked_once(self.leaf):
            estimator.fit(self.features(batch), self.target(batch), **self.fit_arguments(batch))
        return self.fitted(estimator, batch.columns)

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        X, y, arguments = self.features(batch), self.target(batch), self.fit_arguments(batch)
        if getattr(X, "shape", ())[1:] == (0,):
            return Skipped(self.leaf), batch
        if shared := from_one_fit(self, batch, build):
            estimator, output = shared.estimator, shared.source.output(shared.estimator, X)
        elif hasattr(estimator := build(self.leaf), "fit_transform"):
            with checked_once(self.leaf):
                output = estimator.fit_transform(X, y, **arguments)
        else:
            estimator.fit(X, y, **arguments)
            output = estimator.transform(self.features(batch))  # the fit may have written into X
        step = self.fitted(estimator, batch.columns)
        return step, step.emitted(batch, output)

    def fitted(self, estimator: Any, columns: np.ndarray | None) -> "Step":
        """This step around an estimator that was fitted on columns of these names."""
        step = replace(self, estimator=estimator, columns_in=columns)
        if columns is None or not hasattr(estimator, "transform"):
            return step
        return replace(step, columns_out=step.names_out(columns))

    def names_out(self, columns: Any) -> np.ndarray | None:
        """The names of the columns that come out, if the estimator tells them."""
        if not hasattr(self.estimator, "get_feature_names_out"):
            return None
        return self.estimator.get_feature_names_out(columns)

    def emitted(self, batch: Batch, output: Any) -> Batch:
        """The batch with this step's output as its features."""
        if batch.tie and may_write(self.leaf):
            output = deepcopy(output)  # it may be a buffer that the estimator fills again
        if isinstance(output, pd.DataFrame | pd.Series):
            if batch.index is not None and output.index is not batch.index:
                output = output.set_axis(batch.index)
            return batch.holding(output, column_names(output))
        columns = self.columns_out
        shape: tuple[int, ...] = getattr(output, "shape", ())
        if columns is None and batch.columns is not None and len(shape) == 2:
            stem = self.leaf.spec.name.lower()
            columns = np.array([f"{stem}{i}" for i in range(shape[1])], dtype=object)
        return batch.holding(output, columns)

    def transform(self, batch: Batch) -> Batch:
        return self.emitted(batch, self.estimator.transform(self.features(batch)))

    def respond(self, method: str, batch: Batch) -> Any:
        return getattr(self.estimator, method)(self.features(batch))


class Skipped(Step):
    """A step that no column reached, as after a `Project` of a kind that the table lacks."""

    def transform(self, batch: Batch) -> Batch:
        return batch

    def names_out(self, columns: Any) -> np.ndarray:
        return np.array([], dtype=object)
