"""Every Python block of the manual runs. A page's blocks share one namespace."""

import re
from pathlib import Path

import pytest

from lalite.errors import MissingExtraError

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^)#]+)")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for number, block in enumerate(BLOCK.findall(text_of(page)), start=1):
        try:
            exec(compile(block, f"{page.name}, example {number}", "exec"), namespace)
        except MissingExtraError as error:
            pytest.skip(str(error))


def test_links_lead_to_files():
    links = [page.parent / target for page in PAGES for target in LINK.findall(text_of(page))]
    assert links
    assert [link for link in links if not link.exists()] == []
