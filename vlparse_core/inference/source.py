"""What a run is predicted from: pairs, their gold, where their features are cached, and their dataset's note."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.join import match_to_gold
from vlparse_core.formats.by_suffix import read_pairs, read_parses
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.predictions import dataset_note
from vlparse_core.structure import Box, Failure, JointParse, Pair


@dataclass(frozen=True)
class Source:
    pairs: Sequence[Pair | Failure]
    gold: Sequence[JointParse | Failure] | None
    features: Path | None
    note: str = ""
    language: str | None = None  # A file declares none.
    gold_boxes: Mapping[str, Sequence[Box]] | None = None  # By photo, where the pairs were given them.

    @property
    def record(self) -> dict[str, Any]:
        """What a run keeps of its source. The digest tells whether two runs were given the same."""
        return {
            "features": self.features and str(self.features.resolve()),
            "given_boxes": any(isinstance(pair, Pair) and pair.boxes for pair in self.pairs),
            "inputs": hashlib.sha256(repr(self.pairs).encode()).hexdigest(),
        }

    @property
    def images(self) -> list[str]:
        return [pair.image for pair in self.pairs if isinstance(pair, Pair) and pair.image and not pair.boxes]


def dataset_source(folder: Path, split: str, photos: int | None, gold: Path | None, features: Path | None) -> Source:
    dataset = Dataset.open(folder)
    pairs, path = dataset.pairs(split, photos), gold or dataset.gold_file(split)
    parses = read_parses(path) if path else None
    if parses and photos:  # Sentences that were not asked for must not count as missed.
        parses = _gold_of(pairs, parses, dataset.pairs(split))
    # A split's own gold may pass these photos by, but gold that the user named is never dropped.
    kept = parses if parses or gold else None
    return Source(pairs, kept, features or dataset.features, dataset.note, dataset.language)


def _gold_of(
    pairs: Sequence[Pair], gold: Sequence[JointParse | Failure], split: Sequence[Pair]
) -> list[JointParse | Failure]:
    """Gold without ids follows the order of `pairs` if it is just as long, and else that of the whole split."""
    by_order = len(gold) == len(pairs) and any(parse.id is None for parse in gold)
    asked = set(pairs)
    matches = match_to_gold(gold, pairs if by_order else split)
    return [parse for parse, match in zip(gold, matches, strict=True) if match in asked]


def file_source(path: Path, gold: Path | None = None, features: Path | None = None) -> Source:
    if not (pairs := read_pairs(path)):
        raise VlparseError(f"{path} holds no captions.")
    return Source(pairs, read_parses(gold) if gold else None, features, dataset_note(gold or path))
