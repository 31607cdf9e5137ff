"""The legend under a picture. It explains only what the picture has."""

from collections.abc import Callable, Iterator, Sequence

from vlparse_core.evaluation.agreement import REFERENCE
from vlparse_core.render import svg
from vlparse_core.render.partners import ABSENT, Marks
from vlparse_core.render.reattachments import camera, words_arc
from vlparse_core.render.spans import Verdict
from vlparse_core.render.tree_panel import unmoved_arcs
from vlparse_core.render.view import AlignmentOrder, Panel
from vlparse_core.structure import Box

Entry = tuple[str, Callable[[float, float], str] | None]  # A text, and what draws its sign at a point.
_LINE_HEIGHT, _FONT_SIZE = 20, 12


def entries(marks: Marks, has_links: bool = True) -> Iterator[Entry]:
    """The legend's entries for a linked view."""
    parse, panels = marks.parse, marks.view.panels
    for kind in (kind for kind in svg.COLOURS if any(node.type == kind for node in parse.scene_graph)):
        yield kind.value, _swatch(svg.COLOURS[kind])
    yield from denials(marks)
    yield from _support(marks)
    if marks.background and Panel.GRAPH in panels:
        yield "faint: from other sentences", None
    if marks.groups:
        yield f"numbers: {'pairs' if marks.view.order == AlignmentOrder.FIRST else 'triples'} and their arcs", None
    elif marks.view.order in (AlignmentOrder.FIRST, AlignmentOrder.SECOND):
        yield f"no {marks.view.order}-order alignment", None
    elif has_links and any(node.tokens for node in parse.scene_graph) and Panel.GRAPH in panels and len(panels) > 1:
        yield "dashed: alignment link", None
    if Panel.GRAPH in panels and any(not node.tokens and node not in marks.missed_nodes for node in marks.nodes):
        yield "italic: not in the caption's words", None
    if parse.head_posteriors and Panel.TREE in panels:
        yield "arc weight: posterior", None
    if None in parse.heads and Panel.TREE in panels and (parse.has_tree or parse.brackets is None):
        yield "?: no head given" if parse.has_tree else "no tree given", None
    if Panel.TREE in panels:
        yield from moves(marks)
        if any(marks.overlay.missed_arcs.get(child) != head for head, child in unmoved_arcs(marks, marks.words)):
            yield "from the words alone", lambda x, y: words_arc("M", (x - 2, y - 4), "L", (x + 13, y - 4))
        yield from spans(marks)
    shown = [*verdicts(marks), *(span_verdicts(marks) if Panel.TREE in panels else ())]
    yield from dict([*shown, *(tuple_verdicts(marks) if Panel.GRAPH in panels else ())]).items()


def spans(marks: Marks) -> Iterator[Entry]:
    """The entries for where the spans come from, and for those that the metric leaves out."""
    if marks.drawn_spans and marks.parse.brackets is None and marks.parse.has_tree:
        yield "brackets: implied by the tree", None
    elif marks.parse.brackets == ():
        yield "no brackets: the tree is flat", None
    if any(span.verdict == Verdict.UNSCORED for span in marks.drawn_spans):
        yield "thin: not scored", None


def span_verdicts(marks: Marks) -> Iterator[Entry]:
    """The entries for the right, wrong and missed spans that the picture has."""
    found = {span.verdict for span in marks.drawn_spans}
    yield from _signs(marks, Verdict.RIGHT in found, Verdict.WRONG in found, Verdict.MISSED in found)


def tuple_verdicts(marks: Marks) -> Iterator[Entry]:
    """The entries for the right, invented and missed tuples that the picture has."""
    found = {marks.tuples.is_right.get(node.id) for node in marks.nodes}
    if True in found:
        yield "right", _tick
    if False in found:
        yield "invented", _cross
    if not marks.missed_nodes.isdisjoint(marks.nodes):
        yield "gold tuple, missed", lambda x, y: svg.plus((x + 5, y - 4))


def _support(marks: Marks) -> Iterator[Entry]:
    """The entries for what the photo does not support. Where there is no graph to say so, they name absent objects."""
    panels = marks.view.panels
    if (Panel.GRAPH in panels or Panel.TREE in panels) and any(map(marks.is_struck, marks.nodes)):
        yield "struck out: the photo does not support it", None
    if Panel.GRAPH not in panels and (absent := absent_objects(marks)):
        yield svg.shortened(absent, 60), None


def absent_objects(marks: Marks) -> str:
    """The objects that are not in the photo, in words, or "" if there are none."""
    labels = dict.fromkeys(node.label for node in marks.nodes if marks.is_absent(node))
    return f"{ABSENT}: {', '.join(labels)}" if labels else ""


def moves(marks: Marks) -> Iterator[Entry]:
    """The entry for arcs that the photo changed, if there are any."""
    if any(token in marks.words for token in marks.moves):
        yield "moved by the photo", lambda x, y: camera((x + 3, y - 4))


def denials(marks: Marks) -> Iterator[Entry]:
    """The entries for what the caption denies."""
    denied = [node for node in marks.nodes if marks.is_denied(node)]
    if negated := next((node for node in denied if node.negated), None):
        yield "negated", _hollow_swatch(svg.COLOURS[negated.type])
    if absent := next((node for node in denied if not node.negated), None):
        yield "not said to be there", _hollow_swatch(svg.COLOURS[absent.type])


def verdicts(marks: Marks, with_missed_arcs: bool = True) -> Iterator[Entry]:
    """The entries for the signs of right, wrong and missed that the picture has."""
    overlay = marks.overlay
    yield from _signs(
        marks,
        right=any(overlay.grounded.values()) and with_missed_arcs and Panel.GRAPH in marks.view.panels,
        wrong=bool(overlay.missed_arcs) or not all(overlay.grounded.values()),
        missed=bool((overlay.missed_arcs and with_missed_arcs) or overlay.missed_boxes),
    )
    if any(marks.is_absent(node) and node.head in overlay.grounded for node in marks.nodes):
        yield "an absent object is judged by its best box", None


def _signs(marks: Marks, right: bool, wrong: bool, missed: bool) -> Iterator[Entry]:
    if right:
        yield "right", _tick
    if wrong:
        yield "differs" if marks.view.is_agreement else "wrong", _cross
    if missed:
        yield f"reference, by {REFERENCE}" if marks.view.is_agreement else "gold, missed", _dashes


def draw_legend(shown: Sequence[Entry], width: float, top: float) -> tuple[str, float]:
    """The legend's drawing and its height, on as many centred lines as it needs."""
    lines: list[list[tuple[Entry, float]]] = []
    for entry in shown:
        room = svg.text_width(entry[0], _FONT_SIZE) + (36 if entry[1] else 20)
        if not lines or sum(own for _, own in lines[-1]) + room - 20 > width:
            lines.append([])
        lines[-1].append((entry, room))
    drawing = []
    for number, line in enumerate(lines):
        x, y = (width - sum(room for _, room in line) + 20) / 2, top + 24 + _LINE_HEIGHT * number
        for (name, sign), room in line:
            drawing.append(sign(x, y) if sign else "")
            drawing.append(svg.text(name, x + (16 if sign else 0), y, _FONT_SIZE, fill=svg.INK, fill_opacity=0.7))
            x += room
    return svg.element("g", *drawing, class_="legend"), 8 + _LINE_HEIGHT * len(lines) if lines else 0


def _swatch(colour: str) -> Callable[[float, float], str]:
    return lambda x, y: svg.rectangle(Box(x, y - 10, x + 11, y + 1), rx=2, fill=colour)


def _hollow_swatch(colour: str) -> Callable[[float, float], str]:
    return lambda x, y: svg.hollow(Box(x, y - 10, x + 11, y + 1), colour, 2)


def _tick(x: float, y: float) -> str:
    return svg.verdict((x + 5, y - 4), True)


def _cross(x: float, y: float) -> str:
    return svg.verdict((x + 5, y - 4), False)


def _dashes(x: float, y: float) -> str:
    steps = ("M", (x - 2, y - 4), "L", (x + 12, y - 4))
    return svg.path(*steps, stroke=svg.MISSED, stroke_width=2, stroke_dasharray="5 3")
