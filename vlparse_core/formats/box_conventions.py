"""The ways in which grounders write a box, and the check that a file's boxes bear out the stated one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import product

from vlparse_core.errors import VlparseError
from vlparse_core.structure import Box

Numbers = tuple[float, float, float, float]
Size = tuple[float, float]  # Width and height.

_OVERHANG = 0.1  # Detectors do not clip their boxes, which may pass the photo's edge by this share of its side.
_MOST_MISFITS = 0.1
_ENOUGH_BOXES, _LEAST_REACH = 20, 0.7
_SAMPLE = 1000


class Layout(StrEnum):
    XYXY = "xyxy"
    XYWH = "xywh"
    CXCYWH = "cxcywh"
    YXYX = "yxyx"


class Units(StrEnum):
    PIXELS = "pixels"
    SHARES = "0-1"
    PERCENT = "percent"
    THOUSANDTHS = "0-1000"


_FULL_SIDE = {Units.SHARES: 1, Units.PERCENT: 100, Units.THOUSANDTHS: 1000}


@dataclass(frozen=True)
class Frame:
    """The size of the photo, and of the copy that the boxes were found in. Either may be unknown."""

    photo: Size | None = None
    seen: Size | None = None

    @property
    def size(self) -> Size | None:
        return self.photo or self.seen


@dataclass(frozen=True)
class Convention:
    layout: Layout = Layout.XYXY
    units: Units = Units.PIXELS

    def __str__(self) -> str:
        return f"--boxes {self.layout} --units {self.units}"

    def box(self, numbers: Numbers, frame: Frame) -> Box:
        """In the photo's pixels. A box that is inside out keeps its rank, and has no area."""
        if frame.size and (shares := self._shares(numbers, frame)):
            x1, y1, x2, y2 = (round(share * side, 4) for share, side in zip(shares, frame.size * 2, strict=True))
        elif self.units == Units.PIXELS:
            x1, y1, x2, y2 = self._corners(numbers)
        else:
            raise VlparseError(f"Boxes in {self.units} need the photo's size. Give the photo, or `width` and `height`.")
        return Box(x1, y1, max(x1, x2), max(y1, y2))

    def suits(self, boxes: Sequence[tuple[Numbers, Frame]]) -> bool:
        is_misread = len(self._misfits(boxes)) > _MOST_MISFITS * len(boxes)
        return not (is_misread or self._is_specks(boxes) or self._is_cramped(boxes))

    def check(self, boxes: Sequence[tuple[Numbers, Frame]]) -> list[str]:
        """Refuse boxes that plainly follow another convention, and warn of those that may."""
        misfits = self._misfits(boxes)
        outside = f"{len(misfits):,} of {len(boxes):,} boxes are inside out or reach well past their photo"
        if len(misfits) > _MOST_MISFITS * len(boxes):
            raise VlparseError(f"Read with {self}, {outside}, such as {list(misfits[0])}. {_advice(boxes)}")
        if self._is_specks(boxes):
            raise VlparseError(f"No box has a number much above 1, which does not fit {self}. {_advice(boxes)}")
        if self._is_cramped(boxes):
            return [f"Read with {self}, the boxes all keep away from the right and bottom edges. {_advice(boxes)}"]
        return [f"Read with {self}, {outside}, such as {list(misfits[0])}."] if misfits else []

    def _corners(self, numbers: Numbers) -> Box:
        a, b, c, d = numbers
        match self.layout:
            case Layout.XYWH:
                return Box(a, b, a + c, b + d)
            case Layout.CXCYWH:
                return Box(a - c / 2, b - d / 2, a + c / 2, b + d / 2)
            case Layout.YXYX:
                return Box(b, a, d, c)
        return Box(a, b, c, d)

    def _shares(self, numbers: Numbers, frame: Frame) -> Box | None:
        """The corners as shares of the photo's sides, if that can be told."""
        full = (frame.seen or frame.photo) if self.units == Units.PIXELS else (_FULL_SIDE[self.units],) * 2
        if not full:
            return None
        return Box(*(edge / side for edge, side in zip(self._corners(numbers), full * 2, strict=True)))

    def _misfits(self, boxes: Sequence[tuple[Numbers, Frame]]) -> list[Numbers]:
        return [numbers for numbers, frame in boxes if not self._fits(numbers, frame)]

    def _fits(self, numbers: Numbers, frame: Frame) -> bool:
        box, shares = self._corners(numbers), self._shares(numbers, frame) or ()
        return min(box.width, box.height) >= 0 and all(-_OVERHANG <= share <= 1 + _OVERHANG for share in shares)

    def _is_specks(self, boxes: Sequence[tuple[Numbers, Frame]]) -> bool:
        return self.units != Units.SHARES and 0 < max((max(numbers) for numbers, _ in boxes), default=0) < 2

    def _is_cramped(self, boxes: Sequence[tuple[Numbers, Frame]]) -> bool:
        reaches = [max(shares) for box in boxes if (shares := self._shares(*box))]
        return len(reaches) >= _ENOUGH_BOXES and max(reaches) < _LEAST_REACH


def _advice(boxes: Sequence[tuple[Numbers, Frame]]) -> str:
    sample = boxes[:: len(boxes) // _SAMPLE + 1]
    conventions = (Convention(layout, units) for units, layout in product(Units, Layout))
    fitting = [str(convention) for convention in conventions if convention.suits(sample)]
    if not fitting:
        return "Check --boxes and --units. Boxes found in a resized photo need its `width` and `height` on their line."
    return f"Say how they are written. They would fit {', or '.join(fitting)}."
