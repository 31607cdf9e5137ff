"""Run folders: a system's parses, with the gold for them where there is any, as Parquet."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vlparse_core.errors import VlparseError
from vlparse_core.formats.jsonl import Record, from_record, to_record
from vlparse_core.store.folder import FolderFormat
from vlparse_core.structure import Failure, JointParse

RUN = FolderFormat("run", version=3, made_by="vlparse predict")
_PARSES, _GOLD = "parses.parquet", "gold.parquet"
_ROWS_A_GROUP = 128  # Showing one sentence reads one group.

_BOX = pa.list_(pa.float64())
_TEXTS = pa.list_(pa.string())
_ALIGNMENTS = pa.list_(pa.struct({"type": pa.string(), "boxes": pa.list_(_BOX), "score": pa.float64()}))
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "error": pa.string(),
        "image": pa.string(),
        "tokens": _TEXTS,
        "tags": _TEXTS,
        "heads": pa.list_(pa.int32()),
        "relations": _TEXTS,
        "head_posteriors": pa.list_(pa.list_(pa.float64())),
        "alignments": _ALIGNMENTS,
        "scene_graph": pa.string(),  # As JSON, since a node's id is a number or a string.
        "proposals": pa.list_(_BOX),
        "candidates": pa.list_(_ALIGNMENTS),
        # Version 1 lacks the columns below, and reads as if they were null.
        "lemmas": _TEXTS,
        "rewriting": pa.list_(pa.struct({"type": pa.string(), "parent": pa.int32(), "rule": pa.string()})),
        "boxed_phrases": pa.list_(
            pa.struct(
                {"tokens": pa.list_(pa.int32()), "head": pa.int32(), "boxes": pa.list_(_BOX), "categories": _TEXTS}
            )
        ),
    }
)


@dataclass(frozen=True)
class Run:
    """`checkpoint` is empty for an imported run. Up to version 2 it has only a name and a hash, and no `prediction`."""

    folder: Path
    checkpoint: Mapping[str, Any]
    note: str
    prediction: Mapping[str, Any]

    @classmethod
    def open(cls, folder: Path) -> "Run":
        manifest = RUN.read(folder)
        return cls(folder, manifest.get("checkpoint", {}), manifest.get("note", ""), manifest.get("prediction", {}))

    @property
    def written(self) -> float:
        """When, in seconds since the epoch."""
        return RUN.manifest(self.folder).stat().st_mtime

    @property
    def has_gold(self) -> bool:
        return (self.folder / _GOLD).exists()

    def __len__(self) -> int:
        with self._file(_PARSES) as file:
            return file.metadata.num_rows

    def parse(self, row: int) -> JointParse | Failure:
        with self._file(_PARSES) as file:
            for group in range(file.num_row_groups):
                if row < (rows := file.metadata.row_group(group).num_rows):
                    return _from_row(file.read_row_group(group).slice(row, 1).to_pylist()[0])
                row -= rows
        raise IndexError("The run has no such row.")

    def parses(self) -> list[JointParse | Failure]:
        return self._read(_PARSES)

    def parses_to_score(self, ranked: bool = False) -> list[JointParse | Failure]:
        """Every parse, with only the columns that metrics read. The `ranked` ones are most of a run, and slow."""
        columns = ["id", "error", "image", "tokens", "heads", "alignments"]
        return self._read(_PARSES, [*columns, "candidates", "proposals"] if ranked else columns)

    def gold(self) -> list[JointParse | Failure]:
        return self._read(_GOLD)

    def parses_to_analyse(self) -> list[JointParse | Failure]:
        """Every parse, without its candidates."""
        with self._file(_PARSES) as file:
            columns = [name for name in file.schema_arrow.names if name != "candidates"]
        return self._read(_PARSES, columns)

    def _read(self, name: str, columns: list[str] | None = None) -> list[JointParse | Failure]:
        with self._file(name) as file:
            return list(map(_from_row, file.read(columns).to_pylist()))

    def _file(self, name: str) -> pq.ParquetFile:
        try:
            return pq.ParquetFile(self.folder / name)
        except (OSError, pa.ArrowInvalid) as error:
            raise VlparseError(f"{self.folder / name} is missing or damaged. Run `{RUN.made_by}` again.") from error


def write_run(
    folder: Path, parses: Iterable[JointParse | Failure], gold: Iterable[JointParse | Failure] | None, **manifest: Any
) -> None:
    with RUN.writing(folder, manifest, owned=(_GOLD,)) as draft:
        _write(draft / _PARSES, parses)
        if gold is not None:
            _write(draft / _GOLD, gold)


def _write(path: Path, parses: Iterable[JointParse | Failure]) -> None:
    rows = map(_to_row, parses)
    with pq.ParquetWriter(path, _SCHEMA, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_A_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, _SCHEMA))


def _to_row(parse: JointParse | Failure) -> Record:
    record = to_record(parse)
    name = None if parse.id is None else str(parse.id)
    return record | {"id": name, "scene_graph": json.dumps(record.get("scene_graph"))}


def _from_row(row: Record) -> JointParse | Failure:
    return from_record(row | {"scene_graph": json.loads(row.get("scene_graph", "null"))})
