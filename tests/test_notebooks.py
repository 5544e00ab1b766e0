"""Runs every notebook as in a fresh clone, and checks what its saved copy shows on GitHub."""

import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
each_notebook = pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def pictures(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


@each_notebook
def test_it_runs_on_the_committed_results_alone(path, tmp_path, monkeypatch):
    uncommitted = shutil.ignore_patterns("quick", "points", "figures", "versus-*", "report.html", ".*")
    shutil.copytree(ROOT / "results", tmp_path / "results", ignore=uncommitted)
    shutil.copytree(ROOT / "notebooks/published", tmp_path / "notebooks/published")
    monkeypatch.delenv("MPLBACKEND", raising=False)  # A kernel chooses the backend that draws into the notebook.
    saved, fresh = (nbformat.read(path, as_version=4) for _ in range(2))
    NotebookClient(fresh, timeout=900, startup_timeout=300).execute(cwd=tmp_path / "notebooks")
    assert not [output.text for output in outputs(fresh) if re.search(r"\wWarning:", output.get("text", ""))]
    assert pictures(saved) == pictures(fresh)


@pytest.mark.parametrize("results", ["results/ladder", "results/interleaved", "tests/format_1/results"])
def test_the_first_look_takes_any_sweep(results, tmp_path, monkeypatch):
    cells = nbformat.read(ROOT / "notebooks/first-look.ipynb", as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    monkeypatch.chdir(tmp_path)
    exec(code.replace("../results/thesis", str(ROOT / results)), {})
    plt.close("all")
    assert {path.name for path in tmp_path.glob("paper/*")} == {"front.pdf", "designs.tex"}


@each_notebook
def test_it_is_saved_to_be_read(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert "error" not in {output.output_type for output in outputs(notebook)}
    assert not re.findall(r"[\s\"'(]/(?:home|Users|root|tmp|work)/\S*", path.read_text(encoding="utf-8"))
    for cell in notebook.cells:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", cell.source * (cell.cell_type == "markdown")):
            assert (path.parent / link).exists()
