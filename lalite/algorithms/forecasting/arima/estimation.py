"""The most likely model of given orders."""

from collections.abc import Iterator

import numpy as np

from lalite.algorithms.forecasting.arima.descent import FINE, Descent, advance, first_step
from lalite.algorithms.forecasting.arima.factors import Orders
from lalite.algorithms.forecasting.arima.likelihood import Likelihood

# A descent is dropped once it would trail the best by SLACK even with this many times its promise.
OPTIMISM, SLACK = 5.0, 10.0
# The partial autocorrelations of roots near the unit circle: real ones, then complex pairs.
CANCELLING = ((0.9,), (-0.9,), (0.6, 0.8), (-0.6, 0.8))


def most_likely(likelihood: Likelihood, orders: Orders) -> Descent:
    """The best of the descents from each start."""
    starts = _starts(likelihood, orders)
    running = descents = [Descent(likelihood, orders, orders.width, FINE, s) for s in starts]
    while running:
        advance(running)
        best = min(descents, key=lambda descent: descent.deviance)
        bar = best.deviance + SLACK
        running = [d for d in running if not d.done and d.deviance - OPTIMISM * d.promise < bar]
    return best


def _starts(likelihood: Likelihood, orders: Orders) -> Iterator[np.ndarray]:
    """One start, and more where the two sides compete to explain the same correlations."""
    yield first_step(likelihood, orders)
    if not orders.is_mixed or likelihood.is_exact:
        return
    is_ar = np.repeat([True, False, True, False], orders[:4])
    for alone, side in ((orders._replace(q=0, Q=0), is_ar), (orders._replace(p=0, P=0), ~is_ar)):
        start = np.zeros(orders.terms)
        start[side] = first_step(likelihood, alone)
        yield start
    # The same roots on both sides are white noise too, but lead to other peaks.
    p, q, P, Q, _ = orders
    pairs = ((0, p, min(p, q)), (p + q, p + q + P, min(P, Q)))
    for partials in CANCELLING:
        start, order = np.zeros(orders.terms), len(partials)
        for ar, ma, room in pairs:
            if order <= room:
                start[ar : ar + order] = np.arctanh(partials)
                start[ma : ma + order] = np.arcsin(partials)
        if start.any():
            yield start
