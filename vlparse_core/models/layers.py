"""The layers that grammars and matchers share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import dropout

_SHARE: ContextVar[tuple[slice, int] | None] = ContextVar("share", default=None)


@contextmanager
def as_share(rows: slice, total: int) -> Iterator[None]:
    """Within the block, a batch is these rows of one of `total`, so dropout is alike however ranks share a batch."""
    token = _SHARE.set((rows, total))
    try:
        yield
    finally:
        _SHARE.reset(token)


class SharedDropout(nn.Module):
    """Dropout with one mask for a photo's regions or a caption's words. One for each costs a sixth of a step."""

    def forward(self, vectors: Float[Tensor, "batch *item feature"]) -> Float[Tensor, "batch *item feature"]:
        if not self.training:
            return vectors
        rows, total = _SHARE.get() or (slice(None), len(vectors))
        return vectors * dropout(vectors.new_ones(total, *[1] * (vectors.ndim - 2), vectors.shape[-1]), 0.3)[rows]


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
