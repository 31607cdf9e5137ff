"""A filter's sentences as a table that people read."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.formats.tables import to_csv

_FIGURES = {"dda": ("DDA", 1), "zero_aa": ("Zero-AA", 1), "confidence": ("Confidence", 3)}
_ROWS_AT_ONCE = 10_000


def sentence_table(selection: Selection, part: slice = slice(None)) -> pd.DataFrame:
    """A table of the selected sentences, numbered from 1, or of a `part` of them.

    Every part has the same columns: those that are not empty throughout the selection.
    """
    analysis, numbers = selection.analysis, selection.numbers
    rows, is_empty = analysis.sentences.take(numbers[part]), not len(numbers)
    table = {
        "Sentence": numbers[part] + 1,
        "Id": rows.texts("id").to_pylist(),
        "Caption": rows.texts("caption").to_pylist(),
        "Words": rows["length"].astype(int),
    }
    for name, (title, digits) in _FIGURES.items():
        if is_empty or (~np.isnan(analysis.figure(name)))[numbers].any():
            table[title] = analysis.figure(name)[numbers[part]].round(digits)
    if selection.filter.picks_items:
        table["Matches"] = selection.matches[numbers[part]]
    if is_empty or np.asarray(analysis.sentences.texts("error").is_valid())[numbers].any():
        table["Not parsed"] = rows.texts("error").to_pylist()
    return pd.DataFrame(table, numbers[part])


def sentences_csv(selection: Selection) -> Iterator[str]:
    """The text of `sentence_table` as CSV, a part at a time."""
    for first in range(0, max(len(selection.numbers), 1), _ROWS_AT_ONCE):
        text = to_csv(sentence_table(selection, slice(first, first + _ROWS_AT_ONCE)))
        yield text.partition("\r\n")[2] if first else text
