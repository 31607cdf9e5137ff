"""The matcher's scores of one photo's boxes for one caption's tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, count
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float

from vlparse_core.inference.encoded import ChosenTree, Encoded
from vlparse_core.inference.phrase_scores import Nodes, PhraseLayers, PhraseScorer
from vlparse_core.models.batch import Captions, batch_photos
from vlparse_core.models.matchers.matcher import NOBODY, Matcher, MatchInputs, Triples
from vlparse_core.vision.regions import Regions

_UNSTATED = -20.0  # Not -inf, since a given scene graph may allow no choice for the whole caption.
_UNPINNED = -1e4


class MatcherScorer(NamedTuple):
    """Any matcher with its inputs, which scores as a `PhraseScorer` does."""

    matcher: Matcher
    inputs: MatchInputs

    @torch.no_grad()
    def word_scores(self) -> Float[np.ndarray, "word box"]:
        return self.matcher.word_scores(self.inputs).cpu().numpy()

    @torch.no_grad()
    def pair_scores(self, triples: Sequence[Sequence[int]]) -> Float[np.ndarray, "triple box box"]:
        rows = torch.tensor([[0, *one] for one in triples], dtype=torch.long, device=self.inputs.nodes.device)
        return self.matcher.pair_scores(self.inputs, Triples(*rows.view(-1, 4).T)).cpu().numpy()


@dataclass(frozen=True)
class BoxScores:
    """The matcher's log scores of one photo's boxes for one caption's tokens.

    Any `relationships`, as pairs of boxes' indices, are the only ones. `pins` give some tokens their only box's index.
    """

    scorer: MatcherScorer | PhraseScorer
    positions: Mapping[int, int]  # Each word's place among the scorer's, by its token.
    relationships: Sequence[tuple[int, int]] | None
    pins: Mapping[int, int]

    def of_word(self, token: int) -> Float[np.ndarray, "box"]:
        """The score of each box for an object's or an attribute's token."""
        scores = self._words[self.positions[token]]
        return np.where(np.arange(len(scores)) == self.pins[token], 0, _UNPINNED) if token in self.pins else scores

    def of_triples(self, triples: Sequence[tuple[int | None, int, int | None]]) -> Float[np.ndarray, "triple box box"]:
        """The score of each pair of boxes for triples of tokens. A relationship by itself stands between two Nones."""
        rows = [[NOBODY if token is None else self.positions[token] for token in one] for one in triples]
        scores = self.scorer.pair_scores(rows)
        if self.relationships is None:
            return scores
        penalty = np.full(scores.shape[1:], _UNSTATED, scores.dtype)
        for pair in self.relationships:
            penalty[pair] = 0
        return scores + penalty

    @cached_property
    def _words(self) -> Float[np.ndarray, "word box"]:
        return self.scorer.word_scores()


def word_positions(sentences: Sequence[Encoded]) -> dict[int, int]:
    """Each word's place, by its token. A matcher reads a text in one row, so a relationship may join two sentences."""
    starts = accumulate((len(one.caption.tokens) for one in sentences), initial=0)
    tokens = (before + token for before, one in zip(starts, sentences, strict=False) for token in one.positions.tokens)
    return dict(zip(tokens, count()))


def matcher_scorer(
    matcher: Matcher, sentences: Sequence[Encoded], trees: Sequence[ChosenTree], regions: Regions
) -> MatcherScorer:
    """The matcher's scorer of these regions for a text, given its trees' posteriors."""
    vectors = torch.cat([own for one in sentences if (own := one.vectors) is not None], 1)
    photos, marginals = batch_photos([regions], vectors.device), torch.from_numpy(_marginals(sentences, trees)[None])
    words = _in_one_row([one.words for one in sentences])
    inputs = MatchInputs(words, vectors, marginals.to(vectors.device), photos, matcher.nodes(photos))
    return MatcherScorer(matcher, inputs)


def phrase_scorer(
    layers: PhraseLayers, sentences: Sequence[Encoded], trees: Sequence[ChosenTree], regions: Regions, nodes: Nodes
) -> PhraseScorer:
    """The faster scorer that a phrase matcher has."""
    types, vectors, states = map(np.concatenate, zip(*(one.phrase_inputs for one in sentences), strict=True))
    return PhraseScorer(layers, types, vectors, states, _marginals(sentences, trees)[:, 1:], regions, nodes)


def _marginals(sentences: Sequence[Encoded], trees: Sequence[ChosenTree]) -> Float[np.ndarray, "word head_or_root"]:
    """The posteriors of all the sentences' words in one table, with 0 across sentences."""
    words = sum(len(one.positions.tokens) for one in sentences)
    table, start = np.zeros((words, words + 1), np.float32), 0
    for one, tree in zip(sentences, trees, strict=True):
        end = start + len(own := one.positions.chart_marginals(tree.posteriors))
        table[start:end, 0], table[start:end, start + 1 : end + 1] = own[:, 0], own[:, 1:]
        start = end
    return table


def _in_one_row(sentences: Sequence[Captions]) -> Captions:
    """The sentences as one caption, for a matcher. What only a grammar reads is not joined."""
    if len(sentences) == 1:
        return sentences[0]
    return Captions(*(torch.cat(own, 1) if own[0].ndim == 2 else own[0][:, :0] for own in zip(*sentences, strict=True)))
