"""A parse as a file for a paper, a slide or a web page."""

from enum import StrEnum

from vlparse_core.errors import VlparseError
from vlparse_core.render import svg
from vlparse_core.render.graphs import graph_dot
from vlparse_core.render.linked_view import WIDTH, lay_out, marks_of
from vlparse_core.render.partners import Marks
from vlparse_core.render.reduced import Drawable
from vlparse_core.render.tikz import tree_tikz
from vlparse_core.render.upright_view import lay_out_upright
from vlparse_core.render.view import Panel, View
from vlparse_core.shipped import ASSETS
from vlparse_core.structure import JointParse

POINTS = {"column": 219.0, "page": 455.0}  # 7.7 cm and 16 cm, as in the ACL's style.
_POINTS_PER_UNIT = 0.55  # The scale at which words come out at 7.7 pt or more, and tags at 6.


class Format(StrEnum):
    """A file format in which a picture can be exported."""

    SVG = "svg"
    PNG = "png"
    PDF = "pdf"
    HTML = "html"
    TIKZ = "tikz"
    DOT = "dot"

    @property
    def suffix(self) -> str:
        return ".tex" if self == Format.TIKZ else f".{self}"


def figure(parse: JointParse, pixels: Drawable | None, view: View, kind: Format, width: str = "column") -> bytes:
    """The bytes of a file that shows the parse. `width` is a PDF's, as a key of `POINTS`."""
    marks = marks_of(parse, view)
    if kind == Format.TIKZ:
        return tree_tikz(parse, view.gold).encode()
    if kind == Format.DOT:
        return graph_dot(marks).encode()
    if problem := nothing_to_draw(marks, pixels is not None):
        raise VlparseError(problem)
    if kind != Format.PDF:
        return picture_file(lay_out(marks, pixels, WIDTH), kind)
    room = POINTS[width] / _POINTS_PER_UNIT - 2 * svg.MARGIN
    picture = lay_out(marks, pixels, room)
    if picture.width > room + 1 or (Panel.PHOTO in view.panels and len(view.panels) == 1):
        picture = lay_out_upright(marks, pixels, room)
    return picture_file(picture, kind, POINTS[width])


def nothing_to_draw(marks: Marks, has_photo: bool) -> str:
    """A message if the chosen panels would all be empty, and otherwise ""."""
    has = {Panel.TREE: True, Panel.PHOTO: has_photo, Panel.GRAPH: bool(marks.parse.scene_graph)}
    return "" if any(has[panel] for panel in marks.view.panels) else "The chosen panels are empty. Choose another."


def picture_file(picture: svg.Picture, kind: Format, points: float | None = None) -> bytes:
    """The picture's bytes as SVG, PNG, PDF or HTML. A PDF is `points` wide."""
    if kind == Format.SVG:
        return picture.svg().encode()
    if kind == Format.HTML:
        return _html_page(picture).encode()
    import vl_convert

    if kind == Format.PNG:
        return vl_convert.svg_to_png(picture.svg(), scale=2)
    return vl_convert.svg_to_pdf(picture.svg(points / picture.outer_width if points else 1))


def _html_page(picture: svg.Picture) -> str:
    """The picture as a web page, with the app's own script and style, so that it lights partners as the app does."""
    style, shared, own = (
        (ASSETS / name).read_text(encoding="utf-8") for name in ("picture.css", "picture.js", "linked_view.js")
    )
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f"<title>{svg.escaped(picture.description)}</title>\n"
        f"<style>:root {{ --st-text-color: {svg.DARK}; --st-font: {svg.FONT}; }}\n{style}</style>\n"
        f'<body>\n<div class="view">{picture.svg()}</div><div class="status"></div>\n<script type="module">\n'
        f'{shared}{own}const svg = document.querySelector(".view").innerHTML;\n'
        "show({ data: { svg }, parentElement: document });\n"
        "</script>\n</body>\n</html>\n"
    )
