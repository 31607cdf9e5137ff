"""An installed package's folder may be read-only. Root can write to any folder, so a file stands in the cache's way."""

from runpy import run_path

import numba
import pytest


@pytest.fixture
def doubling(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    (tmp_path / "__pycache__").touch()
    source = "from vlparse_core.kernels import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"
    (tmp_path / "installed.py").write_text(source)
    return lambda: run_path(str(tmp_path / "installed.py"), run_name="installed")["double"]


def test_kernels_are_kept_in_the_users_cache_where_the_package_cannot_be_written_to(doubling, tmp_path):
    assert doubling()(2) == 4
    assert len(list((tmp_path / "home").rglob("installed.double*.nbc"))) == 1


def test_kernels_still_run_where_nothing_can_be_written_to(doubling, tmp_path):
    (tmp_path / "home").touch()
    assert doubling()(2) == 4
