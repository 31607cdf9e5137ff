"""Small pictures of a photo with a few boxes."""

from collections.abc import Collection, Mapping, Sequence

from vlparse_core.evaluation.alignments import targets
from vlparse_core.graphs.denials import unasserted
from vlparse_core.render import svg
from vlparse_core.render.partners import Marks, Overlay
from vlparse_core.render.photo_cache import CompressedPhoto, DrawablePhoto, ReducedPhoto
from vlparse_core.render.photo_panel import box_in_frame, draw_photo, fitted_size, image, numbered_boxes, outline
from vlparse_core.structure import Box, JointParse, NodeType


def thumbnail(pixels: DrawablePhoto, parse: JointParse, gold: JointParse | None, tokens: Collection[int]) -> str:
    """A small SVG of the photo with the boxes of these tokens and, where they are wrong, the gold's.

    An object that only a denial brings in has no box, unless that box is the mistake to be shown.
    """
    overlay, absent = Overlay.of(parse, gold), unasserted(parse)
    hidden = {node.box for node in parse.scene_graph if node.id in absent}
    hidden -= {node.box for node in parse.scene_graph if node.id not in absent}
    boxes: dict[Box, str] = {}
    for token in tokens:
        is_wrong = overlay.is_wrong(token)
        colour = svg.WRONG if is_wrong else svg.COLOURS[NodeType.OBJECT]
        boxes |= {box: colour for box in targets(parse.alignment(token)) if is_wrong or box not in hidden}
        boxes |= dict.fromkeys(targets(gold.alignment(token)), svg.MISSED_ON_PHOTO) if gold and is_wrong else {}
    return with_boxes(pixels, boxes, 230, 150)


def with_boxes(pixels: DrawablePhoto, boxes: Mapping[Box, str], width: int, height: int) -> str:
    """An SVG of the photo that fits this size, with each box outlined in its colour."""
    frame = Box(0, 0, *fitted_size(pixels, width, height))
    outlines = (outline(box_in_frame(box, pixels, frame), colour) for box, colour in boxes.items())
    return svg.Picture("".join([image(pixels, frame), *outlines]), frame.width, frame.height, "The photo").svg()


def spotlight(pixels: DrawablePhoto, boxes: Collection[Box], colour: str) -> str:
    """A small SVG of the photo, dimmed everywhere but in the boxes."""
    own = pixels.pixels if isinstance(pixels, ReducedPhoto | CompressedPhoto) else pixels
    lit, scale = own // 5 * 2, own.shape[1] / pixels.shape[1]
    for box in boxes:
        x1, y1, x2, y2 = (max(round(scale * edge), 0) for edge in box)
        lit[y1:y2, x1:x2] = own[y1:y2, x1:x2]
    return with_boxes(ReducedPhoto(lit, pixels.shape), dict.fromkeys(boxes, colour), 250, 190)


def photo_alone(marks: Marks, pixels: DrawablePhoto) -> str:
    """An SVG of the linked view's photo panel by itself."""
    frame = Box(0, 0, *fitted_size(pixels, 380, 330))
    return svg.Picture(draw_photo(pixels, marks, frame).drawing, frame.width, frame.height, "The photo").svg()


def regions_picture(pixels: DrawablePhoto, boxes: Sequence[Box]) -> str:
    """An SVG of the photo with these boxes, numbered from 1."""
    frame = Box(0, 0, *fitted_size(pixels, 480, 420))
    numbered = numbered_boxes([(box, str(number)) for number, box in enumerate(boxes, 1)], pixels, frame)
    return svg.Picture(image(pixels, frame) + numbered, frame.width, frame.height, "The numbered regions").svg()
