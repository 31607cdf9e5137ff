"""How one box lies towards another."""

import torch
from jaxtyping import Float
from torch import Tensor

FEATURES = 10
OBJECT_INSIDE, SUBJECT_INSIDE, IOU = range(3)


def pair_geometry(subject: Float[Tensor, "*pairs 4"], target: Float[Tensor, "*pairs 4"]) -> Float[Tensor, "*pairs 10"]:
    """Of boxes in shares of the photo, which broadcast. Left and right count alike, since captions seldom tell them."""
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
