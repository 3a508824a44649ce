import re
import shutil
import subprocess
from html import unescape

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

import lalite
from lalite.ops import KNN, LR, Project
from lalite.plots.report import write_report
from lalite.schemas import Int, Object

HOSTILE = '"></svg></pre><script>document.title="run"</script><img src=x id="planted">$x'
X = pd.DataFrame({HOSTILE: np.random.default_rng(0).normal(size=60)})
y = np.where(X[HOSTILE] > 0, HOSTILE, "<b>")


class Fussy(ClassifierMixin, BaseEstimator):
    def __init__(self, size=1):
        self.size = size

    def fit(self, X, y):
        raise ValueError(f"{self.size} is too few for {max(y, key=len)}")


@pytest.fixture(scope="module")
def search():
    schema = Object(size=Int(1, 3, default=1)) | {"relevantToOptimizer": ["size"]}
    models = LR.freeze_trainable() | lalite.make_operator(Fussy, schema)
    return lalite.GridSearch(Project(columns=[HOSTILE]) >> models, random_state=0).fit(X, y)


def part(page, name):
    return re.search(f'(?s)<(\\w+) id="{name}">(.*?)</\\1>', page)[2]


def test_the_page_has_the_graphs_the_best_score_and_failures_by_cause(search, tmp_path):
    page = search.report(tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Fussy" in part(page, "plan")
    assert "LogisticRegression" in part(page, "winner")
    assert "Fussy" not in part(page, "winner")
    assert "<svg" in part(page, "convergence")
    assert f"<td>{search.best_score_:.4g}</td>" in part(page, "leaderboard")
    assert re.findall(r"<tr><td>(\d+)</td><td>(\w+)", part(page, "failures")) == [("3", "failed")]
    assert not re.search(r'<script|<img|<link|href="[^#]', page)


def test_the_code_on_the_page_repeats_the_search(tmp_path):
    search = lalite.RandomSearch(LR | KNN, max_evals=3, cv=2, scoring="neg_log_loss").fit(X, y)
    page = search.report(tmp_path / "report.html").read_text(encoding="utf-8")
    exec(unescape(part(page, "search-code")), names := {"X": X, "y": y})
    assert names["search"].summary()["score"].equals(search.summary()["score"])


def test_in_a_browser_hostile_names_stay_text(search, tmp_path):
    if not (browser := shutil.which("chromium")):
        pytest.skip("needs the program chromium")
    path = write_report(search, tmp_path / "report.html", title=HOSTILE, remark=HOSTILE)
    quiet = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    command = [browser, *quiet, f"--user-data-dir={tmp_path}", "--dump-dom", path.as_uri()]
    page = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.decode()
    assert not re.search("<script|<img|<b>", page)
    assert unescape(re.search("<h1>(.*)</h1>", page)[1]) == HOSTILE
    assert HOSTILE in unescape(part(page, "failures"))
    assert page.count("<svg") == 3
