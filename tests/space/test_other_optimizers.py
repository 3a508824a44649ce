"""The ConfigSpace and Optuna forms, judged by those libraries' own samplers."""

import random

import numpy as np
import pytest
from toys import bound, toy

from lalite import ConfigurationError
from lalite.ops import KNN, LR, PCA, HistGradientBoostingClassifier, NoOp, SimpleImputer
from lalite.schemas import AnyOf, Enum, Float, Int, Not, Object
from lalite.space.draw import at_random, draw, locate


def by_configspace(space, count):
    pytest.importorskip("ConfigSpace")
    configspace = space.to_configspace()
    configspace.seed(0)
    return list(map(space.decode, configspace.sample_configuration(count)))


def by_optuna(space, count):
    optuna = pytest.importorskip("optuna")
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed=0))
    return [space.suggest(study.ask()) for _ in range(count)]


@pytest.fixture(params=[by_configspace, by_optuna])
def sample(request):
    return request.param


def shaped_by_data():
    """A space in which one decision stands in several cases."""
    X = np.random.default_rng(0).normal(size=(60, 4))
    X[0, 0] = np.nan
    last = LR | KNN | HistGradientBoostingClassifier
    return ((SimpleImputer | NoOp) >> (PCA | NoOp) >> last).search_space(X, np.arange(60) % 2)


def test_every_valid_configuration_is_reached_and_no_other(sample):
    banned = Not(Object(a=Enum(["x"]), b=Enum([True])))
    planned = toy(banned, a=Enum(["x", "y"]), b=Enum([True, 1.5, None, "None"]))
    found = {(op.a, op.b) for op in sample(planned.search_space(), 150)}
    assert found == {(a, b) for a in "xy" for b in (True, 1.5, None, "None")} - {("x", True)}


def test_numbers_are_plain_and_in_their_ranges(sample):
    planned = toy(
        a=Int(1, 1000, distribution="loguniform"),
        b=Float(1e-20, 1e-15, distribution="loguniform"),
        c=AnyOf([Float(0.0, 0.25, exclusiveMin=True), Float(0.75, 1.0)]),
    )
    drawn = list(map(bound, sample(planned.search_space(), 100)))
    assert {(type(d["a"]), type(d["b"]), type(d["c"])) for d in drawn} == {(int, float, float)}
    assert all(1 <= d["a"] <= 1000 and 1e-20 <= d["b"] <= 1e-15 for d in drawn)
    assert np.median([d["a"] for d in drawn]) < 100
    assert 1e-19 < np.median([d["b"] for d in drawn]) < 1e-16
    assert {(0 < d["c"] <= 0.25, d["c"] >= 0.75) for d in drawn} == {(True, False), (False, True)}


def test_what_the_data_rules_out_is_never_drawn(sample):
    names = {
        tuple(step.node.spec.name for _, step in op.steps) for op in sample(shaped_by_data(), 200)
    }
    assert len(names) == 7
    assert [n for n in names if n[0] == "NoOp"] == [
        ("NoOp", "NoOp", "HistGradientBoostingClassifier")
    ]


def test_exactly_the_decisions_on_a_points_way_are_active():
    pytest.importorskip("ConfigSpace")
    from ConfigSpace.util import get_one_exchange_neighbourhood

    from lalite.space.configspace_form import configuration_of, point_of

    space, decide = shaped_by_data(), at_random(random.Random(0))
    configspace = space.to_configspace()
    for _ in range(10):
        point = draw(space.form, decide)
        configuration = configuration_of(space.form, locate(space.form, point), configspace)
        back = locate(space.form, point_of(space.form, configuration))
        assert back == pytest.approx(locate(space.form, point))
        for near in get_one_exchange_neighbourhood(configuration, seed=0, num_neighbors=1):
            assert set(dict(near)) == set(locate(space.form, point_of(space.form, near)))


def test_another_spaces_configuration_is_refused():
    pytest.importorskip("ConfigSpace")
    with pytest.raises(ConfigurationError, match="has no value for"):
        LR.search_space().decode(KNN.search_space().to_configspace().sample_configuration())
