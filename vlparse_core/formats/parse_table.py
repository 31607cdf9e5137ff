"""Parses as Arrow tables: a row a sentence, with the keys of `parses.jsonl` as columns."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol

import numpy as np
import pyarrow as pa
from jaxtyping import Int

from vlparse_core.formats.jsonl import Record, from_record, to_record
from vlparse_core.prefetch import chunked
from vlparse_core.structure import Failure, JointParse

_ROWS_AT_ONCE = 256
_BOX = pa.list_(pa.float64())
_TEXTS = pa.list_(pa.string())
_ALIGNMENTS = pa.list_(pa.struct({"type": pa.string(), "boxes": pa.list_(_BOX), "score": pa.float64()}))
SCHEMA = pa.schema(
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
        # Version 1 of a run lacks the columns below, and reads as if they were null.
        "lemmas": _TEXTS,
        "rewriting": pa.list_(pa.struct({"type": pa.string(), "parent": pa.int32(), "rule": pa.string()})),
        "boxed_phrases": pa.list_(
            pa.struct(
                {"tokens": pa.list_(pa.int32()), "head": pa.int32(), "boxes": pa.list_(_BOX), "categories": _TEXTS}
            )
        ),
        # Up to version 4 it lacks these. A text of several sentences has the second in place of `head_posteriors`.
        "sentences": pa.list_(pa.list_(pa.int32())),
        "sentence_posteriors": pa.list_(pa.list_(pa.float64())),
        # Up to version 5 it lacks these, and its nodes have no `support`, `cost` or `instances`.
        "score": pa.float64(),
        "reattachments": pa.list_(
            pa.struct(
                {
                    "token": pa.int32(),
                    "words_head": pa.int32(),
                    "states": pa.string(),
                    "instead": pa.string(),
                    "odds": pa.float64(),
                }
            )
        ),
        "brackets": pa.list_(pa.struct({"first": pa.int32(), "last": pa.int32(), "label": pa.string()})),
    }
)
# The columns that metrics read of the gold and of predictions. Candidates and proposals are most of a run.
GOLD_COLUMNS = (
    "id",
    "error",
    "image",
    "tokens",
    "tags",
    "relations",
    "heads",
    "alignments",
    "scene_graph",
    "boxed_phrases",
    "sentences",
    "brackets",
)
SCORED_COLUMNS = ("id", "error", "image", "tokens", "tags", "heads", "alignments", "scene_graph", "brackets")
RANKED_COLUMNS = ("candidates", "proposals")


class ParseTable(Protocol):
    """Parses that are read a few rows and columns at a time."""

    def __len__(self) -> int: ...

    def take(self, rows: Int[np.ndarray, "row"], columns: Sequence[str]) -> pa.Table: ...

    def ids(self) -> pa.Table:
        """The columns `id` and `error` of every row."""


@dataclass(frozen=True, eq=False)
class ListedParses:
    """A `ParseTable` of parses that are in memory."""

    parses: Sequence[JointParse | Failure]

    def __len__(self) -> int:
        return len(self.parses)

    def take(self, rows: Int[np.ndarray, "row"], columns: Sequence[str]) -> pa.Table:
        return to_table((self.parses[row] for row in rows), columns)

    def ids(self) -> pa.Table:
        return id_table(self.parses)


@dataclass(frozen=True, eq=False)
class PackedParses:
    """A `ParseTable` of some columns, in a small part of the memory that the parses would take."""

    table: pa.Table

    @classmethod
    def of(cls, parses: Iterable[JointParse | Failure], columns: Sequence[str]) -> "PackedParses":
        tables = [schema_of(columns).empty_table(), *tables_of(parses, _ROWS_AT_ONCE, columns)]
        return cls(pa.concat_tables(tables).combine_chunks())

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: Int[np.ndarray, "row"], columns: Sequence[str]) -> pa.Table:
        return self.table.select(columns).take(rows)

    def ids(self) -> pa.Table:
        return self.table.select(["id", "error"])


def id_table(parses: Iterable[object]) -> pa.Table:
    """The columns `id` and `error` of parses, failures or pairs."""
    rows = ({"id": _name(getattr(one, "id", None)), "error": getattr(one, "error", None)} for one in parses)
    schema = schema_of(("id", "error"))
    batches = (pa.RecordBatch.from_pylist(chunk, schema) for chunk in chunked(rows, 16 * _ROWS_AT_ONCE))
    return pa.Table.from_batches(batches, schema)


def schema_of(columns: Sequence[str]) -> pa.Schema:
    return pa.schema(map(SCHEMA.field, columns))


def to_table(parses: Iterable[JointParse | Failure], columns: Sequence[str] = SCHEMA.names) -> pa.Table:
    """The parses as an Arrow table with these columns."""
    return pa.Table.from_pylist(list(map(_to_row, parses)), schema_of(columns))


def tables_of(
    parses: Iterable[JointParse | Failure], rows: int, columns: Sequence[str] = SCHEMA.names
) -> Iterator[pa.Table]:
    """The parses as tables of at most `rows` rows each."""
    remaining = iter(parses)
    while len(table := to_table(islice(remaining, rows), columns)):
        yield table


def from_table(table: pa.Table) -> list[JointParse | Failure]:
    """The parses in an Arrow table, which may lack some columns."""
    return list(each_in_table(table))


def each_in_table(table: pa.Table) -> Iterator[JointParse | Failure]:
    """The parses of `from_table`, each made only when it is asked for, since a long text's posteriors are large."""
    for row in table.to_pylist():
        parse = from_record(row | {"scene_graph": json.loads(row.get("scene_graph", "null"))})
        own = row.get("sentence_posteriors")
        yield parse.with_sentence_posteriors(own) if own and isinstance(parse, JointParse) else parse


def with_sentence_columns(columns: Sequence[str]) -> list[str]:
    """The columns, and those without which they would not read back as a text of several sentences."""
    needed = ["sentences", *["sentence_posteriors"] * ("head_posteriors" in columns)]
    return list(dict.fromkeys([*columns, *needed]))


def _to_row(parse: JointParse | Failure) -> Record:
    if isinstance(parse, JointParse) and parse.sentences and parse.head_posteriors:
        return _to_row(replace(parse, head_posteriors=None)) | {"sentence_posteriors": parse.sentence_posteriors}
    record = to_record(parse)
    if isinstance(parse, JointParse) and not parse.has_support:  # Golds are compared by this text, across versions.
        for node in record["scene_graph"]:
            node.pop("support", None)
    if isinstance(parse, JointParse) and parse.brackets:
        record["brackets"] = [one._asdict() for one in parse.brackets]
    return record | {"id": _name(parse.id), "scene_graph": json.dumps(record.get("scene_graph"))}


def _name(name: str | int | None) -> str | None:
    return None if name is None else str(name)
