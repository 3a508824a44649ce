"""Each command, as a user runs it."""

import csv
import json
import os
import subprocess
import sys
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import train_test_split
from typer.testing import CliRunner

import lalite
from lalite.cli.inputs import training_data
from lalite.cli.main import app
from lalite.cli.tables import table
from lalite.cli.tables.reading import Reading
from lalite.ops import LR, OneHotEncoder, Ridge

PIPELINE = """
numbers = Project(columns={"type": "number"}) >> StandardScaler
(numbers & (Project(columns=["plan"]) >> OneHotEncoder)) >> Concat >> (LR | KNN)
"""
TUNE = ("tune", "clients.csv", "--target", "left", "--drop", "id", "--pipeline", PIPELINE)


def run(*words, code=0):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def facts(*words, code=0):
    return json.loads(run(*words, "--json", code=code).stdout)


def refusal(*words):
    result = run(*words, code=1)
    assert result.stdout == ""
    return result.stderr


@pytest.fixture(autouse=True)
def clients(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": [f"{i:03}" for i in range(80)], "calls": rng.normal(size=80)})
    frame["plan"] = rng.choice(["1", "2", "gold"], 80)
    frame["left"] = np.where(frame["calls"] + (frame["plan"] == "2") > 0.5, "yes", "no")
    frame.to_csv("clients.csv", index=False)
    return frame


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "lalite", "tune", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "lalite tune credit.csv" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "sklearn", "duckdb", "jsonschema"}


def test_check_passes_what_can_run_and_names_what_cannot():
    data = ("--data", "clients.csv", "--target", "left")
    assert facts("check", PIPELINE, *data)["state"] == "planned"
    assert "PCA needs numbers" in refusal("check", "PCA >> LR", *data)
    assert "sag" in facts("check", "LR(solver='sag', penalty='l1')", code=1)["error"]
    assert "Did you mean 'left'" in refusal("check", "LR", *data[:3], "lefty")
    assert "nope.py cannot be read" in refusal("check", "nope.py")
    run("check", code=2)


def test_a_pipeline_may_be_a_python_or_a_json_file():
    planned = lalite.parse(PIPELINE)
    Path("plan.py").write_text(planned.pretty_print(), encoding="utf-8-sig")
    Path("plan.json").write_text(json.dumps(planned.to_json()))
    assert facts("check", "plan.py") == facts("check", "plan.json") == facts("check", PIPELINE)


def test_draw_writes_the_graph():
    run("draw", "PCA >> (LR | KNN)", "-o", "plan.svg")
    assert "KNeighborsClassifier" in Path("plan.svg").read_text()
    assert "No such file" in refusal("draw", "PCA", "-o", "missing/plan.svg")


def test_space_prints_each_form():
    text = "KNN(n_neighbors=Int(1, 3)).freeze_trainable()"
    assert facts("space", text, "--format", "grid") == [{"n_neighbors": [1, 2, 3]}]
    assert facts("space", text, "--format", "flat") == [{"n_neighbors": "Int(1, 3)"}]
    assert "hyperopt_param" in run("space", text, "--format", "hyperopt").stdout
    assert facts("space", text)["size"] == 3


def test_ops_lists_and_describes():
    assert "LR=LogisticRegression" in run("ops").stdout
    assert "solver" in run("ops", "LR").stdout
    assert "Did you mean 'Ridge'" in refusal("ops", "Rigde")


OWN_MODULE = """
class Smoother:
    def __init__(self, width: int = 3):
        self.width = width

    def fit(self, X, y=None):
        return self
"""


def test_schema_drafts_an_own_class_which_text_may_name_only_when_trusted():
    Path("smoothing.py").write_text(OWN_MODULE)
    text = "from smoothing import Smoother\nmake_operator(Smoother)(width=5)"
    assert "--trust" in refusal("check", text)
    assert "smoothing" not in sys.modules
    run("check", text, "--trust", "smoothing.Smoother")
    assert '"integer"' in run("schema", "smoothing.Smoother").stdout
    assert "cannot be imported" in refusal("schema", "smoothing.Nothing")


def test_tune_scores_the_saved_winner_on_rows_that_it_never_saw(clients):
    told = facts(*TUNE, "--max-evals", 3, "-o", "run")
    seen, unseen = train_test_split(
        clients, test_size=0.25, stratify=clients["left"], random_state=0
    )
    model = lalite.load("run/model.lalite")
    again = lalite.parse(Path("run/pipeline.py").read_text())
    again.fit(seen.sort_index()[["calls", "plan"]], seen.sort_index()["left"])
    assert_allclose(model.predict_proba(unseen), again.predict_proba(unseen))
    assert told["holdout_score"] == (model.predict(unseen) == unseen["left"]).mean() > 0.7
    assert told["baseline_score"] == (unseen["left"] == seen["left"].mode()[0]).mean()
    assert all(Path(path).stat().st_size for path in told["files"].values())


def test_tune_resumes_its_own_run_and_leaves_any_other_alone(clients):
    run(*TUNE, "--max-evals", 2, "-o", "run")
    first = Path("run/journal.jsonl").read_text()
    assert facts(*TUNE, "--max-evals", 3, "-o", "run")["trials"] == 3
    assert Path("run/journal.jsonl").read_text().startswith(first)
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    assert "differs in its seed" in refusal(*TUNE, "--seed", 1, "-o", "run")
    clients[1:].to_csv("clients.csv", index=False)
    assert "differs in its data" in refusal(*TUNE, "-o", "run")
    assert before == {path: path.read_bytes() for path in Path("run").iterdir()}
    Path("pipeline.py").write_text("mine")
    assert "already holds pipeline.py" in refusal(*TUNE, "-o", ".")


def test_a_mistake_does_not_block_the_folder():
    assert "Did you mean 'roc_auc'" in refusal(*TUNE, "--scoring", "rocauc", "-o", "run")
    run(*TUNE, "--scoring", "roc_auc", "--max-evals", 1, "-o", "run")


def test_tune_plans_for_a_bundled_data_set_and_prints_the_winner():
    shown = run("tune", "diabetes", "--max-evals", 2).stdout
    assert "from lalite.ops import" in shown
    assert "a dummy baseline gets" in shown
    assert len(list(Path().glob("diabetes-*/report.html"))) == 1


def test_held_out_groups_are_whole(clients):
    labels = np.random.default_rng(0).choice(["a", "b"], 60)
    pd.DataFrame({"who": range(60), "x": range(60), "y": labels}).loc[list(range(60)) * 5].to_csv(
        "t.csv"
    )
    tree = ("tune", "t.csv", "--target", "y", "--pipeline", "DecisionTree", "--max-evals", 1)
    assert facts(*tree, "--groups", "who")["holdout_score"] < 0.8
    assert facts(*tree, "--drop", "who")["holdout_score"] > 0.9


def test_predict_keeps_keys_and_reads_columns_as_they_were_trained(clients, monkeypatch):
    monkeypatch.setattr(table, "VECTORS_PER_CHUNK", 1)
    lalite.save(model := (OneHotEncoder >> LR).fit(clients[["plan"]], clients["left"]), "m.lalite")
    keys = ["007", "1.50", " NA ", "", "a,b", "TRUE"] * 800
    new = pd.DataFrame({"PLAN": ["1", "2"] * 2400, "key": keys})
    new.to_csv("new.csv", index=False)
    rows = list(
        csv.DictReader(StringIO(run("predict", "m.lalite", "new.csv", "--keys", "key").stdout))
    )
    assert [row["key"] for row in rows] == keys
    expected = model.predict_proba(new.rename(columns=str.lower))[:, 1]
    assert_allclose([float(row["probability_yes"]) for row in rows], expected)
    assert len(facts("predict", "m.lalite", "new.csv")) == len(keys)


def test_predict_reads_numbered_categories_as_numbers():
    X = pd.DataFrame({"code": pd.Categorical([1, 2, 3])})
    lalite.save(model := (OneHotEncoder >> Ridge).fit(X, [1.0, 5.0, 9.0]), "m.lalite")
    X.to_csv("new.csv", index=False)
    assert_allclose(
        [r["prediction"] for r in facts("predict", "m.lalite", "new.csv")], model.predict(X)
    )


def test_a_failed_predict_leaves_files_as_they_were(clients):
    lalite.save(LR().fit(clients[["calls"]], clients["left"]), "m.lalite")
    Path("new.csv").write_text("calls\n1\nmany\n")
    Path("out.csv").write_text("older")
    assert "'many'" in refusal("predict", "m.lalite", "new.csv", "-o", "out.csv")
    assert "is an input" in refusal("predict", "m.lalite", "clients.csv", "-o", "clients.csv")
    assert "not a lalite model" in refusal("predict", "clients.csv", "new.csv")
    assert Path("out.csv").read_text() == "older"
    assert sorted(os.listdir()) == ["clients.csv", "m.lalite", "new.csv", "out.csv"]


def line(shop="007", start=1):
    months = pd.date_range("2020-01-01", periods=30, freq="MS")
    return pd.DataFrame({"shop": shop, "month": months, "units": range(start, start + 30)})


def test_forecast_continues_values_and_dates_or_steps():
    line()[::-1].to_csv("sales.csv", index=False)
    words = ("forecast", "sales.csv", "--value", "units", "--horizon", 2)
    dated = pd.read_csv(StringIO(run(*words, "--time", "month").stdout))
    assert list(dated) == ["month", "mean", "lower", "upper"]
    assert list(dated["month"]) == ["2022-07-01", "2022-08-01"]
    assert_allclose(dated["mean"], [31, 32], atol=1e-6)
    assert [(r["step"], round(r["mean"])) for r in facts(*words)] == [(31, 0), (32, -1)]


def test_forecast_keeps_series_apart_and_fails_if_one_does():
    words = ("forecast", "sales.csv", "--value", "units", "--time", "month", "--horizon", 1)
    pd.concat([line()[:9], line(" 007")[9:], line("7", 101)]).to_csv("sales.csv", index=False)
    assert "--id" in refusal(*words)
    assert {r["shop"]: round(r["mean"]) for r in facts(*words, "--id", "shop")} == {
        "007": 31,
        "7": 131,
    }
    pd.concat([line(), line("empty").assign(units=None)]).to_csv("sales.csv", index=False)
    assert [bool(r["error"]) for r in facts(*words, "--id", "shop", code=1)] == [False, True]


def test_forecast_takes_several_ids_and_no_packed_dates_for_steps():
    rows = {"city": list("aabb"), "item": "x", "month": [202311, 202312] * 2, "units": range(4)}
    pd.DataFrame(rows).to_csv("sales.csv", index=False)
    words = ("forecast", "sales.csv", "--value", "units", "--horizon", 1, "--pipeline", "Naive")
    words += ("--id", "city", "--id", "item", "--time", "month")
    assert "--date-format %Y%m" in refusal(*words)
    found = facts(*words, "--date-format", "%Y%m")
    assert [(r["city"], r["month"][:7], r["mean"]) for r in found] == [
        ("a", "2024-01", 1),
        ("b", "2024-01", 3),
    ]


@pytest.mark.parametrize("pipeline", [("--pipeline", PIPELINE), ()], ids=["own", "automatic"])
def test_predict_spells_labels_as_training_did_and_names_new_ones(clients, pipeline):
    run(*TUNE[:6], *pipeline, "--max-evals", 3, "-o", "run")
    clean = run("predict", "run", "clients.csv")
    clients.assign(plan=clients["plan"].str.upper()).to_csv("loud.csv", index=False)
    loud = run("predict", "run", "loud.csv")
    assert (loud.stdout, clean.stderr) == (clean.stdout, "")
    assert loud.stderr == "In 'plan', read 'GOLD' as 'gold'.\n"
    clients.replace({"gold": "iron"}).to_csv("new.csv", index=False)
    assert "never met: 'iron'" in run("predict", "run", "new.csv").stderr


def test_labels_typed_in_several_cases_are_one_unless_they_are_codes(clients):
    typed = clients.assign(gene=np.resize(["AA", "Aa", "aa", "AABB", "AaBb"], 80))
    typed.loc[::7, "left"] = typed["left"].str.title()
    typed.to_csv("typed.csv", index=False)
    data = training_data("typed.csv", Reading(), "left")
    assert data.y.tolist() == clients["left"].tolist()
    assert data.X["gene"].tolist() == typed["gene"].tolist()
    kept = training_data("typed.csv", Reading(), "left", text=["left"])
    assert kept.y.tolist() == typed["left"].tolist()


def test_a_model_keeps_no_names_and_no_labels_of_columns_that_it_skips(clients):
    read = lalite.parse('Project(columns=["id", "plan"]) >> OneHotEncoder >> LR')
    model = read.fit(clients, clients["left"]).trained_model("predict")
    assert {name: set(each) for name, each in model.categories.items()} == {
        "plan": {"1", "2", "gold"}
    }
