"""From a chart over words to heads over all tokens. Punctuation hangs from the root word."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from vlparse_core.structure import ROOT


def chart_columns(positions: Sequence[int]) -> list[int]:
    """The root, and then each word's token, from 1. `positions` are the words' indices among the tokens, from 0."""
    return [ROOT, *(position + 1 for position in positions)]


def token_heads(word_heads: Sequence[int], positions: Sequence[int], length: int) -> tuple[int, ...]:
    tokens = chart_columns(positions)
    heads = [tokens[word_heads.index(ROOT) + 1]] * length
    for position, head in zip(positions, word_heads, strict=True):
        heads[position] = tokens[head]
    return tuple(heads)


def token_posteriors(
    marginals: Float[np.ndarray, "word head_or_root"], positions: Sequence[int], length: int
) -> Float[np.ndarray, "token head_or_root"]:
    """A punctuation mark's head is each word with the probability that the word is the root."""
    columns = chart_columns(positions)
    posteriors = np.zeros((length, length + 1))
    posteriors[:, columns[1:]] = marginals[:, ROOT]
    posteriors[list(positions)] = 0
    posteriors[np.ix_(positions, columns)] = marginals
    return posteriors
