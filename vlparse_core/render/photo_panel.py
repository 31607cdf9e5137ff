"""The photo with its boxes."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2

from vlparse_core.formats.photo import Pixels, resized
from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.structure import Box, NodeType

_LABEL_HEIGHT, _LABEL_SIZE, _LONGEST_LABEL = 19, 12.5, 30
_COLOUR = svg.COLOURS[NodeType.OBJECT]


@dataclass(frozen=True)
class PhotoPanel:
    drawing: str
    boxes: dict[Box, Box]  # From the photo's pixels to the picture.


def fitted(pixels: Pixels, width: float, height: float) -> tuple[float, float]:
    scale = min(width / pixels.shape[1], height / pixels.shape[0])
    return scale * pixels.shape[1], scale * pixels.shape[0]


def draw_photo(pixels: Pixels, marks: Marks, frame: Box) -> PhotoPanel:
    scale = frame.width / pixels.shape[1]

    def placed(box: Box) -> Box:
        x1, x2 = (min(max(frame.x1 + scale * x, frame.x1), frame.x2) for x in (box.x1, box.x2))
        y1, y2 = (min(max(frame.y1 + scale * y, frame.y1), frame.y2) for y in (box.y1, box.y2))
        return Box(x1, y1, x2, y2)

    # Large boxes lie under small ones, so that every box can be pointed at.
    boxes = {box: placed(box) for box in sorted(marks.objects_at, key=lambda box: -box.area)}
    names = {box: ", ".join(dict.fromkeys(node.label for node in marks.objects_at[box])) for box in boxes}
    shown = [svg.shortened(name, _LONGEST_LABEL) for name in names.values()]
    spots = place_labels(list(boxes.values()), [svg.text_width(name, _LABEL_SIZE) + 10 for name in shown], frame)

    image = svg.element(
        "image", href=_jpeg(pixels, frame), x=frame.x1, y=frame.y1, width=frame.width, height=frame.height
    )
    outlines = [
        marks.mark(
            marks.box(box),
            f"{names[box]} · box {', '.join(f'{edge:.0f}' for edge in box)}",
            svg.rectangle(place, class_="halo", fill="#fff", fill_opacity=0, stroke="#fff", stroke_width=4),
            svg.rectangle(place, class_="stroke", fill="none", stroke=_COLOUR, stroke_width=2),
        )
        for box, place in boxes.items()
    ]
    labels = [
        marks.mark(marks.box(box), names[box], svg.label(name, spot, _LABEL_SIZE, _COLOUR, radius=2))
        for box, name, spot in zip(boxes, shown, spots, strict=True)
        if spot
    ]
    return PhotoPanel("".join([image, *outlines, *labels]), boxes)


def place_labels(boxes: Sequence[Box], widths: Sequence[float], frame: Box) -> list[Box | None]:
    """For each box, the free spot nearest its top left corner; None where the photo has no room left.

    Small boxes choose first, since they have the fewest spots that touch them.
    """
    spots: dict[int, Box] = {}
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].area):
        box, width = boxes[index], widths[index]
        beside = product((box.y1 - _LABEL_HEIGHT, box.y1, box.y2, box.y2 - _LABEL_HEIGHT), (box.x1, box.x2 - width))
        rows = sorted(range(int(frame.y1) + 1, int(frame.y2), _LABEL_HEIGHT // 2), key=lambda y: abs(y - box.y1))
        for y, x in [*beside, *product(rows, (box.x1, box.x2 - width, frame.x1, frame.x2))]:
            x = max(min(x, frame.x2 - width), frame.x1)
            spot = Box(x, y, x + width, y + _LABEL_HEIGHT)
            padded = Box(spot.x1 - 2, spot.y1 - 1, spot.x2 + 2, spot.y2 + 1)
            if frame.y1 <= spot.y1 and spot.y2 <= frame.y2 and not any(map(padded.overlap, spots.values())):
                spots[index] = spot
                break
    return [spots.get(index) for index in range(len(boxes))]


def _jpeg(pixels: Pixels, frame: Box) -> str:
    """At most twice the frame's size, which is sharp on a dense screen."""
    if pixels.shape[1] > 2 * frame.width:
        pixels = resized(pixels, max(round(2 * frame.width), 1), max(round(2 * frame.height), 1))
    _, data = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])
    return "data:image/jpeg;base64," + base64.b64encode(data.tobytes()).decode()
