"""A DMV over induced word classes, biased towards trees that can be read as a scene graph and have short arcs.

Without a bias, the likeliest trees are chains. This one is stated over roles, so it knows no word, and it is the same
on a head's left and its right.
"""

import torch
from jaxtyping import Int
from torch import Tensor

from vlparse_core.charts import DMVDistribution
from vlparse_core.charts.scores import Scores
from vlparse_core.models.batch import Captions
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.grammars.dmv import TabularDMV
from vlparse_core.syntax.word_classes import Role, WordClasses

# What each head's role pays for a child, in units of `role_penalty`. A child that is not named costs 1.
_COSTS: dict[Role, dict[Role, float]] = {
    Role.OBJECT: {Role.ATTRIBUTE: 0, Role.FUNCTION: 0, Role.PREDICATE: 0, Role.LINK: 0, Role.OBJECT: 1 / 2},
    Role.PREDICATE: {Role.OBJECT: 0, Role.PREDICATE: 0, Role.LINK: 0, Role.PARTICLE: 0},
    Role.LINK: {Role.OBJECT: 0},
}
_ROOT_COSTS = {Role.PREDICATE: -2 / 3, Role.OBJECT: 0, Role.LINK: 1}
_LEAF_COST = 2  # What any other role pays for a child, or for being the root.


class InducedDMV(TabularDMV):
    """Its tables are learned by EM before the matcher is, under the bias, and then stay as they are."""

    learns_by_em = False
    arc_bias: Tensor
    root_bias: Tensor

    def __init__(self, config: ModelConfig, words: int, classes: WordClasses) -> None:
        super().__init__(config, words, classes.tags)
        self.requires_grad_(False)
        self.temperature, self.distance_penalty = config.temperature, config.distance_penalty
        roles = classes.roles
        arcs = [[_COSTS[head].get(child, 1) if head in _COSTS else _LEAF_COST for child in roles] for head in roles]
        roots = [_ROOT_COSTS.get(role, _LEAF_COST) for role in roles]
        self.register_buffer("arc_bias", -config.role_penalty * torch.tensor(arcs).float(), persistent=False)
        self.register_buffer("root_bias", -config.role_penalty * torch.tensor(roots).float(), persistent=False)

    def symbols(self, captions: Captions) -> Int[Tensor, "caption word"]:
        return captions.classes

    def forward(self, captions: Captions, context: None) -> DMVDistribution:
        """The biased trees, with the `temperature` at which their posteriors are calibrated."""
        scores = Scores(*(own / self.temperature for own in self.biased(captions).scores))
        return DMVDistribution(*scores, captions.lengths)

    def unweighted(self, captions: Captions, context: None) -> DMVDistribution:
        return super().forward(captions, context)

    def biased(self, captions: Captions) -> DMVDistribution:
        """The trees under the tables and the bias, from which the E-step takes its counts."""
        classes = captions.classes
        position = torch.arange(classes.shape[1], device=classes.device)
        arcs = self.arc_bias[classes[:, None], classes[:, :, None]]
        arcs = arcs - self.distance_penalty * (position - position[:, None]).abs()
        return self.unweighted(captions, None).reweighted(torch.cat([self.root_bias[classes][..., None], arcs], -1))
