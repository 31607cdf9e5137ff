"""Weights in torch's own files, which are pickles. Only torch's restricted reader opens one, and it runs no code."""

import pickle
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import torch
from safetensors.torch import load_file

from vlparse_core.errors import SetupError
from vlparse_core.progress import console

_PATIENCE = 10  # Seconds.


def read_state(path: Path) -> dict[str, Any]:
    """A state dict, from safetensors or from what `torch.save` wrote."""
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        state = torch.load(path, map_location="cpu", weights_only=True)
        return state.get("model", state)  # As torchvision's training scripts save it.
    except pickle.UnpicklingError as error:
        raise SetupError(
            f"{path} is no state dict, or holds more than tensors, which could run code. "
            "Save the model's `state_dict()` alone, best as .safetensors."
        ) from error
    except Exception as error:  # Damage shows as any error of zipfile, struct, torch or safetensors.
        raise SetupError(f"{path} is no state dict, or is damaged. Copy or download it again.") from error


def downloaded(url: str) -> Path:
    """The file, where torchvision keeps it. Its name ends in the start of its SHA-256, which a download must match."""
    path = Path(torch.hub.get_dir()) / "checkpoints" / url.rpartition("/")[2]
    if not path.exists():
        urlopen(url, timeout=_PATIENCE).close()  # Torch would wait for ever.
        console.print(f"Downloading {url}, once.")
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(url, str(path), hash_prefix=path.stem.rpartition("-")[2])
    return path
