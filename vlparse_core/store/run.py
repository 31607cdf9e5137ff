"""Run folders: a system's parses, with the gold for them where there is any, as Parquet."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from vlparse_core.store.kinds import RUN
from vlparse_core.store.outputs import unless_all_failed
from vlparse_core.store.parquet import StoredParses, write_parquet
from vlparse_core.store.photo_links import PHOTOS_KEY, PhotoLinks, PhotoRecorder
from vlparse_core.structure import Failure, JointParse

INDEXES = ".index"
_PARSES, _GOLD = RUN.files


@dataclass(frozen=True)
class Run:
    """An open run folder.

    `checkpoint` is empty for an imported run. Up to version 2 it has only a name and a hash, and no `prediction`.
    """

    folder: Path
    checkpoint: Mapping[str, Any]
    note: str
    prediction: Mapping[str, Any]
    links: PhotoLinks = field(default_factory=PhotoLinks)

    @classmethod
    def open(cls, folder: Path) -> "Run":
        record = RUN.read(folder)
        links = PhotoLinks.of(folder, record)
        checkpoint = _with_present_path(record.get("checkpoint") or {}, "folder", links)
        prediction = _with_present_path(record.get("prediction") or {}, "features", links)
        return cls(folder, checkpoint, record.get("note") or "", prediction, links)

    @property
    def written(self) -> float:
        """The time at which the run was written, in seconds since the epoch."""
        return RUN.manifest(self.folder).stat().st_mtime

    @property
    def has_gold(self) -> bool:
        return (self.folder / _GOLD).exists()

    @cached_property
    def parse_table(self) -> StoredParses:
        return StoredParses(self.folder.resolve() / _PARSES, self.links)

    @cached_property
    def gold_table(self) -> StoredParses:
        return StoredParses(self.folder.resolve() / _GOLD, self.links)

    def __len__(self) -> int:
        return len(self.parse_table)

    def parse(self, row: int) -> JointParse | Failure:
        return self.parse_table.read([row])[0]

    def parses(self) -> list[JointParse | Failure]:
        return self.parse_table.read()

    def gold(self) -> list[JointParse | Failure]:
        return self.gold_table.read()

    def stored_photos(self) -> Iterator[str]:
        """The paths of the parses' and the gold's photos as they were written, with repeats."""
        yield from self.parse_table.stored_photos()
        yield from self.gold_table.stored_photos() if self.has_gold else ()


def write_run(
    folder: Path, parses: Iterable[JointParse | Failure], gold: Iterable[JointParse | Failure] | None, **manifest: Any
) -> None:
    """Write a run folder, with these keys in its manifest.

    A run in which every input failed is written only where it replaces none.
    """
    RUN.check_writable(folder, [_PARSES] if gold is None else [_PARSES, _GOLD])
    recorder = PhotoRecorder(folder)
    with RUN.writing(folder, manifest) as draft:
        results = unless_all_failed(parses, folder) if RUN.holds(folder) else parses
        write_parquet(draft / _PARSES, map(recorder.as_stored, results))
        if gold is not None:
            write_parquet(draft / _GOLD, map(recorder.as_stored, gold))
        manifest[PHOTOS_KEY] = recorder.record


def _with_present_path(record: Mapping[str, Any], key: str, links: PhotoLinks) -> Mapping[str, Any]:
    """The record with the present path of the folder under `key`, which may have moved with the run."""
    return {**record, key: links.path(path)} if isinstance(path := record.get(key), str) else record
