"""Grammars that are a Dependency Model with Valence over symbols: as tables, and as a network with its encoder.

References:
    Klein and Manning (2004), for the tables. Lou et al. (2022), section 5.1, after Han et al.'s D-NDMV (2019).
"""

import math
from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from vlparse_core.charts import DMVDistribution
from vlparse_core.charts.scores import LEFT, RIGHT
from vlparse_core.models.batch import Captions, Photos
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.grammars.grammar import DependencyGrammar, RuleTables
from vlparse_core.models.layers import SharedDropout
from vlparse_core.models.symbols import SYMBOLS


class TabularDMV(DependencyGrammar):
    """A DMV that is learned by EM. Each table holds log probabilities over its last axis, and starts uniform."""

    learns_by_em = True

    def __init__(self, config: ModelConfig, words: int, symbols: Sequence[str] = SYMBOLS) -> None:
        super().__init__(config, words)
        self.symbol_names, size = symbols, len(symbols)
        self.root, self.child, self.decision = (
            nn.Parameter(torch.full(shape, -math.log(shape[-1])))
            for shape in ((size,), (size, 2, size), (size, 2, 2, 2))
        )

    def rule_tables(self, captions: Captions, context: None) -> RuleTables:
        symbols = self.symbols(captions)
        child = self.child[symbols][:, :, :, None].expand(-1, -1, -1, 2, -1)
        return RuleTables(self.root.expand(len(symbols), -1), child, self.decision[symbols])

    def forward(self, captions: Captions, context: None) -> DMVDistribution:
        symbols = self.symbols(captions)
        position = torch.arange(symbols.shape[1], device=symbols.device)
        attach = self.child[symbols[:, :, None], (position > position[:, None]).long(), symbols[:, None]]
        by_valence = attach[..., None].expand(-1, -1, -1, 2)
        return DMVDistribution(self.root[symbols], by_valence, self.decision[symbols], captions.lengths)


class AttentionEncoder(nn.Module):
    """Each word attends to the photo's nodes, and the mean over words is the context vector s."""

    def __init__(self, config: ModelConfig, words: int, text_size: int) -> None:
        super().__init__()
        self.reads_words, half = config.reads_words, config.hidden // 2
        self.word = (
            nn.Sequential(nn.LayerNorm(text_size), nn.Linear(text_size, half))
            if self.reads_words
            else nn.Embedding(words, half)
        )
        self.tag = nn.Embedding(len(SYMBOLS), half)
        self.query = nn.Linear(config.hidden, config.hidden)
        self.summary = nn.Sequential(SharedDropout(), nn.Linear(config.hidden, config.context), nn.Tanh())

    def forward(
        self,
        captions: Captions,
        vectors: Float[Tensor, "caption word feature"] | None,
        photos: Photos | None,
        nodes: Float[Tensor, "caption region role hidden"] | None,
    ) -> Float[Tensor, "caption context"]:
        """Each caption's context vector, from its words alone if there are no nodes. Relationships attend as halves."""
        words = torch.cat([self.word(vectors if self.reads_words else captions.words), self.tag(captions.symbols)], -1)
        if photos is not None and nodes is not None:
            nodes, present = nodes.flatten(1, 2), photos.mask.repeat_interleave(nodes.shape[2], 1)
            words = words + scaled_dot_product_attention(self.query(words), nodes, nodes, present[:, None])
        mask = captions.mask[..., None]
        return self.summary((words * mask).sum(1) / mask.sum(1))


class NeuralDMV(DependencyGrammar):
    """A DMV over symbols, whose rule probabilities a network computes from the head and the context vector.

    In the lexicalised decoder, what a head generates depends on its word as well as its symbol.
    """

    reads_context = True

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__(config, words)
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

    def rule_tables(self, captions: Captions, context: Float[Tensor, "caption context"]) -> RuleTables:
        heads = self.head(captions.symbols) + self.context(context)[:, None]
        heads = heads + self.word(captions.words) if self.word else heads
        states = self.mix(heads[:, :, None, None] + self.side_and_valence)  # caption head side valence hidden
        logits = self.root(context), self.child(states), self.decision(states)
        return RuleTables(*(table.log_softmax(-1) for table in logits))

    def forward(self, captions: Captions, context: Float[Tensor, "caption context"]) -> DMVDistribution:
        symbols, tables = captions.symbols, self.rule_tables(captions, context)
        by_child = tables.child.take_along_dim(symbols[:, None, None, None], -1)
        position = torch.arange(symbols.shape[1], device=symbols.device)
        is_right = (position > position[:, None])[:, None]
        attach = torch.where(is_right, by_child[:, :, RIGHT], by_child[:, :, LEFT]).transpose(2, 3)
        return DMVDistribution(tables.root.gather(1, symbols), attach, tables.decision, captions.lengths)
