"""Spans, as nested square brackets on any side of a row or a column of words."""

from collections.abc import Collection, Iterable, Mapping

from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.render.side import Side
from vlparse_core.render.spans import ShownSpan, Verdict
from vlparse_core.structure import Box

Extents = Mapping[int, tuple[float, float]]  # Where each token begins and ends along the row or the column.

_LABEL_SIZE, _LONGEST_LABEL = 11, 16
_WIDEST_STEP, _LABELLED_STEP, _FOOT, _SIGN = 20, 14, 6, 15
_COLOURS = {Verdict.WRONG: svg.WRONG, Verdict.MISSED: svg.MISSED}


def span_levels(spans: Iterable[ShownSpan]) -> dict[ShownSpan, int]:
    """The level of each span, from 1: one above every shorter span that shares a word. Missed ones lie outermost."""
    levels: dict[ShownSpan, int] = {}
    highest: dict[int, int] = {}
    for span in sorted(spans, key=lambda span: (span.verdict == Verdict.MISSED, len(span.tokens), span.first)):
        levels[span] = 1 + max(highest.get(token, 0) for token in span.tokens)
        highest |= dict.fromkeys(span.tokens, levels[span])
    return levels


class Spans:
    """Some of a sentence's spans. Their levels share the height `room`, in steps of at least `min_step`."""

    def __init__(self, marks: Marks, spans: Iterable[ShownSpan], room: float, min_step: float = 9) -> None:
        self._marks, self._levels = marks, span_levels(spans)
        deepest, labelled = max(self._levels.values(), default=0), {at for one, at in self._levels.items() if one.label}
        step = min(_WIDEST_STEP, max(room / max(deepest, 1), min_step))
        self._tops = [0.0]
        for level in range(1, deepest + 1):  # A label reaches to either side of its line.
            needed = _LABELLED_STEP if level == 1 or {level, level - 1} & labelled else 0
            self._tops.append(self._tops[-1] + max(step, needed))
        self.height = self._tops[-1] + 8 * bool(deepest)

    @classmethod
    def around(cls, marks: Marks, room: float, min_step: float = 9) -> tuple["Spans", "Spans"]:
        """The spans before the words and those after them. The parse's own stand before, unless its arcs do."""
        spans = marks.drawn_spans
        before = [span for span in spans if span.verdict != Verdict.MISSED and not marks.has_arcs]
        after = [span for span in spans if span not in before]
        return cls(marks, before, room, min_step), cls(marks, after, 0.6 * room, min_step)

    def draw(self, extents: Extents, side: Side, faint: Collection[ShownSpan] = ()) -> str:
        """The spans as SVG. `faint` are those that are beside the point."""
        ends = {span: sorted((*extents[span.first], *extents[span.last]))[::3] for span in self._levels}
        legs = {(along, self._tops[level]) for span, level in self._levels.items() for along in ends[span]}
        steps = [step for along, top in dict(sorted(legs)).items() for step in _line(side, (along, 0), (along, top))]
        guides = svg.path(*steps, stroke=svg.INK, stroke_opacity=0.18) if steps else ""
        # Outer spans come first, so that none covers an inner one's label.
        return guides + "".join(self._span(span, ends[span], side, span in faint) for span in reversed(self._levels))

    def _span(self, span: ShownSpan, ends: list[float], side: Side, is_faint: bool) -> str:
        (start, end), level = ends, self._levels[span]
        top, colour = self._tops[level], _COLOURS.get(span.verdict, svg.INK)
        (x1, y1), (x2, y2) = side.at(start, self._tops[level - 1] + 1), side.at(end, top + 1)
        band = Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
        is_unscored = span.verdict == Verdict.UNSCORED
        stroke = svg.path(
            *_line(side, (start, top - _FOOT), (start, top), (end, top), (end, top - _FOOT)),
            class_="stroke",
            stroke=colour,
            stroke_width=1 if is_unscored else 1.8,
            stroke_opacity=1 if colour != svg.INK else 0.4 if is_unscored else 0.75,
            stroke_dasharray="6 4" if span.verdict == Verdict.MISSED else None,
        )
        return self._marks.mark(
            self._marks.span(span),
            self._describe(span),
            svg.rectangle(band, class_="halo", fill=colour, fill_opacity=0),
            svg.rectangle(band, class_="marked", fill=svg.HIGHLIGHT, fill_opacity=0.33) if span.is_marked else "",
            stroke,
            _caption(span, side.at((start + end) / 2, top), end - start, is_upright=bool(side.up[0])),
            is_faint=is_faint,
        )

    def _describe(self, span: ShownSpan) -> str:
        words = " ".join(self._marks.parse.tokens[token - 1] for token in span.tokens)
        verdicts = {Verdict.WRONG: "differs", Verdict.MISSED: "reference"} if self._marks.view.is_agreement else {}
        gold = f"the gold's {span.gold_label}" if span.gold_label not in ("", span.label) else ""
        return " · ".join(filter(None, [words, span.label, verdicts.get(span.verdict, span.verdict), gold]))


def _line(side: Side, *points: tuple[float, float]) -> svg.Steps:
    """The steps of a line through points that lie so far along the words, and so high above them."""
    return tuple(step for index, point in enumerate(points) for step in ("L" if index else "M", side.at(*point)))


def _caption(span: ShownSpan, middle: svg.Point, room: float, is_upright: bool) -> str:
    """The span's tick or cross and its label, in a gap in the middle of its line. The label is cut to fit."""
    (x, y), sign = middle, _SIGN * (span.verdict in (Verdict.RIGHT, Verdict.WRONG))
    cuts = (svg.shortened(span.label, longest) for longest in range(_LONGEST_LABEL, 3, -1))
    label = next((cut for cut in cuts if svg.text_width(cut, _LABEL_SIZE) + sign <= room), svg.shortened(span.label, 4))
    width = svg.text_width(label, _LABEL_SIZE) + 5 * bool(label)
    left, drawing = x - (width + sign) / 2, ""
    if label:
        gap = Box(left + sign, y - 6, left + sign + width, y + 6)
        opacity = 0.6 if span.verdict == Verdict.UNSCORED else None
        style = {"fill": svg.INK, "fill_opacity": opacity, "text_anchor": "middle"}
        drawing = svg.rectangle(gap, class_="hollow", rx=3, fill="#fff")
        drawing += svg.text(label, svg.centre(gap)[0], y + 4, _LABEL_SIZE, **style)
        drawing = svg.element("g", drawing, transform=f"rotate(-90 {x:.1f} {y:.1f})") if is_upright else drawing
    at = (x, y + width / 2) if is_upright else (x - width / 2, y)
    return drawing + (svg.verdict(at, span.verdict == Verdict.RIGHT) if sign else "")
