"""Saving VLGAE as a checkpoint, and building it again from one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from vlparse_core.errors import VlparseError, located
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.store.checkpoint import CHECKPOINT, CURVES, curve_text, read_weights, write_weights
from vlparse_core.syntax.word_classes import WordClasses
from vlparse_core.vision.regions import ExtractorRecord

# Version 1 has one kind of model: ours, without these.
_VERSION_1 = {"lexical": False, "second_order": False, "minimum_risk": False} | dict.fromkeys(
    ("context_bonus", "overlap_weight", "same_penalty", "group_share", "feedback"), 0.0
)


def save_checkpoint(
    model: VLGAE, folder: Path, training: Mapping[str, Any], curve: Sequence[Mapping[str, float]] = ()
) -> None:
    """Write a model to a folder. `training` and `curve` say how it was made, and loading ignores them."""
    manifest = {
        "model": "vlgae",
        "config": asdict(model.config),
        "extractor": model.extractor and asdict(model.extractor),
        "text_size": model.text_size,
        "training": training,
        "words": list(model.vocabulary),
    } | ({"classes": asdict(classes)} if (classes := model.analyser.classes) else {})
    weights = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
    write_weights(CHECKPOINT, folder, manifest, weights, {CURVES: curve_text(curve)})


def load_checkpoint(folder: Path) -> VLGAE:
    """The model in a checkpoint of any version, ready to parse."""
    manifest = CHECKPOINT.read(folder)
    weights = {name: torch.tensor(array) for name, array in read_weights(folder).items()}
    try:
        if manifest["version"] == 1:
            manifest |= {"config": manifest["config"] | _VERSION_1, "text_size": manifest["extractor"]["dimension"]}
            weights = {re.sub(r"^matcher\.(?=(bi)?linear)", "matcher.first_order.", n): w for n, w in weights.items()}
        extractor = manifest["extractor"] and ExtractorRecord.from_manifest(manifest["extractor"])
        with located(folder):
            config = ModelConfig(**manifest["config"])
            classes = WordClasses.from_manifest(manifest["classes"]) if config.induces_classes else None
            model = VLGAE(config, manifest["words"], extractor, manifest["text_size"], classes)
        model.load_state_dict(weights)
    except (KeyError, TypeError, RuntimeError) as error:
        raise VlparseError(f"{CHECKPOINT.manifest(folder)} does not describe the weights beside it.") from error
    return model.eval()
