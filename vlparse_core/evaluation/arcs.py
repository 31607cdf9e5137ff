"""Arcs: their lengths, their accuracy by length, and prepositional attachment."""

from collections.abc import Iterator, Sequence

import numpy as np

from vlparse_core.evaluation.flat.ragged import Indices, Mask
from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.outcomes import Photos, Totals
from vlparse_core.structure import JointParse
from vlparse_core.structure.alignment import ANY_PREPOSITION_TAGS
from vlparse_core.structure.tree import children

ROOT_BIN = "root"
ATTACHMENT = "attachment"
LONGEST_ARC = 8
LENGTH_BINS = (ROOT_BIN, *map(str, range(1, LONGEST_ARC)), f"{LONGEST_ARC}+")  # Indexed by length.


def word_tokens(parse: JointParse) -> list[int]:
    """Those that are no punctuation."""
    return [token for token in range(1, len(parse.tokens) + 1) if not parse.is_punctuation(token)]


def attachment_outcomes(joined: Sequence[Joined]) -> Iterator[tuple[int, str, bool]]:
    """Whether each prepositional phrase has its gold head. Its top is the preposition or, as in UD, the noun."""
    for sentence, (gold, predicted) in enumerate(joined):
        tops = set()
        for token, head in enumerate(gold.heads, 1):
            if gold.tag(token) in ANY_PREPOSITION_TAGS and head is not None:
                if gold.relations and gold.relations[token - 1] == "case":
                    tops.add(head)
                elif children(gold.heads, token):
                    tops.add(token)
        for top in sorted(tops):
            if top and (head := gold.heads[top - 1]) is not None:
                yield sentence, ATTACHMENT, predicted is not None and predicted.heads[top - 1] == head


def totals_by_length(
    photos: Photos, lengths: Indices, sentences: Indices, is_right: Mask
) -> Iterator[tuple[str, Totals]]:
    """The totals of the arcs in each of `LENGTH_BINS` that has any. An arc whose length is NONE is left out.

    With the gold arcs' lengths this is recall, and with the predicted ones precision.
    """
    for length, totals in photos.totals_by(np.minimum(lengths, LONGEST_ARC), sentences, is_right):
        yield LENGTH_BINS[length], totals
