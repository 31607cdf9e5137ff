"""The parser's access to its extractor and its text encoder, which spares repeated work."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource, read_photo
from vlparse_core.ranks import ALONE, Ranks
from vlparse_core.structure import Box
from vlparse_core.vision.cache import FEATURES, FeatureCache
from vlparse_core.vision.extraction import extract
from vlparse_core.vision.regions import BatchExtractor, Extractor, Regions, TextEncoder, photo_key

MAX_BOXES = 1000


class FeatureProvider:
    """Regions and phrase vectors: from a feature cache or the latest ones where it can, and else from the models."""

    def __init__(self, extractor: Extractor | None, encoder: TextEncoder | None) -> None:
        self.extractor, self.encoder = extractor, encoder
        self._cache: FeatureCache | None = None
        self._regions: LRUCache[bytes, Regions] = LRUCache(13_000, lambda regions: len(regions.boxes))
        self._phrases: LRUCache[str, np.ndarray] = LRUCache(5_000)
        self._lock = threading.Lock()  # The app's browsers share one parser.

    def fill_cache(
        self,
        folder: Path,
        images: Iterable[str],
        phrases: Sequence[str] = (),
        given: Mapping[str, Sequence[Box]] | None = None,
        ranks: Ranks = ALONE,
    ) -> None:
        """Keep these photos' regions in a feature cache. A photo that cannot be read fails later, when it is parsed."""
        if self.extractor:
            with ranks.first_alone():
                self._cache = cache = FeatureCache.open_or_create(folder, self.extractor.record)
            images = [*images, *(given or ())]
            cache.add_photos(images[ranks.share(len(images))], self.extractor, given)
            if self.encoder:
                cache.add_phrases(phrases[ranks.share(len(phrases))], self.encoder)
            ranks.wait()
            cache.refresh()

    def read_cache(self, folder: Path) -> None:
        """Take regions from this feature cache, if it is still there and is this extractor's. Nothing is written."""
        is_new = self._cache is None or self._cache.folder != folder
        if self.extractor and is_new and FEATURES.holds(folder):
            cache = FeatureCache(folder)
            self._cache = cache if cache.record == self.extractor.record else self._cache

    def prefetch(self, images: Iterable[str]) -> None:
        """Run the extractor on a few photos together, before their regions are asked for."""
        if isinstance(self.extractor, BatchExtractor):
            with self._lock:
                self._regions.update(extract(dict.fromkeys(images), {}, self.extractor, self, problems=[]))

    def __contains__(self, key: object) -> bool:
        return key in self._regions or key in (self._cache or ())

    def regions(self, photo: PhotoSource | None, boxes: Sequence[Sequence[float]] | None = None) -> Regions | None:
        """A photo's regions, or those of the given boxes. None without a photo, or for a model that sees none."""
        if self.extractor is None or photo is None:
            return None
        given = _checked(boxes) if boxes else None
        key = photo_key(photo, given)
        if (cache := self._cache) and key in cache:
            return cache.regions(key)
        with self._lock:
            if key not in self._regions:
                pixels = read_photo(photo)
                frame = Box(0, 0, pixels.shape[1], pixels.shape[0])
                if outside := [box for box in given or () if not box.overlap(frame)]:
                    raise VlparseError(f"The box {list(outside[0])} lies outside the {frame.x2} × {frame.y2} photo.")
                path = None if isinstance(photo, bytes) else str(photo)
                self._regions[key] = self.extractor.regions(pixels, given, path)
            return self._regions[key]

    def phrase_vectors(self, phrases: Iterable[str]) -> dict[str, np.ndarray]:
        wanted = sorted(set(phrases))
        with self._lock:
            vectors = {phrase: self._phrases[phrase] for phrase in wanted if phrase in self._phrases}
            if self.encoder and self._cache:
                vectors |= self._cache.known_vectors(set(wanted) - vectors.keys(), self.encoder)
            if self.encoder and (missing := [phrase for phrase in wanted if phrase not in vectors]):
                vectors |= zip(missing, self.encoder.embed_phrases(missing), strict=True)
            self._phrases.update(vectors)
        return vectors


def _checked(boxes: Sequence[Sequence[float]]) -> tuple[Box, ...]:
    if len(boxes) > MAX_BOXES:
        raise VlparseError(f"There are {len(boxes):,} boxes and the limit is {MAX_BOXES:,}.")
    try:
        given = tuple(Box(*map(float, box)) for box in boxes)
    except (TypeError, ValueError) as error:
        raise VlparseError("Give the boxes as a list of [x1, y1, x2, y2], each of four numbers.") from error
    for box in given:
        if not box.is_proper:
            raise VlparseError(f"{list(box)} is not a box. Give [x1, y1, x2, y2] in pixels, with x1 < x2 and y1 < y2.")
    if max(map(max, given)) <= 1:
        raise VlparseError("No box reaches past 1, so they look like shares of the photo. Give them in pixels.")
    return given
