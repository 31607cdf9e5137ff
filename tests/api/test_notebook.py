from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from pypdf import PdfReader

NOTEBOOK = Path(__file__).parents[2] / "examples" / "own_model.ipynb"


def test_the_notebook_is_stored_without_outputs():
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in nbformat.read(NOTEBOOK, 4).cells)


@pytest.mark.slow
def test_the_notebook_goes_from_a_model_to_a_table_and_a_figure(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):  # So that the kernel is this Python, with nobody's settings.
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(NOTEBOOK, 4)
    NotebookClient(notebook, startup_timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [one.data for cell in notebook.cells for one in cell.get("outputs", ()) if "data" in one]
    assert [sum(kind in one for one in shown) for kind in ("image/svg+xml", "text/html")] == [3, 3]
    assert r"Shipped & \textbf{" in (tmp_path / "table.tex").read_text()
    assert {"Mine", "Chain", "Shipped"} <= set(PdfReader(tmp_path / "figure.pdf").pages[0].extract_text().split())
