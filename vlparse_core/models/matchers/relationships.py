"""Relationship nodes, without building the 2,450 of each photo.

The node from region i to region j is the sum of i's subject half and j's object half, so its inner product with a part
is `subject[i] + object[j]`, and only the best few regions of each side need to be paired.
"""

from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor

OBJECT_NODE, ATTRIBUTE_NODE, SUBJECT_HALF, OBJECT_HALF = ROLES = range(4)


class Pairs(NamedTuple):
    subject: Int[Tensor, "part photo kept 1"]
    object: Int[Tensor, "part photo 1 kept"]
    score: Float[Tensor, "part photo kept kept"]


def best_pairs(
    subject: Float[Tensor, "part photo region"], target: Float[Tensor, "part photo region"], kept: int
) -> Pairs:
    """With `kept` at 2, they hold the best pair of two different regions."""
    one, other = (side.topk(min(kept, side.shape[-1])) for side in (subject, target))
    return Pairs(
        one.indices[..., None], other.indices[..., None, :], one.values[..., None] + other.values[..., None, :]
    )


def similarity(
    vectors: Float[Tensor, "part hidden"], nodes: Float[Tensor, "photo region hidden"]
) -> Float[Tensor, "part photo region"]:
    """Equation 1 of Lou et al. (2022), over a constant."""
    return torch.einsum("ch,prh->cpr", vectors / nodes.shape[-1], nodes)
