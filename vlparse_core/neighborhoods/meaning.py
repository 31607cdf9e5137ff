"""What words mean, and how much likelier a grounding's descriptions make each of them."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import normalize

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENCODED, MEANING = 384, 128  # Dimensions.
_ENDINGS = 512
_NEARNESS = torch.tensor([0.2, 0.35, 0.5, 0.65, 0.8])  # Cosines, above each of which the described words are counted.
_COMMON = 1e-3  # A word this frequent says half as much about a grounding as a rare one.
_WORDS_A_DESCRIPTION = 7


class Entries(NamedTuple):
    """What the background knows of some words."""

    vectors: Float[Tensor, "word meaning"]
    frequencies: Float[Tensor, " word"]
    tags: Float[Tensor, "word tag"]  # P(tag | word)

    def at(self, rows: Tensor) -> "Entries":
        return Entries(*(column[rows] for column in self))


class Projection(nn.Module):
    """From the encoder's vectors to ones in which the words for one scene lie close."""

    def __init__(self) -> None:
        super().__init__()
        self.direct = nn.Linear(ENCODED, MEANING)
        self.bent = nn.Sequential(nn.Linear(ENCODED, 128), nn.GELU(), nn.Dropout(0.1), nn.Linear(128, MEANING))

    def forward(self, encoded: Float[Tensor, "word encoded"]) -> Float[Tensor, "word meaning"]:
        return normalize(self.direct(encoded) + self.bent(encoded))


class TagGuess(nn.Module):
    """The latent tags that a word's meaning and last letters suggest."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.meaning = nn.Linear(MEANING, tags)
        self.ending = nn.EmbeddingBag(_ENDINGS, tags, mode="sum", _weight=torch.zeros(_ENDINGS, tags))

    @staticmethod
    def endings(words: Sequence[str]) -> Tensor:
        return torch.tensor([[zlib.crc32(word[-size:].encode()) % _ENDINGS for size in (1, 2, 3)] for word in words])

    def forward(self, vectors: Float[Tensor, "word meaning"], endings: Tensor) -> Float[Tensor, "word tag"]:
        return self.meaning(3 * vectors) + self.ending(endings)


class Adaptation(nn.Module):
    """How descriptions bend the background into a grounding's grammars: a mixture, from a close one to a loose one."""

    def __init__(self, grammars: int) -> None:
        super().__init__()
        self.kind = nn.Linear(MEANING, 4)
        self.network = nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.Linear(32, grammars))
        self.mixture = nn.Parameter(torch.zeros(grammars))
        self.log_strength = nn.Parameter(torch.linspace(1, 2.5, grammars))

    def rule_ratios(
        self, used: Float[Tensor, " rule"], totals: Float[Tensor, " rule"], background: Float[Tensor, " rule"]
    ) -> Float[Tensor, "rule grammar"]:
        """P(rule) = (used + strength P0(rule)) / (uses of its parent + strength), over the background's P0."""
        strength = self.log_strength.exp()
        return ((used / background)[:, None] + strength) / (totals[:, None] + strength)

    def tilts(
        self,
        words: Entries,
        shares: Float[Tensor, " word"],
        described: Entries,
        described_shares: Float[Tensor, " described"],
        descriptions: int,
    ) -> Float[Tensor, "word grammar"]:
        """The log of the factor on each word. A word's share is that of the descriptions that use it."""
        weights = described_shares * importance(described.frequencies)
        cosines = words.vectors @ described.vectors.T
        others = cosines.masked_fill(cosines > 0.999, -1)
        near = weights @ torch.sigmoid(15 * (others[..., None] - _NEARNESS))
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
        plain = (0.3 + 0.7 * shares / _WORDS_A_DESCRIPTION / words.frequencies).log()
        return 2 * self.network(features) + plain[:, None] * torch.linspace(0.7, 0.2, len(self.mixture))


def importance(frequencies: Float[Tensor, " word"]) -> Float[Tensor, " word"]:
    return _COMMON / (_COMMON + frequencies)
