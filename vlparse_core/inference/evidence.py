"""What a model's matcher says of one caption and its photo, by tokens from 1."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import torch
from jaxtyping import Float

from vlparse_core.models.matchers.matcher import Both, Matcher
from vlparse_core.models.parts import NOBODY, Triples

_UNSTATED = -20.0  # Not -inf, since a given scene graph may allow no choice for the whole caption.
_UNPINNED = -1e4


class Evidence:
    """`positions` are the words' indices among the tokens. `stated` pairs of boxes are the only relationships.

    `pins` give some tokens the index of their only box.
    """

    def __init__(
        self,
        matcher: Matcher,
        both: Both,
        positions: Sequence[int],
        stated: Sequence[tuple[int, int]] | None,
        pins: Mapping[int, int],
    ) -> None:
        self._matcher, self._both, self._stated, self._pins = matcher, both, stated, pins
        self._word = {position + 1: word for word, position in enumerate(positions)}

    def of_word(self, token: int) -> Float[np.ndarray, "box"]:
        scores = self._words[self._word[token]]
        return np.where(np.arange(len(scores)) == self._pins[token], 0, _UNPINNED) if token in self._pins else scores

    def of_triples(self, triples: Sequence[tuple[int | None, int, int | None]]) -> Float[np.ndarray, "triple box box"]:
        """Each is a subject's, a relationship's and an object's token. A relationship by itself has two Nones."""
        rows = [[0, *(NOBODY if token is None else self._word[token] for token in triple)] for triple in triples]
        columns = torch.tensor(rows, dtype=torch.long, device=self._both.nodes.device).view(-1, 4).T
        scores = self._matcher.pair_scores(self._both, Triples(*columns)).cpu().numpy()
        if self._stated is None:
            return scores
        penalty = np.full(scores.shape[1:], _UNSTATED, scores.dtype)
        for pair in self._stated:
            penalty[pair] = 0
        return scores + penalty

    @cached_property
    @torch.no_grad()
    def _words(self) -> Float[np.ndarray, "word box"]:
        return self._matcher.word_scores(self._both).cpu().numpy()
