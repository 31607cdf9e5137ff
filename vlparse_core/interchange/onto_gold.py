"""Brackets and triples laid over their gold for scoring, as `import` would, with no run in between."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.join import matching_rows
from vlparse_core.evaluation.ragged import NONE
from vlparse_core.formats.parse_table import SCHEMA, PackedParses, ParseTable, each_in_table
from vlparse_core.interchange.entries import Prediction, Spool, SpooledEntries
from vlparse_core.interchange.matching import CaptionMatches, match_captions
from vlparse_core.interchange.projection import project
from vlparse_core.structure import Failure, JointParse, Pair

_ROWS_AT_ONCE = 2048


def onto_gold(gold: ParseTable, predicted: ParseTable, problems: list[str]) -> ParseTable:
    """The predictions with a row for each of the gold's, over its tokens and with its id.

    Each finds its gold by its text, whatever its order, capitals and punctuation. `problems` gets a message for each
    that finds none. They come back as they are if they fit already, or if neither side has brackets or triples.
    """
    if _fits(gold, predicted) or not (_has_brackets_or_triples(gold) or _has_brackets_or_triples(predicted)):
        return predicted
    columns = predicted.table.column_names if isinstance(predicted, PackedParses) else SCHEMA.names
    captions = Spool(
        replace(one.as_pair(), image=None) if isinstance(one, JointParse) else Pair(one.id)
        for one in _each(gold, ["id", "error", "tokens", "sentences"])
    )
    entries = SpooledEntries(
        Prediction(f"Prediction {number}", one) if isinstance(one, JointParse) else one
        for number, one in enumerate(_each(predicted, columns), 1)
    )
    captions, matched = match_gold(captions, entries, _each(gold, ["id", "error", "tokens", "tags", "relations"]))
    if not matched.is_found.any():
        raise VlparseError(f"No prediction has the words of a gold sentence. {''.join(matched.unmatched[:1])}".strip())
    problems += matched.unmatched
    spellings = (tokens for table in _tables(gold, ["tokens"]) for tokens in table["tokens"].to_pylist())
    rows = (
        replace(project(match.parse, caption.tokens, caption.sentences), id=caption.id, tokens=tuple(tokens))
        if match and caption.tokens
        else Failure(caption.id, "No prediction has its words.")
        for caption, match, tokens in zip(captions, matched.matches(), spellings, strict=True)
    )
    return PackedParses.of(rows, columns)


def match_gold(
    captions: Spool[Pair], entries: SpooledEntries, gold: Iterable[JointParse | Failure]
) -> tuple[Spool[Pair], CaptionMatches]:
    """The gold's captions as they were matched, and their matches. One with none is tried again as it is tagged."""
    matched = match_captions(captions, entries)
    if not matched.unmatched or matched.is_found.all():
        return captions, matched
    golds = zip(captions, matched.is_found, gold, strict=True)
    captions = Spool(caption if is_found else _as_tagged(caption, one) for caption, is_found, one in golds)
    return captions, match_captions(captions, entries)


def _as_tagged(caption: Pair, gold: JointParse | Failure) -> Pair:
    """The caption with a full stop for all that its gold tags as punctuation, since a system may drop that by tag."""
    if isinstance(gold, Failure):
        return caption
    return replace(
        caption, tokens=tuple("." if gold.is_punctuation(n) else one for n, one in enumerate(gold.tokens, 1))
    )


def _tables(side: ParseTable, columns: list[str]) -> Iterator[pa.Table]:
    for first in range(0, len(side), _ROWS_AT_ONCE):
        yield side.take(np.arange(first, min(first + _ROWS_AT_ONCE, len(side))), columns)


def _each(side: ParseTable, columns: list[str]) -> Iterator[JointParse | Failure]:
    for table in _tables(side, columns):
        yield from each_in_table(table)


def _has_brackets_or_triples(side: ParseTable) -> bool:
    return any(
        table["brackets"].null_count < len(table)
        or pc.any(pc.match_substring(table["scene_graph"], '"triple": ')).as_py()
        for table in _tables(side, ["brackets", "scene_graph"])
    )


def _fits(gold: ParseTable, predicted: ParseTable) -> bool:
    """Whether the two sides join by id or by order, with the same tokens wherever both have a parse."""
    try:
        rows = matching_rows(gold.ids(), predicted.ids())
    except VlparseError:
        return False
    joined = np.flatnonzero(rows != NONE)
    for first in range(0, len(joined), _ROWS_AT_ONCE):
        own = joined[first : first + _ROWS_AT_ONCE]
        texts = (
            pc.binary_join(side.take(at, ["tokens"])["tokens"], "\0")
            for side, at in ((gold, own), (predicted, rows[own]))
        )
        if pc.any(pc.not_equal(*texts)).as_py():
            return False
    return len(joined) == len(predicted) or len(joined) == len(gold)
