"""One suite for every strategy, then what is each one's own."""

import json
import tempfile

import numpy as np
import pytest
from jsonschema import Draft202012Validator
from searching import X, bowl, formula, python, run, search, trials_of, unruly, y
from sklearn.datasets import load_iris

import lalite
from lalite import ConfigurationError, SearchError
from lalite.ops import KNN, LR, PCA, BaggingClassifier, DecisionTree, NoOp, Ridge, StandardScaler
from lalite.schemas import Bool, Enum, Float, Int, Not, Object

SAMPLERS = ["RandomSearch", "Hyperopt", "SMAC", "GaussianProcessSearch"]
BANNED = Not(Object(kind=Enum(["b"]), flag=Enum([False])))
HOLE = Not(Object(x=Float(0.25, 0.75)))


@pytest.fixture(params=SAMPLERS)
def sampler(request):
    if request.param == "SMAC":
        pytest.importorskip("smac")
    return request.param


@pytest.fixture(params=[*SAMPLERS, "GridSearch"])
def kind(request):
    if request.param == "SMAC":
        pytest.importorskip("smac")
    return request.param


def values_tried(fitted):
    return [trial.node.values for trial in fitted.trials_]


def nested():
    bagged = BaggingClassifier(estimator=DecisionTree | KNN, n_estimators=2)
    return ((StandardScaler >> (PCA | NoOp)) | NoOp) >> (LR(max_iter=20) | KNN | bagged)


def test_constraints_hold_and_nothing_repeats(kind):
    planned = bowl(BANNED, HOLE, flag=Bool())
    fitted = run(kind, planned, max_evals=30)
    judge = Draft202012Validator(planned.hyperparam_schema())
    assert all(map(judge.is_valid, values_tried(fitted)))
    assert {type(values["n"]) for values in values_tried(fitted)} == {int}
    assert fitted.summary().pipeline.nunique() == 30
    assert fitted.best_score_ == fitted.summary().score.max()


@pytest.mark.filterwarnings("ignore:The search's fits")
def test_nested_choices_give_only_pipelines_that_run(kind):
    fitted = getattr(lalite, kind)(nested(), max_evals=24, cv=2, random_state=0, racing=False)
    table = fitted.fit(*load_iris(return_X_y=True)).summary()
    assert list(table.status) == ["ok"] * 24
    assert table.pipeline.nunique() == 24
    assert all(lalite.parse(text).state == "trainable" for text in table.pipeline)


@pytest.mark.slow
def test_a_banned_pair_is_never_proposed_in_200_trials(kind):
    options = {"points": 40} if kind == "GridSearch" else {}
    planned = formula(BANNED, x=Float(0.0, 1.0), kind=Enum(["a", "b", "c"]), flag=Bool())
    tried = values_tried(run(kind, planned, max_evals=200, **options))
    pairs = {(values["kind"], values["flag"]) for values in tried}
    assert len(tried) == 200
    assert ("b", False) not in pairs
    assert ("b", True) in pairs


@pytest.mark.parametrize(("kinds", "max_evals"), [("abc", 50), ("ab", 20), ("abcdefgh", 50)])
def test_a_finite_space_is_used_up_once(kind, kinds, max_evals):
    fitted = run(kind, formula(kind=Enum(list(kinds)), flag=Bool()), max_evals=max_evals)
    tried = [(values["kind"], values["flag"]) for values in values_tried(fitted)]
    assert sorted(tried) == [(letter, flag) for letter in kinds for flag in (False, True)]
    assert fitted.best_params_ == {"kind": "b", "flag": False}


def test_nothing_to_tune_is_one_trial(kind):
    assert len(run(kind, formula(x=0.3)).summary()) == 1


def test_a_nan_score_fails_its_trial(kind):
    def scorer(estimator, X, y):
        return np.nan if estimator.x < 0.6 else estimator.score(X, y)

    fitted = run(kind, bowl(), max_evals=28, scoring=scorer, racing=False)
    for values, status in zip(values_tried(fitted), fitted.summary().status, strict=True):
        assert status == ("failed" if values["x"] < 0.6 else "ok")
    assert fitted.best_estimator_.x >= 0.6


def test_if_every_trial_fails_the_first_cause_is_shown(kind):
    failing = search(kind, unruly("fail", value=Float(0.0, 1.0)), max_evals=25)
    with pytest.raises(SearchError, match=r"(?s)All \d+ trial.*failed.*ZeroDivisionError"):
        failing.fit(X, y)
    assert set(failing.summary().status) == {"failed"}


def test_the_seed_decides_the_trials(sampler):
    first, again, other = (run(sampler, bowl(), max_evals=24, random_state=n) for n in (1, 1, 2))
    assert trials_of(first) == trials_of(again) != trials_of(other)


@pytest.mark.slow
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_fresh_process_has_the_same_trials(kind, n_jobs):
    code = f"""
import json
from searching import *
from lalite.ops import NoOp, StandardScaler
planned = (NoOp | StandardScaler) >> (bowl(pause=Enum([0.0, 0.02])) | unruly(value=Float(-9, -1)))
print(json.dumps(trials_of(run({kind!r}, planned, max_evals=32, n_jobs={n_jobs}))))
"""
    first, second = (
        json.loads(python(code, env={"PYTHONHASHSEED": seed}).communicate()[0]) for seed in "12"
    )
    assert len(first) == 32
    assert first == second


def test_guesses_come_first_and_are_not_tried_again(kind):
    planned = formula(n=Int(1, 3))
    guesses = [formula(n=3), formula(n=7), formula(n=3), unruly(value=-50.0)]
    fitted = run(kind, planned, warm_start=guesses, racing=False)
    assert [values.get("n") for values in values_tried(fitted)] == [3, 7, None, 1, 2]
    assert fitted.best_params_ == {"n": 7}


def test_a_guess_is_read_as_a_point_through_choices():
    guess = StandardScaler() >> NoOp() >> BaggingClassifier(estimator=KNN(p=1), n_estimators=2)
    fitted = lalite.RandomSearch(nested(), max_evals=1, cv=2, warm_start=[guess])
    fitted.fit(*load_iris(return_X_y=True))
    assert fitted.best_params_["choice-2__estimator__p"] == 1
    assert repr(nested().set_params(**fitted.best_params_)).count("KNeighborsClassifier") == 1


def test_a_guess_with_an_open_choice_is_refused():
    with pytest.raises(ConfigurationError, match="warm_start needs trainable"):
        run("RandomSearch", bowl(), warm_start=[Ridge | formula()])


@pytest.mark.filterwarnings("ignore:The search's fits")
def test_each_options_defaults_are_tried_first(sampler):
    fitted = getattr(lalite, sampler)(LR | KNN | DecisionTree, max_evals=3, cv=2)
    first, second, third = values_tried(fitted.fit(*load_iris(return_X_y=True)))
    assert (first["C"], second["n_neighbors"], third["max_depth"]) == (1.0, 5, None)


@pytest.mark.slow
@pytest.mark.parametrize("learner", SAMPLERS[1:])
def test_a_model_beats_chance_on_a_smooth_score(learner):
    pytest.importorskip("smac")

    def regret(kind, seeds):
        runs = (run(kind, bowl(), max_evals=80, random_state=seed) for seed in range(seeds))
        return -np.mean([each.best_score_ for each in runs])

    assert regret(learner, 5) < 0.7 * regret("RandomSearch", 40)


def test_smac_leaves_no_folder_and_logs_nothing(tmp_path, monkeypatch, caplog):
    pytest.importorskip("smac")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    run("SMAC", formula(n=Int(1, 14)))
    assert list(tmp_path.iterdir()) == []
    assert caplog.records == []


def test_a_grid_has_no_cap_and_a_sampler_stops_at_50():
    assert len(run("GridSearch", bowl()).summary()) == 81
    assert len(run("RandomSearch", bowl()).summary()) == 50


def test_a_huge_grid_is_refused_with_its_size():
    with pytest.raises(ConfigurationError, match=r"(?s)60,000,000 points.*sampler"):
        run("GridSearch", bowl(), points=1000)


def log_range(low, high):
    return Float(low, high, distribution="loguniform")


def test_a_log_grid_shifts_from_an_edge_and_then_zooms():
    fitted = run("GridSearch", formula(rate=log_range(1.0, 100.0)), refine=4)
    tried = [values["rate"] for values in values_tried(fitted)]
    assert tried == pytest.approx([1, 10, 100, 0.1, 0.01, 0.001, 10**-2.5, 10**-1.5])
    assert fitted.best_params_ == {"rate": 0.01}


def test_a_linear_grid_zooms_and_stays_in_its_range():
    inside = run("GridSearch", formula(x=Float(0.0, 1.0)), refine=3)
    assert inside.best_params_ == {"x": 0.3125}
    at_edge = run("GridSearch", formula(x=Float(0.5, 1.0)), refine=2)
    assert [values["x"] for values in values_tried(at_edge)] == [0.5, 0.75, 1.0, 0.625, 0.5625]


def test_a_shift_stops_at_what_is_legal():
    planned = formula(Object(rate=Float(0.05)), rate=log_range(1.0, 100.0))
    fitted = run("GridSearch", planned, refine=5)
    assert set(fitted.summary().status) == {"ok"}
    assert 0.05 <= fitted.best_params_["rate"] < 0.1


def test_a_shift_stops_at_what_the_data_allows():
    def most_neighbours(estimator, X, y):
        return estimator.n_neighbors

    planned = KNN.freeze_trainable()(n_neighbors=Int(1, 16, distribution="loguniform"))
    fitted = lalite.GridSearch(planned, refine=4, cv=2, scoring=most_neighbours)
    assert set(fitted.fit(*load_iris(return_X_y=True)).summary().status) == {"ok"}
    assert 64 <= fitted.best_params_["n_neighbors"] <= 75
