"""The ways in which grounders write a box, and the check that a file's boxes bear out the stated one."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice, product

from vlparse_core.errors import VlparseError
from vlparse_core.structure import Box

BoxNumbers = tuple[float, float, float, float]
WidthHeight = tuple[float, float]  # Width and height.

_OVERHANG = 0.1  # Detectors do not clip their boxes, which may pass the photo's edge by this share of its side.
_MOST_MISFITS = 0.1
_ENOUGH_BOXES, _LEAST_REACH = 20, 0.7
_SAMPLE = 1000


class BoxOrder(StrEnum):
    """What a box's four numbers are, in order."""

    XYXY = "xyxy"
    XYWH = "xywh"
    CXCYWH = "cxcywh"
    YXYX = "yxyx"


class BoxUnits(StrEnum):
    """What a box's numbers measure."""

    PIXELS = "pixels"
    SHARES = "0-1"
    PERCENT = "percent"
    THOUSANDTHS = "0-1000"


_FULL_SIDE = {BoxUnits.SHARES: 1, BoxUnits.PERCENT: 100, BoxUnits.THOUSANDTHS: 1000}


@dataclass(frozen=True)
class BoxFrame:
    """The size of the photo, and of the copy that the boxes were found in. Either may be unknown."""

    photo: WidthHeight | None = None
    resized: WidthHeight | None = None

    @property
    def size(self) -> WidthHeight | None:
        return self.photo or self.resized


WrittenBox = tuple[BoxNumbers, BoxFrame]  # A box as a file has it.


@dataclass(frozen=True)
class BoxConvention:
    """The way in which a file writes its boxes, as `--boxes` and `--units` state it."""

    order: BoxOrder = BoxOrder.XYXY
    units: BoxUnits = BoxUnits.PIXELS

    def __str__(self) -> str:
        return f"--boxes {self.order} --units {self.units}"

    def box(self, numbers: BoxNumbers, frame: BoxFrame) -> Box:
        """The box in the photo's pixels. One that is inside out keeps its rank, and has no area."""
        corners = self.corners(numbers)
        if frame.size and (shares := self.shares(corners, frame)):
            x1, y1, x2, y2 = (round(share * side, 4) for share, side in zip(shares, frame.size * 2, strict=True))
        elif self.units == BoxUnits.PIXELS:
            x1, y1, x2, y2 = corners
        else:
            raise VlparseError(f"Boxes in {self.units} need the photo's size. Give the photo, or `width` and `height`.")
        return Box(x1, y1, max(x1, x2), max(y1, y2))

    def check(self, boxes: Iterable[WrittenBox]) -> list[str]:
        """Refuse boxes that plainly follow another convention, and warn of those that may. They may be read twice."""
        fit = ConventionFit(self).of(boxes)
        outside = f"{fit.misfits:,} of {fit.count:,} boxes are inside out or reach well past their photo"
        outside += f", such as {list(fit.first_misfit or ())}."
        if fit.is_misread:
            raise VlparseError(f"Read with {self}, {outside} {_advice(boxes, fit.count)}")
        if fit.is_too_small:
            raise VlparseError(
                f"No box has a number much above 1, which does not fit {self}. {_advice(boxes, fit.count)}"
            )
        if fit.avoids_far_edges:
            advice = _advice(boxes, fit.count)
            return [f"Read with {self}, the boxes all keep away from the right and bottom edges. {advice}"]
        return [f"Read with {self}, {outside}"] if fit.misfits else []

    def corners(self, numbers: BoxNumbers) -> Box:
        """The box as [x1, y1, x2, y2], in the units that it was written in."""
        a, b, c, d = numbers
        match self.order:
            case BoxOrder.XYWH:
                return Box(a, b, a + c, b + d)
            case BoxOrder.CXCYWH:
                return Box(a - c / 2, b - d / 2, a + c / 2, b + d / 2)
            case BoxOrder.YXYX:
                return Box(b, a, d, c)
        return Box(a, b, c, d)

    def shares(self, corners: Box, frame: BoxFrame) -> Box | None:
        """The corners as shares of the photo's sides, if that can be told."""
        full = (frame.resized or frame.photo) if self.units == BoxUnits.PIXELS else (_FULL_SIDE[self.units],) * 2
        if not full:
            return None
        (x1, y1, x2, y2), (width, height) = corners, full
        return Box(x1 / width, y1 / height, x2 / width, y2 / height)


@dataclass
class ConventionFit:
    """How well the boxes so far bear out a convention. `reach` is their largest share of a side, among `measured`."""

    convention: BoxConvention
    count: int = 0
    misfits: int = 0
    first_misfit: BoxNumbers | None = None
    largest: float = 0
    measured: int = 0
    reach: float = 0

    def of(self, boxes: Iterable[WrittenBox]) -> "ConventionFit":
        """Count these boxes too, and return this fit."""
        for numbers, frame in boxes:
            box = self.convention.corners(numbers)
            fits = box.width >= 0 and box.height >= 0
            if shares := self.convention.shares(box, frame):
                fits = fits and min(shares) >= -_OVERHANG and max(shares) <= 1 + _OVERHANG
                self.measured, self.reach = self.measured + 1, max(self.reach, *shares)
            self.count, self.largest = self.count + 1, max(self.largest, *numbers)
            if not fits:
                self.misfits, self.first_misfit = self.misfits + 1, self.first_misfit or numbers
        return self

    @property
    def is_misread(self) -> bool:
        """Whether too many boxes are inside out or reach well past their photo."""
        return self.misfits > _MOST_MISFITS * self.count

    @property
    def is_too_small(self) -> bool:
        """Whether the numbers are so small that they must be shares of the photo, though other units were stated."""
        return self.convention.units != BoxUnits.SHARES and 0 < self.largest < 2

    @property
    def avoids_far_edges(self) -> bool:
        """Whether many boxes all keep away from the right and bottom edges."""
        return self.measured >= _ENOUGH_BOXES and self.reach < _LEAST_REACH

    @property
    def is_good(self) -> bool:
        return not (self.is_misread or self.is_too_small or self.avoids_far_edges)


def _advice(boxes: Iterable[WrittenBox], count: int) -> str:
    """A sentence that names the conventions which a sample of the boxes would fit."""
    sample = list(islice(boxes, 0, None, count // _SAMPLE + 1))
    conventions = (BoxConvention(order, units) for units, order in product(BoxUnits, BoxOrder))
    fitting = [str(convention) for convention in conventions if ConventionFit(convention).of(sample).is_good]
    if not fitting:
        return "Check --boxes and --units. Boxes found in a resized photo need its `width` and `height` on their line."
    return f"Say how they are written. They would fit {', or '.join(fitting)}."
