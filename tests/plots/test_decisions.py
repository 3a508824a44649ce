import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scored import trees
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_score, recall_score

from lalite import ConfigurationError, diagnose, metrics, plots
from lalite.ops import LR, SVC, Abstain, Threshold

X, y = trees(200)


@pytest.fixture
def ax():
    return Figure().subplots()


def test_reliability_draws_each_models_curve_under_its_label(ax, tmp_path):
    model = LR().fit(X, y)
    plots.reliability({"_costs $1 or $\\2": model, "weak": LR(C=0.01).fit(X, y)}, X, y, ax=ax)
    observed, predicted = calibration_curve(y == "birch", model.predict_proba(X)[:, 1], n_bins=10)
    assert_allclose(ax.lines[1].get_data(), [predicted, observed])
    assert len(ax.get_legend().get_texts()) == 2
    ax.figure.savefig(tmp_path / "reliability.svg")


def test_reliability_needs_probabilities():
    with pytest.raises(ConfigurationError, match="Platt"):
        plots.reliability(SVC().fit(X, y), X, y)


def test_precision_recall_marks_the_cut_off(ax):
    model = (SVC >> Threshold(recall=0.9)).fit(X, y)
    plots.precision_recall([model], X, y, ax=ax)
    point = [f(y, model.predict(X), pos_label="birch") for f in (recall_score, precision_score)]
    assert_allclose(ax.collections[0].get_offsets(), [point])
    assert abs(ax.lines[0].get_xydata() - point).sum(axis=1).min() < 1e-12


def test_accuracy_coverage_marks_what_is_answered(ax):
    model = (LR >> Abstain(coverage=0.6)).fit(X, y)
    plots.accuracy_coverage(model, X, y, ax=ax)
    point = [f(y, model.predict(X)) for f in (metrics.coverage, metrics.answered_accuracy)]
    assert_allclose(ax.collections[0].get_offsets(), [point])
    assert abs(ax.lines[0].get_xydata() - point).sum(axis=1).min() < 1e-12


def test_a_diagnosis_draws_its_curve_and_verdict(ax):
    found = diagnose(LR, X, y, target=0.99)
    found.plot(ax)
    assert_allclose(ax.lines[1].get_xydata(), found.curve[["rows", "validation"]])
    assert ax.get_title() == "The model underfits"
