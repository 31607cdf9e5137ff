"""Two parses over one caption: A's arcs above the words and B's below, and then each one's boxes."""

from dataclasses import replace

from vlparse_core.evaluation.disagreements import differing_alignments, differing_heads
from vlparse_core.graphs.implied import with_implied_graph
from vlparse_core.render import legend, svg
from vlparse_core.render.linked_view import WIDTH
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.render.photo_panel import draw_photo, fitted_size
from vlparse_core.render.tree_panel import ROW_HEIGHT, Arcs, Side, WordRow
from vlparse_core.render.view import View
from vlparse_core.structure import Box, JointParse

_ROOM, _PHOTO_HEIGHT, _GAP = 100, 290, 30


def pair_view(
    a: JointParse, b: JointParse, names: tuple[str, str], pixels: DrawablePhoto | None, gold: JointParse | None = None
) -> svg.Picture:
    """Draw two parses of one caption. The words on which they differ are highlighted, and shared arcs are faint."""
    heads = differing_heads(a, b)
    view = View(gold=gold, marked={*heads, *differing_alignments(a, b)})
    own, other = Marks(with_implied_graph(a), view, "a"), Marks(with_implied_graph(b), view, "b")
    words = Marks(own.parse, replace(view, gold=None), "a")  # The words belong to both, so they carry no verdict.
    for marks in (own, other):
        words.share_words_with(marks)
    row, above, below = WordRow(a, WIDTH), *(Arcs(marks, _ROOM, with_missed=False) for marks in (own, other))
    shared = [token for token, head in enumerate(a.heads, 1) if head == b.heads[token - 1] and heads]
    top = above.height + 6
    bottom = top + ROW_HEIGHT + 2 + below.height
    layers = [
        above.draw(row.centres, Side(top, (0, -1)), shared),
        below.draw(row.centres, Side(top + ROW_HEIGHT + 2, (0, 1)), shared),
        row.draw(words, top),
        _name(names[0], 0, 6, "start"),
        _name(names[1], 0, bottom + 10, "start"),
    ]
    bottom += 12
    if pixels is not None:
        width, height = fitted_size(pixels, (WIDTH - _GAP) / 2, _PHOTO_HEIGHT)
        lefts = ((row.width - _GAP) / 2 - width, (row.width + _GAP) / 2)
        for name, marks, left in zip(names, (own, other), lefts, strict=True):
            frame = Box(left, bottom + 26, left + width, bottom + 26 + height)
            layers += [_name(name, left + width / 2, bottom + 19, "middle"), draw_photo(pixels, marks, frame).drawing]
        bottom += 26 + height
    shown = dict(entry for marks in (own, other) for entry in legend.verdicts(marks, with_missed_arcs=False))
    notes = {"highlighted: they differ" if view.marked else "they agree": None}
    key, key_height = legend.draw_legend(list((notes | shown).items()), row.width, bottom)
    return svg.Picture("".join([*layers, key]), row.width, bottom + key_height, f"Two parses of: {' '.join(a.tokens)}")


def _name(name: str, x: float, y: float, anchor: str) -> str:
    return svg.text(svg.shortened(name, 32), x, y, 13, fill=svg.INK, font_weight="bold", text_anchor=anchor)
