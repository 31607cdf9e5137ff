"""A parse as a file for a paper, a slide or a web page."""

from collections.abc import Collection
from enum import StrEnum

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.agreement import AGREEMENT_NOTE
from vlparse_core.formats.tables import engine_remark, latex_text
from vlparse_core.render import svg
from vlparse_core.render.graph_export import graph_dot
from vlparse_core.render.linked_view import marks_of, sheet, slides
from vlparse_core.render.paragraph import sentences_of
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.render.score import costliest, score_text
from vlparse_core.render.tree_panel import arc_levels, drawn_arcs, unmoved_arcs
from vlparse_core.render.view import Panel, View
from vlparse_core.structure import ROOT, JointParse

_WRONG_STYLE, _MISSED_STYLE = "draw=magenta, thick", "draw=orange, dashed, edge below"
_UNMOVED_STYLE = "draw=gray, dotted, edge below"
_LEVEL_HEIGHT = 2.2  # Between levels, in ex.


def _trees_tikz(marks: Marks) -> str:
    """Each sentence's tree in the notation of LaTeX's tikz-dependency.

    With gold, wrong arcs are magenta, and the missed ones dashed under the words. An arc that the photo changed is
    labelled, and the words' own is dotted under them.
    """
    parse = marks.parse
    preamble = [r"% \usepackage{tikz-dependency}", *engine_remark("".join(parse.tokens))]
    trees = ("\n".join(_tree_tikz(marks, words)) for words in sentences_of(parse, marks.view.gold))
    score = [rf"{{\small {score_text(parse)}}}"] if parse.score is not None else []
    return "\n".join([*preamble, "\n\n".join([*trees, *score])]) + "\n"


def _tree_tikz(marks: Marks, words: range) -> list[str]:
    """The lines of one sentence's tree. Notes under a node's head say if it is negated, unsupported or costly."""
    parse = marks.parse
    missed = {child: head for child, head in marks.overlay.missed_arcs.items() if child in words}
    unmoved = {child: head for head, child in unmoved_arcs(marks, words) if missed.get(child) != head}
    own = {child: head for head, child in drawn_arcs(parse, words)}
    rows = [[latex_text(parse.tokens[token - 1]) for token in words]]
    rows += [[rf"{{\tiny {latex_text(parse.tag(token) or '')}}}" for token in words]] if parse.tags else []
    for notes in (
        {node.head: r"\fbox{\tiny negated}" for node in marks.nodes if node.negated},
        {node.head: rf"{{\tiny\itshape {marks.fault(node)}}}" for node in filter(marks.is_struck, marks.nodes)},
        {node.head: rf"{{\tiny $-${100 * (node.cost or 0):.0f}\%}}" for node in reversed(costliest(parse))},
    ):
        if any(token in notes for token in words):
            rows.append([notes.get(token, "{}") for token in words])
    lines = [r"\begin{dependency}[hide label]", r"  \begin{deptext}[column sep=0.3em]"]
    lines += ["    " + r" \& ".join(row) + r" \\" for row in rows]
    lines += [r"  \end{deptext}", *_tikz_edges(own, dict.fromkeys(missed, _WRONG_STYLE), words[0] - 1, marks.moves)]
    for heads, style in ((missed, _MISSED_STYLE), (unmoved, _UNMOVED_STYLE)):
        lines += _tikz_edges(heads, dict.fromkeys(heads, style), words[0] - 1)
    return [*lines, r"\end{dependency}"]


def _tikz_edges(heads: dict[int, int], styles: dict[int, str], before: int, moved: Collection[int] = ()) -> list[str]:
    """The lines for the arcs of a sentence that has so many tokens `before` it. Those to `moved` words say so."""
    heights = arc_levels((head, child) for child, head in heads.items() if head != ROOT)
    lines = []
    for child, head in heads.items():
        style = f", {styles[child]}" if child in styles else ""
        label = ", ".join(["root"] * (head == ROOT) + ["photo"] * (child in moved))
        if head == ROOT:
            top = _LEVEL_HEIGHT * (max(heights.values(), default=0) + 1.5)
            lines.append(rf"  \deproot[edge height={top:.1f}ex, show label{style}]{{{child - before}}}{{{label}}}")
        else:
            top = _LEVEL_HEIGHT * heights[head, child]
            options = f"edge height={top:.1f}ex{style}" + ", show label" * bool(label)
            lines.append(rf"  \depedge[{options}]{{{head - before}}}{{{child - before}}}{{{label}}}")
    return lines


PDF_WIDTHS = {"column": 219.0, "page": 455.0}  # 7.7 cm and 16 cm, as in the ACL's style.
_POINTS_PER_UNIT = 0.55  # The scale at which words come out at 7.7 pt or more, and tags at 6.


class FigureFormat(StrEnum):
    """A file format in which a picture can be exported."""

    SVG = "svg"
    PNG = "png"
    PDF = "pdf"
    HTML = "html"
    TIKZ = "tikz"
    DOT = "dot"

    @property
    def suffix(self) -> str:
        return ".tex" if self == FigureFormat.TIKZ else f".{self}"


def figure(
    parse: JointParse, pixels: DrawablePhoto | None, view: View, kind: FigureFormat, width: str = "column"
) -> bytes:
    """The bytes of a file that shows the parse. `width` is a PDF's, as a key of `PDF_WIDTHS`."""
    marks = marks_of(parse, view)
    if kind == FigureFormat.TIKZ:
        note = f"% {AGREEMENT_NOTE}\n" if view.gold and view.is_agreement else ""
        return (note + _trees_tikz(Marks(parse, View(gold=view.gold)))).encode()
    if kind == FigureFormat.DOT:
        return graph_dot(marks).encode()
    if problem := nothing_to_draw(marks, pixels is not None):
        raise VlparseError(problem)
    if kind == FigureFormat.HTML:
        return slides(marks, pixels).html().encode()
    if kind != FigureFormat.PDF:
        return picture_file(sheet(marks, pixels), kind)
    room = PDF_WIDTHS[width] / _POINTS_PER_UNIT - 2 * svg.MARGIN
    picture = sheet(marks, pixels, room)
    if picture.width > room + 1 or (Panel.PHOTO in view.panels and len(view.panels) == 1):
        picture = sheet(marks, pixels, room, is_upright=True)
    return picture_file(picture, kind, PDF_WIDTHS[width])


def nothing_to_draw(marks: Marks, has_photo: bool) -> str:
    """A message if the chosen panels would all be empty, and otherwise ""."""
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
