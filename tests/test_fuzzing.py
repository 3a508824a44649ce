"""Every reader meets damaged input with lalite's own errors alone."""

import json
import warnings
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import pytest
from fuzzing import damaged_bytes, damaged_json, damaged_text, refusals, run_capped
from sklearn.datasets import load_iris

import lalite
from lalite.ops import KNN, LR, Concat, DecisionTree, NoOp, StandardScaler

TEXT = """
import numpy as np
from sklearn.model_selection import KFold
from lalite.ops import *
Mine = KNN.customize_schema(
    relevantToOptimizer=["p"], p=Int(1, 3), constraint=Not(Object(p=Enum([2]), leaf_size=Int(5, 9)))
)
numbers = Project(columns={"type": "number"}) >> SimpleImputer(missing_values=np.nan)
words = Project(columns=["a"]) >> Tfidf(ngram_range=(1, 2), dtype=np.float32).freeze_trainable()
linear = LR(LR.solver.saga, C=Float(0.01, 100, distribution="loguniform"), class_weight={0: 2.5})
voted = BaggingClassifier(estimator=GaussianNB(priors=np.array([0.5, 0.5])) | DecisionTree)
pipeline = make_union(numbers, words) >> Concat >> (linear | Mine | voted | RidgeCV(cv=KFold(3)))
"""


def fuzz_text(rounds):
    refused = refusals(lalite.parse, lambda rng: damaged_text(TEXT, rng), rounds)
    assert rounds / 2 < refused < rounds


def fuzz_json(rounds):
    document = lalite.parse(TEXT).to_json()
    refused = refusals(lalite.from_json, lambda rng: damaged_json(document, rng), rounds)
    assert rounds / 2 < refused < rounds


def fuzz_journal(rounds, folder):
    from lalite.search import journal

    path = Path(folder, "journal.jsonl")
    lalite.RandomSearch(LR | KNN, max_evals=3, journal=path).fit(*load_iris(return_X_y=True))
    content = path.read_bytes()
    lines = list(map(json.loads, content.splitlines()))

    def damaged(rng):
        place = rng.randrange(len(lines))
        changed = [*lines[:place], damaged_json(lines[place], rng), *lines[place + 1 :]]
        as_json = "".join(f"{json.dumps(line)}\n" for line in changed).encode()
        path.write_bytes(rng.choice([as_json, damaged_bytes(content, rng)]))
        return path

    assert refusals(journal.read, damaged, rounds) > rounds / 10


def fuzz_model(rounds, folder):
    path = Path(folder, "model.lalite")
    pipeline = (StandardScaler >> KNN & DecisionTree(max_depth=2) & NoOp) >> Concat >> LR
    lalite.save(pipeline.fit(*load_iris(return_X_y=True, as_frame=True)), path)
    content = path.read_bytes()
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def damaged(rng):
        if rng.random() < 0.3:
            path.write_bytes(damaged_bytes(content, rng))
            return path
        # With its checksum made right, the damage reaches the readers behind that check.
        name = rng.choice(["lalite.json", "arrays.skops", *["state.json"] * 3])
        if name.endswith(".json"):
            changed = json.dumps(damaged_json(json.loads(members[name]), rng)).encode()
        else:
            changed = damaged_bytes(members[name], rng)
        manifest = json.loads(members["lalite.json"])
        manifest["sha256"][name] = sha256(changed).hexdigest()
        with ZipFile(path, "w") as archive:
            for each in (members | {"lalite.json": json.dumps(manifest), name: changed}).items():
                archive.writestr(*each)
        return path

    assert refusals(lalite.load, damaged, rounds) > rounds / 3


def fuzz_all(scale, folder):
    warnings.simplefilter("ignore")
    fuzz_text(4 * scale)
    fuzz_json(3 * scale)
    fuzz_journal(2 * scale, folder)
    fuzz_model(scale, folder)


@pytest.mark.parametrize("scale", [60, pytest.param(1500, marks=pytest.mark.slow)])
def test_damaged_input_gives_only_lalite_errors_under_a_memory_cap(scale, tmp_path):
    pytest.importorskip("resource")
    run_capped(__file__, fuzz_all, scale, str(tmp_path))
