"""The chart's back ends, by name. Each is imported on use, since Triton is not on every machine."""

import os
import shutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

import torch
from torch import Tensor

from vlparse_core.charts.scores import Scores
from vlparse_core.errors import VlparseError

_MODULES = {"numba": "cpu", "triton": "gpu", "reference": "reference"}


class Backend(NamedTuple):
    """One that `stays_on_device` never waits for the GPU, not even to check the lengths."""

    totals_and_counts: Callable[[Scores, Tensor, bool], tuple[Tensor, Scores]]
    stays_on_device: bool


@cache
def find_backend(name: str, device: torch.device) -> Backend:
    if name == "auto":
        name = "triton" if device.type == "cuda" and not _triton_lacks(device) else "numba"
    if name not in _MODULES:
        raise VlparseError(f"There is no chart back end {name!r}. Choose from auto, {', '.join(_MODULES)}.")
    if name == "triton" and (lack := _triton_lacks(device)):
        raise VlparseError(f'The triton back end needs {lack}. Use backend="auto".')
    return Backend(import_module(f"vlparse_core.charts.{_MODULES[name]}").totals_and_counts, name == "triton")


def _triton_lacks(device: torch.device) -> str | None:
    if not find_spec("triton"):
        return "Triton, which comes with torch's CUDA builds for Linux"
    if import_module("triton").knobs.runtime.interpret:
        return None
    if device.type != "cuda":
        return "scores on a GPU, or TRITON_INTERPRET=1"
    if torch.cuda.get_device_capability(device) < (8, 0):
        return "a GPU of compute capability 8.0 or later"
    return None if os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang") else "a C compiler"
