import doctest
import re
from pathlib import Path

import nbclient
import nbformat

import emberlife

PROJECT = Path(__file__).parents[2]


def test_the_manuals_examples_run():
    page = (PROJECT / "docs/python.md").read_text()
    exec("".join(re.findall(r"(?s)```python\n(.*?)```", page)), {})
    assert Path("sweep.png").exists()
    assert doctest.testmod(emberlife) == (0, 2)


def test_the_notebook_runs_and_shows_pictures(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(PROJECT / "examples/notebook.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 4
    assert any("image/gif" in output.get("data", {}).get("text/html", "") for output in outputs)
    assert any("<figure" in output.get("data", {}).get("text/html", "") for output in outputs)
    assert any("<table" in output.get("data", {}).get("text/html", "") for output in outputs)
