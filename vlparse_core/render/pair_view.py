"""Two parses over one caption: A's arcs above the words and B's below, and then each one's boxes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from vlparse_core.evaluation.disagreements import differing_alignments, differing_heads
from vlparse_core.graphs.denials import stated
from vlparse_core.graphs.implied import with_implied_graph
from vlparse_core.render import legend, svg
from vlparse_core.render.layouts import WIDTH
from vlparse_core.render.paragraph import sentences_of
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto, keeping_jpegs
from vlparse_core.render.photo_panel import draw_photo, fitted_size
from vlparse_core.render.score import score_text
from vlparse_core.render.slides import Slides
from vlparse_core.render.tree_panel import ROW_HEIGHT, Arcs, Side, WordRow
from vlparse_core.render.view import View
from vlparse_core.structure import Box, JointParse, Node

_ROOM, _PHOTO_HEIGHT, _GAP = 100, 290, 30


def pair_view(
    a: JointParse, b: JointParse, names: tuple[str, str], pixels: DrawablePhoto | None, gold: JointParse | None = None
) -> svg.Picture:
    """Draw two parses of one caption. The words on which they differ are highlighted, and shared arcs are faint."""
    return _Pair(a, b, names, gold).draw(sentences_of(a, b), pixels)


def pair_slides(
    a: JointParse, b: JointParse, names: tuple[str, str], pixels: DrawablePhoto | None, gold: JointParse | None = None
) -> Slides:
    """The picture of `pair_view` for a browser, which shows a sentence at a time."""
    pair, sentences = _Pair(a, b, names, gold), sentences_of(a, b)
    pixels = None if pixels is None else keeping_jpegs(pixels)
    heights = [
        max(Arcs(marks.of_sentence(words), _ROOM, with_missed=False).height for words in sentences)
        for marks in pair.sides
    ]
    return Slides([pair.draw([words], pixels, heights) for words in sentences], pair.words, sentences)


class _Pair:
    """The marks of the two parses, and those of the words that they share."""

    def __init__(self, a: JointParse, b: JointParse, names: tuple[str, str], gold: JointParse | None) -> None:
        heads = differing_heads(a, b)
        view, self._names = View(gold=gold, marked={*heads, *differing_alignments(a, b)}), names
        self._shared = {token for token, head in enumerate(a.heads, 1) if head == b.heads[token - 1] and heads}
        self.sides = Marks(with_implied_graph(a), view, "a"), Marks(with_implied_graph(b), view, "b")
        # The words are both's, so have no verdict and no support.
        self.words = Marks(self.sides[0].parse.without_estimates(), replace(view, gold=None), "a")
        for marks in self.sides:
            self.words.share_words_with(marks)

    def draw(
        self, sentences: Sequence[range], pixels: DrawablePhoto | None, heights: Sequence[float] = (0, 0)
    ) -> svg.Picture:
        """These sentences, one under another, and then their boxes. Each side's arcs get at least its height."""
        trees = [self._draw_trees(words, heights) for words in sentences]
        width, bottom, layers = max(own_width for _, own_width, _ in trees), -_GAP * 1.0, []
        for drawing, _, height in trees:
            layers.append(svg.moved(drawing, 0, bottom + _GAP))
            bottom += _GAP + height
        words = range(sentences[0][0], sentences[-1][-1] + 1)
        sides = [marks.of_sentence(words) for marks in self.sides]
        if pixels is not None:
            photo_width, height = fitted_size(pixels, (WIDTH - _GAP) / 2, _PHOTO_HEIGHT)
            lefts = ((width - _GAP) / 2 - photo_width, (width + _GAP) / 2)
            for name, marks, left in zip(self._names, sides, lefts, strict=True):
                frame = Box(left, bottom + 26, left + photo_width, bottom + 26 + height)
                layers.append(_name(name, left + photo_width / 2, bottom + 19, "middle"))
                layers.append(draw_photo(pixels, marks, frame).drawing)
            bottom += 26 + height
        shown = dict(
            entry
            for marks in sides
            for entry in (*legend.moves(marks), *legend.verdicts(marks, with_missed_arcs=False))
        )
        differ = any(token in words for token in self.words.view.marked)
        notes = {"highlighted: they differ" if differ else "they agree": None}
        key, key_height = legend.draw_legend(list((notes | shown).items()), width, bottom)
        description = f"Two parses of: {' '.join(self.words.parse.tokens[token - 1] for token in words)}"
        return svg.Picture("".join([*layers, key]), width, bottom + key_height, description)

    def _draw_trees(self, words: range, heights: Sequence[float]) -> tuple[str, float, float]:
        """The drawing of one sentence with both parses' arcs, its width and its height."""
        sides, shared = [marks.of_sentence(words) for marks in self.sides], self.words.of_sentence(words)
        row, above, below = WordRow(shared, WIDTH), *(Arcs(marks, _ROOM, with_missed=False) for marks in sides)
        remarks = [_remarks(marks) for marks in sides]
        top = max(above.height, heights[0]) + 6 + 10 * bool(remarks[0])
        bottom = top + ROW_HEIGHT + 2 + max(below.height, heights[1]) + 4 * bool(remarks[1])
        layers = [
            above.draw(row.centres, Side(top, (0, -1)), self._shared),
            below.draw(row.centres, Side(top + ROW_HEIGHT + 2, (0, 1)), self._shared),
            row.draw(shared, top),
        ]
        for name, remark, y in zip(self._names, remarks, (6, bottom + 10), strict=True):
            layers.append(_name(name, 0, y, "start"))
            if remark:
                layers.append(svg.text(remark, WIDTH, y, 13, fill=svg.INK, font_style="italic", text_anchor="end"))
        return "".join(layers), row.width, bottom + 12


def _remarks(marks: Marks) -> str:
    """A parse's score, what the photo does not support and what is negated, in words, since there is no graph."""

    def listed(title: str, nodes: Iterable[Node]) -> str:
        facts = [(marks.arguments(node), stated(node)) for node in nodes if node.arguments]
        said = [" ".join([first.label, words, *(other.label for other in rest)]) for (first, *rest), words in facts]
        return f"{title}: {'; '.join(said)}" if said else ""

    struck = (node for node in marks.nodes if marks.is_struck(node))
    remarks = (
        score_text(marks.parse),
        legend.absent_objects(marks),
        listed("unsupported", (node for node in struck if not any(map(marks.is_absent, marks.arguments(node))))),
        listed("negated", (node for node in marks.nodes if node.negated)),
    )
    return svg.shortened(" · ".join(filter(None, remarks)), 130)


def _name(name: str, x: float, y: float, anchor: str) -> str:
    return svg.text(svg.shortened(name, 32), x, y, 13, fill=svg.INK, font_weight="bold", text_anchor=anchor)
