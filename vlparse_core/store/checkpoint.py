"""Checkpoints on disk: their weights, where to find them, and how they were made.

Weights are safetensors beside a JSON manifest, so that nothing is unpickled. The model itself is built in `models`.
"""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.text import read_text
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.drafts import finish_replacing
from vlparse_core.store.folder import FolderFormat, file_hash
from vlparse_core.store.kinds import CHECKPOINT
from vlparse_core.store.photo_links import PROJECT_DEPTH, path_exists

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


CURVES = "curves.csv"
VECTORS_HASH = "vectors_sha256"  # Under `training`, for vectors from a file or from the hub.


def checkpoints(folder: Path | None = None) -> dict[str, Path]:
    """The checkpoints by name: the shipped ones, and then those in `folder`.

    One that has a shipped one's name is listed by its path.
    """
    shipped = {one.name: one for one in CHECKPOINT.find(CHECKPOINTS)}
    own = {str(one) if one.name in shipped else one.name: one for one in (CHECKPOINT.find(folder) if folder else ())}
    return dict(sorted(shipped.items())) | own


def find_checkpoint(name_or_folder: str | Path) -> Path:
    """The folder that `--checkpoint` means: a shipped checkpoint's name, or else a path."""
    shipped = checkpoints()
    if name_or_folder in shipped:
        return shipped[str(name_or_folder)]
    finish_replacing(Path(name_or_folder))
    if not Path(name_or_folder).exists():
        raise VlparseError(f"There is no checkpoint {name_or_folder}. Give a folder, or one of: {', '.join(shipped)}.")
    return Path(name_or_folder)


def likely_paths(folder: Path, recorded: str) -> list[Path]:
    """The paths at which a file that a checkpoint or a cache recorded may be now, likeliest first.

    The file is the user's own vectors, weights or features.

    These are the places that exist among the recorded one, the same name inside `folder`, and the end of the recorded
    path under a folder above it, which is where they lie once a whole project has moved.
    """
    parts = PureWindowsPath(recorded).parts[1:]  # It takes either system's separators.
    above = folder.resolve().parents[:PROJECT_DEPTH]
    moved = (parent.joinpath(*parts[start:]) for start in range(len(parts)) for parent in above)
    inside = folder / PureWindowsPath(recorded).name
    return [path for path in (Path(recorded), inside, *moved) if path_exists(str(path))]


def needed_file(folder: Path, recorded: str, what: str) -> Path:
    """The present path of the user's own file or folder that a checkpoint was trained with."""
    if found := likely_paths(folder, recorded):
        return found[0]
    inside = folder / PureWindowsPath(recorded).name
    raise SetupError(
        f"The checkpoint {folder} needs the {what} that were at {recorded}. "
        f"Put them back, or copy or link them to {inside}."
    )


def curve_text(curve: Sequence[Mapping[str, float]]) -> str:
    """The training curves as CSV, with a row for each epoch."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(curve[0] if curve else ["epoch"]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: round(value, 4) for name, value in row.items()} for row in curve)
    return text.getvalue()


def checkpoint_record(folder: Path) -> dict[str, Any]:
    """The record that a run keeps of its checkpoint, so that the settings and curves outlast that folder."""
    made = how_made(folder)
    place = None if folder.parent == CHECKPOINTS else str(folder.resolve())
    return {"name": folder.resolve().name, "sha256": weights_hash(folder), "folder": place, **made}


def how_made(folder: Path) -> dict[str, Any]:
    """A checkpoint's settings and curves, for which its weights are not read."""
    manifest, curves = CHECKPOINT.read(folder), folder / CURVES
    rows = csv.DictReader(read_text(curves).splitlines()) if curves.exists() else ()
    try:
        curve = [{name: float(value) for name, value in row.items()} for row in rows]
    except (ValueError, TypeError, csv.Error) as error:
        raise VlparseError(f"{curves} is damaged. Delete it, since parsing does not need it.") from error
    return {key: manifest.get(key) for key in ("config", "extractor", "training")} | {"curves": curve}


def checkpoint_of(record: Mapping[str, Any], folder: Path) -> Path | None:
    """The checkpoint with a run's weights: where it was, or else the one of its name, shipped or in `folder`.

    The name counts too, since models with nothing to learn all have the same weights.
    """
    candidates = [Path(record["folder"])] if record.get("folder") else []
    candidates += [one for one in checkpoints(folder).values() if one.name == record.get("name")]
    return next((one for one in candidates if CHECKPOINT.holds(one) and weights_hash(one) == record["sha256"]), None)
