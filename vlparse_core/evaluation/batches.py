"""Gold and predictions side by side as flat arrays, a batch at a time, so that memory does not grow with a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Float

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.alignments import BoxLists, FlatAlignments
from vlparse_core.evaluation.graphs import FlatNodes
from vlparse_core.evaluation.join import matching_rows, token_mismatch
from vlparse_core.evaluation.ragged import (
    NONE,
    Indices,
    Mask,
    at,
    filled,
    lengths,
    mask_of,
    owners_of,
    passing,
    starts_of,
    take_or_null,
)
from vlparse_core.formats.brackets import unescape
from vlparse_core.formats.parse_table import GOLD_COLUMNS, SCHEMA, SCORED_COLUMNS, ParseTable, schema_of
from vlparse_core.formats.text import folded
from vlparse_core.structure import ROOT
from vlparse_core.structure.probability import clipped_if_near
from vlparse_core.structure.sentence import PUNCTUATION_TAGS, looks_like_punctuation


class TokenLayout:
    """Where each sentence's tokens lie among the batch's. `sentence` and `token` are those of each position."""

    def __init__(self, counts: Indices) -> None:
        self.counts, self.starts, self.sentence = counts, starts_of(counts), owners_of(counts)
        self.token = np.arange(len(self.sentence)) - self.starts[self.sentence] + 1

    def __len__(self) -> int:
        return len(self.sentence)

    def count(self, holds: Mask) -> Indices:
        """The number of tokens in each sentence for which the mask is true."""
        return np.bincount(self.sentence[holds], minlength=len(self.counts))

    def any(self, holds: Mask) -> Mask:
        """Whether the mask is true for any token of each sentence."""
        return mask_of(self.sentence[holds], len(self.counts))


@dataclass(frozen=True)
class FlatParses:
    """The gold or the predictions of a batch, as arrays over its sentences and over its tokens.

    A sentence that this side lacks, and a column that was not read, are null throughout.
    """

    table: pa.Table
    layout: TokenLayout

    def column(self, name: str) -> pa.Array:
        """A column with one value for each sentence."""
        if name in self.table.column_names:
            return self.table[name].combine_chunks()
        return pa.nulls(len(self.table), SCHEMA.field(name).type)

    def by_token(self, name: str, positions: Indices | None = None) -> pa.Array:
        """A column of lists, with one value for each token, or for those at `positions`."""
        lists = self.column(name)
        is_given = (lengths(lists) > 0)[self.layout.sentence]
        places = np.where(is_given, np.cumsum(is_given) - 1, NONE)
        return take_or_null(lists.flatten(), places if positions is None else places[positions])

    @cached_property
    def is_parsed(self) -> Mask:
        """Whether this side has each sentence, and did not fail on it."""
        return filled(self.column("tokens").is_valid(), False)

    @cached_property
    def tokens(self) -> pa.Array:
        return self.by_token("tokens")

    @cached_property
    def tags(self) -> pa.Array:
        return non_empty(self.by_token("tags"))

    @cached_property
    def heads(self) -> Indices:
        return filled(self.by_token("heads"), NONE)

    @cached_property
    def parents(self) -> Indices:
        """The position of each token's head, or NONE if that is the root or is unknown."""
        return np.where(self.heads > ROOT, np.arange(len(self.layout)) - self.layout.token + self.heads, NONE)

    @cached_property
    def is_word(self) -> Mask:
        """Whether each token is no punctuation. It is the opposite of `JointParse.is_punctuation`, for arrays."""
        relations = non_empty(self.by_token("relations"))
        is_mark = passing(self.tags, lambda tag: tag.upper() in PUNCTUATION_TAGS)
        untagged = np.flatnonzero(filled(self.tags.is_null(), True))
        is_mark[untagged] = passing(self.tokens.take(untagged), looks_like_punctuation)
        is_mark = np.where(relations.is_valid(), passing(relations, lambda name: name.lower() == "punct"), is_mark)
        return self.is_parsed[self.layout.sentence] & ~is_mark

    @cached_property
    def posteriors(self) -> Float[np.ndarray, "token"]:
        """The posterior of the arc from each token's head, or NaN."""
        spans = self.column("sentences")
        first, last = filled(spans.flatten().flatten(), 0).reshape(-1, 2).T
        before = np.zeros(len(self.layout), np.int64)  # The tokens before each one's sentence, in a longer text.
        before[(lengths(spans) > 0)[self.layout.sentence]] = np.repeat(first - 1, last - first + 1)
        columns = np.where(self.heads > ROOT, self.heads - before, self.heads)
        whole = self._in_rows("head_posteriors", self.heads)
        return clipped_if_near(np.where(np.isnan(whole), self._in_rows("sentence_posteriors", columns), whole))

    def _in_rows(self, name: str, columns: Indices) -> Float[np.ndarray, "token"]:
        """One number of each token's row of posteriors, or NaN."""
        rows = self.by_token(name)
        widths = lengths(rows)
        places = np.where((widths > 0) & (columns != NONE), starts_of(widths) + columns, NONE)
        return at(filled(rows.flatten(), np.nan), places, np.nan)

    @cached_property
    def alignments(self) -> FlatAlignments:
        return FlatAlignments.of(self.by_token("alignments"))

    @cached_property
    def scores(self) -> Float[np.ndarray, "token"]:
        """The score of each token's alignment, or NaN if it has no boxes."""
        scores = filled(pc.struct_field(self.by_token("alignments"), "score"), np.nan)
        return np.where(self.alignments.has_boxes, clipped_if_near(scores), np.nan)

    @cached_property
    def proposals(self) -> BoxLists:
        return BoxLists.of(self.column("proposals"))

    @cached_property
    def nodes(self) -> FlatNodes:
        return FlatNodes.of(self.column("scene_graph"), self.layout.starts, len(self.layout))

    @cached_property
    def has_tree(self) -> Mask:
        return self.layout.any(self.heads != NONE)

    @cached_property
    def gives_brackets(self) -> Mask:
        """Whether each sentence has brackets of its own, and not only those that a tree implies."""
        return filled(self.column("brackets").is_valid(), False)

    @cached_property
    def has_boxes(self) -> Mask:
        return self.layout.any(self.alignments.has_boxes)

    def candidates(self, positions: Indices) -> tuple[FlatAlignments, Indices]:
        """The candidate alignments of some tokens, best first, and how many each token has."""
        lists = self.by_token("candidates", positions)
        return FlatAlignments.of(lists.flatten()), lengths(lists)


def non_empty(texts: pa.Array) -> pa.Array:
    """The texts, with null in place of each empty one."""
    return pc.if_else(pc.equal(texts, ""), None, texts)


SENTENCES_A_BATCH = 1024
_TOKENS = ("id", "tokens")


@dataclass(frozen=True)
class ParseBatch:
    """The gold and the predictions of some consecutive sentences.

    `first` is the number of its first sentence. `rows` and `gold_rows` are NONE where that side lacks the sentence.
    """

    first: int
    rows: Indices
    gold_rows: Indices
    layout: TokenLayout
    gold: FlatParses
    predicted: FlatParses

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def is_word(self) -> Mask:
        """Whether each token is no punctuation. The gold decides, where there is gold."""
        return np.where(self.gold.is_parsed[self.layout.sentence], self.gold.is_word, self.predicted.is_word)

    def arc_lengths(self, side: FlatParses) -> Indices:
        """The length in words of each token's arc: 0 from the root, and NONE for punctuation or an unknown head."""
        up_to = np.cumsum(self.is_word)
        words = np.where(side.parents == NONE, 0, np.maximum(abs(up_to - up_to[side.parents]), 1))
        return np.where(self.is_word & (side.heads != NONE), words, NONE)


@dataclass(frozen=True)
class Pairing:
    """Which gold row goes with which predicted row, for every sentence of a run.

    Sentences count from 0: the predictions' rows, and then the gold sentences that they lack.
    """

    gold: ParseTable | None
    predicted: ParseTable
    rows: Indices
    gold_rows: Indices

    @classmethod
    def of(cls, gold: ParseTable | None, predicted: ParseTable) -> "Pairing":
        """Join the two sides by id, or else by order. Tokens are checked later, as the batches are read."""
        rows, gold_rows = np.arange(len(predicted)), np.full(len(predicted), NONE)
        if gold is None:
            return cls(gold, predicted, rows, gold_rows)
        matches = matching_rows(ids := gold.ids(), predicted.ids())
        usable = np.flatnonzero(ids["error"].is_null())
        found, lacking = usable[matches[usable] != NONE], usable[matches[usable] == NONE]
        gold_rows[matches[found]] = found
        return cls(gold, predicted, np.append(rows, np.full(len(lacking), NONE)), np.append(gold_rows, lacking))

    def __len__(self) -> int:
        return len(self.rows)

    def batches(self, columns: Sequence[str]) -> Iterator[ParseBatch]:
        """Read both sides in batches, with these columns of the predictions beside `SCORED_COLUMNS`.

        There is always one batch, even if it is empty.
        """
        columns = list(dict.fromkeys([*SCORED_COLUMNS, *columns]))
        for first in range(0, max(len(self), 1), SENTENCES_A_BATCH):
            rows, gold_rows = (own[first : first + SENTENCES_A_BATCH] for own in (self.rows, self.gold_rows))
            gold, predicted = _read(self.gold, gold_rows, GOLD_COLUMNS), _read(self.predicted, rows, columns)
            if _mismatch(gold, predicted, gold_rows):
                raise next(filter(None, self._mismatches()))
            layout = TokenLayout(np.maximum(lengths(gold["tokens"]), lengths(predicted["tokens"])))
            yield ParseBatch(first, rows, gold_rows, layout, FlatParses(gold, layout), FlatParses(predicted, layout))

    def has_trees_and_boxes(self) -> tuple[bool, bool]:
        """Whether the predictions that have gold give any tree, and any box. If all of them failed, both count."""
        rows = self.rows[(self.rows != NONE) & (self.gold_rows != NONE)]
        has_parses = has_trees = has_boxes = False
        for first in range(0, len(rows), SENTENCES_A_BATCH):
            table = self.predicted.take(rows[first : first + SENTENCES_A_BATCH], ("tokens", "heads", "alignments"))
            side = FlatParses(table, TokenLayout(lengths(table["tokens"])))
            has_parses |= bool(side.is_parsed.any())
            has_trees, has_boxes = has_trees or bool(side.has_tree.any()), has_boxes or bool(side.has_boxes.any())
            if has_trees and has_boxes:
                break
        return has_trees or not has_parses, has_boxes or not has_parses

    def _mismatches(self) -> Iterator[VlparseError | None]:
        """Each batch's error for a sentence whose tokens differ, or None, in the gold's order."""
        order = np.argsort(self.gold_rows, kind="stable")
        for own in np.split(order, range(SENTENCES_A_BATCH, len(order), SENTENCES_A_BATCH)):
            gold, predicted = (
                _read(self.gold, self.gold_rows[own], _TOKENS),
                _read(self.predicted, self.rows[own], _TOKENS),
            )
            yield _mismatch(gold, predicted, self.gold_rows[own])


def folded_tokens(tokens: pa.Array) -> pa.Array:
    """The tokens without differences of letter case or Unicode form."""
    coded = tokens.dictionary_encode()
    return pa.array(map(folded, map(unescape, coded.dictionary.to_pylist())), pa.string()).take(coded.indices)


def _read(parses: ParseTable | None, rows: Indices, columns: Sequence[str]) -> pa.Table:
    """These rows of one side, with a row of nulls for each NONE."""
    has = rows != NONE
    table = schema_of(columns).empty_table() if parses is None else parses.take(rows[has], columns)
    return take_or_null(table.combine_chunks(), np.where(has, np.cumsum(has) - 1, NONE))


def _mismatch(gold: pa.Table, predicted: pa.Table, gold_rows: Indices) -> VlparseError | None:
    """The error for the first sentence whose tokens are not the gold's, if there is one."""
    both = np.flatnonzero(filled(pc.and_(gold["tokens"].is_valid(), predicted["tokens"].is_valid()), False))
    a, b = (side["tokens"].combine_chunks().take(both) for side in (gold, predicted))
    if a.equals(b):
        return None
    is_as_long = lengths(a) == lengths(b)
    differ = pc.not_equal(*(folded_tokens(side.filter(is_as_long).flatten()) for side in (a, b)))
    sentences = np.flatnonzero(is_as_long).repeat(lengths(a)[is_as_long])[filled(differ, False)]
    for place in np.flatnonzero(~is_as_long | mask_of(sentences, len(both)))[:1]:
        name = gold["id"][both[place]].as_py()
        return token_mismatch(gold_rows[both[place]] + 1 if name is None else name, a[place].as_py(), b[place].as_py())
    return None
