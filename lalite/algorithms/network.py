"""A small neural network for tables, quick on one core and stopped on held-out rows."""

import math
import time
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from lalite.algorithms.raw_columns import coded

Layers = list[tuple[np.ndarray, np.ndarray]]
Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # features, targets and weights
HELD_OUT = 0.1
STEPS_PER_ROUND = 16, 128  # a round is one pass over the rows, within these bounds
BATCH_ROWS = 32, 256


def _layers(flat: np.ndarray, widths: list[int]) -> Layers:
    """Weights and biases as views of one vector, so that a step updates them all at once."""
    ends = np.cumsum([(inputs + 1) * outputs for inputs, outputs in pairwise(widths)])
    blocks = zip(np.split(flat, ends[:-1]), widths[1:], strict=True)
    return [(block[:-width].reshape(-1, width), block[-width:]) for block, width in blocks]


def _forward(layers: Layers, X: np.ndarray) -> list[np.ndarray]:
    """What enters each layer, and then the output."""
    values = [X]
    for depth, (weights, bias) in enumerate(layers, start=1):
        output = values[-1] @ weights
        output += bias
        values.append(output if depth == len(layers) else np.maximum(output, 0, out=output))
    return values


def _backward(layers: Layers, inputs: list[np.ndarray], error: np.ndarray, into: Layers) -> None:
    for depth in reversed(range(len(layers))):
        np.matmul(inputs[depth].T, error, out=into[depth][0])
        error.sum(axis=0, out=into[depth][1])
        if depth:
            error = (error @ layers[depth][0].T) * (inputs[depth] > 0)


class _TableNet(BaseEstimator):
    _parameter_constraints: ClassVar = {
        "width": [Interval(Integral, 1, None, closed="left")],
        "depth": [Interval(Integral, 1, None, closed="left")],
        "learning_rate": [Interval(Real, 0, 1, closed="right")],
        "weight_decay": [Interval(Real, 0, 1, closed="both")],
        "max_rounds": [Interval(Integral, 1, None, closed="left")],
        "early_stopping_rounds": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        width: int = 64,
        depth: int = 2,
        learning_rate: float = 0.004,
        weight_decay: float = 0.1,
        max_rounds: int = 100,
        early_stopping_rounds: int = 5,
        random_state: Any = None,
    ) -> None:
        self.width = width
        self.depth = depth
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.max_rounds = max_rounds
        self.early_stopping_rounds = early_stopping_rounds
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        max_seconds: float | None = None,
    ) -> Self:
        """Train until the loss on `X_val`, or else on a tenth of the rows, stops falling."""
        deadline = time.perf_counter() + (math.inf if max_seconds is None else max_seconds)
        rng = check_random_state(self.random_state)
        X, y = validate_data(self, X, y, dtype=np.float32, order="C")
        self._learn_target(y)
        train = self._rows(X, y, sample_weight)
        if X_val is not None:
            held = self._rows(self._features(X_val), np.asarray(y_val), sample_weight_val)
        else:
            order, count = rng.permutation(len(X)), math.ceil(HELD_OUT * len(X))
            held, train = _taken(train, order[:count]), _taken(train, order[count - len(X) :])
        self._train(train, held, rng, deadline)
        return self

    def _rows(self, X: np.ndarray, y: np.ndarray, weight: Any) -> Rows:
        weight = _check_sample_weight(weight, X, dtype=np.float32)
        return X, self._targets(y).astype(np.float32), (weight / weight.mean())[:, None]

    def _train(self, train: Rows, held: Rows, rng: Any, deadline: float) -> None:
        """AdamW. A running average of the weights does the work of a falling learning rate."""
        rows = len(train[0])
        widths = [self.n_features_in_, *[self.width] * self.depth, train[1].shape[1]]
        size = sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))
        flat, mean, gradient, first, second = np.zeros((5, size), dtype=np.float32)
        layers, slopes = _layers(flat, widths), _layers(gradient, widths)
        for weights, _ in layers[:-1]:
            weights[:] = rng.normal(scale=len(weights) ** -0.5, size=weights.shape)
        batch = int(np.clip(rows // STEPS_PER_ROUND[0], *BATCH_ROWS))
        steps = int(np.clip(rows // batch, *STEPS_PER_ROUND))
        lowest, step, since_best = math.inf, 0, 0
        for _ in range(self.max_rounds):
            for picked in rng.randint(rows, size=(steps, batch)):
                X, targets, weight = _taken(train, picked)
                *inputs, output = _forward(layers, X)
                _backward(layers, inputs, (self._answer(output) - targets) * weight, slopes)
                step += 1
                gradient += 1e-12  # a dead unit's moments would decay into slow subnormals
                first += 0.1 * (gradient - first)
                second += max(0.01, 1 / step) * (gradient * gradient - second)
                flat *= 1 - self.learning_rate * self.weight_decay
                flat -= self.learning_rate * first / (np.sqrt(second) + 1e-6)
                mean += min(1, 6 / step) * (flat - mean)
            loss = np.sum(self._losses(_forward(_layers(mean, widths), held[0])[-1], held))
            since_best += 1
            if loss < lowest or step == steps:
                lowest, since_best, self.layers_ = loss, 0, _layers(mean.copy(), widths)
            if since_best >= self.early_stopping_rounds or time.perf_counter() > deadline:
                break
        self.layers_ = [(weights.copy(), bias.copy()) for weights, bias in self.layers_]
        self.n_iter_ = step // steps

    def _features(self, X: Any) -> np.ndarray:
        return np.asarray(validate_data(self, X, reset=False, dtype=np.float32))

    def _output(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return _forward(self.layers_, self._features(X).astype(float))[-1]

    def _learn_target(self, y: np.ndarray) -> None:
        raise NotImplementedError

    def _targets(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _answer(self, output: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _losses(self, output: np.ndarray, rows: Rows) -> Any:
        raise NotImplementedError


def _taken(rows: Rows, positions: np.ndarray) -> Rows:
    X, targets, weight = (part.take(positions, axis=0) for part in rows)
    return X, targets, weight


PARAMETERS = """

    Parameters
    ----------
    width : int, default=64
        The units in each hidden layer.
    depth : int, default=2
        The hidden layers.
    learning_rate : float, default=0.004
        The step size of AdamW.
    weight_decay : float, default=0.1
        How fast the weights shrink, relative to the step size.
    max_rounds : int, default=100
        The most rounds. A round is one pass over the rows, but from 16 to 128 batches.
    early_stopping_rounds : int, default=5
        Stop after this many rounds with no gain on held-out rows.
    random_state : int, RandomState or None, default=None
        Seeds the first weights and the batches.
    """


class TableNetClassifier(ClassifierMixin, _TableNet):
    __doc__ = f"A small network that classifies scaled columns, and stops early.{PARAMETERS}"

    def _learn_target(self, y: np.ndarray) -> None:
        check_classification_targets(y[:1000])
        self.classes_ = coded(y)[0]

    def _targets(self, y: np.ndarray) -> np.ndarray:
        return np.asarray(y[:, None] == self.classes_)

    def _answer(self, output: np.ndarray) -> np.ndarray:
        powers = np.exp(output - output.max(axis=1, keepdims=True))
        return np.asarray(powers / powers.sum(axis=1, keepdims=True))

    def _losses(self, output: np.ndarray, rows: Rows) -> Any:
        return -log_softmax(output, axis=1) * rows[1] * rows[2]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`."""
        return self._answer(self._output(X))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's likeliest class."""
        likeliest = self._output(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class TableNetRegressor(RegressorMixin, _TableNet):
    __doc__ = f"A small network that regresses on scaled columns, and stops early.{PARAMETERS}"

    def _learn_target(self, y: np.ndarray) -> None:
        y = y.astype(float)
        self.target_mean_, self.target_scale_ = float(y.mean()), float(y.std()) or 1.0

    def _targets(self, y: np.ndarray) -> np.ndarray:
        return (y.astype(float)[:, None] - self.target_mean_) / self.target_scale_

    def _answer(self, output: np.ndarray) -> np.ndarray:
        return output

    def _losses(self, output: np.ndarray, rows: Rows) -> Any:
        return (output - rows[1]) ** 2 * rows[2]

    def predict(self, X: Any) -> np.ndarray:
        """A value for each row."""
        return self._output(X)[:, 0] * self.target_scale_ + self.target_mean_
