"""What a run is predicted from: pairs, the gold to keep beside them, and where their features are cached."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.by_suffix import read_pairs, read_parses
from vlparse_core.store.dataset import Dataset
from vlparse_core.structure import Failure, JointParse, Pair


@dataclass(frozen=True)
class Source:
    pairs: Sequence[Pair | Failure]
    gold: Sequence[JointParse | Failure] | None
    features: Path | None

    @property
    def images(self) -> list[str]:
        return [pair.image for pair in self.pairs if isinstance(pair, Pair) and pair.image and not pair.boxes]


def dataset_source(folder: Path, split: str, photos: int | None, gold: Path | None, features: Path | None) -> Source:
    dataset = Dataset.open(folder)
    pairs, gold = dataset.pairs(split, photos), gold or dataset.gold_file(split)
    parses = read_parses(gold) if gold else None
    if parses and photos:  # Sentences that were not asked for must not count as missed.
        asked = {pair.id for pair in pairs}
        parses = [parse for parse in parses if parse.id in asked]
    return Source(pairs, parses or None, features or dataset.features)


def file_source(path: Path, gold: Path | None = None, features: Path | None = None) -> Source:
    if not (pairs := read_pairs(path)):
        raise VlparseError(f"{path} holds no captions.")
    return Source(pairs, read_parses(gold) if gold else None, features)
