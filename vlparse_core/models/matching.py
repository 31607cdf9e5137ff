"""Cross-modality matching of Lou et al. (2022), section 5.1: the caption's parts against the photo's nodes.

The parts are the objects, and the arcs between an object and an attribute or relationship word. The relationship node
from region i to region j is the sum of i's subject half and j's object half. An arc touches one of the two objects, so
it meets one half, and the 2,450 pairs are never built.
"""

from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.functional import normalize

from vlparse_core.models.batch import ATTRIBUTE, OBJECT, RELATIONSHIP, Photos
from vlparse_core.models.config import ModelConfig

OBJECT_NODE, ATTRIBUTE_NODE, SUBJECT_HALF, OBJECT_HALF = ROLES = range(4)
_LEAST_POSTERIOR = 0.05


class Parts(NamedTuple):
    """The parts of a batch, in one list. Each belongs to the object word `word` of the caption `caption`."""

    caption: Int[Tensor, "part"]
    word: Int[Tensor, "part"]
    role: Int[Tensor, "part"]
    posterior: Float[Tensor, "part"]
    vector: Float[Tensor, "part hidden"]
    phrase: Float[Tensor, "part feature"]


class Matcher(nn.Module):
    def __init__(self, config: ModelConfig, dimension: int) -> None:
        super().__init__()
        self.config = config
        hidden = config.hidden

        def perceptron(outputs: int) -> nn.Module:
            # Unit vectors have entries near zero; the norm brings them to the scale that the layers start from.
            return nn.Sequential(
                nn.LayerNorm(dimension), nn.Dropout(0.3), nn.Linear(dimension, 2 * hidden), nn.GELU(),
                nn.Linear(2 * hidden, outputs),
            )  # fmt: skip

        self.region = perceptron(len(ROLES) * hidden)
        self.word = perceptron(3 * hidden)
        # The biaffine form of an arc, with one diagonal weight for each output.
        self.bilinear = nn.Linear(hidden, hidden, bias=False)
        self.linear = nn.Linear(hidden, hidden)

    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]:
        return self.region(photos.features).unflatten(-1, (len(ROLES), -1))

    def parts(
        self,
        types: Int[Tensor, "caption word"],
        phrases: Float[Tensor, "caption word feature"],
        marginals: Float[Tensor, "caption child head_or_root"],
    ) -> Parts:
        """An object is in every tree, so its posterior is 1. An arc's is summed over its two directions."""
        alone, as_object, as_other = self.word(phrases).chunk(3, -1)
        is_object, is_other = types == OBJECT, (types == ATTRIBUTE) | (types == RELATIONSHIP)
        caption, word = is_object.nonzero(as_tuple=True)
        ones = torch.ones_like(word)
        objects = Parts(caption, word, OBJECT_NODE * ones, ones.float(), alone[is_object], phrases[is_object])

        joined = marginals[..., 1:] + marginals[..., 1:].mT
        likely = is_object[:, :, None] & is_other[:, None] & (joined >= _LEAST_POSTERIOR)
        caption, word, other = likely.nonzero(as_tuple=True)
        half = torch.where(word < other, SUBJECT_HALF, OBJECT_HALF)
        role = torch.where(types[caption, other] == ATTRIBUTE, ATTRIBUTE_NODE, half)
        one, two = as_object[caption, word], as_other[caption, other]
        vector = self.bilinear(one * two) + self.linear(one + two)
        arcs = Parts(caption, word, role, joined[likely], vector, phrases[caption, word])
        return Parts(*map(torch.cat, zip(objects, arcs, strict=True)))

    def forward(
        self, parts: Parts, photos: Photos, nodes: Float[Tensor, "photo region role hidden"], trust: float = 1.0
    ) -> Float[Tensor, "part photo region"]:
        """Equation 1, times `trust`, plus the log probability that the detector and the box prior give the region.

        That probability sums to 1 in each photo, so it says where to look, and the learned score which photo it is.
        """
        learned = nodes.new_zeros(len(parts.role), *nodes.shape[:2])
        for role in ROLES:
            chosen = parts.role == role
            learned[chosen] = torch.einsum("ch,prh->cpr", parts.vector[chosen], nodes[:, :, role]) / nodes.shape[-1]
        detector = (torch.einsum("cf,prf->cpr", parts.phrase, photos.features) + photos.shift) * photos.scale
        prior = self.config.confidence_weight * photos.confidence + self.config.area_weight * photos.log_area
        return trust * learned + (detector + prior).masked_fill(~photos.mask, -torch.inf).log_softmax(-1)

    def region_posteriors(
        self,
        types: Int[Tensor, "1 word"],
        phrases: Float[Tensor, "1 word feature"],
        marginals: Float[Tensor, "1 child head_or_root"],
        photo: Photos,
        nodes: Float[Tensor, "1 region role hidden"],
    ) -> Float[Tensor, "word box"]:
        """Equation 8 for one caption: each object word's distribution over the photo's boxes.

        An object's score is the mean over its parts, weighted by their posteriors, so its arcs have a say in its box.
        """
        parts = self.parts(types, phrases, marginals)
        score = self(parts, photo, nodes, self.config.learned_weight)[:, 0, 1:]
        weight = (parts.word == torch.arange(types.shape[1], device=types.device)[:, None]) * parts.posterior
        return (normalize(weight, p=1) @ score).softmax(-1)
