"""What `parse` and `from_json` take, and what they refuse."""

import json
import sys

import numpy as np
import pytest
from scipy.special import expit
from sklearn.feature_selection import chi2
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.model_selection import KFold

from lalite import FormatError, LaliteError, from_json, ops, parse
from lalite.ops import KNN, LR, PCA


@pytest.mark.parametrize(
    "text",
    [
        "PCA >> LR(solver='sag')",
        "\ufeff  PCA >> LR(LR.solver.sag)",
        "import lalite\nlalite.make_pipeline(PCA, lalite.ops.LR(lalite.ops.LR.solver.sag))",
        "from lalite import ops as o\nmodel = o.LR(o.LR.enum.solver.sag)\no.PCA() >> model",
        "from sklearn.decomposition import PCA as P\nP() >> LR(**{'solver': 'sag'})",
    ],
)
def test_each_spelling_gives_the_same_pipeline(text):
    assert parse(text).node == (PCA >> LR(solver="sag")).node


@pytest.mark.parametrize(
    "make",
    [
        lambda: ops.FunctionTransformer(func=expit, inverse_func=np.log1p),
        lambda: ops.FunctionTransformer(kw_args={"words": {"a", "b"}, "top": float("inf")}),
        lambda: ops.SelectKBest(score_func=chi2),
        lambda: ops.RidgeCV(cv=KFold(3), alphas=np.array([0.1, 1.0])),
        lambda: ops.GaussianProcessRegressor(kernel=RBF(2.0) + WhiteKernel()),
        lambda: LR(class_weight={False: 1, True: 3}),
    ],
)
def test_values_come_back_from_text_and_json(make):
    text, document = make().pretty_print(), make().to_json()
    assert parse(text).to_json() == document
    assert from_json(json.dumps(document, allow_nan=False)).pretty_print() == text


@pytest.mark.parametrize(
    "text",
    [
        "from this import s\nFunctionTransformer(func=s)",
        "import this\nmake_operator(this.Anything)",
        "__import__('this')",
        "import numpy\nFunctionTransformer(func=numpy.load)",
        "LR.__class__.__init__",
        "LR(C=[x for x in 'ab'])",
        "LR().fit([[1]], [1])",
    ],
)
def test_text_imports_and_runs_nothing_that_it_names(text):
    with pytest.raises(LaliteError):
        parse(text)
    assert "this" not in sys.modules


@pytest.mark.parametrize(
    "graph",
    [
        {"operator": "Anything", "class": "this.Anything"},
        {"operator": "LR", "hyperparams": {"C": {"import": "this.s"}}},
        {"operator": "LR", "hyperparams": {"C": {"call": "this.s", "args": [], "kwargs": {}}}},
    ],
)
def test_json_imports_nothing_that_it_names(graph):
    with pytest.raises(FormatError, match=r"this\."):
        from_json(KNN.to_json() | {"graph": graph})
    assert "this" not in sys.modules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = PCA\n" + "a = a >> a\n" * 14, "too large"),
        (f"a = '{'x' * 10**6}'\n" + "a = [a, a]\n" * 12, "too large"),
        ("a = [0]\n" + "a = [a, a]\n" * 15 + "b = a\n" * 1000, "too large"),
        ("LR" + ".customize_schema()" * 51, "more than 50 times"),
        ("(" * 500 + "LR" + ")" * 500, "not Python|nested"),
        (" " * 2_000_001, "at most 2,000,000 characters"),
    ],
    ids=["steps", "texts", "copies", "customizations", "brackets", "characters"],
)
def test_text_past_a_limit_is_refused(text, message):
    with pytest.raises(FormatError, match=message):
        parse(text)
