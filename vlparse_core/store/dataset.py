"""Dataset folders. Captions and gold lie in separate files, so that training never opens a tree or a box."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from vlparse_core.errors import VlparseError
from vlparse_core.store.folder import FolderFormat
from vlparse_core.structure import JointParse, Pair

DATASET = FolderFormat("dataset", version=1, made_by="vlparse data")
_CAPTIONS = "captions.parquet"


@dataclass(frozen=True)
class Dataset:
    folder: Path
    splits: tuple[str, ...]

    @classmethod
    def open(cls, folder: Path) -> "Dataset":
        return cls(folder, tuple(DATASET.read(folder)["splits"]))

    @property
    def features(self) -> Path:
        """Where the feature cache lies unless the user says otherwise."""
        return self.folder / "features"

    def pairs(self, split: str, photos: int | None = None) -> list[Pair]:
        """The captions of a split, or of its first `photos` photos."""
        if split not in self.splits:
            raise VlparseError(f"{self.folder} has no split {split!r}. It has {', '.join(self.splits)}.")
        rows = pq.read_table(self.folder / _CAPTIONS, filters=[("split", "=", split)]).to_pylist()
        kept = set(list(dict.fromkeys(row["image"] for row in rows))[:photos])
        return [
            Pair(row["id"], tokens=tuple(row["tokens"]), image=row["image"]) for row in rows if row["image"] in kept
        ]

    def gold_file(self, split: str) -> Path | None:
        path = self.folder / "gold" / f"{split}.jsonl"
        return path if path.exists() else None


def write_dataset(folder: Path, pairs: Mapping[str, Sequence[Pair]], gold: Mapping[str, Sequence[JointParse]]) -> None:
    """Both mappings go by split. Photos stay where they are, and the dataset holds their paths."""
    from vlparse_core.formats.jsonl import write_parses  # Here, so that training runs without pydantic.

    rows = [
        {"id": pair.id, "split": split, "image": pair.image, "tokens": pair.tokens}
        for split in pairs
        for pair in pairs[split]
    ]
    with DATASET.writing(folder, {"splits": list(pairs)}) as draft:
        pq.write_table(pa.Table.from_pylist(rows), draft / _CAPTIONS)
        (draft / "gold").mkdir()
        for split, parses in gold.items():
            write_parses(draft / "gold" / f"{split}.jsonl", parses)
