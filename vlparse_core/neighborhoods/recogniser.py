"""The default recogniser. It weighs three accounts of a sentence by their probabilities.

The grounding's grammar says that it describes the grounding. The background grammar says that it describes something
else. A bag of words says that it is no sentence at all. A further test reads the sentence's scene graph, and asks
whether its agents and patients are the right way round.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from scipy.special import expit
from torch import Tensor

from vlparse_core.errors import VlparseError
from vlparse_core.neighborhoods.background import Background, Thresholds, WordEntries
from vlparse_core.neighborhoods.chart import ChartParser, LeafScores
from vlparse_core.neighborhoods.descriptions import plain_words
from vlparse_core.neighborhoods.finite_state import Automaton
from vlparse_core.neighborhoods.relations import Relation, Relations, relations_of
from vlparse_core.neighborhoods.roles import swappable
from vlparse_core.structure.grammar import Words


class LogRatios(NamedTuple):
    """A sentence's log ratios of probabilities.

    The first two are over the square root of its length, and are -inf where nothing parses.
    """

    relevance: float  # The grounding's grammar against the background.
    fluency: float  # The background against the bag.
    roles: float = np.inf  # Its least likely relation against the reverse. It is inf with none to test.

    def score(self, thresholds: Thresholds) -> float:
        """A score from 0 to 1, which is at least a half where every threshold is met."""
        return float(expit(min(value - getattr(thresholds, name) for name, value in self._asdict().items())))


class RoleEvidence(NamedTuple):
    """A relation of a sentence, with its log odds against the reverse.

    `like` and `unlike` count the descriptions in which its two nouns have the same roles, and the opposite ones.
    """

    relation: Relation
    log_odds: float
    like: int
    unlike: int


class Evidence(NamedTuple):
    """Why the default recogniser accepts a sentence or does not, as the user reads it."""

    score: float
    tests: list[dict[str, str]]
    relations: list[dict[str, str]]


class Recogniser:
    """Scores sentences for one grounding. Its grammar has the background's symbols, with other probabilities."""

    @torch.no_grad()
    def __init__(
        self,
        background: Background,
        descriptions: Sequence[Words],
        finite_state: bool = False,
        relations: Mapping[Words, Relations] | None = None,
    ) -> None:
        """`relations` holds those of any sentences that were parsed beforehand, which is faster in batches."""
        self.background, self._parsed = background, relations or {}
        self._described_relations = self._relations(descriptions) if background.roles else []
        plain = Counter(filter(None, map(plain_words, descriptions)))
        if not plain:
            raise VlparseError("The descriptions have no letters or digits.")
        self._description_count = plain.total()
        self._uses = Counter(word for words in plain.elements() for word in dict.fromkeys(words))
        self._described = background.look_up(list(self._uses))
        self._described_shares = self._shares(list(self._uses))

        grammar = background.grammar
        # Each word: the background's probability under a tag, weighted by its meaning, and normalised again.
        new = [word for word in self._uses if word not in grammar.word_numbers]
        parts = [(grammar.words[1:], background.known), *([(new, background.look_up(new))] if new else [])]
        by_tag = [self._adapted_frequencies(words, entries) @ entries.tags for words, entries in parts]
        self._tag_frequencies = torch.stack(by_tag).sum(0)

        # Each rule: the descriptions' counts on top of the background's probability, leaning towards the favoured tags.
        used = torch.stack([count * background.expected_counts(words)[1] for words, count in plain.items()]).sum(0)
        gains = self._tag_frequencies / self._tag_frequencies.sum() / background.tag_frequencies
        ratios = np.ones(len(grammar.rules))
        ratios[~grammar.is_lexical] = background.adaptation.rule_ratios(background.rules, used, gains).numpy()
        self.parser = ChartParser(grammar.with_counts(grammar.counts * ratios))
        self._own_scorer = Automaton(self.parser) if finite_state else self.parser
        self._background_scorer = _automaton(background.parser) if finite_state else background.parser

    @torch.no_grad()
    def log_ratios(self, sentence: Words) -> LogRatios:
        words, background = plain_words(sentence), self.background
        if not words:
            return LogRatios(-np.inf, -np.inf)
        entries = background.look_up(words)
        general = self._background_scorer.log_probability(background.leaves(entries))
        if general == -np.inf:
            return LogRatios(-np.inf, -np.inf)
        own = self._own_scorer.log_probability(self.leaves(words, entries))
        bag, scale = background.bag_log_probability(words, entries), len(words) ** 0.5
        roles = min((one.log_odds for one in self.role_evidence(sentence)), default=np.inf)
        return LogRatios((own - general) / scale, (general - bag) / scale, roles)

    def role_evidence(self, sentence: Words) -> list[RoleEvidence]:
        """The evidence on each of the sentence's relations that could be swapped."""
        model, described = self.background.roles, self._described_relations
        if not (model and (relations := swappable(self._relations([sentence])[0]))):
            return []
        pairs = Counter(pair for own in described for pair in {one.things for one in swappable(own)})
        return [
            RoleEvidence(one, log_odds, pairs[one.things], pairs[one.things[::-1]])
            for one, log_odds in zip(relations, model.log_odds(relations, described), strict=True)
        ]

    def evidence(self, sentence: Words) -> Evidence:
        """The sentence's score, with a row for each test and for each relation."""
        log_ratios, thresholds = self.log_ratios(sentence), self.background.thresholds
        tests = [
            {
                "Test": name.capitalize(),
                "Passed": "✓ yes" if value >= getattr(thresholds, name) else "✗ no",
                "Evidence": "no relation" if value == np.inf else f"{value:.2f}",
                "Needed": f"{getattr(thresholds, name):.2f}",
            }
            for name, value in log_ratios._asdict().items()
        ]
        relations = [
            {
                "Who does what to whom": str(one.relation),
                "Evidence": f"{one.log_odds:.2f}",
                "Described so": str(one.like),
                "Reversed": str(one.unlike),
            }
            for one in self.role_evidence(sentence)
        ]
        return Evidence(log_ratios.score(thresholds), tests, relations)

    def score(self, sentence: Words) -> float:
        return self.log_ratios(sentence).score(self.background.thresholds)

    @torch.no_grad()
    def leaves(self, words: Words, entries: WordEntries) -> LeafScores:
        """P(word | tag) under the grounding's own grammar."""
        adapted = entries._replace(frequencies=self._adapted_frequencies(words, entries))
        return self.background.leaves(adapted, self._tag_frequencies)

    @torch.no_grad()
    def word_factors(self, sentence: Words) -> list[tuple[str, float]]:
        """How many times likelier each word is for this grounding than in the background."""
        words = plain_words(sentence)
        entries = self.background.look_up(words)
        factors = self._adapted_frequencies(words, entries) / self._tag_frequencies.sum() / entries.frequencies
        return list(zip(words, factors.tolist(), strict=True))

    def _relations(self, sentences: Sequence[Words]) -> list[Relations]:
        new = relations_of(words for words in sentences if words not in self._parsed)
        return [new[words] if words in new else self._parsed[words] for words in sentences]

    def _adapted_frequencies(self, words: Sequence[str], entries: WordEntries) -> Float[Tensor, " word"]:
        """The words' frequencies for this grounding, not yet normalised."""
        described = self._described, self._described_shares, self._description_count
        log_factors = self.background.adaptation.log_factors(entries, self._shares(words), *described)
        return entries.frequencies * log_factors.exp()

    def _shares(self, words: Sequence[str]) -> Float[Tensor, " word"]:
        """The share of the descriptions that use each word."""
        return torch.tensor([self._uses.get(word, 0) for word in words]) / self._description_count


@lru_cache(maxsize=1)
def shipped_background() -> Background:
    return Background.load()


@lru_cache(maxsize=1)
def _automaton(parser: ChartParser) -> Automaton:
    return Automaton(parser)
