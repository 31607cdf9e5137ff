"""Experiments that train and score many models on one dataset."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from vlparse_core.device import pick_device
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.formats.parse_table import ListedParses
from vlparse_core.inference.batch import parse_source
from vlparse_core.inference.parser import Parser
from vlparse_core.inference.source import Source
from vlparse_core.store.checkpoint import CHECKPOINT
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.run import RUN, Run, write_run
from vlparse_core.structure import Pair
from vlparse_core.training.corpus import deranged
from vlparse_core.training.recipe import Recipe
from vlparse_core.training.trainer import train_on_dataset


@dataclass(frozen=True)
class Experiment:
    """Trains and runs models on one dataset.

    `work` keeps every checkpoint and run, so a second call does only what is missing or has changed.
    """

    dataset: Dataset
    work: Path
    photos: int | None = None
    features: Path | None = None
    device: str = "auto"

    def checkpoint(self, name: str, recipe: Recipe) -> Path:
        """The folder of the checkpoint of this name, which is trained unless it is there and current."""
        folder, place = self.work / "checkpoints" / name, pick_device(self.device)
        train_on_dataset(self.dataset, recipe, folder, place, self.photos, self.features, reuse=True)
        return folder

    def predictions(self, name: str, checkpoint: Path, source: Source) -> Pairing:
        """The checkpoint's parses of the source, paired with its gold. They are kept as the run of this name."""
        folder = self.work / "runs" / name
        made_from = hashlib.sha256(
            CHECKPOINT.manifest(checkpoint).read_bytes() + repr(list(source.pairs)).encode()
        ).hexdigest()
        if not (RUN.holds(folder) and RUN.read(folder).get("made_from") == made_from):
            parser = Parser.load(checkpoint, self.device)
            parses = parse_source(parser, source, score=False)
            about = {"note": source.note, "made_from": made_from, "prediction": source.record}
            write_run(folder, parses, source.gold, checkpoint=parser.checkpoint, **about)
        return Pairing.of(ListedParses(list(source.gold or ())), Run.open(folder).parse_table)


def with_shuffled_photos(source: Source, seed: int) -> Source:
    """The source with each photo replaced by another of its photos."""
    other = deranged(source.images, seed)
    pairs = [replace(one, image=other.get(one.image or "")) if isinstance(one, Pair) else one for one in source.pairs]
    return replace(source, pairs=pairs, note=f"The photos are shuffled. {source.note}".strip())
