"""The fully unsupervised extractor: selective search's boxes, over the patches of DINOv2 (Oquab et al., 2023)."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch

from vlparse_core.device import precision
from vlparse_core.formats.photo import Pixels, resized
from vlparse_core.structure import Box
from vlparse_core.vision.download import DINOV2, PINS, pretrained
from vlparse_core.vision.extraction import BaseExtractor
from vlparse_core.vision.regions import ExtractorRecord, Regions

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_PATCH = 14


class SearchWithDino(BaseExtractor):
    record = ExtractorRecord(
        "selective-search", DINOV2, 336, regions=50, nms=0.7, nouns="", dimension=384, hub_sha256=PINS[DINOV2].sha256
    )

    @torch.no_grad()
    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        """A region's features are the mean of its patches'. All regions are equally confident."""
        from torchvision.ops import nms, roi_align

        from vlparse_core.vision.selective_search import selective_search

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
        return Regions.unlabelled(size.numpy(), corners.numpy(), features.numpy(), torch.zeros(len(corners)).numpy())

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel

        return pretrained(AutoModel, self.record.model).to(self.device).eval()
