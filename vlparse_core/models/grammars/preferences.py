"""A DMV with lexical preferences, which learns from captions that a mane goes with a horse, and a fork with eating.

A link is a preposition, a participle or a conjunction, and its partner is the noun that it brings along. Besides the
symbols, the grammar generates each link's word and its partner's from their head's word vector. Captions in which a
link has one possible head, as "with" has in "a dog with a long tail runs", so teach it where the others belong.

References:
    Hindle and Rooth (1993) and Ratnaparkhi (1998), for learning attachment from the cases that are not in doubt.
"""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from vlparse_core.charts import DMVDistribution
from vlparse_core.charts.scores import Scores
from vlparse_core.models.batch import NO_LINK, Captions
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.grammars.dmv import NeuralDMV
from vlparse_core.models.grammars.grammar import RuleTables
from vlparse_core.models.symbols import SYMBOLS, VERBS
from vlparse_core.syntax.word_table import DIMENSION, word_table

_COMMON = 1500  # So many rows of the table, and the word itself, normalise a word's probability.
_HIDDEN = 192


class _WordGenerator(nn.Module):
    """A distribution over the table's words, by their vectors' products with a query. It starts alike for all."""

    def __init__(self) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.GELU(), nn.Linear(_HIDDEN, DIMENSION + 1))
        self.bias = nn.Parameter(-torch.arange(1, _COMMON + 2).log())  # Zipf's law. The last is for all rarer words.
        for parameter in self.query.parameters():
            nn.init.zeros_(parameter)

    def forward(
        self,
        state: Float[Tensor, "arc hidden"],
        head: Float[Tensor, "arc feature"],
        rows: Int[Tensor, "arc"],
        table: Float[Tensor, "row feature"],
    ) -> Float[Tensor, "arc"]:
        """The log probability of each of `rows`. The last output weighs likeness to the head, which conjuncts have."""
        output = self.query(state)
        query = (output[:, :-1] + output[:, -1:] * head) / DIMENSION**0.5
        own = (query * table[rows]).sum(-1) + self.bias[rows.clamp(max=_COMMON)]
        common = linear(query, table[:_COMMON], self.bias[:-1]).logsumexp(-1)
        return own - torch.where(rows < _COMMON, common, common.logaddexp(own))


class PreferenceDMV(NeuralDMV):
    """The neural DMV's log probabilities times `symbol_weight`, plus the links' times `preference_weight`."""

    reads_context = False
    table: Tensor
    is_verb: Tensor

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__(config, words)
        self.symbol_weight, self.preference_weight = config.symbol_weight, config.preference_weight
        self.register_buffer("table", word_table().vectors, persistent=False)
        self.head_symbol = nn.Embedding(len(SYMBOLS), _HIDDEN)
        self.register_buffer("is_verb", torch.tensor([symbol in VERBS for symbol in SYMBOLS]), persistent=False)
        self.has_verb = nn.Embedding(2, _HIDDEN)  # With no verb, a noun also takes the places that a verb would.
        self.head_word, self.link_word = nn.Linear(DIMENSION, _HIDDEN), nn.Linear(DIMENSION, _HIDDEN)
        self.head_and_link = nn.Sequential(nn.GELU(), nn.Linear(_HIDDEN, _HIDDEN))
        self.link, self.partner = _WordGenerator(), _WordGenerator()

    def rule_tables(self, captions: Captions, context: Tensor | None) -> RuleTables:
        """The DMV's tables, for a context vector of zeros. So the grammar can learn from captions without photos."""
        return super().rule_tables(captions, self.table.new_zeros(len(captions.words), self.context.in_features))

    def forward(self, captions: Captions, context: Tensor) -> DMVDistribution:
        scores = Scores(*(self.symbol_weight * own for own in super().forward(captions, context).scores))
        return DMVDistribution(*scores.reweighted(self.preference_weight * self._links(captions)), captions.lengths)

    def unweighted(self, captions: Captions, context: Tensor) -> DMVDistribution:
        return super().forward(captions, context).reweighted(self._links(captions))

    def _links(self, captions: Captions) -> Float[Tensor, "caption child head_or_root"]:
        """The log probability of each link and its partner under each head, and 0 for other words.

        It is computed for the heads that the rules allow. The others get the least of those, and the root the mean.
        """
        is_allowed = (captions.favoured.mT > 0) & (captions.links != NO_LINK)[..., None]
        is_allowed &= ~torch.eye(is_allowed.shape[1], dtype=torch.bool, device=is_allowed.device)
        if torch.is_inference_mode_enabled():  # A link with one head adds the same to every tree, so a parse skips it.
            is_allowed &= is_allowed.sum(-1, keepdim=True) > 1
        caption, child, head = is_allowed.nonzero(as_tuple=True)
        if not (len(caption) or self.training):
            return pad(torch.zeros_like(captions.favoured), (1, 0))
        vectors = self.table[captions.rows[caption, head]]
        links, partners = captions.links[caption, child], captions.partners[caption, child]
        state = self.head_word(vectors) + self.head_symbol(captions.symbols[caption, head])
        state = state + self.has_verb(self.is_verb[captions.symbols].any(1).long()[caption])
        with_link = self.head_and_link(state + self.link_word(self.table[links]))
        own = self.link(state, vectors, links, self.table) + self.partner(with_link, vectors, partners, self.table)
        scores = captions.favoured.new_zeros(is_allowed.shape).index_put((caption, child, head), own.float())
        fixed = scores.detach()
        mean = fixed.sum(-1, keepdim=True) / is_allowed.sum(-1, keepdim=True).clamp(min=1)
        return pad(scores.where(is_allowed, fixed.amin(-1, keepdim=True)), (1, 0)) + pad(mean, (0, scores.shape[1]))
