"""Run folders: a system's parses, with the gold for them where there is any.

Each is a Parquet file, of which only the rows and columns that are asked for are read.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from cachetools import LRUCache, cached
from jaxtyping import Int

from vlparse_core.errors import VlparseError
from vlparse_core.formats.parse_table import SCHEMA, each_in_table, schema_of, tables_of, with_sentence_columns
from vlparse_core.prefetch import chunked
from vlparse_core.shipped import ASSETS
from vlparse_core.store.folder import UNREADABLE, file_hash
from vlparse_core.store.kinds import RUN
from vlparse_core.store.outputs import unless_all_failed
from vlparse_core.store.photo_links import PHOTOS_KEY, PhotoLinks, PhotoRecorder
from vlparse_core.structure import Failure, JointParse

_ROWS_A_GROUP = 512  # Showing one sentence reads one group, and each group adds to the footer.
_ROWS_AT_ONCE = 128  # Rows held as Python objects, which take ten times the room.
_GROUPS_A_READ = 4
_MAX_CACHED_GROUPS = 13_000  # In the cache of footers, which take about 25 kB a group.


class FileSignature(NamedTuple):
    """A file's size and times, which change whenever the file does."""

    size: int
    modified: int
    changed: int


class _Footer(NamedTuple):
    """A Parquet file's metadata, with the first row of each row group and then the number of rows."""

    metadata: pq.FileMetaData
    starts: Int[np.ndarray, "group"]


@dataclass(frozen=True, eq=False)
class StoredParses:
    """A `ParseTable` that lies in a Parquet file. Two are equal if their files have the same bytes.

    Its parses name their photos where `links` finds them now, and its tables where they were when it was written.
    """

    path: Path
    links: PhotoLinks = field(default_factory=PhotoLinks)

    def __len__(self) -> int:
        with self._reading():
            return _length(self.path, self.signature)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StoredParses) and (self.path == other.path or self.digest == other.digest)

    @property
    def signature(self) -> FileSignature:
        with self._reading():
            found = self.path.stat()
        return FileSignature(found.st_size, found.st_mtime_ns, found.st_ctime_ns)

    @property
    def digest(self) -> str:
        with self._reading():
            return _digest(self.path, self.signature)

    def ids(self) -> pa.Table:
        """The `id` and `error` columns of every row."""
        with self._opened() as (file, _):
            return file.read(["id", "error"], use_threads=False)

    def take(self, rows: Int[np.ndarray, "row"], columns: Sequence[str]) -> pa.Table:
        """A table of these rows, in this order, with these columns. A column that an earlier version lacks is null."""
        order = np.argsort(rows, kind="stable")
        with self._opened() as (file, starts):
            parts = list(_read_rows(file, starts, rows[order], columns))
        if not parts:
            return schema_of(columns).empty_table()
        table = pa.concat_tables(parts)
        for name in set(columns) - set(table.column_names):
            table = table.append_column(name, pa.nulls(len(table), SCHEMA.field(name).type))
        return table if (np.diff(order) == 1).all() else table.take(np.argsort(order))

    def read(
        self, rows: Iterable[int] | None = None, columns: Sequence[str] = SCHEMA.names
    ) -> list[JointParse | Failure]:
        return list(self.each(rows, columns))

    def each(
        self, rows: Iterable[int] | None = None, columns: Sequence[str] = SCHEMA.names
    ) -> Iterator[JointParse | Failure]:
        """The parses in these rows, in this order, or else all. Memory holds a few of them at a time."""
        wanted = np.arange(len(self)) if rows is None else np.fromiter(rows, np.int64)
        if len(wanted) and not 0 <= wanted.min() <= wanted.max() < len(self):
            raise IndexError("The run has no such row.")
        step = _ROWS_A_GROUP * _GROUPS_A_READ
        for start in range(0, len(wanted), step):
            table = self.take(wanted[start : start + step], with_sentence_columns(columns))
            for first in range(0, len(table), _ROWS_AT_ONCE):
                with self._reading():
                    yield from map(self.links.found, each_in_table(table.slice(first, _ROWS_AT_ONCE)))

    def stored_photos(self) -> Iterator[str]:
        """The paths of the parses' photos as they were written, with repeats."""
        with self._opened() as (file, _):
            for batch in file.iter_batches(_ROWS_A_GROUP * _GROUPS_A_READ, columns=["image"], use_threads=False):
                yield from filter(None, batch["image"].unique().to_pylist())

    @contextmanager
    def _opened(self) -> Iterator[tuple[pq.ParquetFile, Int[np.ndarray, "group"]]]:
        with self._reading():
            metadata, starts = _footer(self.path, self.signature)
            with pq.ParquetFile(self.path, metadata=metadata, pre_buffer=False) as file:
                yield file, starts

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UNREADABLE as error:
            raise VlparseError(f"{self.path} is missing or damaged. Run `vlparse predict` again.") from error


def write_parquet(path: Path, parses: Iterable[JointParse | Failure]) -> None:
    """Write parses as Parquet, holding one row group in memory at a time."""
    # Nothing reads a group's statistics, and they would swell the footer, which the writer holds until the end.
    with pq.ParquetWriter(path, SCHEMA, compression="zstd", write_statistics=False) as writer:
        rows = min(_ROWS_AT_ONCE, _ROWS_A_GROUP)
        for tables in chunked(tables_of(parses, rows), _ROWS_A_GROUP // rows):
            writer.write_table(pa.concat_tables(tables))


def _read_rows(
    file: pq.ParquetFile, starts: Int[np.ndarray, "group"], rows: Int[np.ndarray, "row"], columns: Sequence[str]
) -> Iterator[pa.Table]:
    """Tables of these rows, which must be sorted, read from a few row groups at a time."""
    group_of = np.searchsorted(starts, rows, "right") - 1
    groups = np.unique(group_of)
    for first in range(0, len(groups), _GROUPS_A_READ):
        read = groups[first : first + _GROUPS_A_READ]
        sizes, inside = starts[read + 1] - starts[read], (read[0] <= group_of) & (group_of <= read[-1])
        offsets = rows[inside] + (np.cumsum(sizes) - sizes - starts[read])[np.searchsorted(read, group_of[inside])]
        table = file.read_row_groups(read.tolist(), columns)
        yield table.slice(offsets[0], len(offsets)) if (np.diff(offsets) == 1).all() else table.take(offsets)


@cached(LRUCache(_MAX_CACHED_GROUPS, lambda one: min(len(one.starts), _MAX_CACHED_GROUPS // 2)), lock=Lock())
def _footer(path: Path, signature: FileSignature) -> _Footer:
    metadata = pq.read_metadata(path)
    sizes = (metadata.row_group(group).num_rows for group in range(metadata.num_row_groups))
    return _Footer(metadata, np.cumsum([0, *sizes]))


@lru_cache(4096)
def _length(path: Path, signature: FileSignature) -> int:
    return _footer(path, signature).metadata.num_rows


@lru_cache(256)
def _digest(path: Path, signature: FileSignature) -> str:
    return file_hash(path)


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

    def parses(self) -> list[JointParse | Failure]:
        return self.parse_table.read()

    def gold(self) -> list[JointParse | Failure]:
        return self.gold_table.read()

    def stored_photos(self) -> Iterator[str]:
        """The paths of the parses' and the gold's photos as they were written, with repeats."""
        yield from self.parse_table.stored_photos()
        yield from self.gold_table.stored_photos() if self.has_gold else ()


def is_built_in(folder: Path) -> bool:
    """Whether the run came with vlparse, so that nothing may be written into it."""
    return folder.resolve().is_relative_to(ASSETS.resolve())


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
            truths = (one.without_estimates() if isinstance(one, JointParse) else one for one in gold)
            write_parquet(draft / _GOLD, map(recorder.as_stored, truths))
        manifest[PHOTOS_KEY] = recorder.record


def _with_present_path(record: Mapping[str, Any], key: str, links: PhotoLinks) -> Mapping[str, Any]:
    """The record with the present path of the folder under `key`, which may have moved with the run."""
    return {**record, key: links.path(path)} if isinstance(path := record.get(key), str) else record
