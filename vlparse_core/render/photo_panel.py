"""The photo with its boxes."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import NamedTuple

import cv2

from vlparse_core.formats.photo import resized
from vlparse_core.render import svg
from vlparse_core.render.labels import place_labels
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import CompressedPhoto, DrawablePhoto, ReducedPhoto
from vlparse_core.structure import Box, NodeType
from vlparse_core.structure.box import union

MAX_CACHED_SIZES = 4  # Of one photo's JPEGs. Each caption may leave the photo a frame of another width.
_LABEL_SIZE, _LONGEST_LABEL = 12.5, 30
_COLOUR = svg.COLOURS[NodeType.OBJECT]


@dataclass(frozen=True)
class PhotoPanel:
    """The drawn photo, with the rectangles of its labels and of each object's box, or of one member of a plural."""

    drawing: str
    boxes: dict[Box, Box]
    labels: Sequence[Box]


class _LabelledBox(NamedTuple):
    name: str
    box: Box
    label: str
    colour: str
    ink: str
    members: Sequence[Box]  # What is drawn of it. The first has the label.
    is_judged: bool = False


def fitted_size(pixels: DrawablePhoto, width: float, height: float) -> tuple[float, float]:
    """The largest width and height, within these, that keep the photo's proportions."""
    scale = min(width / pixels.shape[1], height / pixels.shape[0])
    return scale * pixels.shape[1], scale * pixels.shape[0]


def box_in_frame(box: Box, pixels: DrawablePhoto, frame: Box) -> Box:
    """The rectangle in the picture of a box in the photo's pixels, cut to the frame."""
    scale = frame.width / pixels.shape[1]
    x1, x2 = (min(max(frame.x1 + scale * x, frame.x1), frame.x2) for x in (box.x1, box.x2))
    y1, y2 = (min(max(frame.y1 + scale * y, frame.y1), frame.y2) for y in (box.y1, box.y2))
    return Box(x1, y1, x2, y2)


def image(pixels: DrawablePhoto, frame: Box) -> str:
    """The photo as an SVG element that fills the frame."""
    href = jpeg_url(pixels, frame)
    return svg.element("image", href=href, x=frame.x1, y=frame.y1, width=frame.width, height=frame.height)


def outline(rectangle: Box, colour: str) -> str:
    """A box's outline, dashed if it is a missed one. A halo keeps it visible on any colour."""
    halo, dashes = (svg.DARK, "7 4") if colour == svg.MISSED_ON_PHOTO else ("#fff", None)
    under = svg.rectangle(rectangle, class_="halo", fill="#fff", fill_opacity=0, stroke=halo, stroke_width=4)
    return under + svg.rectangle(
        rectangle, class_="stroke", fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes
    )


def _around(rectangle: Box, colour: str) -> str:
    """The thin, dotted outline of the box around a plural's members, which is what the gold judges."""
    halo = svg.rectangle(rectangle, fill="none", stroke="#fff", stroke_width=2.5, stroke_opacity=0.8)
    dots = svg.rectangle(rectangle, class_="around", fill="none", stroke=colour, stroke_width=2, stroke_dasharray="2 3")
    return halo + dots


def draw_photo(pixels: DrawablePhoto, marks: Marks, frame: Box) -> PhotoPanel:
    """The photo in its frame, with its objects' and any missed boxes, their labels, and each word's candidates."""
    # Large boxes lie under small ones, so that every box can be pointed at.
    shown = sorted(_labelled_boxes(marks), key=lambda one: -max(member.area for member in one.members))
    rectangles = [box_in_frame(one.members[0], pixels, frame) for one in shown]

    def outlined(members: Sequence[Box], colour: str) -> str:
        return "".join(outline(box_in_frame(member, pixels, frame), colour) for member in members)

    texts = [svg.shortened(one.label, _LONGEST_LABEL) for one in shown]
    widths = [svg.text_width(text, _LABEL_SIZE) + 10 for text in texts]
    drawn = [box_in_frame(box, pixels, frame) for one in shown for box in (*one.members, *[one.box] * one.is_judged)]
    label_boxes = place_labels(rectangles, widths, frame, outlines=drawn)
    outlines, labels = [], []
    for one, text, label_box, rectangle in zip(shown, texts, label_boxes, rectangles, strict=True):
        edges = ", ".join(f"{edge:.0f}" for edge in one.box)
        description, drawing = f"{one.label} · box {edges}", outlined(one.members, one.colour)
        if one.box not in one.members:
            description = f"{one.label} · {len(one.members)} found, within {edges}"
            drawing = _around(box_in_frame(one.box, pixels, frame), one.colour) * one.is_judged + drawing
        outlines.append(marks.mark(one.name, description, drawing))
        if label_box:
            labels.append(marks.mark(one.name, one.label, _label(text, label_box, rectangle, one.colour, one.ink)))
    taken = list(filter(None, label_boxes))
    ranks = (_draw_candidates(token, pixels, marks, frame, taken) for token in marks.words)
    boxes = {box: box_in_frame(marks.members(box)[0], pixels, frame) for box in marks.objects_at}
    own = {one.box for one in shown}
    behind = {node.box: node.label for node in marks.nodes if node in marks.background and node.box not in own}
    faint = (
        marks.mark(
            marks.box(box), f"{label} · from another sentence", outlined(marks.members(box), _COLOUR), is_faint=True
        )
        for box, label in behind.items()
        if box
    )
    return PhotoPanel("".join([image(pixels, frame), *faint, *outlines, *ranks, *labels]), boxes, taken)


def numbered_boxes(
    boxes: Sequence[tuple[Box, str]], pixels: DrawablePhoto, frame: Box, taken: Sequence[Box] = ()
) -> str:
    """White boxes over the photo, each with its text. The texts keep clear of the rectangles in `taken`."""
    rectangles = [box_in_frame(box, pixels, frame) for box, _ in boxes]
    label_boxes = place_labels(rectangles, [svg.text_width(text, _LABEL_SIZE) + 10 for _, text in boxes], frame, taken)
    strokes = [
        svg.rectangle(rectangle, fill="none", stroke=colour, stroke_width=width)
        for rectangle in rectangles
        for colour, width in ((svg.DARK, 3.5), ("#fff", 1.8))
    ]
    labels = [
        _label(text, label_box, rectangle, "#fff", svg.DARK)
        for (_, text), label_box, rectangle in zip(boxes, label_boxes, rectangles, strict=True)
        if label_box
    ]
    return "".join([*strokes, *labels])


def _label(text: str, label_box: Box, rectangle: Box, colour: str, ink: str) -> str:
    """A box's label, with a line to the box unless the two touch."""
    label = svg.label(text, label_box, _LABEL_SIZE, colour, 2, ink)
    if Box(label_box.x1 - 2, label_box.y1 - 2, label_box.x2 + 2, label_box.y2 + 2).overlap(rectangle):
        return label
    x, y = svg.centre(label_box)
    nearest = min(max(x, rectangle.x1), rectangle.x2), min(max(y, rectangle.y1), rectangle.y2)
    return svg.path("M", (x, y), "L", nearest, stroke=colour, stroke_width=1.5) + label


def _labelled_boxes(marks: Marks) -> Iterator[_LabelledBox]:
    """The boxes of the objects in the foreground, those of the spans, and then the missed ones.

    A box that objects share is wrong only if it is wrong for them all.
    """
    overlay, fore = marks.overlay, set(marks.nodes) - marks.background
    for box, objects in marks.objects_at.items():
        if nodes := [node for node in objects if node in fore]:
            names = dict.fromkeys("× " * overlay.is_wrong(node.head) + node.label for node in nodes)
            is_wrong = all(overlay.is_wrong(node.head) for node in nodes)
            colour, is_judged = svg.WRONG if is_wrong else _COLOUR, any(node.head in overlay.grounded for node in nodes)
            yield _LabelledBox(marks.box(box), box, ", ".join(names), colour, "#fff", marks.members(box), is_judged)
    for box, spans in marks.phrases_at.items():
        drawn = (span for span in spans if span.first in marks.words)
        phrases = (filterfalse(marks.parse.is_punctuation, span.tokens) for span in drawn)
        if names := dict.fromkeys(" ".join(marks.parse.tokens[token - 1] for token in own) for own in phrases):
            yield _LabelledBox(marks.box(box), box, ", ".join(names), _COLOUR, "#fff", [box])
    for box, tokens in overlay.missed_boxes.items():
        if names := dict.fromkeys(marks.parse.tokens[token - 1].lower() for token in tokens if token in marks.words):
            label = f"gold: {', '.join(names)}"
            yield _LabelledBox(marks.missed_box(box), box, label, svg.MISSED_ON_PHOTO, svg.DARK, [box])


def _draw_candidates(token: int, pixels: DrawablePhoto, marks: Marks, frame: Box, taken: Sequence[Box]) -> str:
    """The token's candidate boxes, each with its rank and score.

    They are hidden but for the view's word, until the page's script shows them.
    """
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
    display = None if token == marks.view.token else "none"
    return svg.element("g", drawing, class_="ranks", data_of=f"word-{token}", display=display)


def jpeg_url(pixels: DrawablePhoto, frame: Box) -> str:
    """The photo as a data URL, at most twice the frame's size, which is sharp on a dense screen."""
    if isinstance(pixels, ReducedPhoto | CompressedPhoto):
        if (url := pixels.encoded.get(size := (frame.width, frame.height))) is None:
            if len(pixels.encoded) >= MAX_CACHED_SIZES:
                pixels.encoded.clear()
            url = pixels.encoded[size] = jpeg_url(pixels.pixels, frame)
        return url
    if pixels.shape[1] > 2 * frame.width:
        pixels = resized(pixels, max(round(2 * frame.width), 1), max(round(2 * frame.height), 1))
    _, data = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])
    return "data:image/jpeg;base64," + base64.b64encode(data.tobytes()).decode()
