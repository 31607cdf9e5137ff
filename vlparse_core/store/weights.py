"""Weights on disk: safetensors beside a JSON manifest, so that nothing is unpickled."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from vlparse_core.errors import VlparseError
from vlparse_core.store.folder import FolderFormat

_FILE = "weights.safetensors"


def write_weights(
    layout: FolderFormat,
    folder: Path,
    manifest: dict[str, Any],
    weights: Mapping[str, np.ndarray],
    texts: Mapping[str, str] | None = None,
) -> None:
    """Stored in half precision, which halves what ships. `texts` are further files, by name."""
    with layout.writing(folder, manifest) as draft:
        (draft / _FILE).write_bytes(save({name: array.astype(np.float16) for name, array in weights.items()}))
        for name, text in (texts or {}).items():
            (draft / name).write_text(text, encoding="utf-8")


def read_weights(folder: Path) -> dict[str, np.ndarray]:
    try:
        return load_file(folder / _FILE)
    except (SafetensorError, FileNotFoundError) as error:
        raise VlparseError(f"{folder / _FILE} is missing or damaged. Copy or train it again.") from error


def weights_hash(folder: Path) -> str:
    return file_hash(folder / _FILE)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
