"""The default recogniser. It weighs three accounts of a sentence by their probabilities.

The grounding's grammar says that it describes the grounding. The background grammar says that it describes something
else. A bag of words says that it is no sentence at all.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import expit
from torch import Tensor

from vlparse_core.errors import VlparseError
from vlparse_core.neighborhoods.background import Background, Entries, Thresholds
from vlparse_core.neighborhoods.chart import ChartParser, Leaves
from vlparse_core.neighborhoods.finite_state import Automaton
from vlparse_core.neighborhoods.groundings import plain_words
from vlparse_core.structure.neighborhood import Words


class Evidence(NamedTuple):
    """Log ratios of probabilities, over the square root of the number of words. -inf where nothing parses."""

    relevance: float  # The grounding's grammar against the background.
    fluency: float  # The background against the bag.

    def score(self, thresholds: Thresholds) -> float:
        """From 0 to 1, and at least a half where both thresholds are met."""
        return float(expit(min(self.relevance - thresholds.relevance, self.fluency - thresholds.fluency)))


class Recogniser:
    """For one grounding. Its grammar has the background's symbols, and probabilities of their own."""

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
        self._tag_frequencies = torch.stack([self._tilted(words, one) @ one.tags for words, one in parts]).sum(0)

        # Each rule: the descriptions' counts on top of the background's probability, leaning towards the tilted tags.
        used = torch.stack([count * background.usage(words)[1] for words, count in plain.items()]).sum(0)
        gains = self._tag_frequencies / self._tag_frequencies.sum() / background.tag_frequencies
        ratios = np.ones(len(grammar.rules))
        ratios[~grammar.is_lexical] = background.adaptation.rule_ratios(background.rules, used, gains).numpy()
        self.parser = ChartParser(grammar.recounted(grammar.counts * ratios))
        self._own = Automaton(self.parser) if finite_state else self.parser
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
        own, root = self._own.log_probability(self.leaves(words, entries)), len(words) ** 0.5
        return Evidence((own - general) / root, (general - background.log_bag(words, entries)) / root)

    def score(self, sentence: Words) -> float:
        return self.evidence(sentence).score(self.background.thresholds)

    @torch.no_grad()
    def leaves(self, words: Words, entries: Entries) -> Leaves:
        return self.background.leaves(entries._replace(frequencies=self._tilted(words, entries)), self._tag_frequencies)

    @torch.no_grad()
    def word_factors(self, sentence: Words) -> list[tuple[str, float]]:
        """How many times likelier each word is for this grounding than in the background."""
        words = plain_words(sentence)
        entries = self.background.look_up(words)
        factors = self._tilted(words, entries) / self._tag_frequencies.sum() / entries.frequencies
        return list(zip(words, factors.tolist(), strict=True))

    def _tilted(self, words: Sequence[str], entries: Entries) -> Float[Tensor, " word"]:
        described = self._described, self._described_shares, self._descriptions
        tilts = self.background.adaptation.tilts(entries, self._shares(words), *described)
        return entries.frequencies * tilts.exp()

    def _shares(self, words: Sequence[str]) -> Float[Tensor, " word"]:
        return torch.tensor([self._uses.get(word, 0) for word in words]) / self._descriptions


@lru_cache(maxsize=1)
def shipped_background() -> Background:
    return Background.load()


@lru_cache(maxsize=1)
def _automaton(parser: ChartParser) -> Automaton:
    return Automaton(parser)
