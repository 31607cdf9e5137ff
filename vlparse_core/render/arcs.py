"""A tree's arcs, as brackets on any side of a row or a column of words."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.render.view import Order
from vlparse_core.structure import ROOT, JointParse

Arc = tuple[int, int]  # A head and its child, as token numbers from 1. The head 0 is the root.


class Side(NamedTuple):
    """The side of the words on which brackets stand.

    Their feet lie on the line at `floor`, and they rise towards `up`.
    """

    floor: float
    up: svg.Point

    def at(self, along: float, height: float) -> svg.Point:
        """The point that lies so far along the words, and so high above the floor."""
        across = self.floor + height * sum(self.up)
        return (across, along) if self.up[0] else (along, across)

    def bracket(self, start: float, end: float, height: float) -> svg.Steps:
        """The steps of a bracket's path. It stops short of the floor at its end, to leave room for an arrowhead."""
        at, radius = self.at, max(min(abs(end - start) / 2, height - 7, 16), 0)
        turn = radius if end > start else -radius
        rise = ("M", at(start, 0), "L", at(start, height - radius), "Q", at(start, height), at(start + turn, height))
        return (*rise, "L", at(end - turn, height), "Q", at(end, height), at(end, height - radius), "L", at(end, 6))

    def arrowhead(self, along: float, colour: str) -> str:
        return svg.arrowhead(self.at(along, 0), (-self.up[0], -self.up[1]), colour)


def drawn_arcs(parse: JointParse) -> list[Arc]:
    """The parse's arcs, less those of punctuation, which the grammar skips and which would only add long lines."""
    numbered = enumerate(parse.heads, 1)
    return [(head, child) for child, head in numbered if head == ROOT or (head and not parse.is_punctuation(child))]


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
    """The parse's arcs and any gold ones that it missed.

    The levels of a deep tree share the height `room`, in steps of at least `min_step`.
    """

    def __init__(self, marks: Marks, room: float, min_step: float = 11, with_missed: bool = True) -> None:
        self._marks, self._predicted = marks, drawn_arcs(marks.parse)
        self._missed = [(head, child) for child, head in marks.overlay.missed_arcs.items() if with_missed]
        self._levels = arc_levels(arc for arc in (*self._predicted, *self._missed) if arc[0] != ROOT)
        deepest = max(self._levels.values(), default=0)
        self._step = min(22, max(room / (deepest + 1), min_step))
        self.height = 34 + self._step * deepest

    def draw(self, centres: Sequence[float], side: Side, faint: Collection[int] = (), spread: float = 1) -> str:
        """The arcs as SVG, over words with these `centres`.

        `faint` are the children, from 1, whose arcs are beside the point. `spread` scales the offsets around a word.
        """
        both = {child for _, child in self._predicted} & {child for _, child in self._missed}
        drawing = []
        for arc in (*self._missed, *self._predicted):
            head, child = arc
            end = centres[child - 1] + spread * (4 if arc in self._missed else -4) * (child in both)
            if head == ROOT:
                top, start = self.height - 17, end
                steps: svg.Steps = ("M", side.at(end, top), "L", side.at(end, 6))
            else:
                # The further a child, the nearer to its head's middle the arc starts, so that no two cross.
                further = sum(h == head and (c - child) * (child - head) > 0 for h, c in self._levels)
                offset = min(7 + 4 * further, 15) + 3 * (head in both)
                top, start = 8 + self._step * self._levels[arc], centres[head - 1]
                start += spread * (offset if centres[child - 1] > start else -offset)
                steps = side.bracket(start, end, top)
            middle = side.at((start + end) / 2, top - 10 * (head == ROOT))
            name = self._root_label(side, end, svg.MISSED if arc in self._missed else svg.INK) * (head == ROOT)
            if arc in self._missed:
                drawing.append(self._missed_arc(arc, steps, side.arrowhead(end, svg.MISSED) + name))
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
        description = f"missed: {self._describe(arc)}{chance}"
        return self._marks.mark(f"missed-{child}", description, _hit_area(steps), stroke, rest)

    def _predicted_arc(
        self, arc: Arc, steps: svg.Steps, tip: tuple[Side, float], middle: svg.Point, name: str, is_faint: bool
    ) -> str:
        marks, child = self._marks, arc[1]
        posterior, is_wrong = marks.parse.arc_posterior(child), child in marks.overlay.missed_arcs
        facts = [self._describe(arc), "" if posterior is None else f"posterior {posterior:.2f}", "wrong" * is_wrong]
        weight, colour, sign = 0.5 if posterior is None else posterior, svg.INK, ""
        if numbers := marks.numbers(lambda group: child in group.arcs):
            colour = svg.COLOURS[next(group for group in marks.groups if child in group.arcs).nodes[1].type]
            sign = svg.badge(numbers, middle, svg.WRONG if is_wrong else colour)
        if is_wrong:
            colour, sign = svg.WRONG, sign or svg.verdict(middle, False)
        opacity = 0.35 + 0.5 * weight if colour == svg.INK else 1
        return marks.mark(
            f"arc-{child}",
            " · ".join(filter(None, facts)),
            _hit_area(steps),
            svg.path(*steps, class_="stroke", stroke=colour, stroke_width=0.5 + 2 * weight, stroke_opacity=opacity),
            tip[0].arrowhead(tip[1], colour),
            sign + name,
            is_faint=is_faint or (marks.view.order != Order.ALL and not numbers),
        )

    def _describe(self, arc: Arc) -> str:
        return " → ".join(self._marks.parse.tokens[token - 1] if token else "root" for token in arc)


def _hit_area(steps: svg.Steps) -> str:
    """A wide, invisible copy of a path, which is easier to point at than the thin line."""
    return svg.path(*steps, stroke=svg.INK, stroke_width=11, stroke_opacity=0)
