"""The parser's access to its extractor and its text encoder, which spares repeated work."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.photo import PhotoSource, read_photo
from vlparse_core.progress import console
from vlparse_core.ranks import ALONE, Ranks
from vlparse_core.structure import Box
from vlparse_core.vision.cache import FEATURES, FeatureCache
from vlparse_core.vision.extraction import extract
from vlparse_core.vision.patches import described_boxes
from vlparse_core.vision.regions import BatchExtractor, Extractor, PatchExtractor, Regions, TextEncoder, photo_key

MAX_BOXES = 1000
PHOTOS_AT_ONCE = 56  # The latest regions have room for so many photos with their patches, and a few more.
_LATEST_BYTES = 80 * 2**20


class FeatureProvider:
    """Regions and phrase vectors: from a feature cache or the latest ones where it can, and else from the models.

    With `reads_patches`, regions that a cache holds without patches get them from the detector, if that can be had.
    """

    def __init__(self, extractor: Extractor | None, encoder: TextEncoder | None) -> None:
        self.extractor, self.encoder = extractor, encoder
        self.reads_patches = False
        self._cache: FeatureCache | None = None
        self._is_filling = False  # Whether the cache keeps the further phrases that parsing asks for.
        self._regions: LRUCache[bytes, Regions] = LRUCache(_LATEST_BYTES, lambda one: min(one.nbytes, _LATEST_BYTES))
        self._phrases: LRUCache[str, np.ndarray] = LRUCache(5_000)
        self._has_detector = True  # Until it has failed to load for the patches of cached regions.
        self._lock = threading.Lock()  # The app's browsers share one parser.

    def share_with(self, other: "FeatureProvider") -> None:
        """Use the other's extractor and its latest regions, if it is the same one, so that no photo is seen twice."""
        own, theirs = self.extractor, other.extractor
        if own and theirs and own.record == theirs.record and own.record.is_published:
            if self.encoder is own and isinstance(theirs, TextEncoder):
                self.encoder = theirs
            self.extractor, self._regions, self._lock = theirs, other._regions, other._lock

    def fill_cache(
        self,
        folder: Path,
        images: Iterable[str],
        phrases: Sequence[str] = (),
        given: Mapping[str, Sequence[Box]] | None = None,
        ranks: Ranks = ALONE,
    ) -> FeatureCache | None:
        """Keep these photos' regions in a feature cache, and return it. One that cannot be written is only read.

        A photo that cannot be read fails later, when it is parsed.
        """
        if not self.extractor:
            return None
        with ranks.first_alone():
            self._cache = cache = FeatureCache.open_or_create(folder, self.extractor.record)
        self._is_filling = cache.is_writable
        if cache.is_writable:
            images = [*images, *(given or ())]
            self._add_photos(cache, self.extractor, images[ranks.share(len(images))], given or {})
            if self.encoder:
                cache.add_phrases(phrases[ranks.share(len(phrases))], self.encoder)
        else:
            console.print(f"{folder} cannot be written, so what it lacks is computed and not kept.")
        ranks.wait()
        cache.refresh()
        return cache

    def _add_photos(
        self, cache: FeatureCache, extractor: Extractor, images: Sequence[str], given: Mapping[str, Sequence[Box]]
    ) -> None:
        """Where there are patches, they describe any given boxes, so a photo needs one pass however it is boxed."""
        if not isinstance(extractor, PatchExtractor):
            cache.add_photos(images, extractor, given)
            return
        cache.add_photos([image for image in images if image not in given], extractor)
        if not self.reads_patches:
            images = [image for image in images if image in given and not _holds(cache, image, given[image])]
        if error := cache.add_patches(images, extractor):
            self._go_without_detector(error)

    def read_cache(self, folder: Path) -> None:
        """Take regions from this feature cache, if it is still there and is this extractor's. Nothing is written."""
        is_new = self._cache is None or self._cache.folder != folder
        if self.extractor and is_new and FEATURES.holds(folder):
            cache = FeatureCache(folder)
            if cache.record == self.extractor.record:
                self._cache, self._is_filling = cache, False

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
        key, has_patches = photo_key(photo, given), isinstance(self.extractor, PatchExtractor)
        if (cache := self._cache) and key in cache:
            regions = cache.regions(key)
            return replace(regions, patches=self._any_patches(photo)) if has_patches and self.reads_patches else regions
        if given and has_patches and (patches := self._patches(photo)):
            _check_inside(given, *map(int, patches.size))
            return described_boxes(patches, given)
        return self._extracted(photo, given, key)

    def _extracted(self, photo: PhotoSource, given: Sequence[Box] | None, key: bytes) -> Regions:
        """The extractor's regions, unless they are among the latest."""
        assert self.extractor
        with self._lock:
            if key not in self._regions:
                pixels = read_photo(photo)
                _check_inside(given or (), pixels.shape[1], pixels.shape[0])
                path = None if isinstance(photo, bytes) else str(photo)
                self._regions[key] = self.extractor.regions(pixels, given, path)
            return self._regions[key]

    def _patches(self, photo: PhotoSource, may_detect: bool = True) -> Regions | None:
        key = photo_key(photo)
        cached = self._cache.patches(key) if self._cache else None
        return cached or (self._extracted(photo, None, key).patches if may_detect else None)

    def _any_patches(self, photo: PhotoSource) -> Regions | None:
        """The photo's patches, or None if the cache lacks them and the detector cannot be had."""
        try:
            return self._patches(photo, self._has_detector)
        except SetupError as error:
            self._go_without_detector(error)
            return None

    def _go_without_detector(self, error: SetupError) -> None:
        if self._has_detector:
            console.print(f"Warning: the cached regions serve without their patches. {error}", style="yellow")
        self._has_detector = False

    def phrase_vectors(self, phrases: Iterable[str]) -> dict[str, np.ndarray]:
        wanted = sorted(set(phrases))
        with self._lock:
            vectors = {phrase: self._phrases[phrase] for phrase in wanted if phrase in self._phrases}
            if self.encoder and self._cache:
                vectors |= self._cache.known_vectors(set(wanted) - vectors.keys(), self.encoder)
            if self.encoder and (missing := [phrase for phrase in wanted if phrase not in vectors]):
                if self._cache and self._is_filling:
                    vectors |= self._cache.phrase_vectors(missing, self.encoder)
                else:
                    vectors |= zip(missing, self.encoder.embed_phrases(missing), strict=True)
            self._phrases.update(vectors)
        return vectors


def _holds(cache: FeatureCache, image: str, boxes: Sequence[Box]) -> bool:
    """Whether the cache has the regions of these boxes of a photo."""
    with suppress(VlparseError):
        return photo_key(image, boxes) in cache
    return False


def _check_inside(boxes: Sequence[Box], width: int, height: int) -> None:
    if outside := [box for box in boxes if not box.overlap(Box(0, 0, width, height))]:
        raise VlparseError(f"The box {list(outside[0])} lies outside the {width} × {height} photo.")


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
