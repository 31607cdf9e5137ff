"""Run folders: a system's parses, with the gold for them where there is any, as Parquet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from vlparse_core.formats.parse_table import TO_SCORE
from vlparse_core.store.folder import FolderFormat
from vlparse_core.store.parquet import StoredParses, write_parquet
from vlparse_core.structure import Failure, JointParse

RUN = FolderFormat("run", version=3, made_by="vlparse predict")
INDEXES = ".index"
_PARSES, _GOLD = "parses.parquet", "gold.parquet"


@dataclass(frozen=True)
class Run:
    """`checkpoint` is empty for an imported run. Up to version 2 it has only a name and a hash, and no `prediction`."""

    folder: Path
    checkpoint: Mapping[str, Any]
    note: str
    prediction: Mapping[str, Any]

    @classmethod
    def open(cls, folder: Path) -> "Run":
        record = RUN.read(folder, checkpoint=dict | None, note=str | None, prediction=dict | None)
        return cls(folder, record.get("checkpoint") or {}, record.get("note") or "", record.get("prediction") or {})

    @property
    def written(self) -> float:
        """When, in seconds since the epoch."""
        return RUN.manifest(self.folder).stat().st_mtime

    @property
    def has_gold(self) -> bool:
        return (self.folder / _GOLD).exists()

    @cached_property
    def parse_table(self) -> StoredParses:
        return StoredParses(self.folder.resolve() / _PARSES)

    @cached_property
    def gold_table(self) -> StoredParses:
        return StoredParses(self.folder.resolve() / _GOLD)

    def __len__(self) -> int:
        return len(self.parse_table)

    def parse(self, row: int) -> JointParse | Failure:
        return self.parse_table.read([row])[0]

    def parses(self) -> list[JointParse | Failure]:
        return self.parse_table.read()

    def parses_to_score(self) -> list[JointParse | Failure]:
        """Every parse, with only the columns that the headline metrics read."""
        return self.parse_table.read(columns=TO_SCORE)

    def gold(self) -> list[JointParse | Failure]:
        return self.gold_table.read()


def write_run(
    folder: Path, parses: Iterable[JointParse | Failure], gold: Iterable[JointParse | Failure] | None, **manifest: Any
) -> None:
    with RUN.writing(folder, manifest, owned=(_GOLD, INDEXES)) as draft:
        write_parquet(draft / _PARSES, parses)
        if gold is not None:
            write_parquet(draft / _GOLD, gold)
