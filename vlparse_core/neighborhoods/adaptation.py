"""What turns the background and a few descriptions into a grounding's own grammar. All groundings share it."""

from typing import NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn.functional import normalize

from vlparse_core.neighborhoods.meaning import MEANING, Entries, importance
from vlparse_core.structure.grammar import Grammar

_NEARNESS = torch.tensor([0.2, 0.35, 0.5, 0.65, 0.8])  # Cosines, above each of which the described words are counted.
_WORDS_A_DESCRIPTION = 7
_MOST_CORRECTION = 10  # Nats.
_LEVELS = 5  # About the depth of a description's tree.


class PhraseRules(NamedTuple):
    """A grammar's rules above the tags. A unary one's right child is the number after the last symbol's."""

    parents: Int[Tensor, " rule"]
    lefts: Int[Tensor, " rule"]
    rights: Int[Tensor, " rule"]
    probabilities: Float[Tensor, " rule"]
    is_tag: Bool[Tensor, " symbol"]

    @classmethod
    def of(cls, grammar: Grammar) -> "PhraseRules":
        parents, lefts, rights = torch.from_numpy(
            grammar.rules[~grammar.is_lexical] % (len(grammar.names) + 1)
        ).T.contiguous()
        probabilities = torch.from_numpy(grammar.probabilities[~grammar.is_lexical]).float()
        return cls(parents, lefts, rights, probabilities, torch.from_numpy(grammar.is_tag))


class Adaptation(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.kind = nn.Linear(MEANING, 4)
        self.network = nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.Linear(32, 1))
        self.log_strength = nn.Parameter(torch.tensor([1.0]))
        self.passing = nn.Parameter(torch.tensor([2.0]))

    def rule_ratios(
        self, rules: PhraseRules, used: Float[Tensor, " rule"], gains: Float[Tensor, " tag"]
    ) -> Float[Tensor, " rule"]:
        """Each rule's probability over the background's.

        `used` is its expected count in the descriptions. A tag's gain is the mean factor on its words. Gains pass up
        the grammar, as inside scores do, and favour the rules that lead to them.
        """
        strength, size = self.log_strength.exp(), len(rules.is_tag)
        totals = torch.bincount(rules.parents, used, size)[rules.parents]
        probabilities = (used + strength * rules.probabilities) / (totals + strength)
        at_tags = gains.new_zeros(size).index_put((rules.is_tag,), gains)
        below = at_tags + ~rules.is_tag
        for _ in range(_LEVELS):
            passed = torch.cat([below.clamp(1e-8, 1e8) ** self.passing.sigmoid(), torch.ones_like(below[:1])])
            weights = probabilities * passed.index_select(0, rules.lefts) * passed.index_select(0, rules.rights)
            below = at_tags.index_add(0, rules.parents, weights)
        return weights / below.index_select(0, rules.parents) / rules.probabilities

    def tilts(
        self,
        words: Entries,
        shares: Float[Tensor, " word"],
        described: Entries,
        described_shares: Float[Tensor, " described"],
        descriptions: int,
    ) -> Float[Tensor, " word"]:
        """The log of the factor on each word. A word's share is that of the descriptions that use it."""
        weights = described_shares * importance(described.frequencies)
        cosines = words.vectors @ described.vectors.T
        others = cosines.masked_fill(cosines > 0.999, -1)
        near = weights @ torch.sigmoid(15 * (others[..., None] - _NEARNESS))
        columns = [
            (shares + 0.02).log() / 2,
            (shares > 0).float(),
            (words.frequencies.log() + 8) / 3,
            4 * words.vectors @ normalize(weights @ described.vectors, dim=0),
            2 * others.amax(1).clamp(min=0),
            torch.full_like(shares, min(descriptions, 25) / 11).log(),
            torch.ones_like(shares) * 3 * (weights @ described_shares) / weights.sum(),  # How well they agree.
        ]
        features = torch.cat([torch.stack(columns, 1), (near + 0.02).log() / 2, self.kind(words.vectors)], 1)
        # The network corrects a plain interpolation of the descriptions' words with the background's.
        plain = (0.3 + 0.7 * shares / _WORDS_A_DESCRIPTION / words.frequencies).log()
        correction = _MOST_CORRECTION * torch.tanh(2 * self.network(features)[:, 0] / _MOST_CORRECTION)
        return correction + 0.7 * plain
