"""The Dependency Model with Valence of Klein and Manning (2004), as tables over symbols."""

import math

import torch
from torch import nn

from vlparse_core.charts import DMVDistribution
from vlparse_core.models.batch import Captions
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.grammars.grammar import DependencyGrammar, RuleTables
from vlparse_core.models.symbols import SYMBOLS


class TabularDMV(DependencyGrammar):
    """A DMV that is learned by EM. Each table holds log probabilities over its last axis, and starts uniform."""

    learns_by_em = True

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__(config, words)
        size = len(SYMBOLS)
        self.root, self.child, self.decision = (
            nn.Parameter(torch.full(shape, -math.log(shape[-1])))
            for shape in ((size,), (size, 2, size), (size, 2, 2, 2))
        )

    def rule_tables(self, captions: Captions, context: None) -> RuleTables:
        symbols = captions.symbols
        child = self.child[symbols][:, :, :, None].expand(-1, -1, -1, 2, -1)
        return RuleTables(self.root.expand(len(symbols), -1), child, self.decision[symbols])

    def forward(self, captions: Captions, context: None) -> DMVDistribution:
        symbols = captions.symbols
        position = torch.arange(symbols.shape[1], device=symbols.device)
        attach = self.child[symbols[:, :, None], (position > position[:, None]).long(), symbols[:, None]]
        by_valence = attach[..., None].expand(-1, -1, -1, 2)
        return DMVDistribution(self.root[symbols], by_valence, self.decision[symbols], captions.lengths)
