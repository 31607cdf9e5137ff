"""Which arcs are scored, and their accuracy by length."""

from collections.abc import Iterator

import numpy as np

from vlparse_core.evaluation.ragged import Indices, Mask
from vlparse_core.evaluation.rates import PhotoNumbers, Totals
from vlparse_core.structure import JointParse

ROOT_BIN = "root"
LONGEST_ARC = 8
LENGTH_BINS = (ROOT_BIN, *map(str, range(1, LONGEST_ARC)), f"{LONGEST_ARC}+")  # Indexed by length.


def word_tokens(parse: JointParse) -> list[int]:
    """The numbers of the tokens that are not punctuation."""
    return [token for token in range(1, len(parse.tokens) + 1) if not parse.is_punctuation(token)]


def totals_by_length(
    photos: PhotoNumbers, lengths: Indices, sentences: Indices, is_right: Mask
) -> Iterator[tuple[str, Totals]]:
    """The totals of the arcs in each of `LENGTH_BINS` that has any. An arc whose length is NONE is left out.

    With the gold arcs' lengths this is recall, and with the predicted ones precision.
    """
    for length, totals in photos.totals_by(np.minimum(lengths, LONGEST_ARC), sentences, is_right):
        yield LENGTH_BINS[length], totals
