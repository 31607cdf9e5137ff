"""Relationship nodes and their geometry, without building the 2,450 nodes of each photo.

The node from region i to region j is the sum of i's subject half and j's object half, so its inner product with a part
is `subject[i] + object[j]`, and only the best few regions of each side need to be paired.
"""

from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor

GEOMETRY_FEATURES = 10
OBJECT_INSIDE, SUBJECT_INSIDE, IOU = range(3)


def pair_geometry(subject: Float[Tensor, "*pairs 4"], target: Float[Tensor, "*pairs 4"]) -> Float[Tensor, "*pairs 10"]:
    """Features of how one box lies towards another: their overlaps, gap, offsets and ratio of areas.

    The boxes are in shares of the photo, and broadcast. Left and right count alike, since captions seldom tell them.
    """
    (low, high), (other_low, other_high) = subject.chunk(2, -1), target.chunk(2, -1)
    size, other_size = (high - low).clamp(min=1e-3), (other_high - other_low).clamp(min=1e-3)
    area, other_area = _area(size), _area(other_size)
    shared = torch.minimum(high, other_high) - torch.maximum(low, other_low)
    overlap, gap = _area(shared.clamp(min=0)), torch.add(*(-shared).clamp(min=0).unbind(-1))
    across, down = ((other_low + other_high - low - high) / (size + other_size)).tanh().unbind(-1)
    inside, covering = overlap / other_area, overlap / area
    larger = ((other_area / area).log() / 2).tanh()
    iou = overlap / (area + other_area - overlap)
    return torch.stack(
        [inside, covering, iou, gap, across.abs(), down, down.abs(), down * inside, larger, larger.abs()], -1
    )


def _area(size: Float[Tensor, "*pairs 2"]) -> Float[Tensor, "*pairs"]:
    return size[..., 0] * size[..., 1]  # Many times faster than a product over so short an axis.


OBJECT_NODE, ATTRIBUTE_NODE, SUBJECT_HALF, OBJECT_HALF = ROLES = range(4)


class RegionPairs(NamedTuple):
    subject: Int[Tensor, "part photo kept 1"]
    object: Int[Tensor, "part photo 1 kept"]
    score: Float[Tensor, "part photo kept kept"]


def best_pairs(
    subject: Float[Tensor, "part photo region"], target: Float[Tensor, "part photo region"], kept: int
) -> RegionPairs:
    """All pairs of each side's `kept` best regions. With 2, they hold the best pair of two different regions."""
    one, other = (side.topk(min(kept, side.shape[-1])) for side in (subject, target))
    return RegionPairs(
        one.indices[..., None], other.indices[..., None, :], one.values[..., None] + other.values[..., None, :]
    )


def similarity(
    vectors: Float[Tensor, "part hidden"], nodes: Float[Tensor, "photo region hidden"]
) -> Float[Tensor, "part photo region"]:
    """The inner product of each part with each node (equation 1 of Lou et al., 2022), over the vectors' length."""
    return torch.einsum("ch,prh->cpr", vectors / nodes.shape[-1], nodes)
