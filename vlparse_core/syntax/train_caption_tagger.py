"""Training of the shipped caption tagger, from the general one. Its card has the recipe."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from vlparse_core.fitting import fit, state_path
from vlparse_core.syntax.tagger import UNKNOWN, CaptionTagger, Tagger
from vlparse_core.syntax.train_tagger import NO_TAG, TaggedTokens, batches_of_one_length, vary_typing

_FORGOTTEN = 0.1  # The share of words that are read by their spelling and pretrained vector alone.


def train_caption_tagger(sentences: Sequence[TaggedTokens], output: Path, epochs: int, device: torch.device) -> None:
    torch.manual_seed(0)
    general = Tagger.load()
    tagger = CaptionTagger(list(general.words), general.tags)
    tagger.load_state_dict(general.state_dict(), strict=False)
    tagger.to(device)
    numbers: dict[str | None, int] = {tag: index for index, tag in enumerate(tagger.tags)}

    def batches(rng: random.Random, epoch: int) -> list[list[TaggedTokens]]:
        varied = [vary_typing(sentence, rng) for sentence in rng.sample(sentences, len(sentences))]
        return batches_of_one_length(varied, len, rng)

    def losses(batch: list[TaggedTokens]) -> dict[str, Tensor]:
        ids = torch.stack([tagger.encode([token for token, _ in sentence]) for sentence in batch])
        ids[..., 0].masked_fill_(torch.rand(ids.shape[:2]) < _FORGOTTEN, UNKNOWN)
        gold = torch.tensor([numbers.get(tag, NO_TAG) for sentence in batch for _, tag in sentence], device=device)
        scores = tagger(tagger.states(ids.to(device))).flatten(0, 1)
        return {"total": cross_entropy(scores, gold, reduction="sum") / 600}

    fit(tagger, batches, losses, epochs=epochs, learning_rate=3e-3, seed=0, state=state_path(output), recipe=sentences)
    tagger.save(output)
    state_path(output).unlink()
