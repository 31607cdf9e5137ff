"""The gold or the predictions of a batch, as arrays over its sentences and over its tokens."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Float

from vlparse_core.evaluation.flat.boxes import BoxLists, FlatAlignments
from vlparse_core.evaluation.flat.graphs import FlatNodes
from vlparse_core.evaluation.flat.ragged import (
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
from vlparse_core.formats.parse_table import SCHEMA
from vlparse_core.structure import ROOT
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
        rows = self.by_token("head_posteriors")
        widths = lengths(rows)
        places = np.where((widths > 0) & (self.heads != NONE), starts_of(widths) + self.heads, NONE)
        return at(filled(rows.flatten(), np.nan), places, np.nan)

    @cached_property
    def alignments(self) -> FlatAlignments:
        return FlatAlignments.of(self.by_token("alignments"))

    @cached_property
    def scores(self) -> Float[np.ndarray, "token"]:
        """The score of each token's alignment, or NaN if it has no boxes."""
        scores = filled(pc.struct_field(self.by_token("alignments"), "score"), np.nan)
        return np.where(self.alignments.has_boxes, scores, np.nan)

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
    def has_boxes(self) -> Mask:
        return self.layout.any(self.alignments.has_boxes)

    def candidates(self, positions: Indices) -> tuple[FlatAlignments, Indices]:
        """The candidate alignments of some tokens, best first, and how many each token has."""
        lists = self.by_token("candidates", positions)
        return FlatAlignments.of(lists.flatten()), lengths(lists)


def non_empty(texts: pa.Array) -> pa.Array:
    """The texts, with null in place of each empty one."""
    return pc.if_else(pc.equal(texts, ""), None, texts)
