"""Our matching: phrases against regions, over a prior, and relationships with a direction and a geometry.

The parts are the objects, their arcs to attribute and relationship words, and subject-relationship-object triples. An
arc touches one of a relationship's two objects, so it meets one half of the node. A triple meets the few pairs of
regions that its two nouns favour.
"""

from typing import NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn.functional import normalize, one_hot

from vlparse_core.models.batch import ATTRIBUTE, OBJECT, RELATIONSHIP, Photos
from vlparse_core.models.config import DETECTOR, ModelConfig
from vlparse_core.models.matchers import relationships
from vlparse_core.models.matchers.matcher import Both, Matcher
from vlparse_core.models.matchers.relationships import (
    ATTRIBUTE_NODE,
    OBJECT_HALF,
    OBJECT_NODE,
    ROLES,
    SUBJECT_HALF,
    best_pairs,
    similarity,
)
from vlparse_core.models.parts import LEAST_POSTERIOR, NOBODY, Biaffine, Matches, Triples, likely_triples, perceptron

KEPT_REGIONS = 4


class Parts(NamedTuple):
    """The parts that meet single regions, by role. Each belongs to the word `word` of the caption `caption`."""

    caption: Int[Tensor, "part"]
    word: Int[Tensor, "part"]
    role: Int[Tensor, "part"]
    posterior: Float[Tensor, "part"]
    vector: Float[Tensor, "part hidden"]


class PhraseMatcher(Matcher):
    def __init__(self, config: ModelConfig, region_size: int, text_size: int) -> None:
        super().__init__()
        self.config, hidden = config, config.hidden
        self.region = perceptron(region_size, hidden, len(ROLES) * hidden)
        self.word = perceptron(text_size, hidden, 3 * hidden)
        self.first_order = Biaffine(hidden)
        self.triple = _TripleVectors(hidden) if config.second_order or not config.joint_decoding else None

    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]:
        return self.region(photos.features).unflatten(-1, (len(ROLES), -1))

    def forward(self, both: Both, kept: int = KEPT_REGIONS) -> Matches:
        """Log-sum-exp stands for the maximum of equation 2, so that every likely region learns."""
        words = self.word(both.vectors)
        parts = self.parts(both, words)
        scores = self._region_scores(both, parts, trust=1)
        matches = Matches(scores.logsumexp(-1), parts.posterior, parts.caption)
        if self.triple is None:
            return matches
        triples, posterior = self._triples(both)
        # The objects' own parts come first in `scores`. They say where the two nouns are, and learn nothing here.
        row, anywhere = _numbered(both.captions.types == OBJECT), self._prior(both.photos).log_softmax(-1)
        halves, weights = self._relationships(both, words, triples)
        sides = [
            half + torch.where(noun[:, None, None] == NOBODY, anywhere, own)
            for half, noun in zip(halves, (triples.subject, triples.object), strict=True)
            for own in [scores.detach()[row[triples.caption, noun]]]
        ]
        pairs = best_pairs(sides[0], sides[1], kept)
        photo = torch.arange(len(both.nodes), device=row.device)[:, None, None]
        lie = relationships.pair_geometry(
            both.photos.boxes[photo, pairs.subject], both.photos.boxes[photo, pairs.object]
        )
        score = (pairs.score + torch.einsum("cpijg,cg->cpij", lie, weights)).logsumexp((-1, -2))
        return Matches.of(matches, Matches(score, posterior, triples.caption))

    def parts(self, both: Both, words: Float[Tensor, "caption word three_hidden"]) -> Parts:
        """A word is in every tree, so its posterior is 1. An arc's is summed over its two directions."""
        (alone, as_object, as_other), types = words.chunk(3, -1), both.captions.types
        caption, word = self._is_alone(both).nonzero(as_tuple=True)
        role = torch.where(types[caption, word] == OBJECT, OBJECT_NODE, ATTRIBUTE_NODE)
        own = Parts(caption, word, role, torch.ones_like(role).float(), alone[caption, word])

        joined = both.marginals[..., 1:] + both.marginals[..., 1:].mT
        likely = (types == OBJECT)[:, :, None] & (types > OBJECT)[:, None] & (joined >= LEAST_POSTERIOR)
        caption, word, other = likely.nonzero(as_tuple=True)
        half = torch.where(word < other, SUBJECT_HALF, OBJECT_HALF)
        role = torch.where(types[caption, other] == ATTRIBUTE, ATTRIBUTE_NODE, half)
        vector = self.first_order(as_object[caption, word], as_other[caption, other])
        arcs = Parts(caption, word, role, joined[caption, word, other], vector)
        order = torch.cat([own.role, role]).argsort(stable=True)
        return Parts(*(torch.cat(columns).index_select(0, order) for columns in zip(own, arcs, strict=True)))

    def word_scores(self, both: Both) -> Float[Tensor, "word box"]:
        """Equation 8. In joint decoding a word's score is the mean over its parts, so its arcs have a say."""
        parts = self.parts(both, self.word(both.vectors))
        scores = self._region_scores(both, parts, self.config.learned_weight)[:, 0, 1:]
        weight = parts.posterior.clone() if self.config.posterior_weighting else torch.ones_like(parts.posterior)
        if not self.config.joint_decoding:
            weight[self._is_alone(both).sum() :] = 0
        position = torch.arange(both.captions.mask.shape[1], device=weight.device)
        return normalize((parts.word == position[:, None]) * weight, p=1) @ scores

    def pair_scores(self, both: Both, triples: Triples) -> Float[Tensor, "part subject object"]:
        config, boxes = self.config, both.photos.boxes[0, 1:]
        lie = relationships.pair_geometry(boxes[:, None], boxes)
        scores = lie.new_zeros(len(triples.word), len(boxes), len(boxes))
        if self.triple is not None:
            (subject, target), weights = self._relationships(both, self.word(both.vectors), triples)
            learned = subject[:, 0, 1:, None] + target[:, :, 1:] + torch.einsum("ijg,cg->cij", lie, weights)
            scores += config.pair_weight * learned
        if not config.joint_decoding:
            prior = self._prior(both.photos)[0, 1:]
            scores += prior[:, None] + prior
        if config.box_prior:
            overlap = torch.maximum(lie[..., relationships.OBJECT_INSIDE], lie[..., relationships.SUBJECT_INSIDE])
            scores += config.overlap_weight * overlap - config.same_penalty * lie[..., relationships.IOU]
        return scores

    def _is_alone(self, both: Both) -> Tensor:
        """The words that are parts by themselves, against single regions."""
        types = both.captions.types
        return (types == OBJECT) | ((types == ATTRIBUTE) & (not self.config.joint_decoding))

    def _prior(self, photos: Photos) -> Float[Tensor, "photo region"]:
        prior = self.config.confidence_weight * photos.confidence + self.config.area_weight * photos.log_area
        return (self.config.box_prior * prior).masked_fill(~photos.mask, -torch.inf)

    def _region_scores(self, both: Both, parts: Parts, trust: float) -> Float[Tensor, "part photo region"]:
        """Equation 1, times `trust`, plus the log probability that the box prior and any text tower give the region.

        That probability sums to 1 in each photo, so it says where to look, and the learned score which photo it is.
        """
        photos = both.photos
        by_role = (trust * parts.vector).split(one_hot(parts.role, len(ROLES)).sum(0).tolist())
        learned = torch.cat(list(map(similarity, by_role, both.nodes.unbind(2))))
        if self.config.vectors != DETECTOR:
            return learned + self._prior(photos).log_softmax(-1)
        is_alone = self._is_alone(both)
        logits = (torch.einsum("cf,prf->cpr", both.vectors[is_alone], photos.features) + photos.shift) * photos.scale
        return learned + (logits + self._prior(photos)).log_softmax(-1)[_numbered(is_alone)[parts.caption, parts.word]]

    def _triples(self, both: Both) -> tuple[Triples, Float[Tensor, "part"]]:
        groups = []
        if self.config.second_order:
            triples, posterior = likely_triples(both.captions.types, both.marginals)
            groups.append((*triples, posterior))
        if not self.config.joint_decoding:
            caption, word = (both.captions.types == RELATIONSHIP).nonzero(as_tuple=True)
            nobody = torch.full_like(word, NOBODY)
            groups.append((caption, nobody, word, nobody, torch.ones_like(word).float()))
        *columns, posterior = map(torch.cat, zip(*groups, strict=True))
        return Triples(*columns), posterior

    def _relationships(
        self, both: Both, words: Float[Tensor, "caption word three_hidden"], triples: Triples
    ) -> tuple[list[Float[Tensor, "part photo region"]], Float[Tensor, "part geometry"]]:
        """Each triple's scores for the two halves of the relationship nodes, and its weights for their geometry."""
        assert self.triple is not None
        _, as_object, as_other = words.chunk(3, -1)
        subject, target = (
            as_object[triples.caption, noun] * (noun != NOBODY)[:, None] for noun in (triples.subject, triples.object)
        )
        vector, weights = self.triple(subject, as_other[triples.caption, triples.word], target)
        return [similarity(vector, both.nodes[:, :, half]) for half in (SUBJECT_HALF, OBJECT_HALF)], weights


def _numbered(chosen: Bool[Tensor, "caption word"]) -> Int[Tensor, "caption word"]:
    """Each chosen word's place among them."""
    return chosen.flatten().cumsum(0).view_as(chosen) - 1


class _TripleVectors(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.subject, self.object = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden)
        self.second_order = Biaffine(hidden)
        self.geometry = nn.Linear(hidden, relationships.GEOMETRY_FEATURES)
        nn.init.zeros_(self.geometry.weight)
        nn.init.zeros_(self.geometry.bias)

    def forward(self, subject: Tensor, word: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        vector = self.second_order(self.subject(subject), word, self.object(target))
        return vector, self.geometry(vector.tanh())
