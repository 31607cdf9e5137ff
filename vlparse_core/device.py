"""The device that a model runs on, and the precision of its arithmetic."""

import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

import torch

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.progress import console

_ARCHITECTURE = re.compile(r"(sm|compute)_(\d+)(\d)([af]?)")
_USES_KERNELS = ContextVar("uses_kernels", default=True)


def pick_device(name: str) -> torch.device:
    """The device of this name. `auto` is CUDA where there is a GPU that torch has kernels for, and else the CPU."""
    name = name.lower()
    if name == "auto":
        lack = torch.cuda.is_available() and _lack_of_kernels(torch.device("cuda"))
        if lack:
            _note_once(f"{lack} Using the CPU. To use the GPU, install a build of torch for it.")
        name = "cuda" if torch.cuda.is_available() and not lack else "cpu"
    if name not in ("cpu", *(f"cuda{suffix}" for n in range(torch.cuda.device_count()) for suffix in ("", f":{n}"))):
        raise VlparseError(f"This machine has no device {name!r}. Use auto, cpu or, with a GPU, cuda or cuda:N.")
    device = torch.device(name)
    if device.type == "cuda":
        if not torch.cuda.is_available():  # The count comes from the driver, which may be too old for this build.
            raise SetupError(f"torch {torch.__version__} cannot start CUDA. Update the driver, or use --device cpu.")
        if lack := _lack_of_kernels(device):
            raise SetupError(f"{lack} Install a build of torch for that GPU, or use --device cpu.")
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device multiplies bfloat16 in hardware, which is when that is faster than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


class _TrueFloat32:
    """Blocks in true float32. Torch's settings are the process's, so the first changes and the last restores them."""

    def __init__(self) -> None:
        self._lock, self._blocks, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._blocks:
                self._switch_off_rounding()
            self._blocks += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._blocks -= 1
            if not self._blocks:
                self._undo.close()

    def _switch_off_rounding(self) -> None:
        backends: Any = torch.backends
        products = backends.cuda.matmul, backends.mkldnn.matmul
        # Torch has an older setting for products too, and refuses to read it once the two kinds disagree.
        with suppress(RuntimeError):
            if (older := torch.get_float32_matmul_precision()) != "highest":
                for setting in products:
                    self._undo.callback(setattr, setting, "fp32_precision", setting.fp32_precision)
                self._undo.callback(torch.set_float32_matmul_precision, older)
                torch.set_float32_matmul_precision("highest")
        # From the general to the particular, so that a setting which only inherits its value is never written.
        for setting in (backends, backends.cudnn, backends.cudnn.conv, backends.mkldnn.conv, *products):
            if setting.fp32_precision != "ieee":
                self._undo.callback(setattr, setting, "fp32_precision", setting.fp32_precision)
                setting.fp32_precision = "ieee"


_TRUE_FLOAT32 = _TrueFloat32()


def precision(exact: bool) -> AbstractContextManager[None]:
    """A block in which, if `exact`, products and convolutions of float32 are not rounded to TF32 or bfloat16."""
    return _TRUE_FLOAT32 if exact else nullcontext()


@contextmanager
def without_kernels() -> Iterator[None]:
    """A block in which charts and taggers run in plain torch. For a few words, that is faster than loading numba."""
    before = _USES_KERNELS.set(False)
    try:
        yield
    finally:
        _USES_KERNELS.reset(before)


def uses_kernels() -> bool:
    """Whether this is outside any block of `without_kernels`."""
    return _USES_KERNELS.get()


def _lack_of_kernels(device: torch.device) -> str | None:
    """A sentence that says so, if this build of torch has no code for the GPU. ROCm's builds name none of NVIDIA's."""
    built = [found for name in torch.cuda.get_arch_list() if (found := _ARCHITECTURE.fullmatch(name))]
    major, minor = torch.cuda.get_device_capability(device)
    if not built or any(_runs_on(architecture, major, minor) for architecture in built):
        return None
    return (
        f"The GPU, {torch.cuda.get_device_name(device)}, is sm_{major}{minor}, and torch {torch.__version__} "
        f"has kernels only for {', '.join(architecture[0] for architecture in built)}."
    )


def _runs_on(architecture: re.Match[str], major: int, minor: int) -> bool:
    """Whether code runs on a GPU: machine code (sm) on later ones of its major version, and PTX on all later ones.

    The suffix `a` ties either to one GPU, and `f` to its major version.
    """
    kind, built, suffix = architecture[1], (int(architecture[2]), int(architecture[3])), architecture[4]
    if suffix == "a":
        return built == (major, minor)
    return built <= (major, minor) and (built[0] == major or (kind == "compute" and not suffix))


@cache
def _note_once(note: str) -> None:
    console.print(note, style="yellow")
