"""A run's index: tables and figures that were computed from its files, and can be again.

Each column is an Arrow file of its own, so that a reader maps just the columns that it uses.
"""

import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from threading import Lock

import pyarrow as pa
from cachetools import LRUCache, cached
from filelock import BaseFileLock, FileLock

from vlparse_core.errors import VlparseError
from vlparse_core.store.kinds import INDEX
from vlparse_core.store.run import StoredParses

_MOST_BYTES_MAPPED = 384 * 2**20  # A mapped page counts as the process's memory from when it is first read.


@dataclass(frozen=True)
class MappedColumns(Mapping[str, pa.Array]):
    """One table's columns, each mapped from its file when it is asked for.

    If they are `kept`, they stay mapped between uses. `stamp` tells apart the tables that a folder has held.
    """

    folder: Path
    table: str
    names: Sequence[str]
    stamp: str
    kept: bool

    def __getitem__(self, name: str) -> pa.Array:
        if name not in self.names:
            raise KeyError(name)
        return _kept(self, name) if self.kept else _mapped(column_file(self.folder, self.table, name))

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def column_file(folder: Path, table: str, name: str) -> Path:
    return folder / f"{table}.{name}.arrow"


def write_columns(
    folder: Path, pieces: Iterable[Mapping[str, pa.RecordBatch]], joined: Callable[[pa.ChunkedArray], pa.Array]
) -> dict[str, list[str]]:
    """Write tables from pieces that each have some rows of every table. Returns each table's column names.

    Memory holds one piece at a time, and then one column, which `joined` makes into one array.
    """
    names: dict[str, list[str]] = {}
    for piece in pieces:
        for table, batch in piece.items():
            names[table] = batch.schema.names
            for name in names[table]:
                _append(column_file(folder, table, name), batch.select([name]))
    for table, columns in names.items():
        for name in columns:
            release_memory()
            _rewrite(column_file(folder, table, name), name, joined)
    return names


def release_memory() -> None:
    """Give Arrow's freed memory back. NumPy cannot use it otherwise, so each step's memory would add to the last's."""
    pa.default_memory_pool().release_unused()


def _rewrite(path: Path, name: str, joined: Callable[[pa.ChunkedArray], pa.Array]) -> None:
    """Turns a column's appended pieces into one array that can be mapped."""
    column = pa.record_batch({name: joined(_appended(path))})
    with pa.ipc.new_file(str(path), column.schema) as writer:
        writer.write_batch(column)


def _append(path: Path, batch: pa.RecordBatch) -> None:
    """Append a batch as a stream of its own, since there are more columns than a process may have open files."""
    with path.open("ab") as file, pa.ipc.new_stream(file, batch.schema) as stream:
        stream.write_batch(batch)


def _appended(path: Path) -> pa.ChunkedArray:
    chunks = []
    with pa.OSFile(str(path)) as file:
        while file.tell() < file.size():
            chunks += pa.ipc.open_stream(file).read_all().column(0).chunks
    return pa.chunked_array(chunks)


def _mapped(path: Path) -> pa.Array:
    try:
        with pa.memory_map(str(path)) as file:
            return pa.ipc.open_file(file).get_batch(0).column(0)
    except (OSError, pa.ArrowInvalid) as error:
        raise VlparseError(f"{path} is missing or damaged. Delete {path.parent}, and it is made again.") from error


@cached(
    LRUCache(_MOST_BYTES_MAPPED, pa.Array.get_total_buffer_size),
    key=lambda columns, name: (columns.stamp, columns.table, name),
    lock=Lock(),
)
def _kept(columns: MappedColumns, name: str) -> pa.Array:
    return _mapped(column_file(columns.folder, columns.table, name))


class ReferenceTrees(StoredParses):
    """A model's trees over a run's tokens. Scores on them are agreement, so they have a type that no gold has."""


_FIGURES = "figures.json"


@dataclass(frozen=True)
class Index:
    """A folder of tables and figures that were computed from a run. `columns` has each table's column names."""

    folder: Path
    columns: Mapping[str, Sequence[str]]
    stamp: str

    @classmethod
    def open(cls, folder: Path, sources: Sequence[StoredParses], metrics: list[str]) -> "Index | None":
        """The folder's index, if it is whole and this release made it from these very bytes, with these metrics."""
        try:
            manifest = INDEX.read(folder)
            made_by = (manifest["version"], manifest["release"], manifest["metrics"])
            is_current = made_by == (INDEX.version, version("vlparse"), metrics)
            is_whole = all((folder / name).stat().st_size == size for name, size in manifest["sizes"].items())
            # Reading the files through takes a second or two, and is needed only if they were copied or touched.
            is_theirs = is_current and all(
                list(source.signature) == known["signature"] or source.digest == known["sha256"]
                for source, known in zip(sources, manifest["sources"], strict=True)
            )
            return cls(folder, manifest["columns"], manifest["stamp"]) if is_whole and is_theirs else None
        except (OSError, KeyError, TypeError, ValueError):
            return None

    @property
    def figures(self) -> Path:
        """The file that holds the run's dashboard."""
        return self.folder / _FIGURES

    def tables(self, kept: bool = True) -> dict[str, MappedColumns]:
        return {name: MappedColumns(self.folder, name, own, self.stamp, kept) for name, own in self.columns.items()}


def sole_writer(folder: Path) -> BaseFileLock:
    """The lock on making an index. Taking it waits for any other thread or process that is making that index."""
    folder.parent.mkdir(exist_ok=True)
    return FileLock(folder.with_name(f"{folder.name}.lock"))


@contextmanager
def writing_index(
    folder: Path,
    sources: Sequence[StoredParses],
    metrics: list[str],
    pieces: Iterable[Mapping[str, pa.RecordBatch]],
    joined: Callable[[pa.ChunkedArray], pa.Array],
) -> Iterator[Index]:
    """Yield a draft index that has its tables, and takes `folder`'s place when the block succeeds.

    The caller must be the `sole_writer`.
    """
    for old in (folder, *folder.parent.glob(f".{folder.name}.*")):  # With the drafts of writers that were killed.
        shutil.rmtree(old, ignore_errors=True)
    known = [{"signature": source.signature, "sha256": source.digest} for source in sources]
    manifest: dict[str, object] = {
        "release": version("vlparse"),
        "metrics": metrics,
        "stamp": (stamp := uuid.uuid4().hex),
        "sources": known,
    }
    with INDEX.writing(folder, manifest) as draft:
        columns = write_columns(draft, pieces, joined)
        yield Index(draft, columns, stamp)
        if [source.signature for source in sources] != [one["signature"] for one in known]:
            raise VlparseError(f"{sources[0].path.parent} changed while it was being read. Open it again.")
        manifest |= {"columns": columns, "sizes": {path.name: path.stat().st_size for path in draft.iterdir()}}
