"""Training a network with skorch, and running it again from its weights as plain arrays."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sklearn.utils import check_random_state
from skorch import NeuralNet, callbacks
from skorch.helper import predefined_split
from torch.utils.data import TensorDataset

from lalite.algorithms.neural.running import progress_bar, usable_device
from lalite.errors import DataError

Weights = dict[str, np.ndarray]
# Clipping keeps a high learning rate, or an outlier, from throwing the weights to infinity.
LARGEST_GRADIENT_NORM = 5.0


@dataclass(frozen=True)
class Training:
    """How to train. The rate is multiplied by `learning_rate_decay` after each epoch."""

    optimizer: str = "adam"
    learning_rate: float = 1e-3
    learning_rate_decay: float = 1.0
    momentum: float = 0.9
    weight_decay: float = 0.0
    batch_size: int = 128
    max_epochs: int = 100
    patience: int = 10
    device: str = "cpu"
    random_state: Any = None
    progress: bool | None = None


def train_network(
    build: Callable[[], Any],
    X: np.ndarray,
    y: np.ndarray,
    *,
    loss: str,
    settings: Training,
    sample_weight: np.ndarray | None = None,
    held_out: np.ndarray | None = None,
) -> tuple[Weights, dict[str, list[float]]]:
    """The best epoch's weights, and each epoch's `train_loss` and `valid_loss`.

    `loss` names a class of `torch.nn`, such as "MSELoss". Training stops after `patience` epochs
    with no gain on the rows of the mask `held_out`, or without it, on the training rows.
    """
    weight = np.ones(len(X)) if sample_weight is None else sample_weight / sample_weight.mean()
    tensors = [_tensor(X), _tensor(y), _tensor(weight)]

    def rows(mask: np.ndarray) -> TensorDataset:
        return TensorDataset(*(each[torch.from_numpy(mask)] for each in tensors))

    losses = ["train_loss"] if held_out is None else ["train_loss", "valid_loss"]
    stopper = callbacks.EarlyStopping(losses[-1], settings.patience, load_best=True)
    device = usable_device(settings.device)
    seed = check_random_state(settings.random_state).randint(2**31)
    bar = progress_bar(settings.progress, settings.max_epochs, "Training", "epoch")
    with bar, _own_random_numbers(device):
        torch.manual_seed(seed)
        counter = _EpochCounter(bar.update)
        net = _WeightedNet(
            build(),
            criterion=getattr(torch.nn, loss)(reduction="none"),
            train_split=None if held_out is None else predefined_split(rows(held_out)),
            callbacks=[counter, stopper, *_step_size_control(settings)],
            device=device,
            **_options(settings),
        )
        net.fit(TensorDataset(*tensors) if held_out is None else rows(~held_out))
    if counter.epochs < settings.max_epochs and stopper.misses_ < settings.patience:
        raise KeyboardInterrupt  # skorch swallows Ctrl-C, which would leave half a training
    weights = {name: value.cpu().numpy() for name, value in net.module_.state_dict().items()}
    if not all(np.isfinite(value).all() for value in weights.values()):
        raise DataError(
            "Training diverged: the network's weights are no longer finite.\n"
            "Fix: put StandardScaler before it, or lower learning_rate."
        )
    return weights, {name: net.history[:, name] for name in losses}


def restored(build: Callable[[], Any], weights: Weights, device: str) -> Any:
    """The trained network, ready to answer."""
    with _own_random_numbers(torch.device("cpu")):
        network = build()
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return network.to(usable_device(device)).eval().requires_grad_(False)


def run_network(
    build: Callable[[], Any], weights: Weights, X: np.ndarray, batch_size: int, device: str
) -> np.ndarray:
    """The trained network's output for each row."""
    network = restored(build, weights, device)
    outputs = [network(batch.to(device)).cpu() for batch in _tensor(X).split(batch_size)]
    return np.asarray(torch.cat(outputs).numpy(), dtype=float)


def _tensor(values: np.ndarray) -> Any:
    dtype = np.int64 if values.dtype.kind in "iu" else np.float32
    return torch.from_numpy(np.array(values, dtype=dtype))


@contextmanager
def _own_random_numbers(device: Any) -> Iterator[None]:
    """Leave the caller's stream of PyTorch random numbers as it was."""
    devices = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(devices, device_type=device.type):
        yield


def _options(settings: Training) -> dict[str, Any]:
    optimizer: dict[str, Any] = {"optimizer": torch.optim.AdamW}
    if settings.optimizer == "sgd":
        optimizer = {"optimizer": torch.optim.SGD, "optimizer__momentum": settings.momentum}
    return optimizer | {
        "optimizer__weight_decay": settings.weight_decay,
        "lr": settings.learning_rate,
        "max_epochs": settings.max_epochs,
        "batch_size": settings.batch_size,
        "iterator_train": _Batches,
        "iterator_train__shuffle": True,
        "iterator_valid": _Batches,
        "callbacks__print_log": None,
        "verbose": 0,
    }


def _step_size_control(settings: Training) -> list[Any]:
    return [
        callbacks.GradientNormClipping(LARGEST_GRADIENT_NORM),
        callbacks.LRScheduler("ExponentialLR", gamma=settings.learning_rate_decay),
    ]


@dataclass
class _Batches:
    """Slices of whole tensors: many times quicker than a `DataLoader`, which goes row by row."""

    dataset: Any
    batch_size: int
    shuffle: bool = False

    def __iter__(self) -> Iterator[Any]:
        rows = len(self.dataset)
        order = torch.randperm(rows) if self.shuffle else torch.arange(rows)
        # Batches are of even size, since batch normalisation cannot learn from a last lone row.
        count = -(-rows // self.batch_size)
        count = count if self.batch_size == 1 else max(1, min(count, rows // 2))
        for batch in order.tensor_split(count):
            X, y, weight = self.dataset[batch]
            yield X, (y, weight)


class _WeightedNet(NeuralNet):
    """Each target comes with its row's weight."""

    def get_loss(self, y_pred: Any, y_true: Any, X: Any = None, training: bool = False) -> Any:
        target, weight = (each.to(y_pred.device) for each in y_true)
        losses = self.criterion_(y_pred, target).reshape(len(weight), -1)
        return (losses.mean(dim=1) * weight).mean()


class _EpochCounter(callbacks.Callback):
    def __init__(self, tick: Callable[[], Any]) -> None:
        self.tick, self.epochs = tick, 0

    def on_epoch_end(self, net: Any, **_: Any) -> None:
        self.epochs += 1
        self.tick()
