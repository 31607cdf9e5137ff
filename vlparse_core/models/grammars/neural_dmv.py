"""The neural DMV decoder of Lou et al. (2022), section 5.1, after Han et al.'s D-NDMV (2019)."""

from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor, nn

from vlparse_core.charts.scores import LEFT, RIGHT, Scores
from vlparse_core.models.batch import Captions
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.symbols import SYMBOLS


class Tables(NamedTuple):
    """What a grammar would generate at the root and from each word, as log probabilities over the last axis."""

    root: Float[Tensor, "caption symbol"]
    child: Float[Tensor, "caption head side valence symbol"]
    decision: Float[Tensor, "caption head side valence choice"]


class NeuralDMV(nn.Module):
    """The log probabilities with which a DMV generates the symbols, given the context vector.

    In the lexicalised decoder, what a head generates depends on its word as well as its symbol.
    """

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__()
        self.head = nn.Embedding(len(SYMBOLS), config.hidden)
        self.word = nn.Embedding.from_pretrained(torch.zeros(words, config.hidden), False) if config.lexical else None
        self.side_and_valence = nn.Parameter(torch.randn(2, 2, config.hidden))
        self.context = nn.Linear(config.context, config.hidden)
        self.mix = nn.Sequential(nn.GELU(), nn.Linear(config.hidden, config.hidden), nn.GELU())
        self.child = nn.Linear(config.hidden, len(SYMBOLS))
        self.decision = nn.Linear(config.hidden, 2)
        self.root = nn.Linear(config.context, len(SYMBOLS))
        # A uniform start leaves the first posteriors to the prior, and not to the seed.
        for layer in (self.child, self.decision, self.root):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def tables(self, captions: Captions, context: Float[Tensor, "caption context"]) -> Tables:
        heads = self.head(captions.symbols) + self.context(context)[:, None]
        heads = heads + self.word(captions.words) if self.word else heads
        states = self.mix(heads[:, :, None, None] + self.side_and_valence)  # caption head side valence hidden
        logits = self.root(context), self.child(states), self.decision(states)
        return Tables(*(table.log_softmax(-1) for table in logits))

    def forward(self, captions: Captions, context: Float[Tensor, "caption context"]) -> Scores:
        symbols, tables = captions.symbols, self.tables(captions, context)
        by_child = tables.child.take_along_dim(symbols[:, None, None, None], -1)
        position = torch.arange(symbols.shape[1], device=symbols.device)
        is_right = (position > position[:, None])[:, None]
        attach = torch.where(is_right, by_child[:, :, RIGHT], by_child[:, :, LEFT]).transpose(2, 3)
        return Scores(tables.root.gather(1, symbols), attach, tables.decision)
