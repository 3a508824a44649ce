"""Files that an earlier lalite wrote. `python tests/stored_samples.py` adds those that are missing.

A stored sample is never written again once its format's version has been released.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from catalogue_examples import NAMES, Example, example, labels, table, texts
from numpy.testing import assert_allclose, assert_array_equal

import lalite
from lalite import ops
from lalite.schemas.catalogue import catalogue

FOLDER = Path(__file__).parent / "samples"
MODELS = FOLDER / "models_v1"
PIPELINE = FOLDER / "pipeline_v1.json"
PIPELINE_TEXT = """
Near = KNN.customize_schema(relevantToOptimizer=["p"], p=Int(1, 3))
words = Project(columns=["note"]) >> Tfidf(ngram_range=(1, 2)).freeze_trainable()
numbers = Project(columns={"type": "number"}) >> SimpleImputer(missing_values=float("nan"))
linear = LR(C=Float(0.01, 100, distribution="loguniform"), class_weight={0: 2.5, 1: 1})
(words & numbers) >> Concat >> (linear | Near | BaggingClassifier(estimator=DecisionTree))
"""
OWN_OPERATORS = [name for name in NAMES if catalogue()[name].path.startswith("lalite.")]
ROWS = 3


def loaded_answer(X, path):
    """What the model in a file says of the rows. A child process can import this by name."""
    return Example(None, X, None).answer(lalite.load(path))


def assert_same(found, expected, tolerance=1e-9):
    if found.dtype.kind == "f":  # where arrays lie in memory can change a sum's last digit
        assert_allclose(found, np.asarray(expected, float), rtol=tolerance, atol=tolerance)
    else:
        assert_array_equal(found, expected)


def _frame():
    y = labels()
    frame = pd.DataFrame(table(y)[:, :2], columns=["a", "b"]).assign(note=texts(y))
    return frame.assign(colour=np.resize(["red", "blue", "grey"], len(y))), y


def _shapes():
    """A frozen step, a step that no column reaches, a resampler, and a predictor in the middle."""
    X, y = _frame()
    frozen = (ops.Project(columns=["a"]) >> ops.StandardScaler).fit(X).freeze_trained()
    skipped = ops.Project(columns={"type": "date"}) >> ops.StandardScaler
    tree = ops.Project(columns=["b"]) >> ops.DecisionTree(max_depth=2, random_state=0)
    return X, ((frozen & skipped & tree) >> ops.Concat >> ops.GaussianNoise >> ops.LR).fit(X, y)


def _automatic():
    X, y = _frame()
    return X, lalite.AutoClassifier(max_evals=3, cv=2, random_state=0).fit(X, y).best_estimator_


WHOLE_PIPELINES = {"shapes": _shapes, "automatic": _automatic}


def stored_rows(stored):
    if "frame" in stored:
        return pd.DataFrame(**stored["frame"])
    return np.array(stored["array"], stored["dtype"]) if "array" in stored else stored["list"]


def _store_model(name):
    if name in WHOLE_PIPELINES:
        X, fitted = WHOLE_PIPELINES[name]()
    else:
        X, fitted = (case := example(name)).X, case.fitted()
    X, path = X[:ROWS], MODELS / f"{name}.lalite"
    if isinstance(X, pd.DataFrame):
        rows = {"frame": X.to_dict("split")}
    elif isinstance(X, np.ndarray):
        X = X.round(2)
        rows = {"array": X.astype(float).round(2).tolist(), "dtype": str(X.dtype)}
    else:
        rows = {"list": X}
    lalite.save(fitted, path)
    answer = Example(None, X, None).answer(fitted).tolist()
    path.with_suffix(".json").write_text(json.dumps(rows | {"answer": answer}) + "\n")


if __name__ == "__main__":
    MODELS.mkdir(parents=True, exist_ok=True)
    if not PIPELINE.exists():
        PIPELINE.write_text(json.dumps(lalite.parse(PIPELINE_TEXT).to_json(), indent=1) + "\n")
    for name in [*OWN_OPERATORS, *WHOLE_PIPELINES]:
        if not (MODELS / f"{name}.json").exists():
            _store_model(name)
