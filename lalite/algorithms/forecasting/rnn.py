"""A small recurrent network as a forecaster. PyTorch is imported only to fit or to forecast."""

from typing import Any

from lalite.algorithms.forecasting.lagged import WindowForecaster
from lalite.errors import needs_extra


class RNN(WindowForecaster):
    """A GRU or an LSTM reads the last `lags` values, and predicts the next.

    `lags`, `d`, `D` and `period` are as in `Lagged`. Training stops early on the latest steps.
    """

    def __init__(
        self,
        cell: str = "gru",
        hidden_size: int = 16,
        lags: int | None = None,
        d: int = 0,
        D: int = 0,
        period: int | None = None,
        learning_rate: float = 0.01,
        max_epochs: int = 100,
        random_state: Any = None,
    ) -> None:
        self.cell, self.hidden_size, self.lags = cell, hidden_size, lags
        self.d, self.D, self.period = d, D, period
        self.learning_rate, self.max_epochs = learning_rate, max_epochs
        self.random_state = random_state

    def _regressor(self) -> Any:
        with needs_extra("RNN"):
            from lalite.algorithms.forecasting.recurrent import RecurrentRegressor

        training = self.learning_rate, self.max_epochs, self.random_state
        return RecurrentRegressor(self.cell, self.hidden_size, self.lags_, *training)
