"""The basic colour terms of a photo's pixels, and their shares of its boxes."""

from functools import cache

import cv2
import numpy as np
from jaxtyping import Float

from vlparse_core.formats.photo import Pixels

THUMBNAIL = 96  # The side, in pixels, of the square copy of a photo that colours are read from.
# Each basic colour term, with shades that photos give it in sun and in shadow.
_SHADES = {
    "black": "000000 181818 24222a 2a2420",
    "white": "ffffff e8e8e8 d0d0d0 d8e0ee e8e0d0",
    "red": "e02020 b01818 801418 c04040 601820 f04838",
    "green": "30a040 206030 80b040 607830 304828 90d090 20a080 90a060",
    "blue": "2050d0 183070 60a0e0 a0c8f0 182040 406890 20a0c0 7088b0",
    "yellow": "f8e020 d0b820 f0e880 a89820 d0e040",
    "orange": "f88018 d86018 f8a040 f06030 c87830 d87840 e89060 b86028 e85820",
    "pink": "f880b0 f0b0c8 e04088 c87090 f89090 b86858",
    "purple": "8030a0 502870 a880d0 903878 6050a0",
    "brown": "804820 583820 a07040 c0a078 806048 402c1c a88868",
    "gray": "808080 a8a8a8 585858 707880 908880",
}
BASIC_COLOURS = tuple(_SHADES)
_LEVELS, _SPREAD = 16, 8.0  # Levels of each channel in the table, and a shade's reach in CIELAB.
_MARGIN = 0.15  # So much of a box on each side is left out, as it is mostly background.
_TO_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])
_WHITE = np.array([0.95047, 1.0, 1.08883])


class ColourMap:
    """A photo's colours, summed from its top left corner so that any box takes four look-ups."""

    def __init__(self, pixels: Pixels) -> None:
        red, green, blue = np.moveaxis((pixels // (256 // _LEVELS)).astype(np.intp), -1, 0)
        names = _names().reshape(-1, len(BASIC_COLOURS)).take((red * _LEVELS + green) * _LEVELS + blue, 0)
        self._sums = cv2.integral(names, sdepth=cv2.CV_32F)

    def shares(self, boxes: Float[np.ndarray, "box 4"]) -> Float[np.ndarray, "colour box"]:
        """Each colour's share of the middle of each box. The boxes are in shares of the photo."""
        sides = np.array(self._sums.shape[1::-1]) - 1
        margin = _MARGIN * (boxes[:, 2:] - boxes[:, :2])
        first = np.rint((boxes[:, :2] + margin) * sides).astype(int).clip(0, sides - 1)
        (x1, y1), (x2, y2) = first.T, np.rint((boxes[:, 2:] - margin) * sides).astype(int).clip(first + 1, sides).T
        total = self._sums[y2, x2] - self._sums[y1, x2] - self._sums[y2, x1] + self._sums[y1, x1]
        return (total.T / ((x2 - x1) * (y2 - y1))).clip(0, 1)


def cielab(rgb: Float[np.ndarray, "*colour 3"]) -> Float[np.ndarray, "*colour 3"]:
    """sRGB from 0 to 1 as CIELAB under D65. Importing scikit-image's takes longer than a parse."""
    xyz = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92) @ _TO_XYZ.T / _WHITE
    x, y, z = np.moveaxis(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], -1)


@cache
def _names() -> Float[np.ndarray, "red green blue colour"]:
    """The probability of each colour's name for each cell of the RGB cube, by its nearest shade."""
    cells = cielab((np.moveaxis(np.indices((_LEVELS,) * 3), 0, -1) + 0.5) / _LEVELS)
    shades = (cielab(np.array([list(bytes.fromhex(one)) for one in own.split()]) / 255) for own in _SHADES.values())
    distances = np.stack([np.square(cells[..., None, :] - own).sum(-1).min(-1) for own in shades], -1)
    weights = np.exp((distances.min(-1, keepdims=True) - distances) / (2 * _SPREAD**2))
    return (weights / weights.sum(-1, keepdims=True)).astype(np.float32)
