"""The background: one latent grammar of descriptions in general, and the networks that all groundings share.

Those give each word a meaning, guess its latent tags, and adapt the grammar to a few descriptions of one grounding.
A background may also hold the model for the test of roles.
"""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn.functional import normalize

from vlparse_core.models.text_vectors import HubEncoder
from vlparse_core.neighborhoods.chart import ChartParser, LeafScores
from vlparse_core.neighborhoods.roles import RoleModel
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.checkpoint import read_weights, write_weights
from vlparse_core.store.grammar import read_grammar, to_json
from vlparse_core.store.kinds import BACKGROUND
from vlparse_core.structure.grammar import Grammar, Neighborhood
from vlparse_core.vision.download import MINILM

ENCODER = MINILM
ENCODER_DIM, MEANING_DIM = 384, 128
_BUCKETS = 512  # Words' endings are hashed into so many.
_COMMON_FREQUENCY = 1e-3  # A word this frequent says half as much about a grounding as a rare one.
_COSINE_LEVELS = torch.tensor([0.2, 0.35, 0.5, 0.65, 0.8])  # The described words are counted above each of these.
_WORDS_PER_DESCRIPTION = 7
_MAX_CORRECTION = 10  # Nats.
_TREE_DEPTH = 5  # About the depth of a description's tree.
_GRAMMAR_FILE = "grammar.json"
_GUESS_WEIGHT = 4  # A word's guessed tags count as this many uses.
_NEW_IN_GIBBERISH = 0.8  # The share of its words that the background lacks.


class WordEntries(NamedTuple):
    """What the background knows of some words: their meanings, their frequencies and their latent tags."""

    vectors: Float[Tensor, "word meaning"]
    frequencies: Float[Tensor, " word"]
    tags: Float[Tensor, "word tag"]  # P(tag | word)

    def at(self, rows: Tensor) -> "WordEntries":
        return WordEntries(*(column[rows] for column in self))


class MeaningProjection(nn.Module):
    """Maps the encoder's vectors to unit vectors in which the words for one scene lie close."""

    def __init__(self) -> None:
        super().__init__()
        self.direct = nn.Linear(ENCODER_DIM, MEANING_DIM)
        self.bent = nn.Sequential(nn.Linear(ENCODER_DIM, 128), nn.GELU(), nn.Dropout(0.1), nn.Linear(128, MEANING_DIM))

    def forward(self, encoded: Float[Tensor, "word encoded"]) -> Float[Tensor, "word meaning"]:
        return normalize(self.direct(encoded) + self.bent(encoded))


class TagGuesser(nn.Module):
    """Scores the latent tags that a word's meaning and last letters suggest."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.meaning = nn.Linear(MEANING_DIM, tags)
        self.ending = nn.EmbeddingBag(_BUCKETS, tags, mode="sum", _weight=torch.zeros(_BUCKETS, tags))

    @staticmethod
    def endings(words: Sequence[str]) -> Tensor:
        """The hashes of each word's last one, two and three letters."""
        return torch.tensor([[zlib.crc32(word[-size:].encode()) % _BUCKETS for size in (1, 2, 3)] for word in words])

    def forward(self, vectors: Float[Tensor, "word meaning"], endings: Tensor) -> Float[Tensor, "word tag"]:
        return self.meaning(3 * vectors) + self.ending(endings)


def importance(frequencies: Float[Tensor, " word"]) -> Float[Tensor, " word"]:
    """How much a word of this frequency says about a grounding, from 0 for the commonest to 1 for the rarest."""
    return _COMMON_FREQUENCY / (_COMMON_FREQUENCY + frequencies)


class PhraseRules(NamedTuple):
    """A grammar's rules above the tags. A unary one's right child is the number after the last symbol's."""

    parents: Int[Tensor, " rule"]
    lefts: Int[Tensor, " rule"]
    rights: Int[Tensor, " rule"]
    probabilities: Float[Tensor, " rule"]
    is_tag: Bool[Tensor, " symbol"]

    @classmethod
    def of(cls, grammar: Grammar) -> "PhraseRules":
        rules = grammar.rules[~grammar.is_lexical] % (len(grammar.names) + 1)
        parents, lefts, rights = torch.from_numpy(rules).T.contiguous()
        probabilities = torch.from_numpy(grammar.probabilities[~grammar.is_lexical]).float()
        return cls(parents, lefts, rights, probabilities, torch.from_numpy(grammar.is_tag))


class Adaptation(nn.Module):
    """Turns the background and a few descriptions into a grounding's own grammar, by factors on words and rules.

    Its repr, which holds the names of the class and of its layers, identifies unfinished training.
    """

    def __init__(self) -> None:
        super().__init__()
        self.kind = nn.Linear(MEANING_DIM, 4)
        self.network = nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.Linear(32, 1))
        self.log_strength = nn.Parameter(torch.tensor([1.0]))
        self.passing = nn.Parameter(torch.tensor([2.0]))

    def rule_ratios(
        self, rules: PhraseRules, used: Float[Tensor, " rule"], gains: Float[Tensor, " tag"]
    ) -> Float[Tensor, " rule"]:
        """Each rule's probability over the background's.

        `used` is its expected count in the descriptions. A tag's gain is the mean factor on its words. Gains pass up
        the grammar, as inside scores do, and favour the rules that lead to them.
        """
        strength, size = self.log_strength.exp(), len(rules.is_tag)
        totals = torch.bincount(rules.parents, used, size)[rules.parents]
        probabilities = (used + strength * rules.probabilities) / (totals + strength)
        at_tags = gains.new_zeros(size).index_put((rules.is_tag,), gains)
        below = at_tags + ~rules.is_tag
        for _ in range(_TREE_DEPTH):
            passed = torch.cat([below.clamp(1e-8, 1e8) ** self.passing.sigmoid(), torch.ones_like(below[:1])])
            weights = probabilities * passed.index_select(0, rules.lefts) * passed.index_select(0, rules.rights)
            below = at_tags.index_add(0, rules.parents, weights)
        return weights / below.index_select(0, rules.parents) / rules.probabilities

    def log_factors(
        self,
        words: WordEntries,
        shares: Float[Tensor, " word"],
        described: WordEntries,
        described_shares: Float[Tensor, " described"],
        descriptions: int,
    ) -> Float[Tensor, " word"]:
        """The log of the factor that a grounding puts on each word's frequency.

        `described` are the words of its descriptions, and a word's share is that of the descriptions that use it.
        """
        weights = described_shares * importance(described.frequencies)
        cosines = words.vectors @ described.vectors.T
        others = cosines.masked_fill(cosines > 0.999, -1)
        near = weights @ torch.sigmoid(15 * (others[..., None] - _COSINE_LEVELS))
        columns = [
            (shares + 0.02).log() / 2,
            (shares > 0).float(),
            (words.frequencies.log() + 8) / 3,
            4 * words.vectors @ normalize(weights @ described.vectors, dim=0),
            2 * others.amax(1).clamp(min=0),
            torch.full_like(shares, min(descriptions, 25) / 11).log(),
            torch.ones_like(shares) * 3 * (weights @ described_shares) / weights.sum(),  # How well they agree.
        ]
        features = torch.cat([torch.stack(columns, 1), (near + 0.02).log() / 2, self.kind(words.vectors)], 1)
        # The network corrects a plain interpolation of the descriptions' words with the background's.
        plain = (0.3 + 0.7 * shares / _WORDS_PER_DESCRIPTION / words.frequencies).log()
        correction = _MAX_CORRECTION * torch.tanh(2 * self.network(features)[:, 0] / _MAX_CORRECTION)
        return correction + 0.7 * plain


@dataclass(frozen=True)
class Thresholds:
    """The least `LogRatios` that are accepted."""

    relevance: float = 0
    fluency: float = 0
    roles: float = 0


class Background(nn.Module):
    """The shared grammar with its networks.

    Row r of its tables is the grammar's word r + 1, in the sorted order that a grammar file opens with.
    """

    vectors: Tensor

    def __init__(self, neighborhood: Neighborhood, lengths: Sequence[int], uses_meaning: bool) -> None:
        """`lengths` counts the descriptions of 0, 1, 2 … words."""
        super().__init__()
        self.neighborhood, self.lengths, self.uses_meaning = neighborhood, list(lengths), uses_meaning
        self.grammar = neighborhood.grammar
        self.parser, self.rules = ChartParser(self.grammar), PhraseRules.of(self.grammar)
        self.thresholds = Thresholds()
        self.roles: RoleModel | None = None
        self.projection, self.adaptation = MeaningProjection(), Adaptation()
        self.guess = TagGuesser(int(self.grammar.is_tag.sum()))
        self.register_buffer("vectors", torch.zeros(len(self.grammar.words) - 1, MEANING_DIM))
        self._encoder = HubEncoder(ENCODER)
        self._new_entry = lru_cache(maxsize=20_000)(self._guess_entry)

    @cached_property
    def counts(self) -> Float[Tensor, "word tag"]:
        """How often each word was used under each tag."""
        counts = self.parser.lexicon[1:] * self.grammar.totals
        return torch.from_numpy(counts[:, self.grammar.is_tag]).float()

    @cached_property
    def known(self) -> WordEntries:
        """The entries of the grammar's own words, with their counted tags smoothed by the guessed ones."""
        uses = self.counts.sum(1)
        with torch.no_grad():
            guessed = self.guess(self.vectors, TagGuesser.endings(self.grammar.words[1:])).softmax(1)
        tags = (self.counts + _GUESS_WEIGHT * guessed) / (uses[:, None] + _GUESS_WEIGHT)
        return WordEntries(self.vectors, uses / uses.sum(), tags)

    @cached_property
    def tag_frequencies(self) -> Float[Tensor, " tag"]:
        return self.known.frequencies @ self.known.tags

    @cached_property
    def singleton_frequency(self) -> float:
        """The frequency of a word that was used once, which a new word is given too."""
        return 1 / float(self.counts.sum())

    def look_up(self, words: Sequence[str]) -> WordEntries:
        """The entries of any words. One that the grammar lacks gets its meaning and its tags by guess."""
        numbers = self.grammar.word_numbers
        entries = self.known.at(torch.tensor([numbers.get(word, 1) - 1 for word in words]))
        for row, word in enumerate(words):
            if word not in numbers:
                entries.vectors[row], entries.tags[row] = self._new_entry(word)
                entries.frequencies[row] = self.singleton_frequency
        return entries

    def leaves(self, entries: WordEntries, tag_frequencies: Float[Tensor, " tag"] | None = None) -> LeafScores:
        """The words' scores for a chart: P(word | tag) = P(word) P(tag | word) / P(tag)."""
        leaves = np.zeros((len(entries.tags), len(self.grammar.categories)))
        divisor = self.tag_frequencies if tag_frequencies is None else tag_frequencies
        leaves[:, self.grammar.is_tag] = (entries.frequencies[:, None].double() * entries.tags / divisor).numpy()
        return leaves

    def expected_counts(self, words: Sequence[str]) -> tuple[Float[Tensor, "word tag"], Float[Tensor, " rule"]]:
        """The posteriors of the words' tags, and the expected counts of `rules`, over all parses."""
        tags, counts = self.parser.expected_counts(self.leaves(self.look_up(words)))
        tags, counts = tags[:, self.grammar.is_tag], counts[~self.grammar.is_lexical]
        return torch.from_numpy(tags).float(), torch.from_numpy(counts).float()

    def bag_log_probability(self, words: Sequence[str], entries: WordEntries) -> float:
        """The log probability of the words if each is drawn alone: at its frequency, or else as in gibberish."""
        of_this_length = self.lengths[len(words)] if len(words) < len(self.lengths) else 0
        plain = np.log((of_this_length + 0.5) / sum(self.lengths)) + entries.frequencies.log().sum().item()
        new = sum(word not in self.grammar.word_numbers for word in words)
        known = len(words) - new
        gibberish = new * np.log(_NEW_IN_GIBBERISH / self._new_word_rate) + known * np.log(1 - _NEW_IN_GIBBERISH)
        return float(plain + np.logaddexp(0, gibberish))

    @cached_property
    def _new_word_rate(self) -> float:
        """The share of new words in descriptions, which is about that of the words used once."""
        return max(int((self.counts.sum(1) < 1.5).sum()), 1) * self.singleton_frequency

    @torch.no_grad()
    def _guess_entry(self, word: str) -> tuple[Tensor, Tensor]:
        """The meaning and the tag probabilities of a word that the grammar lacks."""
        vector = torch.zeros(1, MEANING_DIM)
        if self.uses_meaning:
            vector = self.projection(torch.from_numpy(self._encoder.embed_phrases([word])))
        return vector[0], self.guess(vector, TagGuesser.endings([word])).softmax(1)[0]

    def save(self, folder: Path) -> None:
        record = {"uses_meaning": self.uses_meaning, "thresholds": asdict(self.thresholds), "lengths": self.lengths}
        record["has_roles"] = self.roles is not None
        weights = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        write_weights(BACKGROUND, folder, record, weights, {_GRAMMAR_FILE: to_json(self.neighborhood)})

    @classmethod
    def load(cls, folder: Path = CHECKPOINTS / "background") -> "Background":
        record = BACKGROUND.read(folder)
        background = cls(read_grammar(folder / _GRAMMAR_FILE), record["lengths"], record["uses_meaning"])
        background.roles = RoleModel() if record.get("has_roles") else None  # Version 1 has none.
        background.load_state_dict({name: torch.tensor(array) for name, array in read_weights(folder).items()})
        background.thresholds = Thresholds(**record["thresholds"])
        return background.eval().requires_grad_(False)
