"""The Dependency Model with Valence of Klein and Manning (2004), as tables over symbols."""

import math

import torch
from torch import nn

from vlparse_core.charts.scores import Scores
from vlparse_core.models.batch import Captions
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.grammars.neural_dmv import Tables
from vlparse_core.models.symbols import SYMBOLS


class TabularDMV(nn.Module):
    """Each table holds log probabilities over its last axis, and starts uniform."""

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__()
        size = len(SYMBOLS)
        self.root, self.child, self.decision = (
            nn.Parameter(torch.full(shape, -math.log(shape[-1])))
            for shape in ((size,), (size, 2, size), (size, 2, 2, 2))
        )

    def tables(self, captions: Captions, context: None) -> Tables:
        symbols = captions.symbols
        child = self.child[symbols][:, :, :, None].expand(-1, -1, -1, 2, -1)
        return Tables(self.root.expand(len(symbols), -1), child, self.decision[symbols])

    def forward(self, captions: Captions, context: None) -> Scores:
        symbols = captions.symbols
        position = torch.arange(symbols.shape[1], device=symbols.device)
        attach = self.child[symbols[:, :, None], (position > position[:, None]).long(), symbols[:, None]]
        return Scores(self.root[symbols], attach[..., None].expand(-1, -1, -1, 2), self.decision[symbols])
