"""The linked view: tree, photo, scene graph and the links between them, as one SVG or a sentence at a time."""

from collections.abc import Sequence
from dataclasses import replace

from vlparse_core.graphs.implied import with_implied_graph
from vlparse_core.render import svg
from vlparse_core.render.drawn_parse import DrawnParse as DrawnParse
from vlparse_core.render.layouts import WIDTH, lay_out, lay_out_upright
from vlparse_core.render.paragraph import lay_out_paragraph, lay_out_paragraph_upright, paragraph_slides, sentences_of
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto, keeping_jpegs
from vlparse_core.render.slides import Slides
from vlparse_core.render.view import View
from vlparse_core.structure import JointParse

_BESIDE_WIDTH, _BESIDE_HEIGHT = 520, 590  # Half of a laptop's page, and the height that the photo and the words share.


def linked_view(parse: JointParse, pixels: DrawablePhoto | None, view: View | None = None) -> str:
    """The linked view of a parse, as an SVG document. Without pixels, it has the tree and the scene graph alone."""
    return sheet(marks_of(parse, view), pixels).svg()


def marks_of(parse: JointParse, view: View | None, side: str = "") -> Marks:
    """The marks of what the view shows of the parse, whose scene graph is implied by its alignments if it has none."""
    if view and view.gold and not parse.scene_graph:  # An implied graph's tuples are not scored.
        view = replace(view, gold=replace(view.gold, scene_graph=()))
    return Marks(with_implied_graph(parse), view, side)


def sheet(marks: Marks, pixels: DrawablePhoto | None, width: float = WIDTH, is_upright: bool = False) -> svg.Picture:
    """The linked view with all its sentences in one picture. An upright one has a word a line."""
    if len(sentences := sentences_of(marks.parse, marks.view.gold)) > 1:
        return (lay_out_paragraph_upright if is_upright else lay_out_paragraph)(marks, sentences, pixels, width)
    return (lay_out_upright if is_upright else lay_out)(marks, pixels, width)


def slides(marks: Marks, pixels: DrawablePhoto | None) -> Slides:
    """The linked view for a browser, which shows a sentence at a time."""
    if len(sentences := sentences_of(marks.parse, marks.view.gold)) > 1:
        return paragraph_slides(marks, sentences, pixels)
    return Slides([lay_out(marks, pixels, WIDTH)], marks)


def side_by_side(captions: Sequence[Marks], pixels: DrawablePhoto | None) -> list[svg.Picture]:
    """An upright picture of each of two captions of one photo. They have one size, so a page scales them alike."""
    words = max(len(marks.words) for marks in captions)
    tallest = min(max(_BESIDE_HEIGHT - 25 * words, 230), 340)
    pixels = None if pixels is None else keeping_jpegs(pixels)
    pictures = [lay_out_upright(marks, pixels, _BESIDE_WIDTH, tallest) for marks in captions]
    width, height = max(one.width for one in pictures), max(one.height for one in pictures)
    headroom = max(one.headroom for one in pictures)
    return [replace(one, width=width, height=height, headroom=headroom) for one in pictures]
