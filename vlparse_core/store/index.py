"""A run's index: tables and figures that were worked out from its files, and can be again."""

import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
from filelock import BaseFileLock, FileLock

from vlparse_core.errors import VlparseError
from vlparse_core.store.columns import MappedColumns, write_columns
from vlparse_core.store.kinds import INDEX
from vlparse_core.store.parquet import StoredParses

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
