"""The fully unsupervised extractor: the boxes of selective search, described by DINOv2's patches.

References:
    Uijlings et al. (2013), for selective search. Oquab et al. (2023), for DINOv2.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from jaxtyping import Float

from vlparse_core.device import precision
from vlparse_core.formats.photo import Pixels, resized
from vlparse_core.structure import Box
from vlparse_core.vision.download import DINOV2, PINS, pretrained
from vlparse_core.vision.extraction import BaseExtractor
from vlparse_core.vision.regions import ExtractorRecord, Regions

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_PATCH = 14  # The side of a patch of DINOv2, in pixels.
_SIDE = 256  # The photo is segmented as a square of this side.
_SCALES = (100, 300)  # Each scale of the first segmentation gives a hierarchy of its own.
_BINS = 25


class SelectiveSearchWithDino(BaseExtractor):
    """The extractor that no label went into."""

    record = ExtractorRecord(
        "selective-search", DINOV2, 336, regions=50, nms=0.7, nouns="", dimension=384, hub_sha256=PINS[DINOV2].sha256
    )

    @torch.no_grad()
    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        """The regions, each with the mean of its patches' features. All are equally confident."""
        from torchvision.ops import nms, roi_align

        size, side = torch.tensor(pixels.shape[1::-1]).float(), self.record.image_size
        if boxes is None:
            shares = torch.from_numpy(selective_search(pixels))
            kept = nms(shares, -torch.arange(len(shares)).float(), self.record.nms)[: self.record.regions]
            corners = shares[kept] * size.repeat(2)
        else:
            corners = size.new_tensor(boxes)
        square = (torch.from_numpy(resized(pixels, side, side)) / 255 - torch.tensor(_MEAN)) / torch.tensor(_DEVIATION)
        with precision(self.exact):
            states = self._model(square.permute(2, 0, 1)[None].to(self.device)).last_hidden_state.cpu()
        grid = states[:, 1:].mT.unflatten(-1, (side // _PATCH, -1))
        features = roi_align(grid, [corners / size.repeat(2)], 1, side // _PATCH, aligned=True).flatten(1)
        return Regions.without_text(size.numpy(), corners.numpy(), features.numpy(), torch.zeros(len(corners)).numpy())

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel

        return pretrained(AutoModel, self.record.model).to(self.device).eval()


@dataclass(frozen=True)
class _Segment:
    """A part of the photo.

    Its size and box are shares of the photo, and its histogram is half colour and half texture.
    """

    size: float
    box: Float[np.ndarray, "4"]
    histogram: Float[np.ndarray, "bin"]

    def merged_with(self, other: "_Segment") -> "_Segment":
        size = self.size + other.size
        box = np.append(np.minimum(self.box, other.box)[:2], np.maximum(self.box, other.box)[2:])
        return _Segment(size, box, (self.size * self.histogram + other.size * other.histogram) / size)

    def similarity(self, other: "_Segment") -> float:
        """The sum of likeness in colour and texture, smallness, and how well the two fill their common box."""
        both = self.merged_with(other)
        empty = np.prod(both.box[2:] - both.box[:2]) - both.size
        return float(np.minimum(self.histogram, other.histogram).sum() + (1 - both.size) + (1 - empty))


def selective_search(pixels: Pixels) -> Float[np.ndarray, "box 4"]:
    """Boxes from the merging of segments, with no training, in shares of the photo. The last to merge come first."""
    from skimage.color import rgb2gray, rgb2hsv
    from skimage.feature import local_binary_pattern
    from skimage.segmentation import felzenszwalb

    small = resized(pixels, _SIDE, _SIDE)
    colours = (rgb2hsv(small) * _BINS).clip(max=_BINS - 1).astype(int) + _BINS * np.arange(3)
    texture = local_binary_pattern((255 * rgb2gray(small)).astype(np.uint8), 8, 1, "uniform").astype(int) + 3 * _BINS
    bins = np.dstack([colours, *[texture] * 3])
    ranked = [
        (rank, box)
        for scale in _SCALES
        for rank, box in enumerate(reversed(_hierarchy(felzenszwalb(small, scale, 0.8, 100), bins)))
    ]
    return np.array([box for _, box in sorted(ranked, key=lambda entry: entry[0])], np.float32)


def _hierarchy(labels: np.ndarray, bins: np.ndarray) -> list[np.ndarray]:
    """The boxes of the labelled segments, and then of each merge of the two most similar neighbours."""
    segments = []
    for label in range(labels.max() + 1):
        rows, columns = np.nonzero(labels == label)
        box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / _SIDE
        histogram = np.bincount(bins[rows, columns].ravel(), minlength=3 * _BINS + 10) / (3 * len(rows))
        segments.append(_Segment(len(rows) / labels.size, box, histogram))
    sides = np.stack([np.append(labels[1:], labels[:, 1:]), np.append(labels[:-1], labels[:, :-1])], -1)
    touching = np.unique(np.sort(sides[sides[:, 0] != sides[:, 1]]), axis=0).tolist()
    similarity = {(a, b): segments[a].similarity(segments[b]) for a, b in touching}
    while similarity:
        best = set(max(similarity, key=similarity.__getitem__))
        merged = segments[min(best)].merged_with(segments[max(best)])
        neighbours = sorted({end for pair in similarity if best & set(pair) for end in pair} - best)
        similarity = {pair: value for pair, value in similarity.items() if best.isdisjoint(pair)}
        similarity |= {(other, len(segments)): merged.similarity(segments[other]) for other in neighbours}
        segments.append(merged)
    return [segment.box for segment in segments]
