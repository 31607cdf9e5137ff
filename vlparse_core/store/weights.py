"""Weights on disk: safetensors beside a JSON manifest, so that nothing is unpickled."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from vlparse_core.errors import VlparseError
from vlparse_core.store.folder import FolderFormat, file_hash

_WEIGHTS = "weights.safetensors"


def write_weights(
    kind: FolderFormat,
    folder: Path,
    manifest: dict[str, Any],
    weights: Mapping[str, np.ndarray],
    texts: Mapping[str, str] | None = None,
) -> None:
    """Write a folder of weights, in half precision to halve what ships. `texts` are further files, by name."""
    with kind.writing(folder, manifest) as draft:
        (draft / _WEIGHTS).write_bytes(save({name: array.astype(np.float16) for name, array in weights.items()}))
        for name, text in (texts or {}).items():
            (draft / name).write_text(text, encoding="utf-8")


def read_weights(folder: Path) -> dict[str, np.ndarray]:
    """A folder's weights by name, in the half precision in which they are stored."""
    try:
        return load_file(folder / _WEIGHTS)
    except (SafetensorError, FileNotFoundError) as error:
        raise VlparseError(f"{folder / _WEIGHTS} is missing or damaged. Copy or train it again.") from error


def weights_hash(folder: Path) -> str:
    """The SHA-256 of a folder's file of weights."""
    return file_hash(folder / _WEIGHTS)
