"""Photos: from a file, bytes or a sample's name to upright RGB pixels."""

import io
import re
import threading
import warnings
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
from jaxtyping import UInt8
from PIL import Image

from vlparse_core.errors import VlparseError, located

Pixels = UInt8[np.ndarray, "height width rgb"]
PhotoSource = str | Path | bytes

MAX_MEGAPIXELS = 120
MAX_MEGABYTES = 100
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".bmp", ".tif", ".tiff")
SAMPLE = "sample:"
SAMPLES = {
    "motorcycle": "motorcycle_left.png",
    "astronaut": "astronaut.png",
    "coffee": "coffee.png",
    "cat": "chelsea.png",
    "cameraman": "camera.png",
    "rocket": "rocket.jpg",
}
_WARNINGS = threading.Lock()  # `catch_warnings` changes them for every thread.


def photo_path(image: str | Path) -> Path:
    """The file behind a path, or behind `sample:NAME`, a photo that scikit-image bundles or a built-in run shows."""
    if not str(image).startswith(SAMPLE):
        return Path(image)
    name = str(image).removeprefix(SAMPLE)
    if re.fullmatch(r"shapes-[0-9]+", name):
        return synthetic_folder() / "photos" / f"{name}.png"
    if name not in SAMPLES:
        raise VlparseError(f"There is no sample photo {name!r}. Choose from {', '.join(SAMPLES)}.")
    return Path(str(files("skimage") / "data" / SAMPLES[name]))


def synthetic_folder() -> Path:
    """Where the built-in runs on the corpus of shapes are installed, with their photos."""
    return Path(str(files("vlparse_core") / "synthetic"))


def anchored(image: str, folder: Path) -> str:
    """A photo named by a file in `folder`, as a name that holds from anywhere."""
    return image if image.startswith(SAMPLE) else str((folder / image.replace("\\", "/")).absolute())


def photo_bytes(source: PhotoSource) -> bytes:
    if isinstance(source, bytes):
        return source
    if not isinstance(source, str | Path):
        raise VlparseError(f"Give the photo as a path or a file's bytes, not as {type(source).__name__}.")
    path = photo_path(source)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise VlparseError(f"Cannot read the photo {source}: {error.strerror}.") from error
    if len(data) > MAX_MEGABYTES * 2**20:
        raise VlparseError(f"{source} is larger than the limit of {MAX_MEGABYTES} MB for a photo. Scale it down.")
    return data


def read_photo(source: PhotoSource) -> Pixels:
    """The pixels as a viewer shows them, turned by the EXIF orientation."""
    data = photo_bytes(source)
    if isinstance(source, bytes):
        return _decode(data)
    with located(source):
        return _decode(data)


def _decode(data: bytes) -> Pixels:
    too_large = VlparseError(f"The photo is larger than the limit of {MAX_MEGAPIXELS} megapixels. Scale it down.")
    damaged = VlparseError("The photo is damaged or cut short. Save it again as JPEG or PNG.")
    try:  # Pillow reads the size from the header, before any memory is taken.
        with _WARNINGS, warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as header:
            width, height = header.size
    except Image.DecompressionBombError as error:
        raise too_large from error
    except Image.UnidentifiedImageError as error:
        raise VlparseError("This file is not a photo in JPEG, PNG, WebP, BMP or TIFF format.") from error
    except OSError as error:
        raise damaged from error
    if width * height > MAX_MEGAPIXELS * 1e6:
        raise too_large
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    if pixels is None:
        raise damaged
    return pixels


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """Each axis in turn, since a photo may shrink along one and grow along the other."""
    for size in ((width, pixels.shape[0]), (width, height)):
        shrinks = size[0] * size[1] < pixels.shape[0] * pixels.shape[1]
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
    return pixels
