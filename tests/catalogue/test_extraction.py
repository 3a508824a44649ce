"""Schemas for classes that declare no constraints, and operators in words."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import pytest
from catalogue_examples import CASES, labels, spec_or_skip, table
from sklearn.base import BaseEstimator
from sklearn.gaussian_process.kernels import RBF
from sklearn.utils import all_estimators
from sklearn.utils._param_validation import HasMethods, generate_valid_param, make_constraint

from lalite import ConfigurationError, make_operator
from lalite.errors import MissingExtraError
from lalite.ops import LR, GaussianProcessRegressor
from lalite.schemas.checks import Check
from lalite.schemas.docstrings import Documented, parameters_of
from lalite.schemas.draft import draft_schema
from lalite.schemas.extract import extract
from lalite.schemas.manual import describe_operator, operators_page
from lalite.schemas.tuning import listed_values


class Fitting(BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X


class Annotated(Fitting):
    def __init__(
        self,
        depth: int | None = 3,
        rate: "float" = 0.1,
        mode: Literal["fast", "exact"] = "fast",
        sizes: Sequence[int] = (1, 2),
        score: Callable[[float], float] | None = None,
        unreadable: "OnlyForTypeCheckers" = 1,  # noqa: F821
    ):
        vars(self).update({name: value for name, value in locals().items() if name != "self"})


class Smoother(Fitting):
    """Smooths columns. More is said here.

    Parameters
    ----------
    window : int, default=8
        Rows in each window. Must be in the range `[1, inf)`.
    share : float in (0, 1], default=0.5
        How much is kept.
    kind : {'mean', 'median'}, default='mean'
        The average.
    limit : int, optional
        A cap.
    copy : bool, default=True
        Whether to copy.
    """

    def __init__(self, window=8, share=0.5, kind: str = "mean", limit=None, copy=True):
        vars(self).update(window=window, share=share, kind=kind, limit=limit, copy=copy)


class Child(Smoother):
    def __init__(self, extra: bool = False, **kwargs):
        super().__init__(**kwargs)
        self.extra = extra


@pytest.mark.parametrize(
    ("cls", "name", "legal", "illegal"),
    [
        (Annotated, "depth", [None, 0], [1.5, "3", True]),
        (Annotated, "rate", [1, 0.5], [None, "0.5"]),
        (Annotated, "mode", ["exact"], ["slow"]),
        (Annotated, "sizes", [[3], (4, 5)], [3, ["a"]]),
        (Annotated, "score", [abs, None], ["abs"]),
        (Annotated, "unreadable", ["anything", None], []),
        (Smoother, "window", [1, 1000], [0, 2.5]),
        (Smoother, "share", [1, 0.001], [0, 1.5]),
        (Smoother, "kind", ["median"], ["mode"]),
        (Smoother, "limit", [None, 3], ["3"]),
        (Child, "kind", ["median"], ["mode"]),
        (Child, "extra", [True], [2]),
    ],
)
def test_types_come_from_annotations_and_docstrings(cls, name, legal, illegal):
    operator = make_operator(cls)
    for value in legal:
        assert operator(**{name: value}).state == "trainable"
    for value in illegal:
        with pytest.raises(ConfigurationError, match=name):
            operator(**{name: value})


@pytest.mark.parametrize(
    ("words", "legal", "illegal"),
    [
        ("int or float, default=1", [1, 0.5], ["a"]),
        ("positive int", [1], [0]),
        ("float >= 0 or 'auto'", [0, "auto"], [-1, "mle"]),
        ('{"a, b", None} or callable', ["a, b", None, abs], ["a"]),
        ("array-like of shape (n, 2), optional", [[1]], [1]),
        ("int or some kind of kernel", ["rbf", 1.5], []),
        ("", [None], []),
    ],
)
def test_a_type_in_words(words, legal, illegal):
    check = Check(Documented(words, "").schema)
    assert all(map(check.accepts, legal))
    assert not any(map(check.accepts, illegal))


def test_docstrings_agree_with_scikit_learns_constraints():
    typed, at_odds = 0, []
    for name, cls in all_estimators():
        declared = extract(cls).checks
        for parameter, entry in parameters_of(cls).items():
            if parameter in declared and parameter != "verbose" and entry.schema:
                typed += 1
                legal = [value for value in listed_values(declared[parameter]) if value is not None]
                at_odds += [(name, parameter)] * (not all(map(Check(entry.schema).accepts, legal)))
    assert typed > 1500
    assert len(at_odds) < typed / 100, at_odds


def declared_values(cls):
    """A value for each of the class's constraints, made by scikit-learn's own generator."""
    for parameter, constraints in getattr(cls, "_parameter_constraints", {}).items():
        for declared in () if constraints == "no_validation" else constraints:
            declared = getattr(declared, "constraint", declared)
            # For these it makes up an object that is no estimator, or no instance at all.
            if not isinstance(declared, HasMethods | type):
                constraint = make_constraint(declared)
                if constraint.is_satisfied_by(value := generate_valid_param(constraint)):
                    yield parameter, value


def test_each_kind_of_value_that_scikit_learn_declares_is_accepted():
    for name, cls in all_estimators():
        checks = extract(cls).checks
        for parameter, value in declared_values(cls):
            assert parameter not in checks or checks[parameter].accepts(value), (name, parameter)


def test_a_kernel_is_a_value_and_no_operator():
    trained = GaussianProcessRegressor(kernel=RBF(2.0), optimizer=None).fit([[0], [1]], [0, 1])
    assert trained.kernel_ == RBF(2.0)


def test_a_draft_is_json_that_makes_a_tunable_operator():
    draft = json.loads(json.dumps(draft_schema(Smoother)))
    declared = draft["allOf"][0]
    assert declared["relevantToOptimizer"] == ["window", "share", "kind"]
    assert declared["properties"]["window"]["description"] == "Rows in each window."
    points = make_operator(Smoother, draft).search_space().sample(30, random_state=0)
    assert {point.kind for point in points} == {"mean", "median"}
    assert all(2 <= point.window <= 32 and 0 < point.share <= 1 for point in points)
    assert (points[0] >> LR).fit(table(labels()), labels()).state == "trained"


def test_an_ordinary_fit_parses_no_docstring():
    program = (
        "import sys; from lalite.ops import PCA, LGBMClassifier\n"
        "(PCA(whiten=True) >> LGBMClassifier(n_estimators=1)).fit([[0, 1], [1, 0]], [0, 1])\n"
        "sys.exit('numpydoc' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_description_has_types_ranges_constraints_and_data():
    text = " ".join(describe_operator(LR.node.spec).split())
    assert "C : a number > 0; default 1.0" in text
    assert "regularization strength" in text
    assert "Tuned over 0.001 to 1000.0 (log scale)." in text
    assert "only saga supports the elasticnet penalty" in text
    assert "if solver is 'liblinear': y holds two classes" in text
    assert describe_operator(make_operator(Smoother).node.spec).startswith(
        "Smoother: Smooths columns.\n"
    )


@pytest.mark.parametrize("name", CASES)
def test_every_operator_is_described(name):
    spec = spec_or_skip(name)
    text = describe_operator(spec)
    assert all(f"\n{each} : " in text for each in spec.hyperparams.properties)
    assert text.startswith(f"{name}: ")


def test_the_operators_page_is_current():
    try:
        page = operators_page()
    except MissingExtraError as error:
        pytest.skip(str(error))
    stored = (Path(__file__).parents[2] / "docs" / "operators.md").read_text(encoding="utf-8")
    assert stored == page, "Run: python -m lalite.schemas.manual > docs/operators.md"
