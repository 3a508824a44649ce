import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit

from lalite import DataError
from lalite.ops import AVA, Isotonic, Platt, Temperature

each_calibrator = pytest.mark.parametrize(
    "calibrator", [Platt, Isotonic, AVA, Temperature], ids=repr
)


def margins(rows=2000, seed=0):
    """Scores three times as bold as the truth."""
    random = np.random.default_rng(seed)
    log_odds = random.normal(size=rows) * 1.5
    return 3 * log_odds, (random.random(rows) < expit(log_odds)).astype(int)


def assert_probabilities(table):
    assert np.isfinite(table).all() and table.min() >= 0 and table.max() <= 1
    assert_allclose(table.sum(axis=1), 1)


@each_calibrator
@pytest.mark.parametrize("link", [np.asarray, expit], ids=["margins", "probabilities"])
def test_a_column_of_bold_scores_comes_near_the_truth(calibrator, link):
    scores, y = margins()
    found = calibrator().fit(link(scores), y).predict_proba(link(scores))[:, 1]
    before = abs(expit(scores) - expit(scores / 3)).mean()
    # AVA keeps about the spread, and no logistic curve of a probability is the truth here.
    is_rough = calibrator is AVA or (calibrator is Platt and link is expit)
    assert abs(found - expit(scores / 3)).mean() < before * (0.7 if is_rough else 0.2)


@each_calibrator
def test_every_form_of_a_column_gives_the_same(calibrator):
    scores, y = margins(200)
    p = expit(scores)
    expected = calibrator().fit(p, y).predict_proba(p)
    for form in (list(p), pd.Series(p), pd.DataFrame({"p": p}), np.column_stack([1 - p, p])):
        assert_allclose(calibrator().fit(form, y).predict_proba(form), expected)


@each_calibrator
def test_weights_count_as_repeated_rows(calibrator):
    scores, y = margins(300)
    weight = np.random.default_rng(1).integers(0, 4, 300)
    weighted = calibrator().fit(scores, y, sample_weight=weight)
    repeated = calibrator().fit(scores.repeat(weight), y.repeat(weight))
    assert_allclose(weighted.predict_proba(scores), repeated.predict_proba(scores), atol=1e-7)


@pytest.mark.parametrize("calibrator", [Platt, Isotonic, Temperature], ids=repr)
@pytest.mark.parametrize("factor", [1e10, 1e-10])
def test_the_scale_of_margins_makes_no_difference(calibrator, factor):
    scores, y = margins(500)
    expected = calibrator().fit(scores, y).predict_proba(scores)
    scaled = calibrator().fit(scores * factor, y).predict_proba(scores * factor)
    assert_allclose(scaled, expected, atol=1e-7)


def test_platt_copes_with_one_wild_margin():
    scores, y = margins(500)
    found = Platt().fit(np.append(scores, 1e6), np.append(y, 1)).predict_proba(scores)
    assert_probabilities(found)
    assert abs(found[:, 1].mean() - y.mean()) < 0.01


def test_temperature_finds_how_bold_the_scores_are():
    assert Temperature().fit(*margins(5000)).temperature_ == pytest.approx(3, rel=0.1)


def test_ava_follows_its_definition():
    random = np.random.default_rng(0)
    table = random.dirichlet([1, 1, 1], 900)
    y = np.where(random.random(900) < 0.6, table.argmax(axis=1), random.integers(3, size=900))
    found = AVA().fit(table, y).predict_proba(table)
    for label in range(3):
        rows = table.argmax(axis=1) == label
        a, c = table[rows, label], (y[rows] == label).mean()
        m = a.mean()
        v = m * (1 - m) / a.var(ddof=1) - 1
        n = np.floor(min(len(a), v))
        expected = stats.beta(c * n, (1 - c) * n).ppf(stats.beta(m * v, (1 - m) * v).cdf(a))
        assert_allclose(found[rows, label], expected)
        assert found[rows, label].mean() == pytest.approx(c, abs=0.02)
        other = (label + 1) % 3
        assert_allclose(found[rows, other], table[rows, other] * (1 - expected) / (1 - a))


def test_ava_shifts_values_that_hardly_vary():
    found = AVA().fit(np.eye(3)[[0] * 10], [0] * 7 + [1, 1, 2]).predict_proba([[1.0, 0, 0]])
    assert_allclose(found, [[0.7, 0.15, 0.15]])


@each_calibrator
@pytest.mark.parametrize(
    ("scores", "y"),
    [
        ([0.05, 0.2, 0.3, 0.7, 0.9, 1.0], [0, 0, 0, 1, 1, 1]),
        ([0.05, 0.2, 0.3, 0.7, 0.9, 1.0], [1, 1, 1, 0, 0, 0]),
        ([0.5] * 6, [0, 1, 0, 1, 1, 1]),
        ([0.1, 0.2, 0.3, 0.4, 0.45, 0.9], [0, 0, 1, 0, 0, 1]),
        ([0.1, 0.2, 0.3, 0.4, 0.45, 0.0], [0, 0, 1, 0, 0, 1]),
    ],
    ids=["all right", "all wrong", "all equal", "predicted once", "never predicted"],
)
def test_degenerate_scores_still_give_probabilities(calibrator, scores, y):
    assert_probabilities(calibrator().fit(scores, y).predict_proba(np.linspace(0, 1, 21)))


def test_isotonic_shares_equally_where_every_curve_is_zero():
    model = Isotonic().fit(np.eye(3)[[0, 1, 2] * 2] * 4 - 2, [0, 1, 2] * 2)
    assert_allclose(model.predict_proba([[-5, -5, -5]]), [[1 / 3] * 3])


@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        (np.zeros((4, 3)), [0, 1, 0, 1], "put the classifier before it"),
        (np.zeros(3), [0, 1, 2], "3 for 3 classes"),
        (np.zeros(3), [1, 1, 1], "one class"),
    ],
)
def test_what_is_not_scores_is_refused(X, y, words):
    with pytest.raises(DataError, match=words):
        Platt().fit(X, y)
