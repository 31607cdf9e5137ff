"""Photos in the small forms in which they are kept between pictures."""

from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

import cv2
from cachetools import LRUCache, cached

from vlparse_core.formats.photo import Pixels, photo_path, read_photo, resized

FOR_A_FIGURE, FOR_A_CARD = 1700, 460  # The longer side: twice the widest frame, which is sharp on a dense screen.
_NOT_WORTH_REDUCING = 0.7  # Above this scale, the photo is kept whole.
_CACHE_BYTES = 96 * 2**20


@dataclass(frozen=True)
class ReducedPhoto:
    """A photo at a smaller size.

    `shape` is the whole photo's, in whose pixels boxes are given. `encoded` keeps its JPEG at a few drawn sizes.
    """

    pixels: Pixels
    shape: tuple[int, ...]
    encoded: dict[tuple[float, float], str] = field(default_factory=dict)


@dataclass(frozen=True)
class CompressedPhoto:
    """A photo as a file's bytes, about a tenth of its pixels'. It is decoded only to be drawn at a new size."""

    data: bytes = field(repr=False)
    shape: tuple[int, ...]
    encoded: dict[tuple[float, float], str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, data: bytes) -> "CompressedPhoto":
        """The photo in this file. A large one is saved again at a figure's size, which is quicker to decode."""
        photo = _within(read_photo(data), FOR_A_FIGURE)
        if photo.pixels.shape != photo.shape:
            _, file = cv2.imencode(".jpg", cv2.cvtColor(photo.pixels, cv2.COLOR_RGB2BGR))  # At a quality of 95.
            data = file.tobytes()
        return cls(data, photo.shape)

    @property
    def pixels(self) -> Pixels:
        return read_photo(self.data)


DrawablePhoto = Pixels | ReducedPhoto | CompressedPhoto


def keeping_jpegs(pixels: DrawablePhoto) -> ReducedPhoto | CompressedPhoto:
    """The photo in a form that is encoded once for all the pictures that show it at one size."""
    return pixels if isinstance(pixels, ReducedPhoto | CompressedPhoto) else ReducedPhoto(pixels, pixels.shape)


def read_reduced(photo: str | Path, longest: int = FOR_A_FIGURE) -> DrawablePhoto:
    """The photo with about `longest` pixels on its longer side at most, from a cache that notices a changed file."""
    try:
        found = photo_path(photo).stat()
    except OSError:
        return read_photo(photo)  # It says what is wrong.
    return _reduced(photo, longest, (found.st_size, found.st_mtime_ns, found.st_ino))


@cached(LRUCache(_CACHE_BYTES, lambda one: 2 * one.pixels.nbytes), lock=Lock())
def _reduced(photo: str | Path, longest: int, signature: tuple[int, ...]) -> ReducedPhoto:
    return _within(read_photo(photo), longest)


def _within(pixels: Pixels, longest: int) -> ReducedPhoto:
    if (scale := longest / max(pixels.shape[:2])) > _NOT_WORTH_REDUCING:
        return ReducedPhoto(pixels, pixels.shape)
    return ReducedPhoto(resized(pixels, *(max(round(scale * side), 1) for side in pixels.shape[1::-1])), pixels.shape)
