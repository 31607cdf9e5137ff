"""How a photo's boxes lie towards one another, and how well that fits what a caption says of them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from jaxtyping import Float

from vlparse_core.graphs.spatial import Extreme, Layout
from vlparse_core.inference.logistic import expit

Pairs = Float[np.ndarray, "subject object"]
Scores = Float[np.ndarray, "box"]
# The fit of the worst pair of boxes. It is higher where people use the word loosely, or of things with no outline.
FLOORS = dict.fromkeys(Layout, 0.03) | {Layout.AMID: 0.3, Layout.WITH: 0.2, Layout.ON: 0.15, Layout.NEAR: 0.05}
SAME, _WITHIN = 0.4, 0.8  # From this IoU, or this share of the smaller box, two boxes hold one thing.


class Geometry:
    """The boxes of one photo, in shares of its longer side. Tables have a row for a subject's box."""

    def __init__(self, boxes: Float[np.ndarray, "box 4"], size: Float[np.ndarray, "width_height"]) -> None:
        self.frame = size / size.max()
        self.left, self.top, self.right, self.bottom = (boxes / size.max()).T.astype(np.float32, "C")
        self.width, self.height = np.maximum(self.right - self.left, 1e-3), np.maximum(self.bottom - self.top, 1e-3)
        self.x, self.y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        self.area = self.width * self.height
        self.log_area = np.log(np.minimum(np.maximum(self.area / self.frame.prod(), 1e-4), 1))
        self.off_centre = np.abs(2 * self.x / self.frame[0] - 1)
        self._fits: dict[Layout, Pairs] = {}

    @cached_property
    def inside(self) -> Pairs:
        """The share of the subject that lies in the object."""
        across, down = self._shared
        return np.minimum(np.maximum(across, 0) * np.maximum(down, 0) / self.area[:, None], 1)

    @cached_property
    def iou(self) -> Pairs:
        shared = self.inside * self.area[:, None]
        return shared / (self.area[:, None] + self.area - shared)

    def fit(self, layout: Layout) -> Pairs:
        """How well each pair has the layout, from 0 to 1. A pair that plainly has it gets about 1."""
        if layout not in self._fits:
            self._fits[layout] = self._fit(layout)
        return self._fits[layout]

    def log_fit(self, layout: Layout) -> Pairs:
        return np.log(FLOORS[layout] + (1 - FLOORS[layout]) * self.fit(layout))

    def distinct(self, scores: Scores, gap: float, most: int, within: float = _WITHIN) -> list[int]:
        """The best boxes that each hold another thing, down to `gap` below the best one's score."""
        left = np.where(scores >= scores.max() - gap, scores, -np.inf)
        found: list[int] = []
        while len(found) < most and np.isfinite(left[best := int(left.argmax())]):
            found.append(best)
            left[self.holds_same(best, within)] = left[best] = -np.inf
        return found

    def holds_same(self, box: int, within: float = _WITHIN) -> np.ndarray:
        """Which boxes hold the same thing as this one, or a part of it, or it among others."""
        across = np.minimum(self.right, self.right[box]) - np.maximum(self.left, self.left[box])
        down = np.minimum(self.bottom, self.bottom[box]) - np.maximum(self.top, self.top[box])
        shared = np.maximum(across, 0) * np.maximum(down, 0)
        either, smaller = self.area + self.area[box] - shared, np.minimum(self.area, self.area[box])
        return (shared >= SAME * either) | (shared >= within * smaller)

    def towards(self, extremes: Sequence[Extreme]) -> Scores:
        """How far each box is towards the extremes. The nearer of two things is the larger, and stands lower."""
        depth = self.bottom + np.sqrt(self.area)
        keys = {
            **{Extreme.LEFT: -self.x, Extreme.RIGHT: self.x, Extreme.TOP: -self.y, Extreme.BOTTOM: self.y},
            **{Extreme.MIDDLE: -self.off_centre, Extreme.FRONT: depth, Extreme.BACK: -depth},
            **{Extreme.LARGEST: self.area, Extreme.SMALLEST: -self.area},
            **{Extreme.TALLEST: self.height, Extreme.SHORTEST: -self.height},
        }
        return np.sum([keys[extreme] for extreme in extremes], 0)

    def on_side(self, extremes: Sequence[Extreme]) -> Scores:
        """How surely each box is in the halves of the photo that the extremes name. Others than sides give 1."""
        across, down = self.x / self.frame[0] - 0.5, self.y / self.frame[1] - 0.5
        offsets = {Extreme.LEFT: -across, Extreme.RIGHT: across, Extreme.TOP: -down, Extreme.BOTTOM: down}
        sides = [expit(15 * offsets[one] + 0.5) for one in extremes if one in offsets]
        return np.min([np.ones_like(across), *sides], 0)

    @cached_property
    def _shared(self) -> tuple[Pairs, Pairs]:
        """The width and the height that two boxes share. Where they share none, it is less than 0 by their gap."""
        across = np.minimum(self.right[:, None], self.right) - np.maximum(self.left[:, None], self.left)
        return across, np.minimum(self.bottom[:, None], self.bottom) - np.maximum(self.top[:, None], self.top)

    @cached_property
    def _gaps(self) -> tuple[Pairs, Pairs]:
        """The room between two boxes, across and down, in sides of a box of their mean size."""
        side = np.sqrt(self.area)
        unit = -2 / (side[:, None] + side)
        across, down = (np.minimum(shared, 0) * unit for shared in self._shared)
        return across, down

    def _near(self, reach: float) -> Pairs:
        return _fading(self._squared_gap / reach**2)

    @cached_property
    def _squared_gap(self) -> Pairs:
        across, down = self._gaps
        return across**2 + down**2

    def _fit(self, layout: Layout) -> Pairs:
        apart = 1 - self.iou**2
        match layout:
            case Layout.WEARS:
                return np.square(self.inside.T**2) * (1 - np.square(self.iou**2 * self.iou))
            case Layout.AROUND:
                return self.fit(Layout.INSIDE).T
            case Layout.INSIDE:
                return self.inside**2 * self.inside * apart
            case Layout.AMID | Layout.WITH:
                return self._near(0.3) * apart
            case Layout.HOLDS:
                return self._near(0.12) * apart
            case Layout.ON:
                is_higher = expit(12 * ((self.bottom - self.bottom[:, None]) / self.height[:, None] + 0.35))
                return self._near(0.25) * is_higher * apart
            case Layout.NEAR:
                return self._near(1.0) * apart
            case Layout.ABOVE:
                order = expit(8 * (self.y - self.y[:, None]) / np.minimum(self.height[:, None], self.height) - 1)
                return order * _fading((self._gaps[0] / 0.25) ** 2)
            case Layout.LEFT:
                order = expit(8 * (self.x - self.x[:, None]) / np.minimum(self.width[:, None], self.width) - 2)
                return order * (0.2 + 0.8 * _fading((self._gaps[1] / 0.25) ** 2))
            case Layout.IN_FRONT:
                is_lower = expit(10 * (self.bottom[:, None] - self.bottom) / self.height + 2)
                return (0.15 * self._near(1.0) + 0.85 * self._near(0.12)) * (0.6 + 0.4 * is_lower) * apart
        return self.fit(
            {Layout.BELOW: Layout.ABOVE, Layout.RIGHT: Layout.LEFT, Layout.BEHIND: Layout.IN_FRONT}[layout]
        ).T


def _fading(distance: Pairs) -> Pairs:
    """exp(-distance), which stops short of the numbers so small that arithmetic on them is slow."""
    return np.exp(-np.minimum(distance, 40))
