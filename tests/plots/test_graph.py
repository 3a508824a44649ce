from xml.etree import ElementTree

import pytest
from sklearn.datasets import load_iris
from toys import toy

from lalite import LaliteError, to_graphviz
from lalite.ops import KNN, LR, PCA, BaggingClassifier, Concat, NoOp


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_a_graph_runs_left_to_right_with_choices_boxed():
    source = to_graphviz((PCA & NoOp) >> Concat >> (LR(C=2.0) | KNN)).source
    assert "rankdir=LR" in source and "C=2.0" in source
    assert source.count("subgraph cluster") == 1 and source.count("->") == 3


def test_each_state_has_its_colour():
    operators = LR, LR(C=2.0), LR(max_iter=500).fit(*load_iris(return_X_y=True))
    colours = {to_graphviz(op).source.split("fillcolor=")[1].split()[0] for op in operators}
    assert len(colours) == 3


def test_held_operators_are_drawn_inside_their_holder():
    shown = texts(BaggingClassifier(estimator=PCA >> LR).visualize().svg)
    assert {"BaggingClassifier", "PCA", "LogisticRegression"} <= set(shown)


@pytest.mark.parametrize(
    ("name", "start"), [("a.svg", b"<?xml"), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")]
)
def test_pictures_need_no_graphviz_program(name, start, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (PCA >> LR).visualize(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert "<svg" in to_graphviz(PCA >> LR)._repr_mimebundle_()["image/svg+xml"]


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(LaliteError, match=r"\.svg, \.png or \.pdf"):
        LR.visualize(tmp_path / "a.docx")


def test_users_text_stays_text():
    hostile = '<b>"&amp;</b>]; \\N'
    assert f"a={hostile!r}" in texts(toy()(a=hostile).visualize().svg)
