"""Two small BiLSTMs that give Penn tags: the general tagger, and the caption tagger that grew from it."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import regex
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from vlparse_core.prefetch import alike
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.checkpoint import read_weights, write_weights
from vlparse_core.store.kinds import TAGGER
from vlparse_core.structure.sentence import PUNCTUATION_TAGS, TaggerName, looks_like_punctuation
from vlparse_core.syntax.lstm import lstm_states
from vlparse_core.syntax.word_table import DIMENSION, word_table

UNKNOWN = 0
_BUCKETS = 6000  # Affixes and shapes are hashed into so many.
_BATCH_SIZE = 64
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}][^\p{L}\p{N}]*")
_EMOJI_TAG = "NFP"
_PLAIN_MARKS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "--", "—": "--", "…": "..."})


@lru_cache(maxsize=100_000)
def normalise(token: str) -> str:
    """The token as the tagger's vocabulary spells it: in lower case, with plain marks and with 0 for every digit."""
    return regex.sub(r"\d", "0", token.translate(_PLAIN_MARKS).lower())


@lru_cache(maxsize=100_000)
def _spelling(token: str) -> tuple[int, ...]:
    """The hashes of a token's affixes and shape, by which words that training never saw are tagged."""
    word = normalise(token)
    shape = f"{token[:1].isupper()} {token.isupper()} {'-' in word} {'0' in word} {any(map(str.isalpha, word))}"
    affixes = [shape, f"{word[:2]}>", f"{word[:4]}>", *(f"<{size}{word[-size:]}" for size in (1, 2, 3, 4))]
    return tuple(zlib.crc32(affix.encode(errors="replace")) % _BUCKETS for affix in affixes)


class Tagger(nn.Module):
    """A part-of-speech tagger that reads each token's word and spelling."""

    def __init__(self, words: Sequence[str], tags: Sequence[str]) -> None:
        super().__init__()
        self.words = {word: index for index, word in enumerate(words, UNKNOWN + 1)}
        self.tags = list(tags)
        self._is_mark = np.array([tag in PUNCTUATION_TAGS for tag in tags])
        self.word = nn.Embedding(len(words) + 1, 64)
        self.spelling = nn.Embedding(_BUCKETS, 48)
        self.rightwards = nn.LSTM(112, 160, batch_first=True)
        self.leftwards = nn.LSTM(112, 160, batch_first=True)
        self.output = nn.Sequential(nn.Linear(432, 192), nn.GELU(), nn.Linear(192, len(tags)))
        self.dropout = nn.Dropout(0.25)
        nn.init.normal_(self.word.weight, std=0.1)
        nn.init.normal_(self.spelling.weight, std=0.05)

    def encode(self, tokens: Sequence[str]) -> Int[Tensor, "token id"]:
        """The ids of each token: its word's in column 0, and its spelling's in the others."""
        return torch.from_numpy(np.array([self._ids(token) for token in tokens], np.int64))

    def _ids(self, token: str) -> tuple[int, ...]:
        return self.words.get(normalise(token), UNKNOWN), *_spelling(token)

    def own_vectors(self, ids: Int[Tensor, "sentence token id"]) -> Float[Tensor, "sentence token feature"]:
        return torch.cat([self.word(ids[..., 0]), self.spelling(ids[..., 1:]).sum(-2)], -1)

    def states(self, ids: Int[Tensor, "sentence token id"]) -> list[Float[Tensor, "sentence token _"]]:
        """Each token's own vector, and the states that end at it from the left and from the right.

        The sentences of a batch have one length, which spares padding and lets the fused LSTM kernels run.
        """
        own = self.dropout(self.own_vectors(ids))
        return [own, lstm_states(self.rightwards, own), lstm_states(self.leftwards, own.flip(1)).flip(1)]

    def forward(self, states: list[Tensor]) -> Float[Tensor, "sentence token tag"]:
        return self.output(self.dropout(torch.cat(states, -1)))

    def tag(self, tokens: Sequence[str]) -> tuple[str, ...]:
        return self.tag_all([tokens])[0]

    @torch.inference_mode()
    def tag_all(self, sentences: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
        tags = {}
        for places in alike(map(len, sentences), _BATCH_SIZE):
            ids = torch.stack([self.encode(sentences[place]) for place in places]).to(self.word.weight.device)
            for place, scores in zip(places, self(self.states(ids)).cpu(), strict=True):
                tags[place] = self.best_tags(sentences[place], scores)
        return [tags[place] for place in range(len(sentences))]

    def best_tags(self, tokens: Sequence[str], scores: Float[Tensor, "token tag"]) -> tuple[str, ...]:
        """Each token's best tag, which is a punctuation tag just where the token is spelled as punctuation.

        An emoji counts as punctuation too, unless the caption has no word.
        """
        # Punctuation leaves the chart, so spelling has the last word on what it is. An apostrophe may be possessive.
        allowed = np.array([looks_like_punctuation(token) for token in tokens])[:, None] == self._is_mark
        allowed[[normalise(token) == "'" for token in tokens]] = True
        best = [self.tags[index] for index in np.where(allowed, scores.numpy(force=True), -np.inf).argmax(-1)]
        has_word = any(token[0].isalnum() for token in tokens)
        pairs = zip(tokens, best, strict=True)
        return tuple(_EMOJI_TAG if has_word and _EMOJI.fullmatch(token) else tag for token, tag in pairs)

    def save(self, folder: Path) -> None:
        weights = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        write_weights(TAGGER, folder, {"tags": self.tags, "words": " ".join(self.words)}, weights)

    @classmethod
    def load(cls, folder: Path = CHECKPOINTS / "tagger") -> Self:
        manifest = TAGGER.read(folder)
        tagger = cls(manifest["words"].split(" "), manifest["tags"])
        tagger.load_state_dict({name: torch.tensor(array) for name, array in read_weights(folder).items()})
        return tagger.eval()


class CaptionTagger(Tagger):
    """The tagger with pretrained word vectors, and a second layer that reads both sides. They start at zero."""

    table: Tensor

    def __init__(self, words: Sequence[str], tags: Sequence[str]) -> None:
        super().__init__(words, tags)
        self.register_buffer("table", word_table().vectors, persistent=False)
        self.pretrained = nn.Linear(DIMENSION, 112, bias=False)
        self.both_ways = nn.LSTM(320, 96, batch_first=True, bidirectional=True)
        self.correction = nn.Linear(192, len(tags), bias=False)
        nn.init.zeros_(self.pretrained.weight)
        nn.init.zeros_(self.correction.weight)

    def _ids(self, token: str) -> tuple[int, ...]:
        """The tagger's ids, and last the token's row in the table of vectors."""
        return *super()._ids(token), word_table().row(token)

    def own_vectors(self, ids: Int[Tensor, "sentence token id"]) -> Float[Tensor, "sentence token feature"]:
        return super().own_vectors(ids[..., :-1]) + self.pretrained(self.table[ids[..., -1]]) / DIMENSION**0.5

    def forward(self, states: list[Tensor]) -> Float[Tensor, "sentence token tag"]:
        second = lstm_states(self.both_ways, self.dropout(torch.cat(states[1:], -1)))
        return super().forward(states) + self.correction(second)


@lru_cache
def shipped_tagger(name: TaggerName) -> Tagger:
    """One of the shipped taggers, loaded once."""
    return CaptionTagger.load(CHECKPOINTS / "caption-tagger") if name == TaggerName.CAPTIONS else Tagger.load()
