"""The scikit-learn side of an operator: parameters, tags, fitting and predicting."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import exceptions, get_config
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from lalite.errors import ConfigurationError, DataError, LaliteError, UsageError, did_you_mean
from lalite.graph.nodes import Frozen, Leaf, Node, map_nodes
from lalite.graph.paths import get_paths, rooted, set_paths
from lalite.pipeline.forecasting import Forecasting
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.groups import Chain, joined
from lalite.pipeline.run.model import Model, runner_for, train
from lalite.pipeline.run.names import names_out
from lalite.pipeline.run.series import is_forecaster, series_batch
from lalite.pipeline.run.step import Step
from lalite.pipeline.run.wrappers import WrapsAfter, WrapsBefore
from lalite.pipeline.streaming import is_incremental, train_incrementally
from lalite.pipeline.traits import may_offer, tags_of
from lalite.schemas.wording import shortened

FIT_ARGUMENTS = ("sample_weight", "groups")


class NotFittedError(LaliteError, exceptions.NotFittedError):
    """An operator was asked for an answer before `fit`."""


def offered(method: str) -> Callable[[Any], Any]:
    """Give an operator a method only if its last step has it."""

    def check(operator: "Estimator") -> bool:
        model = operator._model
        if model.runner.offers(method) if model else may_offer(operator.node, method):
            return True
        raise AttributeError(f"The last step of {shortened(operator)} has no {method}.")

    return available_if(check)


class Estimator(Forecasting, BaseEstimator):
    """A tree, and its fit once it has one."""

    _node: Node
    _model: Model | None = None
    _output: str | None = None
    _read_only: str | None = None
    _is_entry = False

    @classmethod
    def of(cls, node: Node, model: Model | None = None) -> Self:
        """The operator for a tree, trained if a fit is given."""
        operator = cls()
        operator.__dict__["_node"] = node
        if model:
            operator._model = model
        return operator

    @property
    def node(self) -> Node:
        """The frozen tree."""
        return self._node

    def as_nodes(self, value: Any) -> Any:
        """A value with each operator and estimator in it replaced by its tree."""
        raise NotImplementedError

    def validate_schema(self, X: Any, y: Any = None) -> None:
        """Refuse data that a step cannot take."""
        raise NotImplementedError

    def _answer(self, method: str, X: Any) -> Any:
        """The fit's answer for new rows. Only if a library refuses them are they checked."""
        model = self.trained_model("transform" if method == "transform" else "predict")
        try:
            return model.transform(X) if method == "transform" else model.respond(method, X)
        except (TypeError, ValueError) as error:
            if not isinstance(error, LaliteError) and not is_forecaster(self._node):
                self.validate_schema(X)
            raise

    def trained_model(self, action: str) -> Model:
        """The fit, or the error that says `action` needs one."""
        if self._model is None:
            raise NotFittedError(
                f"{shortened(self)} is not fitted yet, so it cannot {action}.\n"
                "Fix: call fit(X, y) first."
            )
        return self._model

    def _refuse_on_entry(self, action: str) -> None:
        if self._is_entry and isinstance(self._node, Leaf):
            name = self._node.spec.name
            raise UsageError(
                f"{name} is a catalogue entry, which never changes, so it has no {action}.\n"
                f"Fix: write {name}() to make an operator of your own: {name}().{action}(...)."
            )

    def __sklearn_clone__(self) -> Self:
        node = self._node
        twin = self.of(node, self._model if isinstance(node, Frozen) else None)
        if self._output:
            twin._output = self._output
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Tags:
        return tags_of(self._node)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Hyperparameters by name; with `deep`, steps too, and theirs as `step__param`."""
        paths = get_paths(rooted(self._node), deep)
        return {path: map_nodes(value, self.of) for path, value in paths.items()}

    def set_params(self, **params: Any) -> Self:
        """Bind hyperparameters and replace steps, dropping any fit. `fit` validates them."""
        self._refuse_on_entry("set_params")
        if self._read_only:
            raise UsageError(
                "This is a view of a pipeline's step, so changing it would change nothing.\n"
                f"Fix: pipeline.set_params({self._read_only}__{next(iter(params), 'name')}=...)."
            )
        if params:
            values = {path: self.as_nodes(value) for path, value in params.items()}
            self._node = set_paths(rooted(self._node), values)
            self.__dict__.pop("_model", None)
        return self

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make `transform` give "pandas" or "polars" frames, or by "default" what it was given."""
        self._refuse_on_entry("set_output")
        if transform not in (None, "default", "pandas", "polars"):
            raise ConfigurationError(
                f"transform must be 'default', 'pandas' or 'polars', but is {transform!r}."
            )
        self._output = transform or self._output
        return self

    def _training_batch(self, X: Any, y: Any, arguments: dict[str, Any]) -> Batch:
        self._refuse_on_entry("fit")
        for name in arguments.keys() - FIT_ARGUMENTS:
            raise UsageError(
                f"fit has no argument {name!r}.{did_you_mean(name, FIT_ARGUMENTS)}\n"
                "Fix: it takes sample_weight and groups; bind hyperparameters in the operator."
            )
        return training_batch(self._node, X, y, arguments["sample_weight"], arguments["groups"])

    def fit(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        **unknown: Any,
    ) -> Self:
        """Check the whole pipeline, then train it. Unbound hyperparameters have their defaults."""
        if is_incremental(self._node, X, unknown):
            self._refuse_on_entry("fit")
            self._model = train_incrementally(self._node, X, y, sample_weight, groups, **unknown)
            return self
        given = {"sample_weight": sample_weight, "groups": groups, **unknown}
        batch = self._training_batch(X, y, given)
        if not (isinstance(self._node, Frozen) and self._model):
            self._model = train(self._node, batch)
        return self

    @offered("fit_transform")
    def fit_transform(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, **unknown: Any
    ) -> Any:
        """Train, and give what a next step would be trained on."""
        given = {"sample_weight": sample_weight, "groups": groups, **unknown}
        batch = self._training_batch(X, y, given)
        runner, output = runner_for(self._node, batch).fit_transform(batch)
        self._model = Model.trained_on(runner, batch).with_categories(batch)
        return self._delivered(joined(output), X)

    @offered("fit_predict")
    def fit_predict(self, X: Any, y: Any = None, **arguments: Any) -> Any:
        """Train, and give the training rows' clusters or outlier labels."""
        final = self.fit(X, y, **arguments).trained_model("predict").runner.final
        if hasattr(final, "negative_outlier_factor_"):
            return np.where(final.negative_outlier_factor_ < final.offset_, -1, 1)
        return final.labels_ if hasattr(final, "labels_") else self.predict(X)

    @offered("transform")
    def transform(self, X: Any) -> Any:
        """The last step's output. A frame keeps its index, and gets names for its columns."""
        return self._delivered(self._answer("transform", X), X)

    def _delivered(self, output: Batch, X: Any) -> Any:
        kind = self._output or get_config()["transform_output"]
        if kind == "default" and type(X).__module__.startswith("polars"):
            kind = "polars" if not sparse.issparse(output.X) else kind
        if kind == "default":
            return output.framed()
        if output.index is None:
            columns = self.get_feature_names_out()
            output = output.changed(columns=columns, index=pd.RangeIndex(len(output)))
        frame = output.changed(X=output.X.toarray()) if sparse.issparse(output.X) else output
        if kind == "pandas":
            return frame.framed()
        import polars

        return polars.from_pandas(frame.framed())

    @offered("inverse_transform")
    def inverse_transform(self, X: Any) -> Any:
        """Undo each step, last first."""
        for step in reversed(list(self.trained_model("inverse_transform").runner.parts())):
            X = step.final.inverse_transform(X.to_numpy() if isinstance(X, pd.DataFrame) else X)
        return X

    @offered("transform")
    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns that `transform` gives."""
        model = self.trained_model("name its output")
        names = model.columns if input_features is None else np.asarray(input_features, object)
        if names is None and model.width is not None:
            names = np.array([f"x{i}" for i in range(model.width)], dtype=object)
        return np.asarray(names_out(model.runner, names), dtype=object)

    @offered("predict")
    def predict(self, X: Any) -> Any:
        """A label or a value for each row."""
        return self._answer("predict", X)

    @offered("predict_proba")
    def predict_proba(self, X: Any) -> Any:
        """Each row's probability of each of `classes_`."""
        return self._answer("predict_proba", X)

    @offered("predict_log_proba")
    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of `predict_proba`."""
        return self._answer("predict_log_proba", X)

    @offered("decision_function")
    def decision_function(self, X: Any) -> Any:
        """Each row's margins."""
        return self._answer("decision_function", X)

    @offered("score_samples")
    def score_samples(self, X: Any) -> Any:
        """Each row's log-likelihood or normality."""
        return self._answer("score_samples", X)

    @offered("score")
    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy for a classifier, R² for a regressor, or else the last step's own score."""
        model = self.trained_model("score")
        if hasattr(final := model.runner.final, "score_predictions"):
            return float(final.score_predictions(y, self.predict(X), sample_weight))
        *leading, last = model.runner.parts()
        # A class's own `score` can be asked only where no other step changes its answers.
        is_wrapped = any(isinstance(part, WrapsAfter | WrapsBefore) for part in (*leading, last))
        for mixin in (ClassifierMixin, RegressorMixin):
            if isinstance(final, mixin) and (is_wrapped or type(final).score is mixin.score):
                return float(mixin.score(self, X, y, sample_weight))
        batch = Chain(tuple(leading)).transform(model.batch(X))
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        features = last.features(batch) if isinstance(last, Step) else batch.X
        return float(last.final.score(features, y, **weights))


def training_batch(node: Node, X: Any, y: Any, weight: Any, groups: Any) -> Batch:
    """The caller's training data as a batch. A forecaster's series may come alone, as `X`."""
    if is_forecaster(node):
        return series_batch(X, y, weight, groups)
    batch = Batch.of(X, y, weight, groups)
    if len(batch) == 0:
        raise DataError("The data has 0 sample(s), while a minimum of 1 is required to fit.")
    return batch
