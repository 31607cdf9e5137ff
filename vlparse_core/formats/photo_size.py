"""A photo's size, and whether it is a photo at all, read from its header alone."""

from typing import NamedTuple

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.photo import exif_orientation, opened_photo, photo_path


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
