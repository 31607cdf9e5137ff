"""What is particular to one back end. `test_dmv` holds the contract that they share."""

import os
import subprocess
import sys
import sysconfig
from importlib.util import find_spec

import pytest
import torch

from tests.charts.enumeration import random_scores
from vlparse_core import VlparseError
from vlparse_core.charts import DMVDistribution, cpu, log_space
from vlparse_core.charts.backends import _backend

needs_triton = pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

# Triton compiles for a GPU that is only described to it, down to machine code.
COMPILE = """
import torch, triton
from triton.backends.compiler import GPUTarget
from vlparse_core.charts import DMVDistribution, gpu

class H100:
    get_current_target = staticmethod(lambda: GPUTarget("cuda", 90, 32))
    get_current_device = get_current_stream = staticmethod(lambda *_: 0)

triton.runtime.driver.set_active(H100())
for dtype, size, best in ((torch.float32, 12, False), (torch.float64, 20, True)):
    pointers = *[dtype] * 3, torch.int64, torch.float64, *[dtype] * 4
    kernel = gpu.sentence.warmup(*pointers, size, best, grid=(1,), **gpu.tiling(size))
    print(kernel.asm["cubin"][1:4].decode())
scores = torch.zeros(1, 1), torch.zeros(1, 1, 1, 2), torch.zeros(1, 1, 2, 2, 2)
DMVDistribution(*scores, torch.tensor([1]), "triton")
"""


def assert_agrees_with_the_reference(scores, lengths, backend):
    ours = DMVDistribution(*scores, lengths, backend)
    reference = DMVDistribution(*(score.cpu() for score in scores), lengths.cpu(), "reference")
    for result in ("log_partition", "marginals", "argmax"):
        torch.testing.assert_close(getattr(ours, result).cpu(), getattr(reference, result))


def mixed_batch(batch, width):
    scores = random_scores(batch, width, 0)
    scores[1][::7] *= 1000
    return scores, torch.arange(batch) % width + 1


def test_a_batch_spread_over_threads_agrees_with_the_reference(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    assert_agrees_with_the_reference(*mixed_batch(100, 30), "numba")


def test_ordinary_scores_never_need_log_space(monkeypatch):
    monkeypatch.delattr(log_space, "fill")
    trees = DMVDistribution(*random_scores(20, 40, 0, scale=5), torch.arange(21, 41))
    assert trees.marginals.sum((1, 2)).tolist() == pytest.approx(range(21, 41))


@needs_triton
def test_a_width_in_several_tiles_agrees_with_the_reference(monkeypatch):
    monkeypatch.setattr("vlparse_core.charts.gpu.tiling", lambda _: {"BANDS": 1, "CELLS": 64})
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        scores, lengths = random_scores(2, 6, 0), torch.tensor([6, 3])
    assert_agrees_with_the_reference(scores, lengths, "triton")


@needs_triton
@pytest.mark.slow
def test_the_kernel_compiles_for_an_h100_and_refuses_scores_on_the_cpu(tmp_path):
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", COMPILE], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == ["ELF", "ELF"], done.stderr
    assert "VlparseError: The triton back end needs scores on a GPU" in done.stderr


@pytest.fixture
def choose(tmp_path, monkeypatch):
    """Chooses a back end for a pretended H100, on a machine whose compiler and headers are in `tmp_path`."""
    from vlparse_core.charts import gpu  # noqa: F401  Now, so that other tests still get it interpreted.

    (tmp_path / "Python.h").touch()
    (tmp_path / "gcc").touch(0o755)
    for name in ("CC", "CPATH", "C_INCLUDE_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TRITON_INTERPRET", "0")
    monkeypatch.setattr(sysconfig, "get_paths", lambda _: {"include": str(tmp_path)})
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (9, 0))
    return lambda name: _backend.__wrapped__(name, torch.device("cuda"))


@needs_triton
@pytest.mark.parametrize(("lost", "message"), [("Python.h", r"Python\.h.*python3-dev"), ("gcc", "a C compiler")])
def test_without_its_tools_auto_takes_numba_and_triton_names_the_missing_one(choose, tmp_path, lost, message):
    assert choose("auto").stays_on_device
    (tmp_path / lost).unlink()
    assert choose("auto").totals_and_counts is cpu.totals_and_counts
    with pytest.raises(VlparseError, match=f"The triton back end needs {message}"):
        choose("triton")


@needs_triton
def test_triton_goes_by_the_compilers_variables(choose, tmp_path, monkeypatch):
    (headers := tmp_path / "headers").mkdir()
    (tmp_path / "Python.h").rename(headers / "Python.h")
    monkeypatch.setenv("CPATH", str(headers))
    assert choose("auto").stays_on_device
    monkeypatch.setenv("CC", "absent-cc")
    assert not choose("auto").stays_on_device


@needs_gpu
@pytest.mark.parametrize("width", [12, 20, 40, 70])
def test_cuda_agrees_with_the_reference(width):
    scores, lengths = mixed_batch(140, width)
    assert_agrees_with_the_reference([score.float().cuda() for score in scores], lengths.cuda(), "triton")


@needs_gpu
def test_cuda_never_waits_for_the_host():
    scores, lengths = [score.cuda().requires_grad_() for score in random_scores(2, 5, 0)], torch.tensor([5, 6]).cuda()
    torch.cuda.set_sync_debug_mode("error")
    try:
        trees = DMVDistribution(*scores, lengths)
        trees.log_partition[0].backward()
        heads = trees.argmax
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert (heads[0] == 0).sum() == 1
    assert trees.log_partition[1].isnan()  # Its length is out of range.
