import numpy as np
import pandas as pd
import pytest
from raw_tables import labelled_table, raw_table
from scipy import sparse

import lalite
from lalite.search.auto.planning import is_classification
from lalite.search.auto.roles import roles_of

ROWS = 200
rng = np.random.default_rng(0)


def test_each_column_gets_its_role():
    assert dict(roles_of(raw_table()[0])) == {
        "unused": ["customer_id", "token", "country", "empty"],
        "number": ["amount"],
        "level": ["children"],
        "category": ["colour"],
        "rare name": ["shop"],
        "date": ["day", "written"],
        "text": ["review"],
    }


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("year", np.arange(ROWS), "number"),
        ("paid", np.arange(ROWS), "number"),
        ("PassengerId", np.arange(ROWS), "unused"),
        ("Unnamed: 0", np.arange(ROWS), "unused"),
        ("price", ["?", *map(str, rng.normal(size=ROWS - 1))], "number"),
        ("zip", [f"0{i % 50:04}" for i in range(ROWS)], "rare name"),
        ("wait", pd.to_timedelta(np.arange(ROWS), "s"), "number"),
        ("flag", [True, None] * (ROWS // 2), "level"),
        ("mixed", [1, "a", 2.5, None] * (ROWS // 4), "category"),
        ("lists", [[1], [2]] * (ROWS // 2), "category"),
        ("answer", ["strongly agree with it", "do not agree at all"] * (ROWS // 2), "category"),
        ("nearly dates", ["2024-01-01", "soon"] * (ROWS // 2), "category"),
    ],
)
def test_role_of_an_awkward_column(name, values, role):
    assert dict(roles_of(pd.DataFrame({name: values}))) == {role: [name]}


def test_a_column_that_varies_in_one_row_of_many_is_kept():
    frame = pd.DataFrame(np.eye(200_000, 3), columns=["a", "b", "c"])
    assert roles_of(frame)["level"] == ["a", "b", "c"]


def test_the_plan_is_ordinary_lalite():
    X, y = labelled_table()
    before = X.copy()
    planned = lalite.plan(X, y)
    assert planned.state == "planned"
    assert lalite.parse(planned.pretty_print()).node == planned.node
    assert lalite.from_json(planned.to_json()).node == planned.node
    assert "LGBMClassifier" in lalite.to_graphviz(planned).source
    assert "token" not in planned.pretty_print()
    planned.validate_schema(X, y)
    pd.testing.assert_frame_equal(X, before)


def test_another_search_takes_the_plan():
    X, y = raw_table(150)
    search = lalite.RandomSearch(lalite.plan(X, y), max_evals=3, cv=2, random_state=0).fit(X, y)
    assert set(search.summary().status) <= {"ok", "pruned"}
    assert search.score(*raw_table(150, seed=1)) > 0.5


@pytest.mark.parametrize(
    ("y", "classifies"),
    [
        (["a", "b", "c"], True),
        ([True, False, True], True),
        ([0.0, 1.0, 1.0], True),
        (np.arange(100) % 5, True),
        (pd.Series(range(30), dtype="category"), True),
        (np.arange(100), False),
        ([0.5, 1.5] * 50, False),
    ],
)
def test_the_target_tells_the_task(y, classifies):
    assert is_classification(y) is classifies


def test_the_task_can_be_named():
    X, y = rng.normal(size=(100, 2)), np.arange(100) % 3
    assert "LGBMClassifier" in repr(lalite.plan(X, y))
    assert "LGBMRegressor" in repr(lalite.plan(X, y, task="regression"))
    assert "LGBMClassifier" in repr(lalite.plan(sparse.csr_array(X), y))


def test_only_a_positive_skewed_target_may_be_logged():
    X, y = rng.normal(size=(100, 2)), np.exp(2 * rng.normal(size=100))
    assert "LogTarget" in repr(lalite.plan(X, y))
    assert "LogTarget" not in repr(lalite.plan(X, y - 1))


@pytest.mark.parametrize(
    ("X", "y", "task", "message"),
    [
        (np.eye(3), None, None, "y is None"),
        (np.eye(3), [0, 1], None, "inconsistent numbers"),
        (np.eye(3), ["a", None, "b"], None, "1 missing value"),
        (np.eye(3), np.eye(3), None, "one column"),
        (np.eye(3), [0.5, 1, np.inf], None, "infinite"),
        (np.eye(3), [0.5, 1, 2], "classification", "AutoRegressor"),
        (np.eye(3), ["a", "b", "c"], "regression", "AutoClassifier"),
        (np.eye(3), pd.Series(["a", 1, "b"]), None, "mixes text"),
        (np.eye(3), [0, 1, 0], "ranking", "task must be"),
        (pd.DataFrame(np.eye(2), columns=["a", "a"]), [0, 1], None, "several columns named 'a'"),
        (np.zeros(3), [0, 1, 0], None, "rows and columns"),
        (np.zeros((0, 2)), [], None, "0 sample"),
    ],
)
def test_bad_input_is_refused(X, y, task, message):
    with pytest.raises(lalite.LaliteError, match=message):
        lalite.plan(X, y, task)
