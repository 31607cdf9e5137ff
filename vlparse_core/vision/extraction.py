"""The base class of the registered extractors, and the loop that runs one over many photos."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from vlparse_core.device import precision
from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.photo import Pixels, read_photo
from vlparse_core.prefetch import ahead, chunked
from vlparse_core.structure import Box
from vlparse_core.vision.regions import BatchExtractor, Extractor, ExtractorRecord, Regions, photo_key

SOURCE_USAGE = "--from names the folder of the npz extractor, which needs it, or faster-rcnn's weights."
_MAX_THREADS = 8  # Each may hold a whole photo.
_MAX_OVERHANG = 1.1  # A box may reach this far, in widths or heights of the photo. Further suggests other units.


class BaseExtractor:
    """Finds a photo's regions and their features. A subclass sets `dimension` and defines `detect`.

    An extractor is opened even where every photo is cached, so it should load its model on first use, as with
    `functools.cached_property`, and put it on `self.device`. One that can describe a given box by itself overrides
    `regions` instead of `detect`.
    """

    dimension: int  # The length of a region's feature vector.
    version = ""  # Change it when the features change, and caches and checkpoints of the old ones are refused.

    def __init__(self, device: torch.device, source: Path | None = None, exact: bool = False) -> None:
        if source:
            raise VlparseError(SOURCE_USAGE)
        self.device, self.exact = device, exact

    @cached_property
    def record(self) -> ExtractorRecord:
        """What caches and checkpoints keep of this extractor. `open_extractor` fills in the name."""
        return ExtractorRecord("", str(self.version), 0, regions=50, nms=1.0, nouns="", dimension=int(self.dimension))

    def detect(self, pixels: Pixels) -> tuple[Any, ...]:
        """Boxes [N, 4], features [N, dimension] and optionally probabilities [N], as lists, arrays or tensors.

        `pixels` is the upright photo, as [height, width, RGB] bytes. A box is x1, y1, x2, y2 in its pixels. The 50
        likeliest regions are kept, or the first 50.
        """
        raise NotImplementedError(f"{type(self).__name__} must define detect(pixels).")

    @torch.no_grad()
    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        """The regions that `detect` proposes, or the given boxes with features borrowed from those."""
        with precision(self.exact):
            parts = self.detect(pixels)
        arrays = (part.detach().float().cpu().numpy() if torch.is_tensor(part) else part for part in parts)
        corners, features, *rest = (np.array(array, np.float32) for array in arrays)
        subject = f"The {self.record.name} extractor's output" + (f" for {path}" if path else "")
        count = len(features) if features.ndim == 2 and features.size else -1
        probabilities = rest[0] if rest else np.ones(max(count, 0), np.float32)
        if (corners.shape, probabilities.shape) != ((count, 4), (count,)):
            shapes = ", ".join(str(list(part.shape)) for part in (corners, features, *rest))
            raise VlparseError(f"{subject} needs boxes [N, 4] and features [N, D], with N above 0, and has {shapes}.")
        if not (np.isfinite(features).all() and ((probabilities >= 0) & (probabilities <= 1)).all()):
            raise VlparseError(f"{subject} needs finite features, and probabilities from 0 to 1.")
        size = np.array(pixels.shape[1::-1], np.float32)
        if not (corners[:, 2:] > corners[:, :2]).all() or corners.max() <= 1 < size.min():
            raise VlparseError(f"{subject} needs boxes as [x1, y1, x2, y2] in pixels, with x1 < x2 and y1 < y2.")
        return self._select(subject, size, boxes, corners, features, np.log(probabilities.clip(1e-6)))

    def _select(
        self,
        subject: str,
        size: np.ndarray,
        given: Sequence[Box] | None,
        corners: np.ndarray,
        features: np.ndarray,
        confidence: np.ndarray,
    ) -> Regions:
        """The most confident detections. A given box borrows the features of the one that overlaps it most."""
        if features.shape[1] != self.record.dimension:
            raise VlparseError(f"{subject} has features of size {features.shape[1]}, not {self.record.dimension}.")
        if (corners[:, 2:] > _MAX_OVERHANG * size + 1).any():
            raise VlparseError(
                f"{subject} has boxes outside the {size[0]:.0f} × {size[1]:.0f} photo. Give its own pixels."
            )
        if given is None:
            chosen = np.argsort(-confidence, kind="stable")[: self.record.regions]
            return Regions.without_text(size, corners[chosen], features[chosen], confidence[chosen])
        chosen = np.argmax([[box.iou(Box(*own)) for own in corners.tolist()] for box in given], 1)
        return Regions.without_text(size, np.array(given, np.float32), features[chosen], confidence[chosen])


class _LoadedPhoto(NamedTuple):
    key: bytes
    image: str
    boxes: Sequence[Box] | None
    content: Any  # Its pixels, or what a `BatchExtractor` prepared from them.


def extract(
    images: Iterable[str],
    given: Mapping[str, Sequence[Box]],
    extractor: Extractor,
    known: Container[bytes],
    problems: list[str],
) -> Iterator[tuple[bytes, Regions]]:
    """The regions of each photo whose key is not `known`, with any `given` boxes. One that fails goes to `problems`."""
    batched = extractor if isinstance(extractor, BatchExtractor) else None
    size = batched.batch_size if batched else 1

    def load(image: str) -> _LoadedPhoto | VlparseError | None:
        try:
            key = photo_key(image, boxes := given.get(image))
            if key in known or len(boxes or ()) > extractor.record.regions:
                return None
            pixels = read_photo(image)
        except VlparseError as error:
            return error
        return _LoadedPhoto(key, image, boxes, batched.prepared(pixels) if batched else pixels)

    def readable() -> Iterator[_LoadedPhoto]:
        threads = min(torch.get_num_threads(), size, _MAX_THREADS)
        for photo in ahead(load, images, size, threads):
            if isinstance(photo, VlparseError):
                problems.append(str(photo))
            elif photo and photo.key not in known:
                yield photo

    for batch in chunked(readable(), size):
        if batched:
            found = batched.regions_of([photo.content for photo in batch], [photo.boxes for photo in batch])
            yield from zip((photo.key for photo in batch), found, strict=True)
            continue
        try:
            yield batch[0].key, extractor.regions(batch[0].content, batch[0].boxes, batch[0].image)
        except SetupError:
            raise
        except VlparseError as error:
            problems.append(str(error))
