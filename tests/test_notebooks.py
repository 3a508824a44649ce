"""Every notebook runs at a small size, and is stored with the outputs of a clean run."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

FOLDER = Path(__file__).parents[1] / "notebooks"
MACHINE_PATH = re.compile(
    r"(?<![\w.:/])/(home|Users|root|tmp|opt|usr|var|work)/|[A-Z]:\\|site-packages"
)
LINK = re.compile(r"\]\((?!https?:)([^)#]+)")

each_notebook = pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem
)


def cells_of(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


@each_notebook
def test_it_runs(path, tmp_path, monkeypatch):
    monkeypatch.setenv("LALITE_SMALL", "1")
    monkeypatch.delenv("MPLBACKEND", raising=False)  # the kernel has a backend of its own
    folder = shutil.copytree(FOLDER, tmp_path / "notebooks")
    notebook = nbformat.read(path, as_version=4)
    try:
        NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    except CellExecutionError as error:
        if error.ename != "MissingExtraError":
            raise
        pytest.skip(error.evalue)


@each_notebook
def test_it_is_stored_after_one_run_from_top_to_bottom(path):
    cells = cells_of(path, "code")
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert any(cell.outputs for cell in cells)


@each_notebook
def test_its_outputs_hold_no_error_warning_or_path(path):
    for output in (output for cell in cells_of(path, "code") for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr", output.text
        shown = [text for kind, text in output.get("data", {}).items() if kind != "image/png"]
        text = f"{output.get('text', '')} {shown}"
        assert "Warning" not in text
        assert not MACHINE_PATH.search(text)


@each_notebook
def test_its_links_lead_to_files(path):
    links = [link for cell in cells_of(path, "markdown") for link in LINK.findall(cell.source)]
    assert [link for link in links if not (FOLDER / link).exists()] == []
