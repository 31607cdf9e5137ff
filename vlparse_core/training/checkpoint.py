"""Checkpoints of VLGAE: shipped ones by name, and others by folder."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from vlparse_core.errors import VlparseError
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.store.folder import FolderFormat
from vlparse_core.store.weights import SHIPPED, read_weights, write_weights
from vlparse_core.vision.regions import ExtractorRecord

CHECKPOINT = FolderFormat("checkpoint", version=1, made_by="vlparse train")


def find_checkpoint(name_or_folder: str | Path) -> Path:
    shipped = sorted(folder.name for folder in SHIPPED.iterdir() if CHECKPOINT.holds(folder))
    if name_or_folder in shipped:
        return SHIPPED / name_or_folder
    if not Path(name_or_folder).exists():
        raise VlparseError(f"There is no checkpoint {name_or_folder}. Give a folder, or one of: {', '.join(shipped)}.")
    return Path(name_or_folder)


def save_checkpoint(model: VLGAE, folder: Path, training: Mapping[str, Any]) -> None:
    """`training` says how the model was made. It is there to be read, and loading ignores it."""
    manifest = {
        "model": "vlgae",
        "config": asdict(model.config),
        "extractor": asdict(model.extractor),
        "training": training,
        "words": list(model.vocabulary),
    }
    weights = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
    write_weights(CHECKPOINT, folder, manifest, weights)


def load_checkpoint(folder: Path) -> VLGAE:
    manifest = CHECKPOINT.read(folder)
    weights = {name: torch.tensor(array) for name, array in read_weights(folder).items()}
    try:
        model = VLGAE(ModelConfig(**manifest["config"]), manifest["words"], ExtractorRecord(**manifest["extractor"]))
        model.load_state_dict(weights)
    except (KeyError, TypeError, RuntimeError) as error:
        raise VlparseError(f"{CHECKPOINT.manifest(folder)} does not describe the weights beside it.") from error
    return model.eval()
