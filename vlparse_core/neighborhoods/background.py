"""The background: one latent grammar of descriptions at large, and all else that groundings share."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from vlparse_core.models.text_vectors import HubEncoder
from vlparse_core.neighborhoods.adaptation import Adaptation, PhraseRules
from vlparse_core.neighborhoods.chart import ChartParser, Leaves
from vlparse_core.neighborhoods.meaning import ENCODER, MEANING, Entries, Projection, TagGuess
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.grammar import read_grammar, to_json
from vlparse_core.store.kinds import BACKGROUND
from vlparse_core.store.weights import read_weights, write_weights
from vlparse_core.structure.neighborhood import Neighborhood

_GRAMMAR = "grammar.json"
_GUESS_WEIGHT = 4  # A word's guessed tags count as this many uses.
_NEW_IN_GIBBERISH = 0.8  # The share of its words that the background lacks.


@dataclass(frozen=True)
class Thresholds:
    """In nats over the square root of the number of words."""

    relevance: float = 0
    fluency: float = 0


class Background(nn.Module):
    """Row r of its tables is the grammar's word r + 1, in the sorted order that a grammar file opens with."""

    vectors: Tensor

    def __init__(self, neighborhood: Neighborhood, lengths: Sequence[int], uses_meaning: bool) -> None:
        """`lengths` counts the descriptions of 0, 1, 2 … words."""
        super().__init__()
        self.neighborhood, self.lengths, self.uses_meaning = neighborhood, list(lengths), uses_meaning
        self.grammar = neighborhood.grammar
        self.parser, self.rules = ChartParser(self.grammar), PhraseRules.of(self.grammar)
        self.thresholds = Thresholds()
        self.projection, self.adaptation = Projection(), Adaptation()
        self.guess = TagGuess(int(self.grammar.is_tag.sum()))
        self.register_buffer("vectors", torch.zeros(len(self.grammar.words) - 1, MEANING))
        self._encoder = HubEncoder(ENCODER)
        self._new_entry = lru_cache(maxsize=20_000)(self._guessed)

    @cached_property
    def counts(self) -> Float[Tensor, "word tag"]:
        counts = self.parser.lexicon[1:] * self.grammar.totals
        return torch.from_numpy(counts[:, self.grammar.is_tag]).float()

    @cached_property
    def known(self) -> Entries:
        uses = self.counts.sum(1)
        with torch.no_grad():
            guessed = self.guess(self.vectors, TagGuess.endings(self.grammar.words[1:])).softmax(1)
        tags = (self.counts + _GUESS_WEIGHT * guessed) / (uses[:, None] + _GUESS_WEIGHT)
        return Entries(self.vectors, uses / uses.sum(), tags)

    @cached_property
    def tag_frequencies(self) -> Float[Tensor, " tag"]:
        return self.known.frequencies @ self.known.tags

    @cached_property
    def once(self) -> float:
        """The frequency of a word that was used once, which a new word is given too."""
        return 1 / float(self.counts.sum())

    def look_up(self, words: Sequence[str]) -> Entries:
        numbers = self.grammar.word_numbers
        entries = self.known.at(torch.tensor([numbers.get(word, 1) - 1 for word in words]))
        for row, word in enumerate(words):
            if word not in numbers:
                entries.vectors[row], entries.tags[row] = self._new_entry(word)
                entries.frequencies[row] = self.once
        return entries

    def leaves(self, entries: Entries, tag_frequencies: Float[Tensor, " tag"] | None = None) -> Leaves:
        """P(word | tag) = P(word) P(tag | word) / P(tag)"""
        leaves = np.zeros((len(entries.tags), len(self.grammar.categories)))
        divisor = self.tag_frequencies if tag_frequencies is None else tag_frequencies
        leaves[:, self.grammar.is_tag] = (entries.frequencies[:, None].double() * entries.tags / divisor).numpy()
        return leaves

    def usage(self, words: Sequence[str]) -> tuple[Float[Tensor, "word tag"], Float[Tensor, " rule"]]:
        """The posteriors of the words' tags, and the expected counts of `rules`, over all parses."""
        tags, counts = self.parser.usage(self.leaves(self.look_up(words)))
        return torch.from_numpy(tags[:, self.grammar.is_tag]).float(), torch.from_numpy(
            counts[~self.grammar.is_lexical]
        ).float()

    def log_bag(self, words: Sequence[str], entries: Entries) -> float:
        """The log probability of the words if each is drawn alone: at its frequency, or else as in gibberish."""
        as_long = self.lengths[len(words)] if len(words) < len(self.lengths) else 0
        plain = np.log((as_long + 0.5) / sum(self.lengths)) + entries.frequencies.log().sum().item()
        new = sum(word not in self.grammar.word_numbers for word in words)
        gibberish = new * np.log(_NEW_IN_GIBBERISH / self._novelty) + (len(words) - new) * np.log(1 - _NEW_IN_GIBBERISH)
        return float(plain + np.logaddexp(0, gibberish))

    @cached_property
    def _novelty(self) -> float:
        """The share of new words in descriptions, which is about that of the words used once."""
        return max(int((self.counts.sum(1) < 1.5).sum()), 1) * self.once

    @torch.no_grad()
    def _guessed(self, word: str) -> tuple[Tensor, Tensor]:
        vector = torch.zeros(1, MEANING)
        if self.uses_meaning:
            vector = self.projection(torch.from_numpy(self._encoder.embed_phrases([word])))
        return vector[0], self.guess(vector, TagGuess.endings([word])).softmax(1)[0]

    def save(self, folder: Path) -> None:
        record = {"uses_meaning": self.uses_meaning, "thresholds": asdict(self.thresholds), "lengths": self.lengths}
        weights = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        write_weights(BACKGROUND, folder, record, weights, {_GRAMMAR: to_json(self.neighborhood)})

    @classmethod
    def load(cls, folder: Path = CHECKPOINTS / "background") -> "Background":
        record = BACKGROUND.read(folder)
        background = cls(read_grammar(folder / _GRAMMAR), record["lengths"], record["uses_meaning"])
        background.load_state_dict({name: torch.tensor(array) for name, array in read_weights(folder).items()})
        background.thresholds = Thresholds(**record["thresholds"])
        return background.eval().requires_grad_(False)
