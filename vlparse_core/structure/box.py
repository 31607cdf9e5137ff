"""Boxes, in the upright photo's pixels."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from vlparse_core.errors import VlparseError


class Box(NamedTuple):
    """A rectangle in a photo's pixels, from its top left corner to its bottom right one."""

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
        return area(self)

    @property
    def is_proper(self) -> bool:
        """Whether the box is finite and has an inside."""
        return 0 < self.area < math.inf

    def overlap(self, other: "Box") -> float:
        """The area that the two boxes share."""
        return area(_intersection(self, other, max, min))

    def iou(self, other: "Box") -> float:
        return iou(self, other)


def area(box: Any, greater: Callable[..., Any] = max) -> Any:
    """The area of a box, which is 0 if its corners are the wrong way round. It takes arrays as `iou` does."""
    x1, y1, x2, y2 = box
    return greater(x2 - x1, 0) * greater(y2 - y1, 0)


def iou(a: Any, b: Any, greater: Callable[..., Any] = max, lesser: Callable[..., Any] = min) -> Any:
    """The intersection over union of two boxes or, given `np.maximum` and `np.minimum`, of two [4, N] arrays."""
    shared = area(_intersection(a, b, greater, lesser), greater)
    return shared / (area(a, greater) + area(b, greater) - shared + (shared == 0))  # Two flat boxes would give 0 / 0.


def _intersection(a: Any, b: Any, greater: Callable[..., Any], lesser: Callable[..., Any]) -> tuple[Any, ...]:
    return greater(a[0], b[0]), greater(a[1], b[1]), lesser(a[2], b[2]), lesser(a[3], b[3])


def check_corners(boxes: Iterable[Box]) -> None:
    """Refuse what would score as a miss without a word, such as `[x, y, width, height]`. A flat box passes."""
    for box in boxes:
        if not (0 <= box[2] - box[0] < math.inf and 0 <= box[3] - box[1] < math.inf):
            raise VlparseError(f"The box {list(box)} is not [x1, y1, x2, y2]. Give the top left corner first.")


def union(boxes: Iterable[Box]) -> Box:
    """The smallest box that holds them all."""
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return Box(min(x1), min(y1), max(x2), max(y2))
