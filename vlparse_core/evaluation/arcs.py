"""Which arcs are scored, their accuracy by length, and prepositional attachment."""

from collections.abc import Iterator

import numpy as np

from vlparse_core.evaluation.ragged import NONE, Indices, Mask, mask_of, passing
from vlparse_core.evaluation.rates import PhotoNumbers, Totals
from vlparse_core.evaluation.verdicts import BatchVerdicts
from vlparse_core.structure import JointParse
from vlparse_core.structure.alignment import ANY_PREPOSITION_TAGS

ROOT_BIN = "root"
ATTACHMENT = "attachment"
LONGEST_ARC = 8
LENGTH_BINS = (ROOT_BIN, *map(str, range(1, LONGEST_ARC)), f"{LONGEST_ARC}+")  # Indexed by length.


def word_tokens(parse: JointParse) -> list[int]:
    """The numbers of the tokens that are not punctuation."""
    return [token for token in range(1, len(parse.tokens) + 1) if not parse.is_punctuation(token)]


def attachment_outcomes(verdicts: BatchVerdicts) -> tuple[Indices, Mask]:
    """The sentence of each gold prepositional phrase, and whether the phrase's top word has its gold head.

    The top is the preposition or, where its relation is `case` as in Universal Dependencies, the noun.
    """
    gold, layout = verdicts.batch.gold, verdicts.batch.layout
    is_preposition, has_parent = passing(gold.tags, ANY_PREPOSITION_TAGS.__contains__), gold.parents != NONE
    is_case = passing(gold.by_token("relations"), "case".__eq__)
    is_top = is_preposition & ~is_case & mask_of(gold.parents[has_parent], len(layout))
    is_top[gold.parents[is_preposition & is_case & has_parent]] = True
    is_top &= gold.heads != NONE
    return verdicts.batch.first + layout.sentence[is_top], verdicts.is_directed[is_top]


def totals_by_length(
    photos: PhotoNumbers, lengths: Indices, sentences: Indices, is_right: Mask
) -> Iterator[tuple[str, Totals]]:
    """The totals of the arcs in each of `LENGTH_BINS` that has any. An arc whose length is NONE is left out.

    With the gold arcs' lengths this is recall, and with the predicted ones precision.
    """
    for length, totals in photos.totals_by(np.minimum(lengths, LONGEST_ARC), sentences, is_right):
        yield LENGTH_BINS[length], totals
