"""The chart's back ends, by name. Each is imported on use, since Triton is not on every machine."""

import os
import shutil
import sysconfig
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from vlparse_core.charts.scores import Scores
from vlparse_core.device import uses_kernels
from vlparse_core.errors import VlparseError

_MODULES = {"numba": "cpu", "triton": "gpu", "reference": "reference"}


class Backend(NamedTuple):
    """An implementation of the chart. One that `stays_on_device` never waits for the GPU, even to check lengths."""

    totals_and_counts: Callable[[Scores, Tensor, bool], tuple[Tensor, Scores]]
    stays_on_device: bool


def find_backend(name: str, device: torch.device) -> Backend:
    """The back end of this name or, for `auto`, the fastest that can run on the device."""
    return _backend("reference" if name == "auto" and not uses_kernels() else name, device)


@cache
def _backend(name: str, device: torch.device) -> Backend:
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
    if not any(map(shutil.which, [os.environ["CC"]] if "CC" in os.environ else ["gcc", "clang"])):
        return "a C compiler: gcc, clang or the one that CC names"
    if not any((Path(folder) / "Python.h").is_file() for folder in _include_folders()):
        return f"Python.h, which is not in {_include_folders()[0]} and comes with a package such as python3-dev"
    return None


def _include_folders() -> list[str]:
    """Where the compiler looks for Python's headers when Triton builds its launcher."""
    scheme = sysconfig.get_default_scheme().replace("posix_local", "posix_prefix")  # Debian's leads to /usr/local.
    others = (folder for name in ("CPATH", "C_INCLUDE_PATH") for folder in os.environ.get(name, "").split(os.pathsep))
    return [sysconfig.get_paths(scheme)["include"], *filter(None, others)]
