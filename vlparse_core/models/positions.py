"""The one boundary between token numbers and positions in a chart.

Everywhere outside the tensors a token is known by its number, counted from 1, with 0 for the root. A chart and a
model's tensors hold only the words, which are the tokens that are not punctuation. There a word is known by its
position, counted from 0, and a head by its column: 0 for the root, and else the position plus 1.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from jaxtyping import Float

from vlparse_core.errors import VlparseError
from vlparse_core.structure import ROOT
from vlparse_core.structure.sentence import PUNCTUATION_TAGS
from vlparse_core.structure.tree import Heads


class Positions:
    """The words of one caption. `tokens` has each position's token, and `of` each word token's position.

    Punctuation hangs from the root word. A caption of punctuation alone has its first mark as its one word.
    """

    def __init__(self, tags: Sequence[str]) -> None:
        self.tokens = [token for token, tag in enumerate(tags, 1) if tag not in PUNCTUATION_TAGS] or [1]
        self.of = {token: position for position, token in enumerate(self.tokens)}
        self._length, self._heads = len(tags), [ROOT, *self.tokens]

    def chart_arcs(self, arcs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """Arcs between tokens as arcs between columns. An arc that touches punctuation is refused."""
        try:
            return [(self._heads.index(head), self.tokens.index(child) + 1) for head, child in arcs]
        except ValueError as error:
            raise VlparseError("An arc joins two of the caption's words. Punctuation stays out of the tree.") from error

    def chart_heads(self, heads: Heads) -> tuple[int, ...] | None:
        """Each word's head as a column, or None if some word's head is unknown or is punctuation."""
        columns = [self._heads.index(head) for token in self.tokens if (head := heads[token - 1]) in self._heads]
        return tuple(columns) if len(columns) == len(self.tokens) else None

    def chart_marginals(
        self, posteriors: Float[np.ndarray, "token head_or_root"]
    ) -> Float[np.ndarray, "word head_or_root"]:
        """The words' rows and columns of a parse's head posteriors."""
        return posteriors[np.subtract(self.tokens, 1)[:, None], self._heads]

    def chart_weights(self, weights: Mapping[tuple[int, int], float]) -> Float[np.ndarray, "word head_or_root"]:
        """The weights of arcs between tokens, laid out as marginals, with 0 for every other arc."""
        by_token = np.zeros((self._length, self._length + 1), np.float32)
        for (head, child), weight in weights.items():
            by_token[child - 1, head] = weight
        return self.chart_marginals(by_token)

    def token_heads(self, columns: Sequence[int]) -> tuple[int, ...]:
        """Every token's head, from each word's head as a column."""
        root = self.tokens[columns.index(ROOT)]
        return tuple(self._heads[columns[self.of[t]]] if t in self.of else root for t in range(1, self._length + 1))

    def token_posteriors(
        self, marginals: Float[np.ndarray, "word head_or_root"]
    ) -> Float[np.ndarray, "token head_or_root"]:
        """Every token's head posteriors. A punctuation mark hangs from each word as likely as that is the root."""
        rows, posteriors = np.subtract(self.tokens, 1), np.zeros((self._length, self._length + 1))
        posteriors[:, self.tokens] = marginals[:, ROOT]
        posteriors[rows] = 0
        posteriors[rows[:, None], self._heads] = marginals
        return posteriors
