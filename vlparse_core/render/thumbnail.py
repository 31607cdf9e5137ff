"""Small pictures of a photo with a few boxes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from vlparse_core.evaluation.alignments import targets
from vlparse_core.render import svg
from vlparse_core.render.partners import ABSENT, Marks
from vlparse_core.render.photo_cache import CompressedPhoto, DrawablePhoto, ReducedPhoto
from vlparse_core.render.photo_panel import box_in_frame, draw_photo, fitted_size, image, numbered_boxes, outline
from vlparse_core.render.view import View
from vlparse_core.structure import Box, JointParse, NodeType


def thumbnail(pixels: DrawablePhoto, parse: JointParse, gold: JointParse | None, tokens: Collection[int]) -> str:
    """A small SVG of the photo with the boxes of these tokens and, where they are wrong, the gold's.

    A plural shows its members, and an object that is denied or not in the photo has no box. But a box that is the
    mistake to be shown is drawn as it was judged. A parse with brackets shows the boxes of the phrases among the
    tokens, or of them all if there are no tokens.
    """
    marks = Marks(replace(parse, brackets=None), View(gold=gold and replace(gold, brackets=None, scene_graph=())))
    hidden = {node.box for node in parse.scene_graph if node.box not in marks.objects_at}
    boxes: dict[Box, str] = {}
    absent: dict[str, None] = {}
    tokens = [token for token in tokens if token]  # A node that has no words has the head 0.
    for phrase in (parse.boxed_phrases or ()) if parse.brackets is not None else ():
        if not tokens or set(phrase.tokens) <= set(tokens):
            boxes |= dict.fromkeys(phrase.boxes, svg.COLOURS[NodeType.OBJECT])
    for token in tokens:
        is_wrong = marks.overlay.is_wrong(token)
        own = targets(parse.alignment(token))
        if gold and is_wrong:
            boxes |= dict.fromkeys(own, svg.WRONG) | dict.fromkeys(targets(gold.alignment(token)), svg.MISSED_ON_PHOTO)
            continue
        objects = [one for node in marks.nodes_of(token) for one in marks.arguments(node) or [node]]
        absent |= {node.label: None for node in objects if marks.is_absent(node)}
        if objects and not any(node.box for node in objects) and hidden.union(marks.objects_at).issuperset(own):
            continue  # Its box may be another object's too.
        shown = (marks.members(box) if box in marks.objects_at else [box] for box in own if box not in hidden)
        boxes |= {member: svg.COLOURS[NodeType.OBJECT] for members in shown for member in members}
    return with_boxes(pixels, boxes, 230, 150, f"{ABSENT}: {', '.join(absent)}" if absent else "")


def with_boxes(pixels: DrawablePhoto, boxes: Mapping[Box, str], width: int, height: int, note: str = "") -> str:
    """An SVG of the photo that fits this size, with each box outlined in its colour and any note along its foot."""
    frame = Box(0, 0, *fitted_size(pixels, width, height))
    layers = [
        image(pixels, frame),
        *(outline(box_in_frame(box, pixels, frame), colour) for box, colour in boxes.items()),
    ]
    own_width = frame.width
    if note:
        note = svg.shortened(note, width // 6)
        own_width = max(frame.width, svg.text_width(note, 12) + 10)
        foot = svg.label(note, Box(0, frame.height - 19, own_width, frame.height), 12, svg.DARK, 0)
        layers = [svg.moved("".join(layers), (own_width - frame.width) / 2, 0), foot]
    return svg.Picture("".join(layers), own_width, frame.height, "The photo").svg()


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
