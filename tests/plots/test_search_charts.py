import numpy as np
import pytest
from matplotlib.figure import Figure
from searching import bowl, run, search, unruly
from sklearn.exceptions import NotFittedError

from lalite import ConfigurationError, SearchError
from lalite.ops import NoOp, StandardScaler
from lalite.plots import plot_convergence
from lalite.schemas import Enum


@pytest.fixture(scope="module")
def fitted():
    planned = (NoOp | StandardScaler) >> (bowl(kind=Enum(["b", "$a^"])) | unruly("fail"))
    return run("RandomSearch", planned, max_evals=20, racing=False)


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.draw_without_rendering()


def texts(labels):
    return [label.get_text() for label in labels]


def test_convergence_is_the_best_score_so_far(fitted, ax):
    other = run("Hyperopt", bowl(), max_evals=5)
    ours, _ = fitted.plot_convergence(other, ax=ax).lines
    np.testing.assert_array_equal(ours.get_ydata(), fitted.summary().score.cummax().ffill())
    assert texts(ax.get_legend().get_texts()) == ["RandomSearch", "Hyperopt"]


def test_convergence_by_time(fitted, ax):
    (line,) = plot_convergence({"mine": fitted}, by="time", ax=ax).lines
    assert line.get_xdata()[-1] >= fitted.summary().seconds.sum()
    assert line.get_ydata()[-1] == fitted.best_score_


def test_choices_have_a_row_for_each_option(fitted, ax):
    labels = texts(fitted.plot_choices(ax=ax).get_yticklabels())
    failures = (fitted.summary().status == "failed").sum()
    assert len(labels) == 4
    assert labels[-1] == f"choice-2: Unruly ({failures})"


def test_a_number_is_drawn_on_its_own_scale(fitted, ax):
    dots, best = fitted.plot_hyperparameter("rate", ax=ax).collections
    assert ax.get_xscale() == "log"
    assert len(dots.get_offsets()) == (fitted.summary().status == "ok").sum()
    assert list(best.get_offsets()[0]) == [
        fitted.best_params_["choice-2__rate"],
        fitted.best_score_,
    ]


def test_listed_values_stay_text(fitted, ax):
    fitted.plot_hyperparameter("kind", ax=ax)
    assert sorted(texts(ax.get_xticklabels())) == [r"'\$a^'", "'b'"]


def test_the_tradeoffs_line_rises_to_the_best(fitted, ax):
    (front,) = fitted.plot_tradeoff(ax=ax).lines
    assert (np.diff(front.get_xydata(), axis=0) >= 0).all()
    assert front.get_ydata()[-1] == fitted.best_score_


def test_what_cannot_be_drawn_is_named(fitted):
    with pytest.raises(ConfigurationError, match="Did you mean 'rate'"):
        fitted.plot_hyperparameter("rat")
    with pytest.raises(ConfigurationError, match="'trial' or 'time'"):
        fitted.plot_convergence(by="seconds")
    with pytest.raises(SearchError, match="no choice to plot"):
        run("RandomSearch", bowl(), max_evals=2).plot_choices()
    with pytest.raises(NotFittedError):
        search("RandomSearch", bowl()).plot_tradeoff()
