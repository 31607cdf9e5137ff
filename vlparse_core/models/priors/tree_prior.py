"""A soft prior over trees: which classes of word head which, which take no children, and that arcs are short.

It is added to the grammar's log scores, in training and in parsing. It holds knowledge of English and no tree.
For other languages it has the conventions of Universal Dependencies, which say nothing of word order.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from vlparse_core.charts.distribution import TreeDistribution
from vlparse_core.models.batch import Captions
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.symbols import AUXILIARY, COMPOUND, FINITE_VERBS, NOUNS, OF, SYMBOLS, VERBS
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, ENGLISH, NOUN_TAGS, PREPOSITION_TAGS, VERB_TAGS

_PREPOSITIONS = PREPOSITION_TAGS | {OF}
_DETERMINERS = frozenset({"DT", "PRP$", "PDT"})
_LEAVES = _DETERMINERS | {"CC", AUXILIARY, COMPOUND, "POS", "RP"}
# A head, the children that it favours on its left, and those on its right.
RULES: tuple[tuple[frozenset[str], ...], ...] = (
    (VERBS, NOUNS | ADVERB_TAGS | {AUXILIARY}, NOUNS | VERB_TAGS | ADVERB_TAGS | PREPOSITION_TAGS | {"RP", "CC"}),
    (
        NOUN_TAGS,
        _DETERMINERS | ADJECTIVE_TAGS | NOUN_TAGS | {"CD", COMPOUND},
        VERB_TAGS - FINITE_VERBS | _PREPOSITIONS | {"CC"},
    ),
    (_PREPOSITIONS, frozenset(), NOUNS),
)
# Universal tags go by their Penn stand-ins: MD is AUX, WRB SCONJ and RP PART.
_UNIVERSAL_LEAVES = frozenset({"DT", "IN", "MD", "CC", "WRB", "RP"})
_UNIVERSAL_RULES: tuple[tuple[frozenset[str], ...], ...] = (
    (VERBS, *[NOUNS | VERB_TAGS | ADVERB_TAGS | {"MD", "WRB"}] * 2),
    (NOUN_TAGS, *[NOUN_TAGS | ADJECTIVE_TAGS | {"DT", "CD", "IN"}] * 2),
)


def _among(symbols: frozenset[str]) -> Tensor:
    return torch.tensor([float(symbol in symbols) for symbol in SYMBOLS])


class TreePrior(nn.Module):
    """It reweights any grammar's trees: by the root's symbol, by each arc, and by each child that a leaf takes."""

    root: Tensor
    attach: Tensor
    go: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.length_penalty = config.length_penalty
        self.context_bonus = config.context_bonus if config.language == ENGLISH else 0
        rules, leaves = (RULES, _LEAVES) if config.language == ENGLISH else (_UNIVERSAL_RULES, _UNIVERSAL_LEAVES)
        favoured = [torch.stack([_among(head).outer(_among(side)) for side in sides], -1) for head, *sides in rules]
        self.register_buffer(
            "root", config.rule_bonus * (2 * _among(FINITE_VERBS) + _among(NOUN_TAGS)), persistent=False
        )
        self.register_buffer("attach", config.rule_bonus * torch.stack(favoured).amax(0), persistent=False)
        self.register_buffer("go", -config.leaf_penalty * _among(leaves), persistent=False)

    def forward(self, trees: TreeDistribution, captions: Captions) -> TreeDistribution:
        symbols = captions.symbols
        position = torch.arange(symbols.shape[1], device=symbols.device)
        offset = position - position[:, None]
        attach = self.attach[symbols[:, :, None], symbols[:, None], (offset > 0).long()]
        attach = attach + self.context_bonus * captions.favoured - self.length_penalty * offset.abs()
        root = self.root[symbols] + self.context_bonus * captions.favoured.diagonal(dim1=1, dim2=2)
        arcs = torch.cat([root[..., None], attach.mT], -1)
        return trees.reweighted(arcs).reweighted_by_head(self.go[symbols])


def harmonic(trees: TreeDistribution, captions: Captions) -> TreeDistribution:
    """The trees under Klein and Manning's start, which knows no language: an arc's weight is one over its length."""
    position = torch.arange(captions.mask.shape[1], device=captions.mask.device)
    length = (position - position[:, None]).abs().clamp(min=1)
    return trees.reweighted(pad(-length.log(), (1, 0)).expand(len(captions.mask), -1, -1))
