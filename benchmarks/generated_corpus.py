"""Captions and region features with the sizes of the paper's, and no meaning. They need no data and no download."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from vlparse_core.formats.photo import Pixels
from vlparse_core.structure import Box, Pair
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.owlvit import NOUNS, OWLVIT, OwlVit
from vlparse_core.vision.regions import Regions

CAPTIONS_A_PHOTO = 5
_WORDS = {
    "DT": ["a", "the"],
    "JJ": ["red", "blue", "white", "black", "small", "large", "young", "old", "wooden", "green"],
    "NN": NOUNS,
    "VBZ": ["sits", "stands", "runs", "lies", "waits", "plays"],
    "VBG": ["holding", "wearing", "riding", "watching", "carrying"],
    "IN": ["on", "in", "near", "with", "under", "behind"],
}
TWELVE_WORDS = ("DT JJ NN VBG DT NN VBZ IN DT JJ JJ NN",)
MIXED_LENGTHS = (
    "DT NN VBZ IN DT JJ NN",
    "DT JJ NN IN DT NN VBG DT NN",
    "DT NN VBG DT JJ NN IN DT JJ NN",
    "DT JJ NN VBZ IN DT NN IN DT JJ NN",
    *TWELVE_WORDS,
    "DT JJ NN IN DT JJ NN VBZ IN DT NN IN DT NN",
    "DT JJ NN VBG DT JJ NN VBZ IN DT JJ NN IN DT NN VBG DT JJ NN",
)


class RandomExtractor:
    """Stands in for the detector: 50 regions of 512 features, and phrase vectors."""

    record, source = OWLVIT, ""

    def __init__(self) -> None:
        self._chance = np.random.default_rng(0)

    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        return self._regions(OWLVIT.regions)

    def _regions(self, count: int) -> Regions:
        corners = self._chance.random((count, 2), np.float32) * 300
        found = np.hstack([corners, corners + 20 + self._chance.random(corners.shape, np.float32) * 180])
        shift, scale, confidence = self._chance.random((3, len(found)), np.float32)
        return Regions(np.full(2, 500, np.float32), found, self._units(len(found)), -shift, 20 * scale, -confidence)

    def embed_phrases(self, phrases: Sequence[str]) -> np.ndarray:
        return self._units(len(phrases))

    def _units(self, count: int) -> np.ndarray:
        vectors = self._chance.standard_normal((count, OWLVIT.dimension), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class RandomPatches(RandomExtractor):
    """The same, with the detector's 576 patches."""

    patch_count = OwlVit.patch_count

    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        regions = super().regions(pixels)
        return replace(regions, patches=regions.followed_by(self._regions(self.patch_count - OWLVIT.regions)))


def generate(
    folder: Path, photos: int, shapes: Sequence[str] = MIXED_LENGTHS, patches: bool = False
) -> tuple[list[Pair], FeatureCache]:
    """Tagged captions, and the cache of their photos. `folder` keeps the photos and the cache for the next call.

    Parsing from a cache without `patches` would run the detector.
    """
    chance, pairs = random.Random(0), []
    (folder / "photos").mkdir(parents=True, exist_ok=True)
    for photo in range(photos):
        if not (image := folder.resolve() / "photos" / f"{photo}.png").exists():
            cv2.imwrite(str(image), np.frombuffer(photo.to_bytes(4), np.uint8).reshape(2, 2))
        for turn in range(CAPTIONS_A_PHOTO):
            tags = tuple(chance.choice(shapes).split())
            tokens = tuple(chance.choice(_WORDS[tag]) for tag in tags)
            pairs.append(Pair(f"{photo}#{turn}", tokens=tokens, tags=tags, image=str(image)))
    cache = FeatureCache.open_or_create(folder / "features", OWLVIT)
    images = list(dict.fromkeys(str(pair.image) for pair in pairs))
    cache.add_photos(images, extractor := RandomPatches() if patches else RandomExtractor())
    cache.add_patches(images, extractor)
    return pairs, cache
