"""Boxes, in the upright photo's pixels."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from vlparse_core.errors import VlparseError


class Box(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float

    @property
    def width(self) -> float:
        return self.x2 - self.x1

    @property
    def height(self) -> float:
        return self.y2 - self.y1

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def is_proper(self) -> bool:
        """Whether the box is finite and has an inside."""
        return 0 < self.area < math.inf

    def overlap(self, other: "Box") -> float:
        """The area that the two boxes share."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:])).area

    def iou(self, other: "Box") -> float:
        shared = self.overlap(other)
        return shared / (self.area + other.area - shared) if shared else 0.0


def check_corners(boxes: Iterable[Box]) -> None:
    """Refuse what would score as a miss without a word, such as `[x, y, width, height]`. A flat box passes."""
    for box in boxes:
        if not (0 <= box.width < math.inf and 0 <= box.height < math.inf):
            raise VlparseError(f"The box {list(box)} is not [x1, y1, x2, y2]. Give the top left corner first.")


def union(boxes: Iterable[Box]) -> Box:
    """The smallest box that holds them all."""
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return Box(min(x1), min(y1), max(x2), max(y2))
