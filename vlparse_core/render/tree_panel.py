"""The caption with its arcs above it."""

from dataclasses import dataclass
from itertools import accumulate

from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.structure import ROOT, Box, JointParse

_LONGEST_WORD = 24
_TALLEST = 130  # Room for the arcs. Deep trees share it in smaller steps.


@dataclass(frozen=True)
class TreePanel:
    drawing: str
    width: float
    height: float
    centres: list[float]  # Of each token.


def draw_tree(parse: JointParse, marks: Marks, width: float) -> TreePanel:
    """Fills `width`, or grows past it rather than make the words too small to read."""
    words = [svg.shortened(token, _LONGEST_WORD) for token in parse.tokens]
    for size in (18, 17, 16, 15, 14):
        slots = [max(svg.text_width(word, size), 24) for word in words]
        if sum(slots) + 12 * len(slots) <= width:
            break
    gap = min(max((width - sum(slots)) / len(slots), 10), 44)
    edges = list(accumulate((slot + gap for slot in slots), initial=0.0))
    width = max(width, edges[-1])
    centres = [(width - edges[-1]) / 2 + edge + (slot + gap) / 2 for edge, slot in zip(edges, slots, strict=False)]

    # Punctuation is outside the chart, and its arcs would only add long lines over the tree.
    arcs = {token: head for token, head in enumerate(parse.heads, 1) if head and not parse.is_punctuation(token)}
    levels = _levels(arcs)
    deepest = max(levels.values(), default=0)
    step = min(22, max(_TALLEST / (deepest + 1), 11))
    floor = 34 + step * deepest
    has_tree = any(head is not None for head in parse.heads)
    drawing = []
    for token, head in enumerate(parse.heads, 1):
        x = centres[token - 1]
        if head == ROOT:
            name = svg.text("root", x, 12, 11, fill=svg.INK, text_anchor="middle")
            drawing.append(_arc(parse, marks, token, ("M", (x, 17), "L", (x, floor - 6)), (x, floor), name))
        elif head and token in arcs:
            # The further a child, the nearer to its head's middle the arc starts, so that no two cross.
            further = sum(h == head and (t - token) * (token - head) > 0 for t, h in arcs.items())
            start = centres[head - 1] + (1 if token > head else -1) * min(7 + 4 * further, 15)
            steps = _bracket(start, x, floor, 8 + step * levels[token])
            drawing.append(_arc(parse, marks, token, steps, (x, floor)))
        elif head is None and has_tree:
            drawing.append(svg.text("?", x, floor - 1, 12, fill=svg.INK, fill_opacity=0.65, text_anchor="middle"))
        cell = Box(x - slots[token - 1] / 2 - 4, floor + 2, x + slots[token - 1] / 2 + 4, floor + 43)
        drawing.append(_word(parse, marks, token, words[token - 1], cell, size))
    return TreePanel("".join(drawing), width, floor + 44, centres)


def _levels(arcs: dict[int, int]) -> dict[int, int]:
    """An arc stands one level above every shorter one that it overlaps."""
    levels: dict[int, int] = {}
    below = [0] * (max([*arcs, *arcs.values()], default=0) + 1)  # The highest level over each gap between tokens.
    for token in sorted(arcs, key=lambda token: abs(token - arcs[token])):
        first, last = sorted((token, arcs[token]))
        levels[token] = 1 + max(below[first:last], default=0)
        below[first:last] = [levels[token]] * (last - first)
    return levels


def _bracket(start: float, end: float, floor: float, height: float) -> tuple[str | svg.Point, ...]:
    top, radius = floor - height, min(abs(end - start) / 2, height - 7, 16)
    turn = radius if end > start else -radius
    rise = ("M", (start, floor), "L", (start, top + radius), "Q", (start, top), (start + turn, top))
    return (*rise, "L", (end - turn, top), "Q", (end, top), (end, top + radius), "L", (end, floor - 6))


def _arc(
    parse: JointParse, marks: Marks, token: int, steps: tuple[str | svg.Point, ...], tip: svg.Point, name: str = ""
) -> str:
    head, posterior = parse.heads[token - 1], parse.arc_posterior(token)
    description = f"{parse.tokens[head - 1] if head else 'root'} → {parse.tokens[token - 1]}"
    weight = 0.5 if posterior is None else posterior
    return marks.mark(
        f"arc-{token}",
        description if posterior is None else f"{description} · posterior {posterior:.2f}",
        svg.path(*steps, stroke=svg.INK, stroke_width=11, stroke_opacity=0),  # Easier to hit than the thin line.
        svg.path(
            *steps, class_="stroke", stroke=svg.INK, stroke_width=0.5 + 2 * weight, stroke_opacity=0.35 + 0.5 * weight
        ),
        svg.arrowhead(tip, (0, 1), svg.INK),
        name,
    )


def _word(parse: JointParse, marks: Marks, token: int, shown: str, cell: Box, size: float) -> str:
    in_graph = next((node.type for node in parse.scene_graph if token in node.tokens), None)
    kind = in_graph or parse.alignment(token).type
    colour = svg.COLOURS[kind] if kind else svg.INK
    x, score = svg.centre(cell)[0], parse.alignment(token).score
    facts = [parse.tokens[token - 1], parse.tag(token), kind, f"alignment score {score:.2f}" if score else None]
    bar = ("M", (cell.x1 + 4, cell.y1 + 25.5), "H", f"{cell.x2 - 4:.1f}")  # Broken where the type has no node.
    return marks.mark(
        f"word-{token}",
        " · ".join(fact for fact in facts if fact),
        svg.rectangle(cell, class_="halo", rx=5, fill=colour, fill_opacity=0),
        svg.text(shown, x, cell.y1 + 19, size, fill=svg.INK, text_anchor="middle"),
        svg.path(*bar, stroke=colour, stroke_width=3, stroke_dasharray=None if in_graph else "4 3") if kind else "",
        svg.text(parse.tag(token) or "", x, cell.y1 + 38, 10, fill=svg.INK, fill_opacity=0.65, text_anchor="middle"),
    )
