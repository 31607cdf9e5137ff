"""A run's sentences, items and nodes as DataFrames, whose columns are the filters' fields."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from vlparse_core.analysis.filters.filter import RANGES
from vlparse_core.analysis.run_tables import ANSWERS, FIELDS, LISTED_FIELDS, Analysis, Unit
from vlparse_core.evaluation.columns import Table
from vlparse_core.graphs.implied import with_implied_graph
from vlparse_core.structure import Failure, JointParse

NODE_COLUMNS = ("id", "error", "tokens", "tags", "heads", "alignments", "scene_graph")
_OF_NODES = ("label", "type", "negated", "support", "cost", "tokens", "box", "instances", "of", "subject", "object")


def sentence_frame(analysis: Analysis) -> pd.DataFrame:
    """A row for each sentence, with the figures that a filter takes a range of."""
    texts = {name: _column(analysis.sentences, name) for name in ("id", "caption", "image", "error")}
    figures = {name: _widened(analysis.figure(name)) for name in RANGES}
    return pd.DataFrame({"sentence": np.arange(len(analysis.sentences)), **texts, **figures})


def word_frame(analysis: Analysis) -> pd.DataFrame:
    """A row for each word."""
    return _frame(analysis.words, FIELDS)


def listed_frame(analysis: Analysis, unit: Unit) -> pd.DataFrame:
    """A row for each span or tuple of the gold or the predictions, if the run is scored on those."""
    return _frame(analysis.judged(unit), [*("first", "last") * (unit == Unit.SPANS), *LISTED_FIELDS[unit]])


def node_frame(analysis: Analysis, parses: Iterable[JointParse | Failure]) -> pd.DataFrame:
    """A row for each predicted node, with its own fields and then the others of its head word, if it has one."""
    rows = [
        (sentence, node.id, node.head or None, *(getattr(node, name) for name in _OF_NODES))
        for sentence, parse in enumerate(parses)
        if isinstance(parse, JointParse)
        for node in with_implied_graph(parse).scene_graph
    ]
    nodes = pd.DataFrame(rows, columns=["sentence", "node", "token", *_OF_NODES], dtype=object)
    nodes["negated"] = [ANSWERS[is_negated] for is_negated in nodes["negated"]]
    nodes["type"] = [kind.value for kind in nodes["type"]]
    nodes = nodes.astype({"sentence": int, "token": "Int64", "support": float, "cost": float, "label": str})
    words = _frame(analysis.words, [name for name in FIELDS if name not in _OF_NODES])
    return nodes.merge(words, "left", ["sentence", "token"])


def _frame(table: Table, fields: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"sentence": _widened(table["sentence"]), **{name: _column(table, name) for name in fields}})


def _column(table: Table, name: str) -> Any:
    """A column with texts for its codes, and with pandas' own missing values."""
    if not (pa.types.is_integer(kind := table.columns[name].type) or pa.types.is_floating(kind)):
        return table.texts(name).to_pandas()
    values = _widened(table[name])
    return values if pa.types.is_floating(kind) else pd.arrays.IntegerArray(values, ~table.known(name))


def _widened(values: np.ndarray) -> np.ndarray:
    """A copy in 64 bits, since a user's sums would overflow the tables' narrow types."""
    return values.astype(np.float64 if values.dtype.kind == "f" else np.int64)
