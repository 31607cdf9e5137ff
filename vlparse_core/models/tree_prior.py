"""A soft prior over trees: which classes of word head which, which take no children, and that arcs are short.

It is added to the decoder's log scores, in training and in parsing. It holds knowledge of English, and no tree.
"""

import torch
from jaxtyping import Int
from torch import Tensor, nn

from vlparse_core.charts.scores import GO, Scores
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.symbols import AUXILIARY, COMPOUND, HELPED, OF, SYMBOLS
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, NOUN_TAGS, PREPOSITION_TAGS, VERB_TAGS

_NOUNS = NOUN_TAGS | {"PRP"}
_VERBS = VERB_TAGS | {HELPED}
_FINITE_VERBS = frozenset({"VBZ", "VBP", "VBD", HELPED})
_PREPOSITIONS = PREPOSITION_TAGS | {OF}
_DETERMINERS = frozenset({"DT", "PRP$", "PDT"})
_LEAVES = _DETERMINERS | {"CC", AUXILIARY, COMPOUND, "POS", "RP"}
# A head, the children that it favours on its left, and those on its right.
RULES: tuple[tuple[frozenset[str], ...], ...] = (
    (_VERBS, _NOUNS | ADVERB_TAGS | {AUXILIARY}, _NOUNS | VERB_TAGS | ADVERB_TAGS | PREPOSITION_TAGS | {"RP", "CC"}),
    (
        NOUN_TAGS,
        _DETERMINERS | ADJECTIVE_TAGS | NOUN_TAGS | {"CD", COMPOUND},
        VERB_TAGS - _FINITE_VERBS | _PREPOSITIONS | {"CC"},
    ),
    (_PREPOSITIONS, frozenset(), _NOUNS),
)


def _among(symbols: frozenset[str]) -> Tensor:
    return torch.tensor([float(symbol in symbols) for symbol in SYMBOLS])


class TreePrior(nn.Module):
    root: Tensor
    attach: Tensor
    go: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.length_penalty = config.length_penalty
        favoured = [torch.stack([_among(head).outer(_among(side)) for side in sides], -1) for head, *sides in RULES]
        self.register_buffer(
            "root", config.rule_bonus * (2 * _among(_FINITE_VERBS) + _among(NOUN_TAGS)), persistent=False
        )
        self.register_buffer("attach", config.rule_bonus * torch.stack(favoured).amax(0), persistent=False)
        self.register_buffer("go", -config.leaf_penalty * _among(_LEAVES), persistent=False)

    def forward(self, scores: Scores, symbols: Int[Tensor, "caption word"]) -> Scores:
        position = torch.arange(symbols.shape[1], device=symbols.device)
        offset = position - position[:, None]
        attach = self.attach[symbols[:, :, None], symbols[:, None], (offset > 0).long()]
        decision = scores.decision.clone()
        decision[..., GO] += self.go[symbols][..., None, None]
        return Scores(
            scores.root + self.root[symbols],
            scores.attach + (attach - self.length_penalty * offset.abs())[..., None],
            decision,
        )
