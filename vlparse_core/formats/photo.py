"""Photos: from a file, bytes or a sample's name to their size, and to the upright RGB pixels that a viewer shows."""

import io
import re
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np
from jaxtyping import UInt8
from PIL import ExifTags, Image

from vlparse_core.errors import VlparseError, located
from vlparse_core.shipped import ASSETS

Pixels = UInt8[np.ndarray, "height width rgb"]

MAX_MEGAPIXELS = 120
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "AVIF", "JPEG2000", "PPM", "SUN")  # Those that OpenCV decodes.
_DAMAGED = "The photo is damaged or cut short. Save it again as JPEG or PNG."
_WARNINGS = threading.Lock()  # `catch_warnings` changes them for every thread.


class Orientation(NamedTuple):
    """The transposition and flip that make a photo's pixels upright."""

    swaps_axes: bool = False
    flip: int | None = None  # As OpenCV has it: 0 for top and bottom, 1 for left and right, and -1 for both.

    def upright(self, pixels: Pixels) -> Pixels:
        pixels = cv2.transpose(pixels) if self.swaps_axes else pixels
        return pixels if self.flip is None else cv2.flip(pixels, self.flip)


# By EXIF's orientation.
_ORIENTATIONS = dict(enumerate((Orientation(swaps, flip) for swaps in (False, True) for flip in (None, 1, -1, 0)), 1))


@contextmanager
def opened_photo(file: BinaryIO) -> Iterator[Image.Image]:
    """Yield the photo with only its header read, so that no memory is taken yet.

    A decoder's error in the block means damage.
    """
    too_large = VlparseError(f"The photo is larger than the limit of {MAX_MEGAPIXELS} megapixels. Scale it down.")
    try:
        with _header(file) as photo:
            if photo.width * photo.height > MAX_MEGAPIXELS * 1e6:
                raise too_large
            yield photo
    except (VlparseError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise too_large from error
    except Exception as error:  # Each decoder has its own.
        raise VlparseError(_DAMAGED) from error


def exif_orientation(photo: Image.Image) -> Orientation:
    """The turn that makes an opened photo upright.

    Pillow's own `getexif` also takes one from XMP, which viewers ignore.
    """
    if photo.format == "TIFF":  # Its decoders make the turn themselves.
        return Orientation()
    if photo.format == "PNG" and (file := getattr(photo, "fp", None)) and b"eXIf" in file.read():
        photo.load()  # That chunk follows the pixels.
    exif = Image.Exif()
    with suppress(SyntaxError, struct.error):  # Broken EXIF spoils no pixel.
        exif.load(photo.info.get("exif", b""))
    return _ORIENTATIONS.get(exif.get(ExifTags.Base.Orientation, 1), Orientation())


def _header(file: BinaryIO) -> Image.Image:
    with _WARNINGS, warnings.catch_warnings(action="ignore"), suppress(Image.UnidentifiedImageError):
        return Image.open(file, formats=_FORMATS)
    from pillow_heif import HeifImageFile  # On use, so that a machine that only trains can do without it.

    try:
        file.seek(0)
        return HeifImageFile(file)
    except SyntaxError as error:
        raise VlparseError(
            "This file is not a photo in JPEG, PNG, WebP, HEIC, BMP or TIFF format, or only the start of one."
        ) from error


def decode_photo(data: bytes) -> Pixels:
    """The upright RGB pixels of a photo's bytes.

    OpenCV is faster than Pillow and takes less memory, but it drops transparency and knows no HEIC.
    """
    with opened_photo(io.BytesIO(data)) as photo:
        if photo.mode == "F":
            raise VlparseError("The photo's pixels are floating-point numbers. Save it again as JPEG or PNG.")
        orientation = exif_orientation(photo)
        if photo.format == "HEIF" or photo.has_transparency_data:
            return orientation.upright(_on_white(photo))
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise VlparseError(_DAMAGED)
    return orientation.upright(pixels)


def encoded_photo(photo: Image.Image) -> bytes:
    """A PIL image as the bytes of a file that loses no pixel, and that shows it as PIL holds it."""
    try:
        Image.fromarray(_on_white(photo)).save(file := io.BytesIO(), "PNG", compress_level=1)
    except (OSError, ValueError, SystemError) as error:
        raise VlparseError(f"The image's pixels cannot be read: {error}.") from error
    return file.getvalue()


def _on_white(photo: Image.Image) -> Pixels:
    # Pillow scales every other depth, but would clip 16-bit grey.
    colours = (photo.point(lambda grey: grey / 256) if photo.mode == "I;16" else photo).convert("RGBA")
    shown = Image.new("RGB", photo.size, "white")
    shown.paste(colours, mask=colours)
    return np.array(shown)


PhotoSource = str | Path | bytes

MAX_MEGABYTES = 100
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".bmp", ".tif", ".tiff")
SAMPLE = "sample:"
SAMPLES: dict[str, str | Path] = {  # A file of scikit-image's by its name, or one of ours by its path.
    "motorcycle": "motorcycle_left.png",
    "astronaut": "astronaut.png",
    "coffee": "coffee.png",
    "cat": "chelsea.png",
    "cameraman": "camera.png",
    "rocket": "rocket.jpg",
    # These two share a caption, whose tree depends on which of them it describes.
    "portrait": "astronaut.png",
    "portrait-mirrored": ASSETS / "astronaut_mirrored.jpg",
}


def photo_path(image: str | Path) -> Path:
    """The file behind a path, or behind `sample:NAME`, a photo that a built-in run shows."""
    if not str(image).startswith(SAMPLE):
        return Path(image)
    name = str(image).removeprefix(SAMPLE)
    if re.fullmatch(r"shapes-[0-9]+", name):
        return synthetic_folder() / "photos" / f"{name}.png"
    if name not in SAMPLES:
        raise VlparseError(f"There is no sample photo {name!r}. Choose from {', '.join(SAMPLES)}.")
    file = SAMPLES[name]
    return file if isinstance(file, Path) else Path(str(files("skimage") / "data" / file))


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


class Size(NamedTuple):
    """A photo's width and height in pixels."""

    width: float
    height: float

    def __str__(self) -> str:
        return f"{self.width:g} × {self.height:g}"

    def has_shape_of(self, other: "Size") -> bool:
        """Whether this is `other` scaled, give or take a pixel of rounding on the smaller of the two."""
        small, large = sorted((self, other))
        across, down = small.width / large.width, small.height / large.height
        return abs(across - down) <= 1 / large.width + 1 / large.height


def check_photo(image: str) -> None:
    """Refuse a file that does not start as a photo does. Damage further on shows only when it is decoded."""
    try:
        with photo_path(image).open("rb") as file, located(image), opened_photo(file):
            pass
    except OSError as error:
        raise VlparseError(f"Cannot read the photo {image}: {error.strerror}.") from error


def photo_size(image: str) -> Size:
    """The size of the upright photo, after its EXIF rotation."""
    try:
        with photo_path(image).open("rb") as file, opened_photo(file) as photo:
            is_turned = exif_orientation(photo).swaps_axes
            return Size(photo.height, photo.width) if is_turned else Size(photo.width, photo.height)
    except (OSError, ValueError) as error:
        raise VlparseError(
            f"Cannot read the size of the photo {image}: it is missing, damaged or too large."
        ) from error


def size_as_stated(image: str, stated: Size | None) -> Size:
    """The photo's size, after checking that it is the stated one or a scaled copy."""
    size = photo_size(image)
    if stated and not size.has_shape_of(stated):
        raise VlparseError(
            f"{image} is {size}, but its boxes are for {stated}, so they were left out. "
            "Use the original photo, neither turned nor cropped."
        )
    return size
