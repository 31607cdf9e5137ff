"""Grammars that need no training: the two chains, and chance."""

import zlib
from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import pad

from vlparse_core.charts.distribution import TreeDistribution
from vlparse_core.charts.dmv import arc_factored
from vlparse_core.models.batch import Captions
from vlparse_core.models.grammars.grammar import DependencyGrammar


def noise(shape: Sequence[int], *seeds: Tensor) -> Tensor:
    """Normal noise that depends on `seeds` alone, so that a parse does not depend on those before it."""
    generator = torch.Generator().manual_seed(zlib.crc32(b"".join(seed.cpu().numpy().tobytes() for seed in seeds)))
    return torch.randn(shape, generator=generator).to(seeds[0].device)


class LeftBranching(DependencyGrammar):
    """Each word hangs from the next one."""

    head_offset: ClassVar[int] = 1

    def forward(self, captions: Captions, context: None) -> TreeDistribution:
        position = torch.arange(captions.words.shape[1], device=captions.words.device)
        is_head = position - position[:, None] == self.head_offset
        return arc_factored(pad(is_head.float().log(), (1, 0)).expand(len(captions.words), -1, -1), captions.lengths)


class RightBranching(LeftBranching):
    """Each word hangs from the one before it."""

    head_offset = -1


class RandomTrees(DependencyGrammar):
    """The best tree under random scores of arcs. The same caption always gets the same one."""

    def forward(self, captions: Captions, context: None) -> TreeDistribution:
        length, rows = captions.words.shape[1], zip(captions.words, captions.symbols, strict=True)
        scores = torch.stack([noise((length, length + 1), *row) for row in rows])
        return arc_factored(torch.cat([scores[..., :1], scores[..., 1:].mT], -1), captions.lengths)
