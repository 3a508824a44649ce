import json
import os
import pickle
import sys
from hashlib import sha256
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_iris
from sklearn.preprocessing import MinMaxScaler

import lalite
from lalite import FormatError, LaliteError
from lalite.ops import (
    KNN,
    LR,
    PCA,
    BaggingClassifier,
    Birch,
    DecisionTree,
    FunctionTransformer,
    HistGradientBoostingClassifier,
    StandardScaler,
)

X, y = load_iris(return_X_y=True, as_frame=True)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.lalite"


def reloaded(operator, path, **options):
    lalite.save(operator, path)
    return lalite.load(path, **options)


def rewrite(path, name, change, checksum=True):
    with ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    members[name] = change(members[name])
    if checksum and name != "lalite.json":
        manifest = json.loads(members["lalite.json"])
        manifest["sha256"][name] = sha256(members[name]).hexdigest()
        members["lalite.json"] = json.dumps(manifest)
    with ZipFile(path, "w") as archive:
        for each in members.items():
            archive.writestr(*each)


def test_a_pipeline_comes_back_with_its_tree_its_fit_and_its_columns(path):
    trained = (StandardScaler >> PCA(n_components=2) >> LR(C=0.5)).fit(X, y)
    loaded = reloaded(trained, path)
    assert loaded.pretty_print() == trained.pretty_print()
    assert_array_equal(loaded[-1].coef_, trained[-1].coef_)
    assert_array_equal(loaded.predict_proba(X.iloc[:, ::-1]), trained.predict_proba(X))


def test_the_file_tells_its_pipeline_input_and_libraries(path):
    lalite.save(trained := (PCA >> LR).fit(X, y), path)
    with ZipFile(path) as archive:
        manifest = json.loads(archive.read("lalite.json"))
        assert json.loads(archive.read("pipeline.json")) == trained.to_json()
    assert manifest["input_schema"] == trained.input_schema()
    assert manifest["columns"] == dict.fromkeys(X.columns, "number")
    assert manifest["libraries"]["numpy"] == np.__version__


def test_a_frozen_step_keeps_its_fit_through_a_refit_after_loading(path):
    frozen = StandardScaler().fit(X[:50]).freeze_trained()
    loaded = reloaded((frozen >> LR).fit(X, y), path)
    assert_array_equal(clone(loaded).fit(X + 9, y)[0].mean_, frozen.mean_)


def test_a_pipeline_inside_an_estimator_survives(path):
    trained = BaggingClassifier(estimator=PCA >> LR, n_estimators=2).fit(X, y)
    assert_array_equal(reloaded(trained, path).predict_proba(X), trained.predict_proba(X))


def test_column_selectors_survive_text_json_and_a_file(path):
    sepals = make_column_selector("sepal", dtype_include=np.number)
    theirs = make_column_transformer((MinMaxScaler(), sepals), (MinMaxScaler(), slice(2, 4)))
    trained = lalite.import_from_sklearn_pipeline(theirs.fit(X))
    from_text, from_json = lalite.parse(trained.pretty_print()), lalite.from_json(trained.to_json())
    for each in (reloaded(trained, path), from_text.fit(X), from_json.fit(X)):
        assert_array_equal(each.transform(X), theirs.transform(X))


def test_a_search_is_saved_as_its_winner(path):
    search = lalite.Hyperopt(LR | KNN, max_evals=2, cv=2, random_state=0).fit(X, y)
    assert_array_equal(reloaded(search, path).predict_proba(X), search.predict_proba(X))


def test_birch_is_saved_however_many_leaves_it_has(path):
    points = np.random.default_rng(0).normal(size=(1500, 2))
    trained = Birch(threshold=0.001, branching_factor=3, n_clusters=None).fit(points)
    assert_array_equal(reloaded(trained, path).predict(points), trained.predict(points))


class Keeper(TransformerMixin, BaseEstimator):
    def __init__(self, value=None):
        self.value = value

    def fit(self, X, y=None):
        self.kept_ = self.value
        return self

    def transform(self, X):
        return X


@pytest.mark.parametrize(
    "value",
    [
        {False: 1, None: 2, (1, 2): 3, 1.5: 4, "1.5": 5},
        (np.float32(0.1), np.int8(3), np.str_("a"), float("-inf"), 2**70, b"\x00", range(3)),
        np.array([["a", None], [(1, 2), 3]], dtype=object),
        np.array(["2024-01-31"], dtype="M8[D]"),
        [pd.NA, pd.NaT, pd.Timestamp("2024-01-31 10:00"), pd.Index(["a", "b"], name="n")],
        pd.cut(pd.Series([1.0, 5.0]), 2),
        [pd.Period("2024-01", "M"), pd.Timedelta(days=2), pd.Interval(1, 2, "left")],
        pd.CategoricalDtype(["b", "a"], ordered=True),
        pd.Series([1.5, 2.5], index=["a", "b"], name="means"),
        pd.DataFrame({"a": [1, 2], "b": ["x", None]}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_keep_their_types(value, path):
    trained = lalite.make_operator(Keeper)(value=value).fit(X)
    assert repr(reloaded(trained, path, trusted=[Keeper]).kept_) == repr(value)


def test_an_own_class_loads_only_when_trusted(path):
    class Local(Keeper):
        pass

    lalite.save(trained := (lalite.make_operator(Local) >> LR(max_iter=500)).fit(X, y), path)
    with pytest.raises(
        FormatError, match=r"Local is not part of lalite's catalogue(?s:.*)trusted="
    ):
        lalite.load(path)
    assert_array_equal(lalite.load(path, trusted=[Local]).predict(X), trained.predict(X))


@pytest.mark.parametrize(
    "name",
    [
        "this.Anything",
        "subprocess.Popen",
        "lalite.schemas.spec.Spec",
        "lalite.pipeline.run.lower.resolve_name",
        "sklearn.utils._testing.MinimalClassifier",
    ],
)
def test_a_class_from_elsewhere_is_refused_and_not_imported(name, path):
    lalite.save(PCA().fit(X), path)
    rewrite(
        path, "state.json", lambda s: s.replace(b"sklearn.decomposition._pca.PCA", name.encode())
    )
    with pytest.raises(FormatError, match="not part of lalite's catalogue"):
        lalite.load(path)
    assert "this" not in sys.modules


def test_a_function_from_elsewhere_is_refused(path):
    lalite.save(FunctionTransformer(func=np.log1p).fit(X), path)
    assert_array_equal(lalite.load(path).transform(X), np.log1p(X))
    lalite.save(FunctionTransformer(func=np.flipud).fit(X), path)
    with pytest.raises(FormatError, match=r"trusted=\['numpy.flipud'\]"):
        lalite.load(path)


def test_a_failed_save_leaves_the_older_file_and_nothing_else(path):
    lalite.save(PCA().fit(X), path)
    before = path.read_bytes()
    with pytest.raises(FormatError, match=r"a function, which cannot be saved"):
        lalite.save(FunctionTransformer(func=lambda X: X).fit(X), path)
    assert path.read_bytes() == before
    assert os.listdir(path.parent) == [path.name]


def test_what_cannot_be_saved_says_why(path):
    with pytest.raises(LaliteError, match="not fitted yet"):
        lalite.save(LR(), path)
    with pytest.raises(FormatError, match="cannot be written: No such file"):
        lalite.save(PCA().fit(X), path / "model")


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content[:-100], "cut short or damaged"),
        (flipped, "cut short or damaged"),
        (lambda content: b"", "not a lalite model"),
        (lambda content: pickle.dumps({}), "not a lalite model"),
        (lambda content: b"PK\x05\x06" + bytes(18), "not a lalite model"),
    ],
)
def test_a_damaged_or_foreign_file_is_named_as_such(change, message, path):
    lalite.save(PCA().fit(X), path)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(FormatError, match=message):
        lalite.load(path)


def test_a_changed_member_fails_its_checksum(path):
    lalite.save(PCA().fit(X), path)
    rewrite(path, "state.json", lambda state: state.replace(b"150", b"151"), checksum=False)
    with pytest.raises(FormatError, match=r"checksum of state\.json"):
        lalite.load(path)


def test_a_newer_file_asks_for_an_upgrade(path):
    lalite.save(PCA().fit(X), path)
    rewrite(path, "lalite.json", lambda old: json.dumps(json.loads(old) | {"version": 2}))
    with pytest.raises(FormatError, match=r"version 2(?s:.*)upgrade lalite"):
        lalite.load(path)


@pytest.mark.parametrize(
    ("member", "message"), [("lalite.json", "compressed"), ("sheet.xml", "not a lalite model")]
)
def test_compressed_members_are_never_unpacked(member, message, path):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr(member, bytes(10**6))
    with pytest.raises(FormatError, match=message):
        lalite.load(path)


@pytest.mark.parametrize(
    ("field", "index"), [("children_left", 999), ("children_right", 0), ("feature", 4)]
)
def test_a_tree_with_a_bad_index_is_refused(field, index, path):
    trained = DecisionTree().fit(X, y)
    getattr(trained.tree_, field)[0] = index
    with pytest.raises(FormatError, match="a tree has"):
        reloaded(trained, path)


@pytest.mark.parametrize("field", ["left", "feature_idx"])
def test_a_boosted_tree_with_a_bad_index_is_refused(field, path):
    trained = HistGradientBoostingClassifier(max_iter=2).fit(X, y)
    trained.trained_model("test").runner.final._predictors[0][0].nodes[field][0] = 999
    with pytest.raises(FormatError, match="a tree has"):
        reloaded(trained, path)
