"""A small supervised parser: a BiLSTM whose states score each arc, and each arc's relation, by themselves.

References:
    Dozat and Manning (2017), Deep Biaffine Attention for Neural Dependency Parsing.
"""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from vlparse_core.charts.distribution import ArcWeights, TreeDistribution
from vlparse_core.charts.dmv import arc_factored
from vlparse_core.models.batch import MARKS, Captions
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.grammars.grammar import DependencyGrammar
from vlparse_core.models.layers import SharedDropout
from vlparse_core.models.symbols import NOUNS, SYMBOLS, VERBS
from vlparse_core.structure.sentence import PREPOSITION_TAGS
from vlparse_core.syntax.word_table import DIMENSION, word_table

# ClearNLP's relations, without punctuation, which is not in the chart. Checkpoints go by this order.
_NAMES = """
    dep root acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound conj csubj dative det dobj
    expl intj mark neg nmod npadvmod nsubj nsubjpass nummod oprd parataxis pcomp pobj poss preconj predet prep prt
    quantmod relcl xcomp"""
RELATIONS = tuple(_NAMES.split())
_WORD, _SYMBOL, _ARC, _RELATION = 64, 48, 192, 128
_LAYERS, _HIDDEN = 3, 160
_FURTHEST = 12  # Longer arcs share the score for their length.
_DROPPED_WORDS, _DROPPED_SYMBOLS = 0.15, 0.2  # The tagger is nearly always right on the text that both learn from.


class BiaffineParser(DependencyGrammar):
    """It reads each word, its pretrained vector, its symbol and the punctuation after it.

    Nine in ten prepositions after a verb's object belong to the verb, so the likeliest head is seldom the object. The
    setting `object_bonus` finds more of the object's, at the cost of a few of the verb's.
    """

    needs_trees = True
    relation_names = RELATIONS
    table: Tensor
    classes: Tensor

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__(config, words)
        self.temperature, self.object_bonus, size = config.temperature, config.object_bonus, 2 * _HIDDEN
        classes = [[symbol in kind for symbol in SYMBOLS] for kind in (NOUNS, VERBS, PREPOSITION_TAGS)]
        self.register_buffer("classes", torch.tensor(classes), persistent=False)
        self.register_buffer("table", word_table().vectors, persistent=False)
        self.word, self.symbol = nn.Embedding(words, _WORD), nn.Embedding(len(SYMBOLS), _SYMBOL)
        self.mark = nn.Embedding(len(MARKS), 16)
        inputs = _WORD + DIMENSION + _SYMBOL + 16
        self.layers = nn.LSTM(inputs, _HIDDEN, _LAYERS, batch_first=True, bidirectional=True, dropout=0.25)
        self.dropout = SharedDropout()
        self.root = nn.Parameter(torch.zeros(size))
        self.as_head, self.as_child = (nn.Sequential(nn.Linear(size, _ARC), nn.GELU()) for _ in range(2))
        self.bilinear = nn.Linear(_ARC, _ARC)
        self.by_offset = nn.Linear(_ARC, 2 * _FURTHEST + 1)
        self.relation = nn.Sequential(nn.Linear(2 * size, _RELATION), nn.GELU(), nn.Linear(_RELATION, len(RELATIONS)))
        nn.init.normal_(self.word.weight, std=0.1)
        nn.init.zeros_(self.bilinear.weight)

    def forward(self, captions: Captions, context: None) -> TreeDistribution:
        scores = self.arc_scores(self.states(captions)) / self.temperature
        return arc_factored(scores + self.object_bonus * self._from_objects(captions, scores), captions.lengths)

    def relations(self, captions: Captions, heads: Int[Tensor, "caption word"]) -> Int[Tensor, "caption word"]:
        columns = heads.to(captions.words.device)
        scores = self.relation_scores(self.states(captions), columns)
        scores[..., RELATIONS.index("root")] = torch.where(columns == 0, torch.inf, -torch.inf)
        return scores.argmax(-1)

    def states(self, captions: Captions) -> Float[Tensor, "caption head_or_root hidden"]:
        """The root's vector, and each word's in its context."""
        parts = (
            self._dropped(self.word(captions.words), _DROPPED_WORDS),
            self._dropped(self.table[captions.rows], _DROPPED_WORDS),
            self._dropped(self.symbol(captions.symbols), _DROPPED_SYMBOLS),
            self.mark(captions.marks),
        )
        words = torch.cat(parts, -1)
        if captions.mask.all():  # The fused kernels take no packed sequence.
            states = self.layers(words)[0]
        else:
            packed = pack_padded_sequence(words, captions.lengths.cpu(), batch_first=True, enforce_sorted=False)
            states = pad_packed_sequence(self.layers(packed)[0], batch_first=True)[0]
        return self.dropout(torch.cat([self.root.expand(len(states), 1, -1), states], 1))

    def arc_scores(self, states: Float[Tensor, "caption head_or_root hidden"]) -> ArcWeights:
        children = self.as_child(states[:, 1:])
        column = torch.arange(states.shape[1], device=states.device)
        offset = (column - column[1:, None]).clamp(-_FURTHEST, _FURTHEST) * (column > 0) + _FURTHEST
        by_offset = self.by_offset(children).take_along_dim(offset[None], -1)
        return self.bilinear(children) @ self.as_head(states).mT + by_offset

    def relation_scores(
        self, states: Float[Tensor, "caption head_or_root hidden"], heads: Int[Tensor, "caption word"]
    ) -> Float[Tensor, "caption word relation"]:
        return self.relation(torch.cat([states[:, 1:], states.take_along_dim(heads[..., None], 1)], -1))

    def _from_objects(self, captions: Captions, scores: ArcWeights) -> ArcWeights:
        """1 for the arc from a verb's likely object to a preposition straight after it, and 0 for every other arc."""
        is_noun, is_verb, is_preposition = self.classes[:, captions.symbols]
        heads = scores.masked_fill(~pad(captions.mask, (1, 0))[:, None], -torch.inf).argmax(-1) - 1
        is_later = heads < torch.arange(heads.shape[1], device=heads.device)
        is_object = is_noun & is_later & is_verb.gather(1, heads.clamp(min=0))
        return pad(torch.diag_embed(is_preposition & is_object.roll(1, 1) & (captions.mask.cumsum(1) > 1)), (0, 1))

    def _dropped(self, vectors: Float[Tensor, "caption word feature"], share: float) -> Tensor:
        """In training, a share of the words lose their whole vector."""
        return vectors * (torch.rand_like(vectors[..., :1]) >= share) if self.training else vectors
