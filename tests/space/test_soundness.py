"""On random schemas and graphs, `jsonschema` is the judge of what a space must hold."""

import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from sklearn.model_selection import ParameterGrid
from toys import Toy, toy

from lalite import ConfigurationError, from_json, make_choice, make_pipeline, make_union, parse
from lalite.ops import KNN, LR, PCA, BaggingClassifier, Concat, NoOp
from lalite.schemas import Bool, Enum, Float, Int

PROPERTIES = {
    "a": {"enum": ["x", "y", "z", None]},
    "b": {"type": "integer", "minimum": 0, "maximum": 4},
    "c": {"type": "number", "minimum": 0, "maximum": 4},
}
# Every cut, and a number between each two.
PROBES = {"a": ["x", "y", "z", None], "b": range(5), "c": [n / 2 for n in range(9)]}

bounds = st.dictionaries(
    st.sampled_from(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "const"]),
    st.integers(0, 4),
    min_size=1,
    max_size=2,
)
members = st.lists(st.sampled_from(PROBES["a"]), min_size=1, unique=True).map(lambda v: {"enum": v})


def nested(inner):
    several = st.lists(inner, min_size=1, max_size=3)
    return st.one_of(
        *(st.fixed_dictionaries({keyword: several}) for keyword in ("allOf", "anyOf", "oneOf")),
        st.fixed_dictionaries({"not": inner}),
        st.fixed_dictionaries({"if": inner, "then": inner}, optional={"else": inner}),
    )


numeric = st.recursive(bounds, nested, max_leaves=2)
tests = st.fixed_dictionaries({}, optional={"a": members, "b": numeric, "c": numeric})
constraints = st.recursive(tests.map(lambda each: {"properties": each}), nested, max_leaves=5)


@given(st.lists(constraints, min_size=1, max_size=2))
def test_cases_hold_each_valid_point_once_and_no_other(rules):
    judge = Draft202012Validator({"allOf": rules})
    probes = [dict(zip(PROBES, values, strict=True)) for values in product(*PROBES.values())]
    if not any(map(judge.is_valid, probes)):
        with pytest.raises(ConfigurationError):
            toy(*rules, **PROPERTIES).search_space()
        return
    space = toy(*rules, **PROPERTIES).search_space()
    cases = space.to_flat()
    for point in probes:
        holding = [case for case in cases if all(point[name] in case[name] for name in point)]
        assert len(holding) == judge.is_valid(point), point
    drawn = [op.get_params() for op in space.sample(10, random_state=0)]
    assert all(map(judge.is_valid, [*drawn, *ParameterGrid(space.to_grid())]))


def graphs(leaves):
    def combined(inner):
        several = st.lists(inner, min_size=2, max_size=3)
        return st.one_of(
            several.map(lambda parts: make_pipeline(*parts)),
            several.map(lambda parts: make_choice(*parts)),
            several.map(lambda parts: make_union(*parts) >> Concat),
        )

    return st.recursive(st.sampled_from(leaves), combined, max_leaves=6)


@given(graphs([toy(a=Bool()), toy(b=Int(1, 3)), NoOp]))
def test_the_grid_of_a_graph_is_whole_and_trainable(planned):
    space = planned.search_space()
    points = list(ParameterGrid(space.to_grid()))
    assert len(points) == space.size
    assert len({repr(point) for point in points}) == len(points)
    assert {space.decode(point).state for point in points[:20]} == {"trainable"}
    decoded = {space.decode(point).node for point in points}
    assert all(op.node in decoded for op in space.sample(10, random_state=0))


LEAVES = [
    PCA,
    PCA(n_components=0.5).freeze_trainable(),
    LR(C=Float(0.1, 10, distribution="loguniform"), class_weight={0: 1.0, 1: 2}),
    LR(C=float("inf"), solver=Enum(["lbfgs", "saga"])),
    BaggingClassifier(estimator=PCA >> (LR | KNN(n_neighbors=3))),
    KNN.customize_schema(p=Enum([1, 2], default=1), relevantToOptimizer=["p"]),
    toy(a=Bool())(b=(1, ("it's", None)), c=[1.0, True, 'a "b"\n']),
]


@given(graphs(LEAVES))
def test_text_and_json_round_trip(planned):
    text = planned.pretty_print()
    assert parse(text, trusted=[Toy]).node == planned.node
    executed = {}
    exec(text, executed)
    assert executed["pipeline"].node == planned.node
    stored = json.dumps(planned.to_json(), allow_nan=False)
    assert from_json(json.loads(stored), trusted=[Toy]).node == planned.node
