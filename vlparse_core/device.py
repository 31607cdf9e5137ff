"""The device that a model runs on."""

import torch

from vlparse_core.errors import VlparseError


def pick_device(name: str) -> torch.device:
    """`auto` is CUDA where there is a GPU, and else the CPU."""
    name = name.lower()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name not in ("cpu", *(f"cuda{suffix}" for n in range(torch.cuda.device_count()) for suffix in ("", f":{n}"))):
        raise VlparseError(f"This machine has no device {name!r}. Use auto, cpu or, with a GPU, cuda or cuda:N.")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether its hardware multiplies them, which is when they are faster than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
