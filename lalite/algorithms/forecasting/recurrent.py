"""The network behind `RNN`, as a regressor on windows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator

from lalite.algorithms.neural.training import Training, run_network, train_network

CELLS = {"gru": torch.nn.GRU, "lstm": torch.nn.LSTM}
BATCH_SIZE = 64
HELD_OUT = 0.15
PATIENCE = 20


class _Network(torch.nn.Module):
    """The last layer sees the window too, so levels beyond those of training still carry over."""

    def __init__(self, cell: str, hidden_size: int, lags: int, width: int) -> None:
        super().__init__()
        self.lags = lags
        self.cell = CELLS[cell](1, hidden_size, batch_first=True)
        self.head = torch.nn.Linear(hidden_size + width, 1)

    def forward(self, rows: Any) -> Any:
        states, _ = self.cell(rows[:, : self.lags, None])
        return self.head(torch.cat([states[:, -1], rows], dim=1))[:, 0]


@dataclass(eq=False, repr=False)
class RecurrentRegressor(BaseEstimator):
    """Rows are in order of time. Each starts with `lags` values, and ends with any regressors."""

    cell: str
    hidden_size: int
    lags: int
    learning_rate: float
    max_epochs: int
    random_state: Any

    def _network(self) -> _Network:
        return _Network(self.cell, self.hidden_size, self.lags, self.n_features_in_)

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Train until the latest rows, which are held out, stop gaining."""
        self.n_features_in_ = X.shape[1]
        settings = Training(
            learning_rate=self.learning_rate,
            batch_size=BATCH_SIZE,
            max_epochs=self.max_epochs,
            patience=PATIENCE,
            random_state=self.random_state,
            progress=False,
        )
        latest = np.arange(len(X)) >= len(X) - int(HELD_OUT * len(X))
        held_out = latest if latest.any() else None
        self.weights_, self.history_ = train_network(
            self._network, X, y, loss="MSELoss", settings=settings, held_out=held_out
        )
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The next value after each row."""
        return run_network(self._network, self.weights_, X, 16 * BATCH_SIZE, "cpu")
