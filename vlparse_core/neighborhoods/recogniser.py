"""The default recogniser. It weighs three accounts of a sentence by their probabilities.

The grounding's grammars say that it describes the grounding. The background grammar says that it describes something
else. A bag of words says that it is no sentence at all.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import expit, logsumexp
from torch import Tensor

from vlparse_core.errors import VlparseError
from vlparse_core.neighborhoods.background import Background, Thresholds
from vlparse_core.neighborhoods.chart import ChartParser, Leaves
from vlparse_core.neighborhoods.finite_state import Automaton
from vlparse_core.neighborhoods.meaning import Entries
from vlparse_core.neighborhoods.reading import plain_words
from vlparse_core.structure.neighborhood import Words


class Evidence(NamedTuple):
    """Log ratios of probabilities, over the square root of the number of words. -inf where nothing parses."""

    relevance: float  # The grounding's grammars against the background.
    fluency: float  # The background against the bag.

    def score(self, thresholds: Thresholds) -> float:
        """From 0 to 1, and at least a half where both thresholds are met."""
        return float(expit(min(self.relevance - thresholds.relevance, self.fluency - thresholds.fluency)))


class Recogniser:
    """For one grounding. Its grammars have the background's symbols, and probabilities of their own."""

    @torch.no_grad()
    def __init__(self, background: Background, descriptions: Sequence[Words], finite_state: bool = False) -> None:
        self.background = background
        plain = Counter(filter(None, map(plain_words, descriptions)))
        if not plain:
            raise VlparseError("The descriptions have no letters or digits.")
        self._descriptions = plain.total()
        self._uses = Counter(word for words in plain.elements() for word in dict.fromkeys(words))
        self._described = background.look_up(list(self._uses))
        self._described_shares = self._shares(list(self._uses))

        grammar = background.grammar
        # Each word: the background's probability under a tag, tilted by its meaning, and normalised again.
        new = [word for word in self._uses if word not in grammar.word_numbers]
        parts = [(grammar.words[1:], background.known), *([(new, background.look_up(new))] if new else [])]
        self._tag_frequencies = torch.stack([self._tilted(words, one).T @ one.tags for words, one in parts]).sum(0)

        # Each rule: the descriptions' counts on top of the background's probability, leaning towards the tilted tags.
        used = torch.stack([count * background.usage(words)[1] for words, count in plain.items()]).sum(0)
        gains = self._tag_frequencies / self._tag_frequencies.sum(1, keepdim=True) / background.tag_frequencies
        ratios = np.ones((len(grammar.rules), len(gains)))
        ratios[~grammar.is_lexical] = background.adaptation.rule_ratios(background.rules, used, gains.T).numpy()
        self.parsers = [ChartParser(grammar.recounted(grammar.counts * ratio)) for ratio in ratios.T]
        self._matchers = [Automaton(parser) if finite_state else parser for parser in self.parsers]
        self._general = _automaton(background.parser) if finite_state else background.parser

    @torch.no_grad()
    def evidence(self, sentence: Words) -> Evidence:
        words, background = plain_words(sentence), self.background
        if not words:
            return Evidence(-np.inf, -np.inf)
        entries = background.look_up(words)
        general = self._general.log_probability(background.leaves(entries))
        if general == -np.inf:
            return Evidence(-np.inf, -np.inf)
        own = [one.log_probability(leaves) for one, leaves in zip(self._matchers, self.leaves(words), strict=True)]
        mixed = logsumexp(background.adaptation.mixture.log_softmax(0).numpy() + own)
        return Evidence(
            (mixed - general) / len(words) ** 0.5, (general - background.log_bag(entries)) / len(words) ** 0.5
        )

    def score(self, sentence: Words) -> float:
        return self.evidence(sentence).score(self.background.thresholds)

    @torch.no_grad()
    def leaves(self, words: Words) -> list[Leaves]:
        """Under each of the grounding's grammars."""
        entries = self.background.look_up(words)
        return [
            self.background.leaves(entries._replace(frequencies=tilted), by_tag)
            for tilted, by_tag in zip(self._tilted(words, entries).T, self._tag_frequencies, strict=True)
        ]

    @torch.no_grad()
    def word_factors(self, sentence: Words) -> list[tuple[str, float]]:
        """How many times likelier each word is for this grounding than in the background, under the closest grammar."""
        words = plain_words(sentence)
        entries = self.background.look_up(words)
        factors = self._tilted(words, entries)[:, 0] / self._tag_frequencies[0].sum() / entries.frequencies
        return list(zip(words, factors.tolist(), strict=True))

    def _tilted(self, words: Sequence[str], entries: Entries) -> Float[Tensor, "word grammar"]:
        described = self._described, self._described_shares, self._descriptions
        tilts = self.background.adaptation.tilts(entries, self._shares(words), *described)
        return entries.frequencies[:, None] * tilts.exp()

    def _shares(self, words: Sequence[str]) -> Float[Tensor, " word"]:
        return torch.tensor([self._uses.get(word, 0) for word in words]) / self._descriptions


@lru_cache(maxsize=1)
def shipped_background() -> Background:
    return Background.load()


@lru_cache(maxsize=1)
def _automaton(parser: ChartParser) -> Automaton:
    return Automaton(parser)
