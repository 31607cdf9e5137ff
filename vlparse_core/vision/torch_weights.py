"""Weights in torch's own files, which are pickles. Only torch's restricted reader opens one, and it runs no code."""

import pickle
from argparse import Namespace
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import torch
from safetensors.torch import load_file
from torch.serialization import get_safe_globals, safe_globals

from vlparse_core.errors import SetupError
from vlparse_core.progress import console

_PATIENCE = 10  # Seconds.


def read_state(path: Path) -> dict[str, Any]:
    """A state dict, from safetensors or from what `torch.save` wrote."""
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        # torchvision's training scripts save it as `model`, beside their flags in a Namespace, which is plain data.
        with safe_globals([] if Namespace in get_safe_globals() else [Namespace]):
            state = torch.load(path, map_location="cpu", weights_only=True)
        return state.get("model", state)
    except pickle.UnpicklingError as error:
        raise SetupError(
            f"{path} is no state dict, or holds more than tensors, which could run code. "
            "Save the model's `state_dict()` alone, best as .safetensors."
        ) from error
    except Exception as error:  # Damage shows as any error of zipfile, struct, torch or safetensors.
        raise SetupError(f"{path} is no state dict, or is damaged. Copy or download it again.") from error


def hash_prefix(url: str) -> str:
    """The start of a published file's SHA-256, which torchvision puts at the end of its name."""
    return Path(url).stem.rpartition("-")[2]


def downloaded(url: str) -> Path:
    """The file, where torchvision keeps it. A download must match the hash in its name."""
    path = Path(torch.hub.get_dir()) / "checkpoints" / url.rpartition("/")[2]
    if not path.exists():
        urlopen(url, timeout=_PATIENCE).close()  # Torch would wait for ever.
        console.print(f"Downloading {url}, once.")
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(url, str(path), hash_prefix=hash_prefix(url))
    return path
