"""The most likely model of given orders."""

from lalite.algorithms.forecasting.arima.descent import Descent, advance, first_step
from lalite.algorithms.forecasting.arima.factors import Orders
from lalite.algorithms.forecasting.arima.likelihood import Likelihood

TOLERANCE = 1e-4


def most_likely(likelihood: Likelihood, orders: Orders) -> Descent:
    """The best of the descents from each start."""
    descents = [
        Descent(likelihood, orders, orders.width, TOLERANCE, first_step(likelihood, orders))
    ]
    while running := [descent for descent in descents if not descent.done]:
        advance(running)
    return min(descents, key=lambda descent: descent.deviance)
