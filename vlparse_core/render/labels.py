"""Where the labels of a photo's boxes go: at their boxes, and off each other and every box's edges."""

from collections.abc import Iterator, Sequence
from itertools import product

from vlparse_core.render.svg import Point
from vlparse_core.structure import Box

LABEL_HEIGHT = 19
_CLEARANCE = 3  # An outline's halo reaches 2 from its edge.


def place_labels(
    boxes: Sequence[Box], widths: Sequence[float], frame: Box, taken: Sequence[Box] = (), outlines: Sequence[Box] = ()
) -> list[Box | None]:
    """For each box, a rectangle for its label that is clear of those `taken`, or None if the photo is full.

    It is the handiest one that no edge of the boxes or of further `outlines` runs through, or else the one with the
    fewest. Small boxes choose first, since they have the fewest spots that touch them.
    """
    labels: list[Box | None] = [None] * len(boxes)
    others, drawn = list(taken), list(dict.fromkeys([*boxes, *outlines]))
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].area):
        box, width = boxes[index], widths[index]
        free = _free(_near(box, width, drawn), width, frame, others)
        label = _least_cut(free, drawn) or next(_free(_anywhere(box, width, frame), width, frame, others), None)
        if label:
            labels[index] = label
            others.append(label)
    return labels


def _near(box: Box, width: float, drawn: Sequence[Box]) -> Iterator[Point]:
    """The top left corners of spots by a box: at its corners, along its edges, and then a short way off."""
    x1, y1, x2, y2 = box
    rows, columns = (y1 - LABEL_HEIGHT, y1, y2, y2 - LABEL_HEIGHT), (x1, x2 - width)
    yield from ((x, y) for y, x in product(rows, columns))
    xs = sorted(x for one in drawn for edge in (one.x1, one.x2) for x in (edge + _CLEARANCE, edge - _CLEARANCE - width))
    ys = sorted(
        y for one in drawn for edge in (one.y1, one.y2) for y in (edge + _CLEARANCE, edge - _CLEARANCE - LABEL_HEIGHT)
    )
    xs = [*(x for x in xs if x1 <= x <= x2 - width), *(x for x in xs if x1 - width + 8 < x < x2 - 8)]
    yield from ((x, y) for y, x in product(rows, dict.fromkeys(xs)))
    sides = (*columns, x1 - width, x2)
    yield from product(sides, (y1, *(y for y in ys if y1 - 8 < y < y2 - 8)))
    reach = 2 * LABEL_HEIGHT
    off = [y for y in ys if y1 - LABEL_HEIGHT - reach < y < y2 + reach]
    off.sort(key=lambda y: min(abs(y - row) for row in rows))
    yield from ((x, y) for y, x in product(off, dict.fromkeys((*sides, *xs))))


def _anywhere(box: Box, width: float, frame: Box) -> Iterator[Point]:
    rows = sorted(range(int(frame.y1) + 1, int(frame.y2), LABEL_HEIGHT // 2), key=lambda y: abs(y - box.y1))
    for columns in ((box.x1, box.x2 - width), (frame.x1, frame.x2)):
        yield from ((x, y) for y, x in product(rows, columns))


def _free(corners: Iterator[Point], width: float, frame: Box, others: Sequence[Box]) -> Iterator[Box]:
    """The labels at these corners, moved sideways into the frame, that lie within it and touch none of the others."""
    for left, top in corners:
        left, bottom = max(min(left, frame.x2 - width), frame.x1), top + LABEL_HEIGHT
        right = left + width
        touches = (left - 2 < x2 and x1 < right + 2 and top - 1 < y2 and y1 < bottom + 1 for x1, y1, x2, y2 in others)
        if frame.y1 <= top and bottom <= frame.y2 and not any(touches):
            yield Box(left, top, right, bottom)


def _least_cut(labels: Iterator[Box], drawn: Sequence[Box]) -> Box | None:
    """The first of the labels that the fewest outlines run through. One may run along its border."""
    best, fewest = None, len(drawn) + 1
    for label in labels:
        left, top, right, bottom = label.x1 + 0.5, label.y1 + 0.5, label.x2 - 0.5, label.y2 - 0.5
        cuts = sum(
            left < x1 or x2 < right or top < y1 or y2 < bottom
            for x1, y1, x2, y2 in drawn
            if left < x2 and x1 < right and top < y2 and y1 < bottom
        )
        if not cuts:
            return label
        if cuts < fewest:
            best, fewest = label, cuts
    return best
