import jsonschema
import numpy as np
import pytest
from toys import Toy, toy

from lalite import ConfigurationError, make_operator
from lalite.ops import LR
from lalite.schemas import Array, Bool, Enum, Float, Int


@pytest.mark.parametrize(
    ("given", "is_valid"),
    [
        ({}, True),
        ({"solver": "sag"}, True),
        ({"penalty": "l1"}, False),
        ({"penalty": "l1", "solver": "saga"}, True),
        ({"dual": True}, False),
        ({"C": 0}, False),
        ({"colour": 1}, False),
    ],
)
def test_a_plain_validator_judges_partial_configurations_as_lalite_does(given, is_valid):
    assert jsonschema.Draft202012Validator(LR.hyperparam_schema()).is_valid(given) == is_valid


def test_an_operators_own_schema_makes_an_equal_operator():
    first = toy(
        {"not": {"properties": {"a": {"const": 1}, "b": {"const": True}}}}, a=Int(0, 2), b=Bool()
    )
    second = make_operator(Toy, first.hyperparam_schema())
    assert second.search_space().to_grid() == first.search_space().to_grid()


def test_numpy_scalars_count_as_their_python_kin():
    bound = LR(C=np.float32(0.5), max_iter=np.int64(7), dual=np.False_)
    assert [type(value) for value in (bound.C, bound.max_iter, bound.dual)] == [float, int, bool]


def test_customizing_leaves_the_original_alone():
    narrow = LR.customize_schema(C=Float(1, 2), relevantToOptimizer=["C"])
    with pytest.raises(ConfigurationError, match="C must be a number >= 1 and <= 2"):
        narrow(C=5)
    assert LR(C=5).state == "trainable"


def test_local_references_are_followed():
    schema = {"$defs": {"small": Int(1, 2)}, "properties": {"a": {"$ref": "#/$defs/small"}}}
    assert make_operator(Toy, schema).search_space().to_grid() == [{"a": [1, 2]}]


def test_small_arrays_are_listed():
    (case,) = toy(a=Array(Enum([1, 2]), minItems=1, maxItems=2)).search_space().to_grid()
    assert case["a"] == [(1,), (2,), (1, 1), (1, 2), (2, 1), (2, 2)]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"properties": {"a": {"type": "int"}}}, "not valid JSON Schema"),
        ({"properties": {"d": {}}}, "does not take"),
        ({"properties": {"a": {"$ref": "https://example.org/a"}}}, "does not define"),
        ({"$defs": {"x": {"$ref": "#/$defs/x"}}, "properties": {}}, "at most 100 deep"),
        ({"properties": {"a": {}}, "relevantToOptimizer": ["aa"]}, "Did you mean 'a'"),
    ],
)
def test_a_bad_schema_is_refused(schema, message):
    with pytest.raises(ConfigurationError, match=message):
        make_operator(Toy, schema)


def test_a_users_schema_may_have_constraints_and_data_notes_but_name_no_code():
    schema = {
        "properties": {"a": Int(1, 3)},
        "constraints": [{"not": {"properties": {"a": {"const": 2}}}}],
        "data": {"gaps": False},
        "translate": "os.abort",
    }
    operator = make_operator(Toy, schema)
    assert operator.search_space().to_grid() == [{"a": [1, 3]}]
    assert operator(a=1).fit([[1.0]]).state == "trained"
    with pytest.raises(ValueError, match="cannot take missing values"):
        operator(a=1).fit([[np.nan]])
    with pytest.raises(ConfigurationError, match="under 'properties'"):
        make_operator(Toy, {"a": Int(1, 3)})
