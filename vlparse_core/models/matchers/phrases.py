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
from vlparse_core.models.layers import Biaffine, perceptron
from vlparse_core.models.matchers.matcher import (
    LEAST_POSTERIOR,
    NOBODY,
    Matcher,
    Matches,
    MatchInputs,
    Triples,
    likely_triples,
)
from vlparse_core.models.matchers.relationships import (
    ATTRIBUTE_NODE,
    GEOMETRY_FEATURES,
    IOU,
    OBJECT_HALF,
    OBJECT_INSIDE,
    OBJECT_NODE,
    ROLES,
    SUBJECT_HALF,
    SUBJECT_INSIDE,
    best_pairs,
    pair_geometry,
    similarity,
)

KEPT_REGIONS = 4


class Parts(NamedTuple):
    """The parts that meet single regions, by role. Each belongs to the word `word` of the caption `caption`."""

    caption: Int[Tensor, "part"]
    word: Int[Tensor, "part"]
    role: Int[Tensor, "part"]
    posterior: Float[Tensor, "part"]
    vector: Float[Tensor, "part hidden"]


class PhraseMatcher(Matcher):
    """The matcher of the shipped models: learned scores, added to the box prior and any detector's own scores."""

    reads_phrases = True

    def __init__(self, config: ModelConfig, region_size: int, text_size: int) -> None:
        super().__init__(config, region_size, text_size)
        hidden = config.hidden
        self.region = perceptron(region_size, hidden, len(ROLES) * hidden)
        self.word = perceptron(text_size, hidden, 3 * hidden)
        self.first_order = Biaffine(hidden)
        self.triple = _TripleVectors(hidden) if config.second_order or not config.joint_decoding else None

    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]:
        return self.region(photos.features).unflatten(-1, (len(ROLES), -1))

    def forward(self, inputs: MatchInputs, kept: int = KEPT_REGIONS) -> Matches:
        """Each part's score in each photo. Log-sum-exp stands for equation 2's maximum, so all likely regions learn."""
        words = self.word(inputs.vectors)
        parts = self.parts(inputs, words)
        scores = self._region_scores(inputs, parts, learned_weight=1)
        matches = Matches(scores.logsumexp(-1), parts.posterior, parts.caption)
        if self.triple is None:
            return matches
        triples, posterior = self._triples(inputs)
        # The objects' own parts come first in `scores`. They say where the two nouns are, and learn nothing here.
        row, anywhere = _numbered(inputs.captions.types == OBJECT), self._prior(inputs.photos).log_softmax(-1)
        halves, weights = self._relationships(inputs, words, triples)
        sides = [
            half + torch.where(noun[:, None, None] == NOBODY, anywhere, own)
            for half, noun in zip(halves, (triples.subject, triples.object), strict=True)
            for own in [scores.detach()[row[triples.caption, noun]]]
        ]
        pairs = best_pairs(sides[0], sides[1], kept)
        photo = torch.arange(len(inputs.nodes), device=row.device)[:, None, None]
        geometry = pair_geometry(inputs.photos.boxes[photo, pairs.subject], inputs.photos.boxes[photo, pairs.object])
        score = (pairs.score + torch.einsum("cpijg,cg->cpij", geometry, weights)).logsumexp((-1, -2))
        return Matches.of(matches, Matches(score, posterior, triples.caption))

    def parts(self, inputs: MatchInputs, words: Float[Tensor, "caption word three_hidden"]) -> Parts:
        """The words and the likely arcs. A word's posterior is 1, and an arc's is summed over its two directions."""
        (alone, as_object, as_other), types = words.chunk(3, -1), inputs.captions.types
        caption, word = self._is_alone(inputs).nonzero(as_tuple=True)
        role = torch.where(types[caption, word] == OBJECT, OBJECT_NODE, ATTRIBUTE_NODE)
        own = Parts(caption, word, role, torch.ones_like(role).float(), alone[caption, word])

        joined = inputs.marginals[..., 1:] + inputs.marginals[..., 1:].mT
        likely = (types == OBJECT)[:, :, None] & (types > OBJECT)[:, None] & (joined >= LEAST_POSTERIOR)
        caption, word, other = likely.nonzero(as_tuple=True)
        half = torch.where(word < other, SUBJECT_HALF, OBJECT_HALF)
        role = torch.where(types[caption, other] == ATTRIBUTE, ATTRIBUTE_NODE, half)
        vector = self.first_order(as_object[caption, word], as_other[caption, other])
        arcs = Parts(caption, word, role, joined[caption, word, other], vector)
        order = torch.cat([own.role, role]).argsort(stable=True)
        return Parts(*(torch.cat(columns).index_select(0, order) for columns in zip(own, arcs, strict=True)))

    def word_scores(self, inputs: MatchInputs) -> Float[Tensor, "word box"]:
        """Each word's score for each box (equation 8). Joint decoding averages its parts, so its arcs have a say."""
        parts = self.parts(inputs, self.word(inputs.vectors))
        scores = self._region_scores(inputs, parts, self.config.learned_weight)[:, 0, 1:]
        weight = parts.posterior.clone() if self.config.posterior_weighting else torch.ones_like(parts.posterior)
        if not self.config.joint_decoding:
            weight[self._is_alone(inputs).sum() :] = 0
        position = torch.arange(inputs.captions.mask.shape[1], device=weight.device)
        return normalize((parts.word == position[:, None]) * weight, p=1) @ scores

    def pair_scores(self, inputs: MatchInputs, triples: Triples) -> Float[Tensor, "part subject object"]:
        config, boxes = self.config, inputs.photos.boxes[0, 1:]
        geometry = pair_geometry(boxes[:, None], boxes)
        scores = geometry.new_zeros(len(triples.word), len(boxes), len(boxes))
        if self.triple is not None:
            (subject, target), weights = self._relationships(inputs, self.word(inputs.vectors), triples)
            learned = subject[:, 0, 1:, None] + target[:, :, 1:] + torch.einsum("ijg,cg->cij", geometry, weights)
            scores += config.pair_weight * learned
        if not config.joint_decoding:
            prior = self._prior(inputs.photos)[0, 1:]
            scores += prior[:, None] + prior
        if config.box_prior:
            overlap = torch.maximum(geometry[..., OBJECT_INSIDE], geometry[..., SUBJECT_INSIDE])
            scores += config.overlap_weight * overlap - config.same_penalty * geometry[..., IOU]
        return scores

    def _is_alone(self, inputs: MatchInputs) -> Tensor:
        """The words that are parts by themselves, against single regions."""
        types = inputs.captions.types
        return (types == OBJECT) | ((types == ATTRIBUTE) & (not self.config.joint_decoding))

    def _prior(self, photos: Photos) -> Float[Tensor, "photo region"]:
        prior = self.config.confidence_weight * photos.confidence + self.config.area_weight * photos.log_area
        return (self.config.box_prior * prior).masked_fill(~photos.mask, -torch.inf)

    def _region_scores(
        self, inputs: MatchInputs, parts: Parts, learned_weight: float
    ) -> Float[Tensor, "part photo region"]:
        """The weighted similarity (equation 1), plus the region's log probability by the box prior and any text tower.

        That probability sums to 1 in each photo, so it says where to look, and the learned score which photo it is.
        """
        photos = inputs.photos
        by_role = (learned_weight * parts.vector).split(one_hot(parts.role, len(ROLES)).sum(0).tolist())
        learned = torch.cat(list(map(similarity, by_role, inputs.nodes.unbind(2))))
        if self.config.vectors != DETECTOR:
            return learned + self._prior(photos).log_softmax(-1)
        is_alone = self._is_alone(inputs)
        logits = (torch.einsum("cf,prf->cpr", inputs.vectors[is_alone], photos.features) + photos.shift) * photos.scale
        return learned + (logits + self._prior(photos)).log_softmax(-1)[_numbered(is_alone)[parts.caption, parts.word]]

    def _triples(self, inputs: MatchInputs) -> tuple[Triples, Float[Tensor, "part"]]:
        groups = []
        if self.config.second_order:
            triples, posterior = likely_triples(inputs.captions.types, inputs.marginals)
            groups.append((*triples, posterior))
        if not self.config.joint_decoding:
            caption, word = (inputs.captions.types == RELATIONSHIP).nonzero(as_tuple=True)
            nobody = torch.full_like(word, NOBODY)
            groups.append((caption, nobody, word, nobody, torch.ones_like(word).float()))
        *columns, posterior = map(torch.cat, zip(*groups, strict=True))
        return Triples(*columns), posterior

    def _relationships(
        self, inputs: MatchInputs, words: Float[Tensor, "caption word three_hidden"], triples: Triples
    ) -> tuple[list[Float[Tensor, "part photo region"]], Float[Tensor, "part geometry"]]:
        """Each triple's scores for the two halves of the relationship nodes, and its weights for their geometry."""
        assert self.triple is not None
        _, as_object, as_other = words.chunk(3, -1)
        subject, target = (
            as_object[triples.caption, noun] * (noun != NOBODY)[:, None] for noun in (triples.subject, triples.object)
        )
        vector, weights = self.triple(subject, as_other[triples.caption, triples.word], target)
        return [similarity(vector, inputs.nodes[:, :, half]) for half in (SUBJECT_HALF, OBJECT_HALF)], weights


def _numbered(chosen: Bool[Tensor, "caption word"]) -> Int[Tensor, "caption word"]:
    """Each chosen word's index among the chosen ones."""
    return chosen.flatten().cumsum(0).view_as(chosen) - 1


class _TripleVectors(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.subject, self.object = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden)
        self.second_order = Biaffine(hidden)
        self.geometry = nn.Linear(hidden, GEOMETRY_FEATURES)
        nn.init.zeros_(self.geometry.weight)
        nn.init.zeros_(self.geometry.bias)

    def forward(self, subject: Tensor, word: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        vector = self.second_order(self.subject(subject), word, self.object(target))
        return vector, self.geometry(vector.tanh())
