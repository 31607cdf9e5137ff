"""A parse as a file for a paper, a slide or a web page."""

from enum import StrEnum

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.agreement import AGREEMENT_NOTE
from vlparse_core.render import svg
from vlparse_core.render.graph_export import graph_dot
from vlparse_core.render.latex import forests, trees_tikz
from vlparse_core.render.linked_view import marks_of, sheet, slides
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.render.view import Panel, View
from vlparse_core.structure import JointParse

PDF_WIDTHS = {"column": 219.0, "page": 455.0}  # 7.7 cm and 16 cm, as in the ACL's style.
_POINTS_PER_UNIT = 0.55  # The scale at which words come out at 7.7 pt or more, and tags at 6.


class FigureFormat(StrEnum):
    """A file format in which a picture can be exported."""

    SVG = "svg"
    PNG = "png"
    PDF = "pdf"
    HTML = "html"
    TIKZ = "tikz"
    FOREST = "forest"
    DOT = "dot"

    @property
    def is_latex(self) -> bool:
        return self in (FigureFormat.TIKZ, FigureFormat.FOREST)

    @property
    def has_panels(self) -> bool:
        """Whether the format holds the linked view, and not the tree or the graph alone."""
        return not self.is_latex and self != FigureFormat.DOT

    @property
    def suffix(self) -> str:
        return ".tex" if self.is_latex else f".{self}"


def figure(
    parse: JointParse, pixels: DrawablePhoto | None, view: View, kind: FigureFormat, width: str = "column"
) -> bytes:
    """The bytes of a file that shows the parse. `width` is a PDF's, as a key of `PDF_WIDTHS`.

    The TikZ of a parse with brackets and no tree is its forest.
    """
    marks = marks_of(parse, view)
    if problem := nothing_to_draw(marks, pixels is not None, kind):
        raise VlparseError(problem)
    if kind.is_latex:
        note = f"% {AGREEMENT_NOTE}\n" if view.gold and view.is_agreement else ""
        is_forest = kind == FigureFormat.FOREST or (parse.brackets is not None and not parse.has_tree)
        marks = Marks(parse, View(gold=view.gold, implies_spans=is_forest))
        return (note + (forests if is_forest else trees_tikz)(marks)).encode()
    if kind == FigureFormat.DOT:
        return graph_dot(marks).encode()
    if kind == FigureFormat.HTML:
        return slides(marks, pixels).html().encode()
    if kind != FigureFormat.PDF:
        return picture_file(sheet(marks, pixels), kind)
    room = PDF_WIDTHS[width] / _POINTS_PER_UNIT - 2 * svg.MARGIN
    picture = sheet(marks, pixels, room)
    if picture.width > room + 1 or (Panel.PHOTO in view.panels and len(view.panels) == 1):
        picture = sheet(marks, pixels, room, is_upright=True)
    return picture_file(picture, kind, PDF_WIDTHS[width])


def nothing_to_draw(marks: Marks, has_photo: bool, kind: FigureFormat = FigureFormat.SVG) -> str:
    """A message if a file of this format would have nothing to show, and otherwise ""."""
    if kind == FigureFormat.FOREST and marks.parse.brackets is None and not marks.parse.has_tree:
        return "It has neither brackets nor a tree. Choose another format."
    if not kind.has_panels:
        return ""
    has = {Panel.TREE: True, Panel.PHOTO: has_photo, Panel.GRAPH: bool(marks.parse.scene_graph)}
    return "" if any(has[panel] for panel in marks.view.panels) else "The chosen panels are empty. Choose another."


def picture_file(picture: svg.Picture, kind: FigureFormat, points: float | None = None) -> bytes:
    """The picture's bytes as SVG, PNG or PDF. A PDF is `points` wide."""
    if kind == FigureFormat.SVG:
        return picture.svg().encode()
    import vl_convert

    if kind == FigureFormat.PNG:
        return vl_convert.svg_to_png(picture.svg(), scale=2)
    return vl_convert.svg_to_pdf(picture.svg(points / picture.outer_width if points else 1))
