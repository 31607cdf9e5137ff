"""Pretrained models, fetched from the Hugging Face hub on first use."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vlparse_core.errors import SetupError
from vlparse_core.progress import console

WEIGHTS = "model.safetensors"
_DETECTOR_FILES = ("config.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.json", "merges.txt")


def is_downloaded(model: str, files: Sequence[str] = _DETECTOR_FILES) -> bool:
    return all(_cached(model, name) for name in (*files, WEIGHTS))


def model_folder(model: str, bar: Any = None, files: Sequence[str] = _DETECTOR_FILES) -> Path:
    """The model's local folder. The network is touched only for missing files, under `bar`, a tqdm class."""
    from huggingface_hub import hf_hub_download

    if not is_downloaded(model, files):
        console.print(f"Downloading {model}, once.")
        try:
            for name in (*files, WEIGHTS):
                hf_hub_download(model, name, tqdm_class=bar if name == WEIGHTS else None)
        except OSError as error:
            raise SetupError(
                f"Could not download {model} from huggingface.co. Check the connection and the free disk space, and "
                "try again." + (" Captions without photos parse without it." if files is _DETECTOR_FILES else "")
            ) from error
    return Path(str(_cached(model, WEIGHTS))).parent


def _cached(model: str, name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(model, name)
    return path if isinstance(path, str) else None
