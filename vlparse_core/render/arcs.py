"""A tree's arcs, as brackets on any side of a row or a column of words."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.render.view import Order
from vlparse_core.structure import ROOT, JointParse

Span = tuple[int, int]  # A head and its child.


class Side(NamedTuple):
    """Where brackets stand: their feet lie on the line at `floor`, and they rise in the direction `up`."""

    floor: float
    up: svg.Point

    def at(self, along: float, height: float) -> svg.Point:
        across = self.floor + height * sum(self.up)
        return (across, along) if self.up[0] else (along, across)

    def bracket(self, start: float, end: float, height: float) -> tuple[str | svg.Point, ...]:
        """It stops short of the floor at its end, to leave room for an arrowhead."""
        at, radius = self.at, max(min(abs(end - start) / 2, height - 7, 16), 0)
        turn = radius if end > start else -radius
        rise = ("M", at(start, 0), "L", at(start, height - radius), "Q", at(start, height), at(start + turn, height))
        return (*rise, "L", at(end - turn, height), "Q", at(end, height), at(end, height - radius), "L", at(end, 6))

    def arrowhead(self, along: float, colour: str) -> str:
        return svg.arrowhead(self.at(along, 0), (-self.up[0], -self.up[1]), colour)


def drawn_arcs(parse: JointParse) -> list[Span]:
    """Punctuation is outside the chart, and its arcs would only add long lines over the tree."""
    arcs = enumerate(parse.heads, 1)
    return [(head, token) for token, head in arcs if head == ROOT or (head and not parse.is_punctuation(token))]


def levels(spans: Iterable[Span]) -> dict[Span, int]:
    """An arc stands one level above every shorter one that it overlaps."""
    found = dict.fromkeys(sorted(spans, key=lambda span: abs(span[0] - span[1])), 0)
    below = [0] * (max(map(max, found), default=0) + 1)  # The highest level over each gap between tokens.
    for span in found:
        first, last = sorted(span)
        found[span] = 1 + max(below[first:last], default=0)
        below[first:last] = [found[span]] * (last - first)
    return found


class Arcs:
    """The parse's arcs and any gold ones that it missed. Deep trees share `room` in steps of at least `least`."""

    def __init__(self, marks: Marks, room: float, least: float = 11, with_missed: bool = True) -> None:
        self._marks, self._own = marks, drawn_arcs(marks.parse)
        self._missed = [(head, token) for token, head in marks.overlay.missed_arcs.items() if with_missed]
        self._levels = levels(span for span in (*self._own, *self._missed) if span[0] != ROOT)
        deepest = max(self._levels.values(), default=0)
        self._step = min(22, max(room / (deepest + 1), least))
        self.height = 34 + self._step * deepest

    def draw(self, centres: Sequence[float], side: Side, faint: Collection[int] = (), spread: float = 1) -> str:
        """`faint` are children whose arcs are beside the point. `spread` scales the offsets around a word."""
        both = {child for _, child in self._own} & {child for _, child in self._missed}
        drawing = []
        for span in (*self._missed, *self._own):
            head, child = span
            end = centres[child - 1] + spread * (4 if span in self._missed else -4) * (child in both)
            if head == ROOT:
                top, start = self.height - 17, end
                steps: tuple[str | svg.Point, ...] = ("M", side.at(end, top), "L", side.at(end, 6))
            else:
                # The further a child, the nearer to its head's middle the arc starts, so that no two cross.
                further = sum(h == head and (t - child) * (child - head) > 0 for h, t in self._levels)
                offset = min(7 + 4 * further, 15) + 3 * (head in both)
                top, start = 8 + self._step * self._levels[span], centres[head - 1]
                start += spread * (offset if centres[child - 1] > start else -offset)
                steps = side.bracket(start, end, top)
            middle = side.at((start + end) / 2, top - 10 * (head == ROOT))
            name = self._root_name(side, end, svg.MISSED if span in self._missed else svg.INK) * (head == ROOT)
            if span in self._missed:
                drawing.append(self._missed_arc(span, steps, side.arrowhead(end, svg.MISSED) + name))
            else:
                drawing.append(self._own_arc(span, steps, (side, end), middle, name, child in faint))
        return "".join(drawing)

    def _root_name(self, side: Side, along: float, colour: str) -> str:
        x, y = side.at(along, self.height - (5 if side.up[0] else 8))
        return svg.text("root", x, y + 4, 11, fill=colour, text_anchor="middle")

    def _missed_arc(self, span: Span, steps: Sequence[str | svg.Point], rest: str) -> str:
        posteriors = self._marks.parse.head_posteriors
        chance = f" · posterior {posteriors[span[1] - 1][span[0]]:.2f}" if posteriors else ""
        stroke = svg.path(*steps, class_="stroke", stroke=svg.MISSED, stroke_width=2, stroke_dasharray="6 4")
        return self._marks.mark(f"missed-{span[1]}", f"missed: {self._name(span)}{chance}", _reach(steps), stroke, rest)

    def _own_arc(
        self,
        span: Span,
        steps: Sequence[str | svg.Point],
        tip: tuple[Side, float],
        middle: svg.Point,
        name: str,
        is_faint: bool,
    ) -> str:
        marks, child = self._marks, span[1]
        posterior, is_wrong = marks.parse.arc_posterior(child), child in marks.overlay.missed_arcs
        facts = [
            self._name(span),
            *([] if posterior is None else [f"posterior {posterior:.2f}"]),
            *["wrong"] * is_wrong,
        ]
        weight, colour, sign = 0.5 if posterior is None else posterior, svg.INK, ""
        if numbers := marks.numbers(lambda group: child in group.arcs):
            colour = svg.COLOURS[next(group for group in marks.groups if child in group.arcs).nodes[1].type]
            sign = svg.badge(numbers, middle, svg.WRONG if is_wrong else colour)
        if is_wrong:
            colour, sign = svg.WRONG, sign or svg.verdict(middle, False)
        opacity = 0.35 + 0.5 * weight if colour == svg.INK else 1
        return marks.mark(
            f"arc-{child}",
            " · ".join(facts),
            _reach(steps),
            svg.path(*steps, class_="stroke", stroke=colour, stroke_width=0.5 + 2 * weight, stroke_opacity=opacity),
            tip[0].arrowhead(tip[1], colour),
            sign + name,
            is_faint=is_faint or (marks.view.order != Order.ALL and not numbers),
        )

    def _name(self, span: Span) -> str:
        return " → ".join(self._marks.parse.tokens[token - 1] if token else "root" for token in span)


def _reach(steps: Sequence[str | svg.Point]) -> str:
    """Unseen, and easier to hit than the thin line."""
    return svg.path(*steps, stroke=svg.INK, stroke_width=11, stroke_opacity=0)
