import json
import multiprocessing
import random
import shutil
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from searching import FOLDS, X, bowl, eventually, formula, python, run, search, trials_of, unruly, y
from sklearn.datasets import load_iris

import lalite
from lalite import FormatError, SearchError
from lalite.ops import KNN, LR, NoOp, StandardScaler
from lalite.schemas import Enum, Float
from lalite.search.fingerprint import digest
from lalite.search.journal import read


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


def iris_search(kind, **options):
    planned = (NoOp | StandardScaler) >> (LR(solver="lbfgs", max_iter=500) | KNN)
    fitted = getattr(lalite, kind)(planned, **{"cv": 3, "random_state": 0} | options)
    return fitted.fit(*load_iris(return_X_y=True))


@pytest.mark.parametrize("kind", ["RandomSearch", "Hyperopt", "GaussianProcessSearch"])
def test_a_larger_max_evals_extends_the_search(kind, path):
    first = run(kind, bowl(), max_evals=10, journal=path)
    second = run(kind, bowl(), max_evals=20, journal=path)
    assert second.summary().pipeline.nunique() == 20
    pd.testing.assert_frame_equal(second.summary()[:10], first.summary())
    third = run(kind, bowl(), max_evals=33, journal=path)
    assert trials_of(third) == trials_of(run(kind, bowl(), max_evals=33))
    assert [record["trial"] for record in read(path)[1]] == list(range(33))


def test_smac_goes_on_from_a_journal(path):
    pytest.importorskip("smac")
    run("SMAC", bowl(), max_evals=12, journal=path)
    assert run("SMAC", bowl(), max_evals=16, journal=path).summary().pipeline.nunique() == 16


def test_racing_resumes_against_the_same_leader(path):
    options = {"scoring": ["neg_log_loss", "accuracy"], "max_evals": 26}
    unbroken = iris_search("Hyperopt", **options)
    for max_evals in (3, 12, 26):
        resumed = iris_search("Hyperopt", journal=path, **options | {"max_evals": max_evals})
    assert "pruned" in set(unbroken.summary().status)
    columns = ["status", "score", "pipeline", "accuracy"]
    pd.testing.assert_frame_equal(resumed.summary()[columns], unbroken.summary()[columns])


def test_a_refined_grid_resumes_from_any_trial(path):
    planned = formula(rate=Float(1.0, 100.0, distribution="loguniform"))
    for max_evals in range(1, 10):
        resumed = run("GridSearch", planned, refine=4, journal=path, max_evals=max_evals)
    assert trials_of(resumed) == trials_of(run("GridSearch", planned, refine=4))


def test_a_finished_journal_runs_no_trial_again(path):
    first = run("RandomSearch", bowl(), max_evals=5, journal=path)
    before = path.read_bytes()
    assert trials_of(run("RandomSearch", bowl(), max_evals=3, journal=path)) == trials_of(first)[:3]
    assert path.read_bytes() == before


def test_an_unseeded_search_takes_the_journals_seed(path):
    first = iris_search("RandomSearch", max_evals=2, journal=path, random_state=None)
    second = iris_search("RandomSearch", max_evals=4, journal=path, random_state=None)
    assert trials_of(second)[:2] == trials_of(first)


def test_guesses_and_values_that_json_cannot_hold_are_resumed(path):
    planned = unruly(note=Enum([None, ()]), rows=Enum([0, float("inf")])) | formula()
    options = {"journal": path, "warm_start": [formula(n=7)]}
    first = run("GridSearch", planned, **options)
    second = run("GridSearch", planned, **options)
    assert [t.node for t in second.trials_] == [t.node for t in first.trials_]
    assert len(read(path)[1]) == 6
    with pytest.raises(FormatError, match="warm_start had"):
        run("GridSearch", planned, journal=path)


def test_a_journal_cut_at_any_byte_is_resumed(path):
    unbroken = trials_of(run("RandomSearch", bowl(), max_evals=4, journal=path))
    whole = path.read_bytes()
    ends = [index + 1 for index, byte in enumerate(whole) if byte == ord("\n")]
    for length in [0, 5, 40, *ends, *(end - 1 for end in ends), *range(99, len(whole), 397)]:
        path.write_bytes(whole[:length])
        assert trials_of(run("RandomSearch", bowl(), max_evals=4, journal=path)) == unbroken
        assert len([json.loads(line) for line in path.read_bytes().splitlines()]) == 5


def test_a_deleted_line_is_run_again(path):
    unbroken = trials_of(run("Hyperopt", bowl(), max_evals=26, journal=path))
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:4] + lines[5:23] + lines[24:]))
    assert trials_of(run("Hyperopt", bowl(), max_evals=26, journal=path)) == unbroken


@pytest.mark.parametrize(
    ("options", "data", "named"),
    [
        ({}, {"X": X + 1}, r"data \(X\)\."),
        ({}, {"y": y[::-1]}, r"data \(y\)\."),
        ({}, {"groups": np.arange(10)}, r"groups\."),
        ({"cv": FOLDS[::-1]}, {}, r"folds\."),
        ({"scoring": "r2"}, {}, r"scoring\.\nscoring was .*r2"),
        ({"estimator": bowl(x=Float(0.0, 2.0))}, {}, "space"),
        ({"random_state": 1}, {}, r"random_state\.\nrandom_state was 0, and is 1"),
    ],
)
def test_another_searchs_journal_is_refused_untouched(path, options, data, named):
    run("RandomSearch", bowl(), max_evals=2, journal=path)
    path.write_bytes(before := path.read_bytes() + b'{"torn')
    other = search("RandomSearch", bowl(), journal=path).set_params(**options)
    with pytest.raises(FormatError, match=f"differs in {named}"):
        other.fit(**{"X": X, "y": y} | data)
    assert path.read_bytes() == before


def test_a_scorer_is_known_by_what_it_does(path):
    def scaled(factor):
        return lambda estimator, X, y: factor * estimator.x

    run("RandomSearch", bowl(), max_evals=2, journal=path, scoring=scaled(1))
    run("RandomSearch", bowl(), max_evals=3, journal=path, scoring=scaled(1))
    for other in (scaled(-1), lambda estimator, X, y: estimator.n):
        with pytest.raises(FormatError, match="differs in scoring"):
            run("RandomSearch", bowl(), journal=path, scoring=other)


def test_a_frozen_step_is_known_by_its_fit(path):
    def frozen(rows):
        return StandardScaler().fit(rows).freeze_trained() >> bowl()

    run("RandomSearch", frozen(X), max_evals=2, journal=path)
    run("RandomSearch", frozen(X), max_evals=3, journal=path)
    with pytest.raises(FormatError, match="differs in space"):
        run("RandomSearch", frozen(2 * X), journal=path)


def test_data_is_known_by_content_not_layout():
    frame = pd.DataFrame({"a": [1.0, np.nan], "b": ["x", None], "c": [[1], [2]]})
    assert digest(frame) == digest(pd.concat([frame[:1], frame[1:]]))
    assert digest(X) == digest(np.asfortranarray(X))
    assert digest(sparse.csr_array(X)) == digest(sparse.csc_matrix(X))
    others = [frame.assign(b=["y", None]), frame.assign(c=[[1], [3]]), frame.add_prefix("z")]
    others += [frame, frame[::-1], X, X.reshape(5, 4), ["ab", "c"], ["a", "bc"]]
    assert len(set(map(digest, others))) == len(others)


@pytest.mark.parametrize("content", [b"a,b\n1,2\n", b"no newline", b'{"a": 1}\n', b"\xff\xfe\n"])
def test_a_file_that_is_no_journal_is_refused_untouched(path, content):
    path.write_bytes(content)
    with pytest.raises(FormatError, match="not a lalite journal"):
        run("RandomSearch", bowl(), journal=path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "format version 2"),
        ('"trial": 1,', '"trial": 1', "damaged at line 3"),
        ('"trial": 1,', '"trial": 0,', "twice"),
        ('"status": "ok"', '"status": "fine"', "damaged at line 2"),
        ('"x": 0.9', '"x": 0.8', "disagree"),
    ],
)
def test_damage_is_named(path, old, new, message):
    run("RandomSearch", bowl(), max_evals=3, journal=path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(FormatError, match=message):
        run("RandomSearch", bowl(), journal=path)


def test_a_second_writer_is_refused(path):
    def intruding(estimator, X_test, y_test):
        with pytest.raises(SearchError, match="another search is writing"):
            run("RandomSearch", bowl(), journal=path)
        return 1.0

    assert (
        run("RandomSearch", bowl(), max_evals=2, journal=path, scoring=intruding).best_score_ == 1
    )
    assert len(read(path)[1]) == 2


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(SearchError, match=r"Cannot open the journal .*No such file"):
        run("RandomSearch", bowl(), journal=tmp_path / "absent" / "run.jsonl")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs the device that is always full")
def test_a_full_disk_is_named():
    with pytest.raises(SearchError, match=r"Cannot write to the journal .*No space left"):
        run("RandomSearch", bowl(), journal="/dev/full")


def test_the_stored_sample_is_resumed(path):
    shutil.copy(Path(__file__).with_name("journal_v1.jsonl"), path)
    planned = (NoOp | StandardScaler.freeze_trainable()) >> LR.freeze_trainable()(C=Float(1.0, 9.0))
    rows = np.arange(10)
    fitted = lalite.RandomSearch(planned, max_evals=6, cv=FOLDS, journal=path, scoring="accuracy")
    records = read(path)[1]
    table = fitted.fit(X, rows % 2).summary()
    assert (len(records), len(table)) == (4, 6)
    assert list(table.seconds[:4]) == [record["seconds"] for record in records]


@pytest.mark.slow
def test_a_write_that_fails_midway_loses_only_that_trial(path):
    code = f"""
import resource
from searching import *
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, -1))
stopped = search("RandomSearch", bowl(), max_evals=20, journal={str(path)!r})
try:
    stopped.fit(X, y)
except lalite.SearchError as error:
    print(len(stopped.summary()), error)
"""
    kept, message = python(code).communicate()[0].split(" ", 1)
    assert message.startswith("Cannot write to the journal")
    assert len(read(path)[1]) == int(kept) - 1 > 0
    resumed = run("RandomSearch", bowl(), max_evals=20, journal=path)
    assert trials_of(resumed) == trials_of(run("RandomSearch", bowl(), max_evals=20))


@pytest.mark.slow
@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("kind", ["RandomSearch", "Hyperopt"])
def test_twenty_kills_change_nothing(kind, n_jobs, path):
    planned = bowl(pause=Enum([0.01, 0.02, 0.05]))
    options = {"max_evals": 150, "n_jobs": n_jobs}
    context, rng = multiprocessing.get_context("forkserver"), random.Random(0)
    context.set_forkserver_preload(["lalite.search.strategies.tpe"])
    path.touch()
    for _ in range(20):
        size = path.stat().st_size
        victim = context.Process(
            target=run, args=(kind, planned), kwargs=options | {"journal": path}
        )
        victim.start()
        if rng.random() < 0.8:  # otherwise it is killed while it starts or resumes
            eventually(lambda size=size: path.stat().st_size > size)
        time.sleep(rng.uniform(0, 0.15))
        victim.kill()
        victim.join()
        assert victim.exitcode == -9
    assert 10 < len(read(path)[1]) < 150
    resumed = run(kind, planned, journal=path, **options)
    assert trials_of(resumed) == trials_of(run(kind, planned, **options))
