"""Trees that need no training: the two chains, and chance."""

import zlib
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vlparse_core.charts.scores import Scores
from vlparse_core.models.batch import Captions
from vlparse_core.models.config import Grammar, ModelConfig


def noise(shape: Sequence[int], *seeds: Tensor) -> Tensor:
    """Normal noise that depends on `seeds` alone, so that a parse does not depend on those before it."""
    chance = torch.Generator().manual_seed(zlib.crc32(b"".join(seed.cpu().numpy().tobytes() for seed in seeds)))
    return torch.randn(shape, generator=chance).to(seeds[0].device)


class FixedTrees(nn.Module):
    """In the left-branching tree each word hangs from the next. A random tree is the best under random arc scores."""

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__()
        self.grammar = config.grammar

    def forward(self, captions: Captions, context: None) -> Scores:
        (batch, length), device = captions.words.shape, captions.words.device
        if self.grammar == Grammar.RANDOM:
            rows = zip(captions.words, captions.symbols, strict=True)
            scores = torch.stack([noise((length, length + 1), *row) for row in rows])
            root, attach = scores[..., 0], scores[..., 1:]
        else:
            position = torch.arange(length, device=device)
            is_neighbour = position[:, None] - position == (1 if self.grammar == Grammar.LEFT else -1)
            root, attach = torch.zeros(batch, length, device=device), is_neighbour.float().log().expand(batch, -1, -1)
        return Scores(root, attach[..., None].expand(-1, -1, -1, 2), root.new_zeros(batch, length, 2, 2, 2))
