"""Photos: from a file, bytes or a sample's name to upright RGB pixels."""

import re
from importlib.resources import files
from pathlib import Path

import cv2

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.photo_decoding import Pixels, decode_photo
from vlparse_core.shipped import ASSETS

PhotoSource = str | Path | bytes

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
    return ASSETS / "synthetic"


def anchored(image: str, folder: Path) -> str:
    """The absolute path of a photo that a file in `folder` names. A sample's name stays as it is."""
    return image if image.startswith(SAMPLE) else str((folder / image.replace("\\", "/")).absolute())


def photo_bytes(source: PhotoSource) -> bytes:
    """The bytes of the photo's file, which must be within the limit on size."""
    if isinstance(source, bytes):
        return source
    if not isinstance(source, str | Path):
        raise VlparseError(f"Give the photo as a path or a file's bytes, not as {type(source).__name__}.")
    path, most = photo_path(source), MAX_MEGABYTES * 2**20
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # 0 for a pipe.
            data = file.read(size or most + 1) if size <= most else None
    except (OSError, ValueError) as error:
        raise VlparseError(f"Cannot read the photo {source}: {getattr(error, 'strerror', error)}.") from error
    if data is None or len(data) > most:
        raise VlparseError(f"{source} is larger than the limit of {MAX_MEGABYTES} MB for a photo. Scale it down.")
    return data


def read_photo(source: PhotoSource) -> Pixels:
    """The pixels as a viewer shows them: turned by the EXIF orientation, and on white where they are transparent."""
    data = photo_bytes(source)
    if isinstance(source, bytes):
        return decode_photo(data)
    with located(source):
        return decode_photo(data)


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """The pixels at another size.

    Each axis is scaled in turn, since a photo may shrink along one and grow along the other.
    """
    for size in ((width, pixels.shape[0]), (width, height)):
        shrinks = size[0] * size[1] < pixels.shape[0] * pixels.shape[1]
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
    return pixels
