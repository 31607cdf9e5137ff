"""Tables of millions of rows: narrow numbers, and small codes in place of texts that repeat."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.evaluation.ragged import NONE, Indices, Mask, at, codes_of, filled

BatchRows = dict[str, dict[str, Any]]  # One batch's rows: arrays by column, by table.
NO_NAME = 0  # The code for no text. A missing whole number is NONE, and a missing fraction NaN.
_FEW_CODES = 6  # Comparing with each of so many is quicker than looking up.
_MOST_CELLS = 2**20
_BLOCK = 2**16  # `take` widens its indices first, and so many stay in the processor's cache.


@dataclass(frozen=True)
class Table:
    """Named columns of equal length, or a view of some of their `rows`. A column is gathered only when asked for."""

    columns: Mapping[str, pa.Array]
    rows: Indices | None = None
    _names: dict[str, list[Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns[next(iter(self.columns))]) if self.rows is None else len(self.rows)

    def __getitem__(self, name: str) -> np.ndarray:
        """A column's numbers or, for a column of texts, their codes."""
        column = self.columns[name]
        whole = (column.indices if pa.types.is_dictionary(column.type) else column).to_numpy(zero_copy_only=False)
        return whole if self.rows is None else whole.take(self.rows)

    def names(self, name: str) -> list[Any]:
        """The text that each code of a column stands for: None, and then the others in sorted order."""
        if name not in self._names:
            self._names[name] = self.columns[name].dictionary.to_pylist()
        return self._names[name]

    def texts(self, name: str) -> pa.Array:
        """A column as an Arrow array, with texts in place of their codes."""
        column = self.columns[name] if self.rows is None else self.columns[name].take(self.rows)
        return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column

    def take(self, rows: Sequence[int] | Indices) -> "Table":
        """A view of these rows, in this order."""
        return replace(self, rows=np.asarray(rows, np.intp) if self.rows is None else self.rows[rows])

    def where(self, holds: Mask) -> "Table":
        """A view of the rows in which the mask is true."""
        return self.take(np.flatnonzero(holds))

    def known(self, name: str) -> Mask:
        """Whether each row has a value in this column."""
        values = self[name]
        if pa.types.is_dictionary(self.columns[name].type):
            return values != NO_NAME
        return ~np.isnan(values) if values.dtype.kind == "f" else values != NONE

    def among(self, name: str, texts: Collection[str]) -> Mask:
        """Whether each row's text in this column is one of `texts`."""
        return self.passing(name, texts.__contains__)

    def passing(self, name: str, test: Callable[[str], object]) -> Mask:
        """Whether each row's text passes the test. Each distinct text is tested once, and a row with none fails."""
        passes = np.array([False, *(bool(test(text)) for text in self.names(name)[1:])])
        codes, is_rare = self[name], 2 * passes.sum() < len(passes)
        if len(few := np.flatnonzero(passes == is_rare)) > _FEW_CODES:
            return _take_in_blocks(passes, codes)
        found = np.zeros(len(codes), bool)
        for code in few.tolist():
            found |= codes == code
        return found if is_rare else ~found

    def commonest(self, names: Sequence[str], most: int | None = None) -> list[tuple[tuple[str, ...], int]]:
        """The commonest combinations of texts in these columns, with their counts. Ties are in the texts' order."""
        sizes = [len(self.names(name)) for name in names]
        cells = np.zeros(len(self), np.intp)
        for name, size in zip(names, sizes, strict=True):
            cells *= size
            cells += self[name]
        if prod(sizes) <= _MOST_CELLS:
            found = np.flatnonzero(counts := np.bincount(cells))
            counts = counts[found]
        else:
            found, counts = np.unique(cells, return_counts=True)
        codes = np.array(np.unravel_index(found, sizes))
        order = np.argsort(-counts, kind="stable")
        return [
            (
                tuple(self.names(name)[code] for name, code in zip(names, codes[:, place], strict=True)),
                int(counts[place]),
            )
            for place in order[(codes != NO_NAME).all(0)[order]][:most]
        ]


def _take_in_blocks(values: np.ndarray, indices: Indices) -> np.ndarray:
    found = np.empty(len(indices), values.dtype)
    for start in range(0, len(indices), _BLOCK):
        values.take(indices[start : start + _BLOCK], out=found[start : start + _BLOCK], mode="wrap")
    return found


def coded_column(codes: Indices, names: Sequence[str]) -> pa.DictionaryArray:
    """A column of texts, given as indices into `names`. NONE stands for no text."""
    return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8(), mask=codes == NONE), list(map(str, names)))


def record_batch(columns: Mapping[str, Any]) -> pa.RecordBatch:
    """The columns as an Arrow batch, with integers widened so that every batch of a table has the same types."""
    arrays = {name: own if isinstance(own, pa.Array) else pa.array(own) for name, own in columns.items()}
    return pa.record_batch({name: _widened(own) for name, own in arrays.items()})


def compact(column: pa.ChunkedArray) -> pa.Array:
    """The column as one array, of the narrowest type that holds its values."""
    if pa.types.is_dictionary(column.type):
        return _with_sorted_codes(column)
    if pa.types.is_integer(column.type):
        most = max(pc.max(column).as_py() or 0, 1)
        return column.cast(pa.from_numpy_dtype(np.min_scalar_type(-most - 1))).combine_chunks()
    return column.combine_chunks()


def tables_from_batches(batch_rows: Iterable[BatchRows]) -> dict[str, Table]:
    """Join the rows of all batches into compact tables in memory, by the tables' names."""
    batches: dict[str, list[pa.RecordBatch]] = {}
    for rows in batch_rows:
        for name, columns in rows.items():
            batches.setdefault(name, []).append(record_batch(columns))
    tables = {name: pa.Table.from_batches(own) for name, own in batches.items()}
    return {name: Table({column: compact(own[column]) for column in own.column_names}) for name, own in tables.items()}


def _widened(array: pa.Array) -> pa.Array:
    return array.cast(pa.int32()) if pa.types.is_integer(array.type) else array


def _with_sorted_codes(column: pa.ChunkedArray) -> pa.DictionaryArray:
    dictionaries = pa.chunked_array([chunk.dictionary for chunk in column.chunks], pa.string())
    names = dictionaries.unique().sort()
    recoded = filled(pc.index_in(dictionaries, names), NONE) + 1
    codes, done = np.empty(len(column), np.min_scalar_type(len(names))), 0
    for chunk in column.chunks:
        own, recoded = np.split(recoded, [len(chunk.dictionary)])
        codes[done : done + len(chunk)] = at(own, codes_of(chunk), NO_NAME)
        done += len(chunk)
    return pa.DictionaryArray.from_arrays(codes, pa.concat_arrays([pa.nulls(1, pa.string()), names]))
