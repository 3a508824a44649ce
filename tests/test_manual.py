"""The manual leaves no public name, option or page out."""

import re
from pathlib import Path

from typer.main import get_command

import lalite
from lalite.cli.main import app

DOCS = Path(__file__).parents[1] / "docs"


def words_in(page):
    return set(re.findall(r"[\w.-]*\w", (DOCS / page).read_text(encoding="utf-8")))


def test_the_api_page_has_every_public_name():
    modules = lalite, lalite.metrics, lalite.plots, lalite.schemas
    assert {name for module in modules for name in module.__all__} - words_in("api.md") == set()


def test_the_command_line_page_has_every_option():
    commands = get_command(app).commands.values()
    options = [
        each.opts for command in commands for each in command.params if each.opts[0][0] == "-"
    ]
    assert [names for names in options if not words_in("cli.md") & set(names)] == []


def test_the_index_has_every_page():
    assert {page.name for page in DOCS.glob("*.md")} - words_in("index.md") == {"index.md"}
