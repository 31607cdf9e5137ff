"""Regions and phrase vectors from the OWL-ViT detector (Minderer et al., 2022)."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from vlparse_core.device import has_bfloat16, precision
from vlparse_core.formats.photo import Pixels, resized
from vlparse_core.shipped import ASSETS
from vlparse_core.structure import Box
from vlparse_core.vision.colours import THUMBNAIL
from vlparse_core.vision.download import OWL_VIT, PINS, is_downloaded, reading
from vlparse_core.vision.extraction import BaseExtractor
from vlparse_core.vision.owlvit_network import OwlVitNetwork, PieceTokeniser
from vlparse_core.vision.patches import dequantised, described_boxes, quantised, unsuppressed
from vlparse_core.vision.phrases import fewest_pieces, readable_parts
from vlparse_core.vision.regions import ExtractorRecord, Regions

NOUNS = (ASSETS / "nouns.txt").read_text(encoding="utf-8").split()
NOUN_VECTORS = ASSETS / "nouns.npy"  # From `scripts/noun_vectors.py`. Embedding them takes as long as a photo does.
OWLVIT = ExtractorRecord(
    name="owlvit",
    model=OWL_VIT,
    image_size=768,
    regions=50,
    nms=0.6,
    nouns=hashlib.sha256(" ".join(NOUNS).encode()).hexdigest()[:12],
    dimension=512,
    hub_sha256=PINS[OWL_VIT].sha256,
)
_MEAN, _DEVIATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
_POSITIONS = 16  # The text tower's, of which two mark a phrase's start and end.
_MAX_PHRASE_PIECES = _POSITIONS - 2


class _ResizedPhoto(NamedTuple):
    pixels: Pixels
    size: tuple[int, ...]  # The photo's own width and height.


class OwlVit(BaseExtractor):
    """The default extractor, and the text encoder that goes with it. It loads, and if need be downloads, on first use.

    The image tower runs in bfloat16 on processors and GPUs that have it, which halves its time and changes its numbers
    a little. `exact` keeps it in float32, with no TF32, so that results agree between machines.
    """

    record = OWLVIT
    source = ""
    patch_count = 576

    def __init__(self, device: torch.device, source: Path | None = None, exact: bool = False) -> None:
        super().__init__(device, source, exact)
        self._dtype = torch.bfloat16 if has_bfloat16(device) and not exact else torch.float32
        self.batch_size = 32 if device.type == "cuda" else 1  # One photo's 577 patches already keep a CPU busy.

    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        return self.regions_of([self.prepared(pixels)], [boxes])[0]

    def prepared(self, pixels: Pixels) -> _ResizedPhoto:
        return _ResizedPhoto(resized(pixels, self.record.image_size, self.record.image_size), pixels.shape[1::-1])

    @torch.no_grad()
    def regions_of(self, photos: Sequence[_ResizedPhoto], boxes: Sequence[Sequence[Box] | None]) -> list[Regions]:
        """Each photo's regions. A region's confidence is its best logit over a fixed list of common caption nouns."""
        squares = torch.from_numpy(np.stack([photo.pixels for photo in photos])).to(self.device) / 255
        standard = ((squares - squares.new_tensor(_MEAN)) / squares.new_tensor(_DEVIATION)).permute(0, 3, 1, 2)
        with precision(self.exact):
            shares, features, shift, scale = self._model.detect(standard)
            confidence = ((features @ self._nouns.T).amax(-1) + shift) * scale
        sizes = shares.new_tensor([photo.size for photo in photos])
        corners = shares * sizes.repeat(1, 2)[:, None]
        columns = (column.cpu() for column in (sizes, corners, features, shift, scale, confidence))
        thumbnails = (resized(photo.pixels, THUMBNAIL, THUMBNAIL) for photo in photos)
        return [select_regions(*own) for own in zip(boxes, *columns, thumbnails, strict=True)]

    @torch.no_grad()
    def embed_phrases(self, phrases: Sequence[str]) -> Float[np.ndarray, "phrase feature"]:
        """A unit vector for each phrase. One that is too long for the text tower keeps its noun."""
        parts = [readable_parts(phrase, self._count_pieces, _MAX_PHRASE_PIECES) for phrase in phrases]
        texts = [self._tokeniser.marked(text, _MAX_PHRASE_PIECES) for own in parts for text in own]
        with precision(self.exact):
            each = self._model.embed(texts).cpu().split(list(map(len, parts)))
        return torch.stack([own[0] if len(own) == 1 else normalize(own.sum(0), dim=0) for own in each]).numpy()

    def was_cut(self, phrase: str) -> bool:
        is_countable = len(phrase.encode()) > _MAX_PHRASE_PIECES and self._is_downloaded  # A piece has a byte or more.
        return (self._count_pieces if is_countable else fewest_pieces)(phrase) > _MAX_PHRASE_PIECES

    def _count_pieces(self, phrase: str) -> int:
        return len(self._tokeniser.pieces(phrase))

    @cached_property
    def _nouns(self) -> Float[Tensor, "noun feature"]:
        return torch.from_numpy(np.load(NOUN_VECTORS)).to(self.device)

    @cached_property
    def _tokeniser(self) -> PieceTokeniser:
        with reading(self.record.model) as folder:
            return PieceTokeniser(folder)

    @cached_property
    def _is_downloaded(self) -> bool:
        return is_downloaded(self.record.model)

    @cached_property
    def _model(self) -> OwlVitNetwork:
        with reading(self.record.model) as folder:
            return OwlVitNetwork(folder, self.device, self._dtype)


def select_regions(
    boxes: Sequence[Box] | None,
    size: Tensor,
    corners: Tensor,
    features: Tensor,
    shift: Tensor,
    scale: Tensor,
    confidence: Tensor,
    thumbnail: Pixels | None = None,
) -> Regions:
    """One photo's regions and patches, out of the heads' row for each patch. Any given `boxes` are the regions.

    The patches' features are rounded as a feature cache keeps them, so that a parse is the same with it and without.
    """
    rounded = dequantised(*quantised(features.numpy()))
    # Copies, since a photo's rows would else keep their whole batch in memory.
    frame, own, shifts, scales, confidences = (one.numpy().copy() for one in (size, corners, shift, scale, confidence))
    patches = Regions(frame, own, rounded, shifts, scales, confidences, thumbnail=thumbnail)
    if boxes is not None:
        return described_boxes(patches, boxes)
    kept = unsuppressed(own, confidences, OWLVIT.nms, OWLVIT.regions)
    return Regions(frame, own[kept], features.numpy()[kept], shifts[kept], scales[kept], confidences[kept], patches)
