"""The parts of a caption that are matched to a photo, and their posteriors."""

from functools import reduce
from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from vlparse_core.models.batch import OBJECT, RELATIONSHIP
from vlparse_core.models.layers import SharedDropout

LEAST_POSTERIOR = 0.05
NOBODY = -1  # For the subject and object of a relationship word that is matched by itself.


class Matches(NamedTuple):
    """sim(I, c) of equation 2 for each part c of a batch's captions and each of its photos I, with p(c | s)."""

    score: Float[Tensor, "part photo"]
    posterior: Float[Tensor, "part"]
    caption: Int[Tensor, "part"]

    @classmethod
    def of(cls, *groups: "Matches") -> "Matches":
        return cls(*map(torch.cat, zip(*groups, strict=True)))


class Triples(NamedTuple):
    """Second-order parts, as positions among the words."""

    caption: Int[Tensor, "part"]
    subject: Int[Tensor, "part"]
    word: Int[Tensor, "part"]
    object: Int[Tensor, "part"]


def likely_triples(
    types: Int[Tensor, "caption word"], marginals: Float[Tensor, "caption child head_or_root"]
) -> tuple[Triples, Float[Tensor, "part"]]:
    """An object, a relationship word and a later object that arcs connect, with their posterior.

    The subject may be one word away, as in "dog sits on grass". The chart gives single arcs' posteriors, and their
    product stands for the triple's.
    """
    arcs, is_object, is_relation = marginals[..., 1:], types == OBJECT, types == RELATIONSHIP
    joined = (arcs + arcs.mT).triu(1)
    direct = joined * is_object[:, :, None] * is_relation[:, None]
    subject = (direct + direct @ (arcs.mT.triu(1) * is_relation[:, None])).clamp(max=1)
    target = joined * is_relation[:, :, None] * is_object[:, None]
    caption, first, word = (subject >= LEAST_POSTERIOR).nonzero(as_tuple=True)
    posterior = subject[caption, first, word, None] * target[caption, word]
    row, last = (posterior >= LEAST_POSTERIOR).nonzero(as_tuple=True)
    return Triples(caption[row], first[row], word[row], last), posterior[row, last]


class Biaffine(nn.Module):
    """a W₁ b + (a + b) W₂ + bias, where each output's W₁ is diagonal. With three vectors it is triaffine."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.bilinear = nn.Linear(hidden, hidden, bias=False)
        self.linear = nn.Linear(hidden, hidden)

    def forward(self, *vectors: Float[Tensor, "part hidden"]) -> Float[Tensor, "part hidden"]:
        return self.bilinear(reduce(torch.mul, vectors)) + self.linear(reduce(torch.add, vectors))


def projection(inputs: int, outputs: int) -> nn.Sequential:
    # Unit vectors have entries near zero; the norm brings them to the scale that the layers start from.
    return nn.Sequential(nn.LayerNorm(inputs), SharedDropout(), nn.Linear(inputs, outputs))


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(*projection(inputs, 2 * hidden), nn.GELU(), nn.Linear(2 * hidden, outputs))
