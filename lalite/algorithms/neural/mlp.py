"""Multi-layer perceptrons on PyTorch."""

from dataclasses import fields
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.model_selection import GroupShuffleSplit
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from lalite.algorithms.neural.settings import COUNT, RUNNING
from lalite.errors import needs_extra

ACTIVATIONS = {"relu": "ReLU", "gelu": "GELU", "tanh": "Tanh"}
# The loss of fewer held-out rows is too noisy to stop by.
FEWEST_HELD_OUT_ROWS = 10
ROWS_PREDICTED_AT_ONCE = 4096


class TorchPerceptron(BaseEstimator):
    """A multi-layer perceptron on PyTorch. Scale its input first.

    Parameters
    ----------
    hidden_units : int, default=128
        The width of each hidden layer.
    hidden_layers : int, default=2
        The number of hidden layers.
    activation : {"relu", "gelu", "tanh"}, default="relu"
        The non-linearity after each hidden layer.
    dropout : float, default=0.1
        The share of hidden units that each training step leaves out.
    batch_norm : bool, default=False
        Whether each hidden layer is normalised over the batch.
    optimizer : {"adam", "sgd"}, default="adam"
        Adam with decoupled weight decay, or stochastic gradient descent with `momentum`.
    learning_rate : float, default=0.003
        The rate of the first epoch.
    learning_rate_decay : float, default=0.98
        What the rate is multiplied by after each epoch.
    momentum : float, default=0.9
        The momentum of SGD.
    weight_decay : float, default=0.0001
        The strength of the pull of the weights towards zero.
    batch_size : int, default=128
        The rows in a training step.
    max_epochs : int, default=100
        The most passes over the rows.
    early_stopping : bool, default=True
        Whether held-out rows pick the best epoch. If not, or if they would be under ten, the
        training loss does.
    validation_fraction : float, default=0.1
        The share of rows, or of groups, that early stopping holds out.
    patience : int, default=10
        Training stops after this many epochs with no gain.
    device : str, default="cpu"
        A PyTorch device, such as "cuda" or "mps".
    progress : bool or None, default=None
        Whether to show a progress bar. None shows it on a terminal or in a notebook.
    random_state : int, RandomState instance or None, default=None
        Seeds the first weights, the batches, dropout and the held-out rows.

    Attributes
    ----------
    weights_ : dict of ndarray
        The network's state at its best epoch.
    history_ : dict of list
        Each epoch's `train_loss`, and its `valid_loss` if rows were held out.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = RUNNING | {
        **dict.fromkeys(["hidden_units", "max_epochs", "patience"], COUNT),
        "hidden_layers": [Interval(Integral, 1, 100, closed="both")],
        "activation": [StrOptions(set(ACTIVATIONS))],
        "dropout": [Interval(Real, 0, 1, closed="left")],
        "batch_norm": ["boolean"],
        "optimizer": [StrOptions({"adam", "sgd"})],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "learning_rate_decay": [Interval(Real, 0, 1, closed="right")],
        "momentum": [Interval(Real, 0, 1, closed="left")],
        "weight_decay": [Interval(Real, 0, None, closed="left")],
        "early_stopping": ["boolean"],
        "validation_fraction": [Interval(Real, 0, 0.5, closed="right")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        hidden_units: int = 128,
        hidden_layers: int = 2,
        *,
        activation: str = "relu",
        dropout: float = 0.1,
        batch_norm: bool = False,
        optimizer: str = "adam",
        learning_rate: float = 0.003,
        learning_rate_decay: float = 0.98,
        momentum: float = 0.9,
        weight_decay: float = 1e-4,
        batch_size: int = 128,
        max_epochs: int = 100,
        early_stopping: bool = True,
        validation_fraction: float = 0.1,
        patience: int = 10,
        device: str = "cpu",
        progress: bool | None = None,
        random_state: Any = None,
    ) -> None:
        self.hidden_units = hidden_units
        self.hidden_layers = hidden_layers
        self.activation = activation
        self.dropout = dropout
        self.batch_norm = batch_norm
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.learning_rate_decay = learning_rate_decay
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def _training_rows(
        self, X: Any, y: Any, sample_weight: Any, groups: Any, **checks: bool
    ) -> list[np.ndarray]:
        """The features, targets, weights and groups of the rows that have any weight."""
        self._validate_params()
        X, y = validate_data(
            self, X, y, dtype=np.float32, ensure_min_samples=1 + self.batch_norm, **checks
        )
        weight = _check_sample_weight(sample_weight, X, ensure_non_negative=True)
        groups = np.arange(len(X)) if groups is None else np.asarray(groups)
        return [each[weight > 0] for each in (X, y, weight, groups)]

    def _train(
        self, X: np.ndarray, y: np.ndarray, weight: np.ndarray, groups: np.ndarray, loss: str
    ) -> Self:
        training = self._training_module()
        settings = {field.name: getattr(self, field.name) for field in fields(training.Training)}
        self.weights_, self.history_ = training.train_network(
            self._network,
            X,
            y,
            loss=loss,
            settings=training.Training(**settings),
            sample_weight=weight,
            held_out=self._held_out(groups),
        )
        self.n_iter_ = len(self.history_["train_loss"])
        return self

    def _training_module(self) -> Any:
        with needs_extra(type(self).__name__):
            from lalite.algorithms.neural import training
        return training

    def _held_out(self, groups: np.ndarray) -> np.ndarray | None:
        """A mask of whole groups, such as the windows of a recording, to stop early by."""
        if not self.early_stopping or len(set(groups)) < 3:
            return None
        splitter = GroupShuffleSplit(
            1, test_size=self.validation_fraction, random_state=self.random_state
        )
        _, held = next(splitter.split(groups, groups=groups))
        return np.isin(np.arange(len(groups)), held) if len(held) >= FEWEST_HELD_OUT_ROWS else None

    def _network(self) -> Any:
        from torch import nn

        layers = []
        widths = [self.n_features_in_, *[self.hidden_units] * self.hidden_layers]
        for before, after in pairwise(widths):
            layers.append(nn.Linear(before, after))
            layers.extend([nn.BatchNorm1d(after)] if self.batch_norm else [])
            layers.extend([getattr(nn, ACTIVATIONS[self.activation])(), nn.Dropout(self.dropout)])
        return nn.Sequential(*layers, nn.Linear(widths[-1], self.n_outputs_))

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "weights_")
        X = validate_data(self, X, dtype=np.float32, reset=False)
        run = self._training_module().run_network
        return np.asarray(run(self._network, self.weights_, X, ROWS_PREDICTED_AT_ONCE, self.device))


class TorchMLP(ClassifierMixin, TorchPerceptron):
    __doc__ = TorchPerceptron.__doc__

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Train by cross-entropy. Early stopping never splits one of `groups`."""
        X, y, weight, groups = self._training_rows(X, y, sample_weight, groups)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.n_outputs_ = len(self.classes_)
        return self._train(X, labels, weight, groups, "CrossEntropyLoss")

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`."""
        return np.asarray(softmax(self._outputs(X), axis=1))

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row."""
        likeliest = self._outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class TorchMLPRegressor(RegressorMixin, TorchPerceptron):
    __doc__ = TorchPerceptron.__doc__

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Train by squared error, on standardised targets."""
        X, y, weight, groups = self._training_rows(
            X, y, sample_weight, groups, multi_output=True, y_numeric=True
        )
        targets = y.reshape(len(y), -1).astype(float)
        scaler = StandardScaler().fit(targets, sample_weight=weight)
        self.target_mean_, self.target_scale_ = scaler.mean_, np.sqrt(scaler.var_)
        self.n_outputs_ = targets.shape[1]
        return self._train(X, (targets - scaler.mean_) / scaler.scale_, weight, groups, "MSELoss")

    def predict(self, X: Any) -> np.ndarray:
        """A value for each row, or a row of values if there were several targets."""
        values = self._outputs(X) * self.target_scale_ + self.target_mean_
        return np.asarray(values[:, 0] if self.n_outputs_ == 1 else values)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
