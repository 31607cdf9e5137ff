"""The photo with its boxes."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import cv2

from vlparse_core.formats.photo import resized
from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.render.reduced import Compressed, Drawable, Reduced
from vlparse_core.structure import Box, NodeType
from vlparse_core.structure.box import union

MOST_SIZES = 4  # At which one photo's JPEGs are kept. Each caption may leave it a frame of another width.
_LABEL_HEIGHT, _LABEL_SIZE, _LONGEST_LABEL = 19, 12.5, 30
_COLOUR = svg.COLOURS[NodeType.OBJECT]


@dataclass(frozen=True)
class PhotoPanel:
    drawing: str
    boxes: dict[Box, Box]  # From the photo's pixels to the picture.


class _Labelled(NamedTuple):
    name: str
    box: Box
    label: str
    colour: str
    ink: str


def fitted(pixels: Drawable, width: float, height: float) -> tuple[float, float]:
    scale = min(width / pixels.shape[1], height / pixels.shape[0])
    return scale * pixels.shape[1], scale * pixels.shape[0]


def placed(box: Box, pixels: Drawable, frame: Box) -> Box:
    """From the photo's pixels to the picture, cut to the frame."""
    scale = frame.width / pixels.shape[1]
    x1, x2 = (min(max(frame.x1 + scale * x, frame.x1), frame.x2) for x in (box.x1, box.x2))
    y1, y2 = (min(max(frame.y1 + scale * y, frame.y1), frame.y2) for y in (box.y1, box.y2))
    return Box(x1, y1, x2, y2)


def image(pixels: Drawable, frame: Box) -> str:
    href = jpeg_url(pixels, frame)
    return svg.element("image", href=href, x=frame.x1, y=frame.y1, width=frame.width, height=frame.height)


def outline(place: Box, colour: str) -> str:
    """A missed box is dashed. The halo keeps a box visible on any colour."""
    halo, dashes = (svg.DARK, "7 4") if colour == svg.MISSED_ON_PHOTO else ("#fff", None)
    under = svg.rectangle(place, class_="halo", fill="#fff", fill_opacity=0, stroke=halo, stroke_width=4)
    return under + svg.rectangle(
        place, class_="stroke", fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes
    )


def draw_photo(pixels: Drawable, marks: Marks, frame: Box) -> PhotoPanel:
    # Large boxes lie under small ones, so that every box can be pointed at.
    shown = sorted(_labelled_boxes(marks), key=lambda one: -one.box.area)
    places = [placed(one.box, pixels, frame) for one in shown]
    texts = [svg.shortened(one.label, _LONGEST_LABEL) for one in shown]
    spots = place_labels(places, [svg.text_width(text, _LABEL_SIZE) + 10 for text in texts], frame)
    outlines = [
        marks.mark(
            one.name, f"{one.label} · box {', '.join(f'{edge:.0f}' for edge in one.box)}", outline(place, one.colour)
        )
        for one, place in zip(shown, places, strict=True)
    ]
    labels = [
        marks.mark(
            one.name,
            one.label,
            _leader(spot, place, one.colour),
            svg.label(text, spot, _LABEL_SIZE, one.colour, 2, one.ink),
        )
        for one, text, spot, place in zip(shown, texts, spots, places, strict=True)
        if spot
    ]
    taken = list(filter(None, spots))
    ranks = (_candidates(token, pixels, marks, frame, taken) for token in range(1, len(marks.parse.tokens) + 1))
    boxes = {box: placed(box, pixels, frame) for box in marks.objects_at}
    return PhotoPanel("".join([image(pixels, frame), *outlines, *labels, *ranks]), boxes)


def numbered_boxes(boxes: Sequence[tuple[Box, str]], pixels: Drawable, frame: Box, taken: Sequence[Box] = ()) -> str:
    """In white, each with its text."""
    places = [placed(box, pixels, frame) for box, _ in boxes]
    spots = place_labels(places, [svg.text_width(text, _LABEL_SIZE) + 10 for _, text in boxes], frame, taken)
    strokes = [
        svg.rectangle(place, fill="none", stroke=colour, stroke_width=width)
        for place in places
        for colour, width in ((svg.DARK, 3.5), ("#fff", 1.8))
    ]
    labels = [
        _leader(spot, place, "#fff") + svg.label(text, spot, _LABEL_SIZE, "#fff", 2, svg.DARK)
        for (_, text), spot, place in zip(boxes, spots, places, strict=True)
        if spot
    ]
    return "".join([*strokes, *labels])


def _leader(spot: Box, place: Box, colour: str) -> str:
    """A line from a label that does not touch its box."""
    if Box(spot.x1 - 2, spot.y1 - 2, spot.x2 + 2, spot.y2 + 2).overlap(place):
        return ""
    x, y = svg.centre(spot)
    nearest = min(max(x, place.x1), place.x2), min(max(y, place.y1), place.y2)
    return svg.path("M", (x, y), "L", nearest, stroke=colour, stroke_width=1.5)


def _labelled_boxes(marks: Marks) -> Iterator[_Labelled]:
    """A box that objects share is wrong only if it is wrong for them all."""
    overlay = marks.overlay
    for box, nodes in marks.objects_at.items():
        names = dict.fromkeys("× " * overlay.is_wrong(node.head) + node.label for node in nodes)
        is_wrong = all(overlay.is_wrong(node.head) for node in nodes)
        yield _Labelled(marks.box(box), box, ", ".join(names), svg.WRONG if is_wrong else _COLOUR, "#fff")
    for box, tokens in overlay.missed_boxes.items():
        names = dict.fromkeys(marks.parse.tokens[token - 1].lower() for token in tokens)
        yield _Labelled(marks.missed_box(box), box, f"gold: {', '.join(names)}", svg.MISSED_ON_PHOTO, svg.DARK)


def _candidates(token: int, pixels: Drawable, marks: Marks, frame: Box, taken: Sequence[Box]) -> str:
    """Each with its rank and score. They are hidden but for the view's word, until the page's script shows them."""
    boxes: dict[Box, list[str]] = defaultdict(list)
    for rank, one in enumerate(marks.parse.candidates_of(token)[: marks.view.candidates], 1):
        if one.type == NodeType.RELATIONSHIP:
            for box, role in zip(one.boxes, "so", strict=False):
                boxes[box].append(f"{rank}{role}")
        elif one.boxes:
            boxes[union(one.boxes)].append(str(rank) + ("" if one.score is None else f": {one.score:.2f}"))
    if not boxes:
        return ""
    drawing = numbered_boxes([(box, " ".join(texts)) for box, texts in boxes.items()], pixels, frame, taken)
    display = None if token == marks.view.word else "none"
    return svg.element("g", drawing, class_="ranks", data_of=f"word-{token}", display=display)


def place_labels(
    boxes: Sequence[Box], widths: Sequence[float], frame: Box, taken: Sequence[Box] = ()
) -> list[Box | None]:
    """For each box, the free spot nearest its top left corner; None where the photo has no room left.

    Small boxes choose first, since they have the fewest spots that touch them.
    """
    spots: dict[int, Box] = {}
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].area):
        box, width = boxes[index], widths[index]
        beside = product((box.y1 - _LABEL_HEIGHT, box.y1, box.y2, box.y2 - _LABEL_HEIGHT), (box.x1, box.x2 - width))
        rows = sorted(range(int(frame.y1) + 1, int(frame.y2), _LABEL_HEIGHT // 2), key=lambda y: abs(y - box.y1))
        for y, x in [*beside, *product(rows, (box.x1, box.x2 - width)), *product(rows, (frame.x1, frame.x2))]:
            x = max(min(x, frame.x2 - width), frame.x1)
            spot = Box(x, y, x + width, y + _LABEL_HEIGHT)
            padded = Box(spot.x1 - 2, spot.y1 - 1, spot.x2 + 2, spot.y2 + 1)
            if frame.y1 <= spot.y1 and spot.y2 <= frame.y2 and not any(map(padded.overlap, [*taken, *spots.values()])):
                spots[index] = spot
                break
    return [spots.get(index) for index in range(len(boxes))]


def jpeg_url(pixels: Drawable, frame: Box) -> str:
    """The photo as a data URL, at most twice the frame's size, which is sharp on a dense screen."""
    if isinstance(pixels, Reduced | Compressed):
        if (url := pixels.encoded.get(size := (frame.width, frame.height))) is None:
            if len(pixels.encoded) >= MOST_SIZES:
                pixels.encoded.clear()
            url = pixels.encoded[size] = jpeg_url(pixels.pixels, frame)
        return url
    if pixels.shape[1] > 2 * frame.width:
        pixels = resized(pixels, max(round(2 * frame.width), 1), max(round(2 * frame.height), 1))
    _, data = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])
    return "data:image/jpeg;base64," + base64.b64encode(data.tobytes()).decode()
