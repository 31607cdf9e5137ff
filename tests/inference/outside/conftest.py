import sys

import pytest

from tests.own_models import CHAIN


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with `mine.py`. What a test imports from it is forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(CHAIN)
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__") if module else "").startswith(str(tmp_path)):
            del sys.modules[name]
