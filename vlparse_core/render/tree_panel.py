"""The tree: its arcs, as brackets on any side of a row or a column of words, and the caption in a row beneath them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from unicodedata import bidirectional

from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.render.reattachments import camera, evidence, words_arc
from vlparse_core.render.score import COST_HEIGHT, draw_costs, has_score
from vlparse_core.render.side import Side
from vlparse_core.render.span_panel import Spans
from vlparse_core.render.view import AlignmentOrder
from vlparse_core.structure import ROOT, Box, JointParse, NodeType

Arc = tuple[int, int]  # A head and its child, as token numbers from 1. The head 0 is the root.


def drawn_arcs(parse: JointParse, words: range) -> list[Arc]:
    """The arcs to these words, less those to punctuation, which the grammar skips and which only add long lines."""
    numbered = ((child, parse.heads[child - 1]) for child in words)
    return [(head, child) for child, head in numbered if head == ROOT or (head and not parse.is_punctuation(child))]


def unmoved_arcs(marks: Marks, words: range) -> list[Arc]:
    """The arcs that the words alone would give to those of these words that the photo moved."""
    arcs = ((move.words_head, token) for token, move in marks.moves.items() if token in words)
    return [(head, child) for head, child in arcs if head != child and (head == ROOT or head in words)]


def arc_levels(arcs: Iterable[Arc]) -> dict[Arc, int]:
    """The level of each arc, from 1: one above every shorter arc that it overlaps."""
    found = dict.fromkeys(sorted(arcs, key=lambda arc: abs(arc[0] - arc[1])), 0)
    below = [0] * (max(map(max, found), default=0) + 1)  # The highest level over each gap between tokens.
    for arc in found:
        first, last = sorted(arc)
        found[arc] = 1 + max(below[first:last], default=0)
        below[first:last] = [found[arc]] * (last - first)
    return found


class Arcs:
    """The parse's arcs and, `with_missed`, any gold ones that it missed and those that the words alone would give.

    The levels of a deep tree share the height `room`, in steps of at least `min_step`.
    """

    def __init__(self, marks: Marks, room: float, min_step: float = 11, with_missed: bool = True) -> None:
        self._marks, self._predicted = marks, drawn_arcs(marks.parse, marks.words)
        missed = marks.overlay.missed_arcs if with_missed else {}
        self._missed = [(head, child) for child, head in missed.items() if child in marks.words]
        unmoved = unmoved_arcs(marks, marks.words) if with_missed else []
        self._unmoved = [arc for arc in unmoved if arc not in self._missed]
        self._levels = arc_levels(arc for arc in (*self._predicted, *self._missed, *self._unmoved) if arc[0] != ROOT)
        deepest = max(self._levels.values(), default=0)
        self._step = min(22, max(room / (deepest + 1), min_step))
        self.height = 34 + self._step * deepest

    def draw(self, centres: Mapping[int, float], side: Side, faint: Collection[int] = (), spread: float = 1) -> str:
        """The arcs as SVG, over words with these `centres`.

        `faint` are the children, from 1, whose arcs are beside the point. `spread` scales the offsets around a word.
        """
        both = {child for _, child in self._predicted} & {child for _, child in (*self._missed, *self._unmoved)}
        drawing = []
        for arc in (*self._unmoved, *self._missed, *self._predicted):
            head, child = arc
            end = centres[child] + spread * (-4 if arc in self._predicted else 4) * (child in both)
            if head == ROOT:
                top, start = self.height - 17, end
                steps: svg.Steps = ("M", side.at(end, top), "L", side.at(end, 6))
            else:
                # The further a child, the nearer to its head's middle the arc starts, so that no two cross.
                further = sum(h == head and (c - child) * (child - head) > 0 for h, c in self._levels)
                offset = min(7 + 4 * further, 15) + 3 * (head in both)
                top, start = 8 + self._step * self._levels[arc], centres[head]
                start += spread * (offset if centres[child] > start else -offset)
                steps = side.bracket(start, end, top)
            middle = side.at((start + end) / 2, top - 10 * (head == ROOT))
            name = self._root_label(side, end, svg.MISSED if arc in self._missed else svg.INK) * (head == ROOT)
            if arc in self._missed:
                drawing.append(self._missed_arc(arc, steps, side.arrowhead(end, svg.MISSED) + name))
            elif arc in self._unmoved:
                tip = svg.element("g", side.arrowhead(end, svg.INK), name, opacity=0.35)
                drawing.append(self._unmoved_arc(arc, steps, tip))
            else:
                drawing.append(self._predicted_arc(arc, steps, (side, end), middle, name, child in faint))
        return "".join(drawing)

    def _root_label(self, side: Side, along: float, colour: str) -> str:
        x, y = side.at(along, self.height - (5 if side.up[0] else 8))
        return svg.text("root", x, y + 4, 11, fill=colour, text_anchor="middle")

    def _missed_arc(self, arc: Arc, steps: svg.Steps, rest: str) -> str:
        (head, child), posteriors = arc, self._marks.parse.head_posteriors
        chance = f" · posterior {posteriors[child - 1][head]:.2f}" if posteriors else ""
        stroke = svg.path(*steps, class_="stroke", stroke=svg.MISSED, stroke_width=2, stroke_dasharray="6 4")
        description = f"{'reference' if self._marks.view.is_agreement else 'missed'}: {self._describe(arc)}{chance}"
        return self._marks.mark(f"missed-{child}", description, _hit_area(steps), stroke, rest)

    def _unmoved_arc(self, arc: Arc, steps: svg.Steps, tip: str) -> str:
        marks, description = self._marks, f"from the words alone: {self._describe(arc)}"
        is_faint = marks.view.order != AlignmentOrder.ALL
        return marks.mark(f"unmoved-{arc[1]}", description, _hit_area(steps), words_arc(*steps), tip, is_faint=is_faint)

    def _predicted_arc(
        self, arc: Arc, steps: svg.Steps, tip: tuple[Side, float], middle: svg.Point, name: str, is_faint: bool
    ) -> str:
        marks, child = self._marks, arc[1]
        posterior, is_wrong = marks.parse.arc_posterior(child), child in marks.overlay.missed_arcs
        verdict = "differs" if marks.view.is_agreement else "wrong"
        facts = [self._describe(arc), "" if posterior is None else f"posterior {posterior:.2f}", verdict * is_wrong]
        weight, colour, sign = 0.5 if posterior is None else posterior, svg.INK, ""
        if numbers := marks.numbers(lambda group: child in group.arcs):
            colour = svg.COLOURS[next(group for group in marks.groups if child in group.arcs).nodes[1].type]
            sign = svg.badge(numbers, middle, svg.WRONG if is_wrong else colour)
        if is_wrong:
            colour, sign = svg.WRONG, sign or svg.verdict(middle, False)
        if move := marks.moves.get(child):
            side, (x, y) = tip[0], middle
            aside = 20 if sign or name else 0  # The middle is taken.
            sign += camera((x, y + aside) if side.up[0] else (x + aside + 6 * bool(name), y))
            facts.append(f"moved by the photo, which {evidence(move)}")
        opacity = 0.35 + 0.5 * weight if colour == svg.INK else 1
        return marks.mark(
            f"arc-{child}",
            " · ".join(filter(None, facts)),
            _hit_area(steps),
            svg.path(*steps, class_="stroke", stroke=colour, stroke_width=0.5 + 2 * weight, stroke_opacity=opacity),
            tip[0].arrowhead(tip[1], colour),
            sign + name,
            is_faint=is_faint or (marks.view.order != AlignmentOrder.ALL and not numbers),
        )

    def _describe(self, arc: Arc) -> str:
        return " → ".join(self._marks.parse.tokens[token - 1] if token else "root" for token in arc)


def _hit_area(steps: svg.Steps) -> str:
    """A wide, invisible copy of a path, which is easier to point at than the thin line."""
    return svg.path(*steps, stroke=svg.INK, stroke_width=11, stroke_opacity=0)


ROW_HEIGHT, TAG_SIZE = 44, 11
_ARC_ROOM = 130  # The height that the arcs share.
_LONGEST_WORD = 24


@dataclass(frozen=True)
class TreePanel:
    """The drawn tree and its size, with the x of the middle of each word, by its token.

    Spans take the height `below` the words.
    """

    drawing: str
    width: float
    height: float
    centres: dict[int, float]
    below: float = 0


class WordRow:
    """A sentence's words in a row, which fills `width`, or grows past it rather than make them too small to read."""

    def __init__(self, marks: Marks, width: float) -> None:
        parse, tokens = marks.parse, marks.words
        self._words = {token: svg.shortened(parse.tokens[token - 1], _LONGEST_WORD) for token in tokens}
        tags = [svg.text_width(parse.tag(token) or "", TAG_SIZE) - 6 for token in tokens]
        for size in (18, 17, 16, 15, 14):
            widths = (svg.text_width(word, size) for word in self._words.values())
            slots = [max(word, tag, size + 4) for word, tag in zip(widths, tags, strict=True)]
            if sum(slots) + 12 * len(slots) <= width:
                break
        gap = min(max((width - sum(slots)) / len(slots), 9), 44)
        edges = list(accumulate((slot + gap for slot in slots), initial=0.0))
        self._size, self._slots, self.width = size, slots, max(width, edges[-1])
        left = (self.width - edges[-1]) / 2
        centres = [left + edge + (slot + gap) / 2 for edge, slot in zip(edges, slots, strict=False)]
        if _reads_leftwards(parse.tokens):
            centres = [self.width - centre for centre in centres]
        self.centres = dict(zip(tokens, centres, strict=True))
        halves = (slot / 2 + min(gap / 2 - 2, 8) for slot in slots)
        self.extents = {token: (x - half, x + half) for token, x, half in zip(tokens, centres, halves, strict=True)}

    def draw(self, marks: Marks, top: float) -> str:
        has_tree, drawing = marks.parse.has_tree, []
        for (token, x), slot in zip(self.centres.items(), self._slots, strict=True):
            if has_tree and marks.parse.heads[token - 1] is None and token not in marks.overlay.missed_arcs:
                drawing.append(svg.text("?", x, top - 1, 12, fill=svg.INK, fill_opacity=0.65, text_anchor="middle"))
            cell = Box(x - slot / 2 - 4, top + 2, x + slot / 2 + 4, top + ROW_HEIGHT - 1)
            style = {"fill": svg.INK, "text_anchor": "middle"} | svg.struck(marks.is_word_struck(token))
            texts = (
                svg.text(self._words[token], x, cell.y1 + 19, self._size, **style),
                underline(marks, token, cell.x1 + 4, cell.x2 - 4, cell.y1 + 25.5),
                tag_text(marks, token, x, cell.y1 + 38.5, "middle"),
            )
            drawing.append(word_mark(marks, token, cell, *texts))
        return "".join(drawing)


def tree_height(marks: Marks) -> float:
    before, after = Spans.around(marks, _ARC_ROOM)
    return (before.height or Arcs(marks, _ARC_ROOM).height) + ROW_HEIGHT + _height_below(marks, after)


def _height_below(marks: Marks, spans: Spans) -> float:
    """The height of the spans under the words, which leave room for the costs."""
    return spans.height and spans.height + 2 + COST_HEIGHT * has_score(marks)


def draw_tree(marks: Marks, width: float, height: float = 0) -> TreePanel:
    """The words in a row with their arcs and spans, in a panel of at least this size."""
    row, arcs, (before, after) = WordRow(marks, width), Arcs(marks, _ARC_ROOM), Spans.around(marks, _ARC_ROOM)
    below = _height_below(marks, after)
    floor = max(before.height or arcs.height, height - ROW_HEIGHT - below)
    above, bottom = Side(floor, (0, -1)), floor + ROW_HEIGHT + below
    drawing = arcs.draw(row.centres, above) + before.draw(row.extents, above) + row.draw(marks, floor)
    drawing += after.draw(row.extents, Side(bottom - after.height, (0, 1)))
    drawing += draw_costs(marks, {token: (x, floor + ROW_HEIGHT + COST_HEIGHT / 2) for token, x in row.centres.items()})
    return TreePanel(drawing, row.width, bottom, row.centres, below)


def word_mark(marks: Marks, token: int, cell: Box, *texts: str) -> str:
    """The mark of a token, counted from 1: its `texts` in a cell that can be pointed at and highlighted."""
    parse, kind = marks.parse, _node_type(marks, token)
    score = parse.alignment(token).score
    facts = [parse.tokens[token - 1], parse.tag(token), kind, f"alignment score {score:.2f}" if score else None]
    facts.append("negated" if any(node.negated for node in marks.nodes_of(token)) else None)
    facts += dict.fromkeys(map(marks.support_text, marks.nodes_of(token)))
    facts.append("wrong alignment" if marks.overlay.is_wrong(token) else None)
    is_marked = token in marks.marked
    return marks.mark(
        f"word-{token}",
        " · ".join(fact for fact in facts if fact),
        svg.rectangle(cell, class_="halo", rx=5, fill=svg.COLOURS[kind] if kind else svg.INK, fill_opacity=0),
        svg.rectangle(cell, class_="marked", rx=5, fill=svg.HIGHLIGHT, fill_opacity=0.33) if is_marked else "",
        *texts,
    )


def underline(marks: Marks, token: int, left: float, right: float, y: float) -> str:
    """A line under the word in its type's colour, dashed where that has no node and hollow where it is denied.

    A wrong alignment is crossed.
    """
    kind, nodes = _node_type(marks, token), marks.nodes_of(token)
    steps, dashes = ("M", (left, y), "L", (right, y)), None if nodes else "4 3"
    bar = svg.path(*steps, stroke=svg.COLOURS[kind], stroke_width=3, stroke_dasharray=dashes) if kind else ""
    if kind and nodes and all(map(marks.is_denied, nodes)):
        bar = svg.rectangle(Box(left, y - 2, right, y + 2), fill="none", stroke=svg.COLOURS[kind], stroke_width=1.2)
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


def _node_type(marks: Marks, token: int) -> NodeType | None:
    return next((node.type for node in marks.nodes_of(token)), marks.parse.alignment(token).type)
