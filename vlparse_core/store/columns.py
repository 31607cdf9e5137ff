"""Tables on disk as an Arrow file a column, so that a reader maps just the columns that it uses."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import pyarrow as pa
from cachetools import LRUCache, cached

from vlparse_core.errors import VlparseError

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
