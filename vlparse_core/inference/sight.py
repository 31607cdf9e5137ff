"""The parser's access to its extractor, which spares repeated work."""

import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource, read_photo
from vlparse_core.structure import Box
from vlparse_core.vision.cache import FeatureCache, photo_key
from vlparse_core.vision.regions import Extractor, Regions

MAX_BOXES = 1000


class Sight:
    """Regions come from a feature cache or from the latest photos where they can, and else from the extractor."""

    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self._cache: FeatureCache | None = None
        self._regions: LRUCache[object, Regions] = LRUCache(256)
        self._phrases: LRUCache[str, np.ndarray] = LRUCache(20_000)
        self._lock = threading.Lock()  # The app's browsers share one parser.

    def fill_cache(self, folder: Path, images: Iterable[str]) -> None:
        """Keep these photos' regions in a feature cache. A photo that cannot be read fails later, when it is parsed."""
        self._cache = FeatureCache.open_or_create(folder, self.extractor.record)
        self._cache.add_photos(images, self.extractor)

    def regions(self, photo: PhotoSource, boxes: Sequence[Sequence[float]] | None = None) -> Regions:
        key, given = photo_key(photo), _checked(boxes) if boxes is not None and len(boxes) else None
        if given is None and self._cache and key in self._cache:
            return self._cache.regions(key)
        with self._lock:
            if (key, given) not in self._regions:
                pixels = read_photo(photo)
                frame = Box(0, 0, pixels.shape[1], pixels.shape[0])
                if outside := [box for box in given or () if not box.overlap(frame)]:
                    raise VlparseError(f"The box {list(outside[0])} lies outside the {frame.x2} × {frame.y2} photo.")
                self._regions[key, given] = self.extractor.regions(pixels, given)
            return self._regions[key, given]

    def phrase_vectors(self, phrases: Iterable[str]) -> dict[str, np.ndarray]:
        wanted = sorted(set(phrases))
        with self._lock:
            vectors = {phrase: self._phrases[phrase] for phrase in wanted if phrase in self._phrases}
            if missing := [phrase for phrase in wanted if phrase not in vectors]:
                vectors |= zip(missing, self.extractor.embed_phrases(missing), strict=True)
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
