"""What words mean, and which latent tags that suggests."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import normalize

from vlparse_core.vision.download import MINILM

ENCODER = MINILM
ENCODED, MEANING = 384, 128  # Dimensions.
_ENDINGS = 512
_COMMON = 1e-3  # A word this frequent says half as much about a grounding as a rare one.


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


def importance(frequencies: Float[Tensor, " word"]) -> Float[Tensor, " word"]:
    return _COMMON / (_COMMON + frequencies)
