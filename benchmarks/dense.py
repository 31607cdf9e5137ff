"""Dense matching: a relationship node is built for each pair of regions, and every part meets every node."""

import torch
from jaxtyping import Float
from torch import Tensor

from vlparse_core.models.batch import OBJECT
from vlparse_core.models.matchers.matcher import Matches, MatchInputs
from vlparse_core.models.matchers.phrases import PhraseMatcher
from vlparse_core.models.matchers.relationships import OBJECT_HALF, ROLES, SUBJECT_HALF, pair_geometry, similarity

_PAIR = len(ROLES)  # The role of a whole relationship node.


class DenseMatcher(PhraseMatcher):
    """It gives the scores that the default model's matcher does when that keeps every region."""

    def forward(self, inputs: MatchInputs, kept: int = 0) -> Matches:
        """One tensor over parts, photos and nodes, in which a part's scores for nodes of other roles are masked."""
        assert self.triple is not None
        words, (photos, regions) = self.word(inputs.vectors), inputs.photos.mask.shape
        parts, ((caption, subject, word, target), posterior) = self.parts(inputs, words), self._triples(inputs)
        _, as_object, as_other = words.chunk(3, -1)
        vector, weights = self.triple(as_object[caption, subject], as_other[caption, word], as_object[caption, target])

        pairs = inputs.nodes[:, :, None, SUBJECT_HALF] + inputs.nodes[:, None, :, OBJECT_HALF]
        nodes = torch.cat([*inputs.nodes.unbind(2), pairs.flatten(1, 2)], 1)
        roles = (torch.arange(nodes.shape[1]) // regions).clamp(max=_PAIR)
        is_own = torch.cat([parts.role, torch.full_like(caption, _PAIR)])[:, None] == roles
        learned = similarity(torch.cat([parts.vector, vector]), nodes)

        row = (inputs.captions.types == OBJECT).flatten().cumsum(0).view_as(inputs.captions.types) - 1
        nouns = self._region_scores(inputs, parts, learned_weight=1).detach()
        geometry = pair_geometry(inputs.photos.boxes[:, :, None], inputs.photos.boxes[:, None])
        of_pairs = nouns[row[caption, subject], :, :, None] + nouns[row[caption, target], :, None]
        of_pairs = of_pairs + torch.einsum("pijg,cg->cpij", geometry, weights)
        rest: Float[Tensor, "part photo node"] = learned.new_zeros(len(learned), photos, len(roles))
        rest[: len(nouns), :, : -(regions**2)] = (
            self._region_scores(inputs, parts, learned_weight=0).detach().repeat(1, 1, _PAIR)
        )
        rest[len(nouns) :, :, -(regions**2) :] = of_pairs.flatten(2)
        scores = (learned + rest).masked_fill(~is_own[:, None], -torch.inf).logsumexp(-1)
        return Matches(scores, torch.cat([parts.posterior, posterior]), torch.cat([parts.caption, caption]))
