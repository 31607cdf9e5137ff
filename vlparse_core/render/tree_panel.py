"""The caption in a row, with its arcs above it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from unicodedata import bidirectional

from vlparse_core.render import svg
from vlparse_core.render.arcs import Arcs, Side
from vlparse_core.render.partners import Marks
from vlparse_core.structure import Box, JointParse, NodeType

ROW_HEIGHT, TAG_SIZE = 44, 11
_ARC_ROOM = 130  # The height that the arcs share.
_LONGEST_WORD = 24


@dataclass(frozen=True)
class TreePanel:
    """The drawn tree and its size, with the x of the middle of each word, in the caption's order."""

    drawing: str
    width: float
    height: float
    centres: list[float]


class WordRow:
    """The caption's words in a row, which fills `width`, or grows past it rather than make them too small to read."""

    def __init__(self, parse: JointParse, width: float) -> None:
        self._words = [svg.shortened(token, _LONGEST_WORD) for token in parse.tokens]
        tags = [svg.text_width(parse.tag(token) or "", TAG_SIZE) - 6 for token in range(1, len(parse.tokens) + 1)]
        for size in (18, 17, 16, 15, 14):
            widths = (svg.text_width(word, size) for word in self._words)
            slots = [max(word, tag, size + 4) for word, tag in zip(widths, tags, strict=True)]
            if sum(slots) + 12 * len(slots) <= width:
                break
        gap = min(max((width - sum(slots)) / len(slots), 9), 44)
        edges = list(accumulate((slot + gap for slot in slots), initial=0.0))
        self._size, self._slots, self.width = size, slots, max(width, edges[-1])
        left = (self.width - edges[-1]) / 2
        self.centres = [left + edge + (slot + gap) / 2 for edge, slot in zip(edges, slots, strict=False)]
        if _reads_leftwards(parse.tokens):
            self.centres = [self.width - centre for centre in self.centres]

    def draw(self, marks: Marks, top: float) -> str:
        has_tree, drawing = marks.parse.has_tree, []
        for token, (x, slot) in enumerate(zip(self.centres, self._slots, strict=True), 1):
            if has_tree and marks.parse.heads[token - 1] is None and token not in marks.overlay.missed_arcs:
                drawing.append(svg.text("?", x, top - 1, 12, fill=svg.INK, fill_opacity=0.65, text_anchor="middle"))
            cell = Box(x - slot / 2 - 4, top + 2, x + slot / 2 + 4, top + ROW_HEIGHT - 1)
            texts = (
                svg.text(self._words[token - 1], x, cell.y1 + 19, self._size, fill=svg.INK, text_anchor="middle"),
                underline(marks, token, cell.x1 + 4, cell.x2 - 4, cell.y1 + 25.5),
                tag_text(marks, token, x, cell.y1 + 38.5, "middle"),
            )
            drawing.append(word_mark(marks, token, cell, *texts))
        return "".join(drawing)


def draw_tree(marks: Marks, width: float) -> TreePanel:
    """The caption in a row of at least this width, with its arcs above it."""
    row, arcs = WordRow(marks.parse, width), Arcs(marks, _ARC_ROOM)
    drawing = arcs.draw(row.centres, Side(arcs.height, (0, -1))) + row.draw(marks, arcs.height)
    return TreePanel(drawing, row.width, arcs.height + ROW_HEIGHT, row.centres)


def word_mark(marks: Marks, token: int, cell: Box, *texts: str) -> str:
    """The mark of a token, counted from 1: its `texts` in a cell that can be pointed at and highlighted."""
    parse, kind = marks.parse, _node_type(marks.parse, token)
    score = parse.alignment(token).score
    facts = [parse.tokens[token - 1], parse.tag(token), kind, f"alignment score {score:.2f}" if score else None]
    facts.append("wrong alignment" if marks.overlay.is_wrong(token) else None)
    is_marked = token in marks.view.marked
    return marks.mark(
        f"word-{token}",
        " · ".join(fact for fact in facts if fact),
        svg.rectangle(cell, class_="halo", rx=5, fill=svg.COLOURS[kind] if kind else svg.INK, fill_opacity=0),
        svg.rectangle(cell, class_="marked", rx=5, fill=svg.HIGHLIGHT, fill_opacity=0.33) if is_marked else "",
        *texts,
    )


def underline(marks: Marks, token: int, left: float, right: float, y: float) -> str:
    """A line under the word in its type's colour, dashed where that has no node. A wrong alignment is crossed."""
    kind, has_node = _node_type(marks.parse, token), any(token in node.tokens for node in marks.parse.scene_graph)
    steps, dashes = ("M", (left, y), "L", (right, y)), None if has_node else "4 3"
    bar = svg.path(*steps, stroke=svg.COLOURS[kind], stroke_width=3, stroke_dasharray=dashes) if kind else ""
    return bar + (svg.verdict((right + 1, y), False) if marks.overlay.is_wrong(token) else "")


def tag_text(marks: Marks, token: int, x: float, y: float, anchor: str) -> str:
    """The tag of a token, counted from 1, in small faint letters."""
    return svg.text(marks.parse.tag(token) or "", x, y, TAG_SIZE, fill=svg.INK, fill_opacity=0.65, text_anchor=anchor)


def _reads_leftwards(tokens: Sequence[str]) -> bool:
    """Whether most letters run right to left.

    The first cannot decide, since a Hebrew or Arabic caption may begin with a name in Latin letters.
    """
    directions = Counter(map(bidirectional, "".join(tokens)))
    return directions["R"] + directions["AL"] > directions["L"]


def _node_type(parse: JointParse, token: int) -> NodeType | None:
    return next((node.type for node in parse.scene_graph if token in node.tokens), parse.alignment(token).type)
