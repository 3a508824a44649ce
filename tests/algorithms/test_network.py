import numpy as np
from scipy.optimize import approx_fprime
from sklearn.datasets import make_circles, make_friedman1

from lalite.algorithms import network
from lalite.algorithms.network import TableNetClassifier, TableNetRegressor


def test_the_gradient_matches_finite_differences():
    rng, widths = np.random.default_rng(0), [3, 4, 4, 2]
    X, flat, gradient = rng.normal(size=(5, 3)), rng.normal(size=46), np.empty(46)

    def loss(values):
        return (network._forward(network._layers(values, widths), X)[-1] ** 2).sum() / 2

    layers = network._layers(flat, widths)
    *inputs, output = network._forward(layers, X)
    network._backward(layers, inputs, output, network._layers(gradient, widths))
    np.testing.assert_allclose(gradient, approx_fprime(flat, loss), rtol=1e-4, atol=1e-4)


def test_it_separates_circles():
    X, y = make_circles(600, noise=0.05, factor=0.5, random_state=0)
    labels = np.array(["out", "in"])[y]
    net = TableNetClassifier(random_state=0).fit(X[:400], labels[:400])
    assert net.score(X[400:], labels[400:]) > 0.97


def test_it_regresses_on_any_scale():
    X, y = make_friedman1(900, 5, random_state=0)
    X, y = 3 * (X - 0.5), 1e9 + 1e6 * y
    assert TableNetRegressor(random_state=0).fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.95


def test_it_stops_by_the_given_rows_and_by_the_clock():
    X = np.random.default_rng(0).normal(size=(300, 2))
    y, net = X[:, 0], TableNetRegressor(early_stopping_rounds=3, random_state=0)
    assert net.fit(X, y, X_val=X, y_val=y).n_iter_ > 10
    assert net.fit(X, y, X_val=X, y_val=-y).n_iter_ == 4
    assert net.fit(X, y, max_seconds=0).n_iter_ == 1
