"""Dropout that gives a caption or a photo the same mask, however its batch is shared among ranks."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import dropout

_SHARE: ContextVar[tuple[slice, int] | None] = ContextVar("share", default=None)


@contextmanager
def as_share(rows: slice, total: int) -> Iterator[None]:
    """Within the block, a batch is these rows of one of `total`."""
    token = _SHARE.set((rows, total))
    try:
        yield
    finally:
        _SHARE.reset(token)


class SharedDropout(nn.Module):
    """One mask for all of a photo's regions or a caption's words. A mask for each takes a sixth of training's time."""

    def forward(self, vectors: Float[Tensor, "batch *item feature"]) -> Float[Tensor, "batch *item feature"]:
        if not self.training:
            return vectors
        rows, total = _SHARE.get() or (slice(None), len(vectors))
        return vectors * dropout(vectors.new_ones(total, *[1] * (vectors.ndim - 2), vectors.shape[-1]), 0.3)[rows]
