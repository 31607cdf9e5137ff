import json

import pytest
from PIL import Image

from vlparse_core.store.dataset import Dataset


@pytest.fixture
def put(tmp_path):
    """Writes a file under `source`: a text, JSON, or a blank photo of a (width, height)."""

    def write(name, content=(200, 100)):
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, tuple):
            Image.new("RGB", content).save(path)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    return write


@pytest.fixture
def imported(tmp_path, vlparse):
    """Runs `vlparse data`, and returns the exit status, the dataset if one was written, and the messages."""

    def run(command, *options, source=tmp_path / "source", output=tmp_path / "dataset"):
        status, _, said = vlparse("data", command, source, "--output", output, *options)
        return status, Dataset.open(output) if status in (0, 3) else None, said

    return run
