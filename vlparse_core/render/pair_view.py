"""Two parses over one caption: A's arcs or spans above the words and B's below, and then each one's boxes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from vlparse_core.evaluation.disagreements import differing_alignments, differing_heads
from vlparse_core.evaluation.tuples import tuples
from vlparse_core.graphs.denials import stated
from vlparse_core.graphs.facts import facts
from vlparse_core.render import legend, svg
from vlparse_core.render.graph_panel import draw_graph, lay_out_whole_graph
from vlparse_core.render.layouts import WIDTH
from vlparse_core.render.linked_view import marks_of
from vlparse_core.render.paragraph import sentences_of
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto, keeping_jpegs
from vlparse_core.render.photo_panel import draw_photo, fitted_size
from vlparse_core.render.score import score_text
from vlparse_core.render.side import Side
from vlparse_core.render.slides import Slides
from vlparse_core.render.span_panel import Spans
from vlparse_core.render.spans import ShownSpan, Verdict, shown_spans, shows_spans
from vlparse_core.render.tree_panel import ROW_HEIGHT, Arcs, WordRow
from vlparse_core.render.view import View
from vlparse_core.structure import Box, JointParse, Node

_ROOM, _PHOTO_HEIGHT, _GAP = 100, 290, 30


def pair_view(
    a: JointParse, b: JointParse, names: tuple[str, str], pixels: DrawablePhoto | None, gold: JointParse | None = None
) -> svg.Picture:
    """Draw two parses of one caption. The words on which they differ are highlighted, and shared arcs are faint.

    Where the trees cannot tell them apart or cannot be judged, each has its brackets instead, or those that it implies.
    """
    return _Pair(a, b, names, gold).draw(sentences_of(a, b), pixels)


def pair_slides(
    a: JointParse, b: JointParse, names: tuple[str, str], pixels: DrawablePhoto | None, gold: JointParse | None = None
) -> Slides:
    """The picture of `pair_view` for a browser, which shows a sentence at a time."""
    pair, sentences = _Pair(a, b, names, gold), sentences_of(a, b)
    pixels = None if pixels is None else keeping_jpegs(pixels)
    heights = [max(pair.tree(marks.of_sentence(words)).height for words in sentences) for marks in pair.sides]
    return Slides([pair.draw([words], pixels, heights) for words in sentences], pair.words, sentences)


class _Pair:
    """The marks of the two parses, and those of the words that they share."""

    def __init__(self, a: JointParse, b: JointParse, names: tuple[str, str], gold: JointParse | None) -> None:
        heads = differing_heads(a, b)
        view, self._names = View(gold=gold, marked={*heads, *differing_alignments(a, b)}), names
        self._shared = {token for token, head in enumerate(a.heads, 1) if head == b.heads[token - 1] and heads}
        can_judge_arcs = gold is None or gold.has_tree
        self._has_spans = any(shows_spans(one, view) for one in (a, b)) and not (heads and can_judge_arcs)
        self._has_graphs = not any(one.has_tree or one.has_boxes or one.brackets is not None for one in (a, b))
        self._graphs_differ = self._has_graphs and tuples(facts(a)) != tuples(facts(b))
        view = replace(view, implies_spans=self._has_spans)
        self.sides = marks_of(a, view, "a"), marks_of(b, view, "b")
        # Each side's spans, judged with the other side as their gold.
        self._against = [shown_spans(one, replace(view, gold=other)) for one, other in ((a, b), (b, a))]
        # The words are both's, so have no verdict and no support.
        own = tuple(node for node in self.sides[0].nodes if node not in self.sides[0].missed_nodes)
        self.words = Marks(
            replace(self.sides[0].parse, scene_graph=own).without_estimates(), replace(view, gold=None), "a"
        )
        for marks in self.sides:
            self.words.share_words_with(marks)

    def tree(self, marks: Marks) -> Arcs | Spans:
        """What one side has beside the words."""
        return Spans(marks, marks.drawn_spans, _ROOM) if self._has_spans else Arcs(marks, _ROOM, with_missed=False)

    def _differing_spans(self, index: int, marks: Marks) -> list[ShownSpan]:
        """The drawn spans that this side has and the other lacks, or that it missed and the other has."""
        alone = {one.tokens for one in self._against[index] if one.verdict in (Verdict.WRONG, Verdict.NONE)}
        others = self.sides[1 - index].spans
        return [
            span
            for span in marks.drawn_spans
            if (span not in others if span.verdict == Verdict.MISSED else span.tokens in alone)
        ]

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
        if self._has_graphs and any(marks.nodes for marks in sides):
            graphs = [lay_out_whole_graph(marks.nodes, marks) for marks in sides]
            half = max((width - _GAP) / 2, *(graph.width + _GAP for graph in graphs))
            for name, marks, graph, left in zip(self._names, sides, graphs, (0, half + _GAP), strict=True):
                layers.append(_name(name, left + half / 2, bottom + 19, "middle"))
                layers.append(draw_graph(graph.moved(left + (half - graph.width) / 2, bottom + 30), marks))
            width, bottom = 2 * half + _GAP, bottom + 30 + max(graph.height for graph in graphs)
        elif pixels is not None:
            photo_width, height = fitted_size(pixels, (WIDTH - _GAP) / 2, _PHOTO_HEIGHT)
            lefts = ((width - _GAP) / 2 - photo_width, (width + _GAP) / 2)
            for name, marks, left in zip(self._names, sides, lefts, strict=True):
                frame = Box(left, bottom + 26, left + photo_width, bottom + 26 + height)
                layers.append(_name(name, left + photo_width / 2, bottom + 19, "middle"))
                layers.append(draw_photo(pixels, marks, frame).drawing)
            bottom += 26 + height
        key, key_height = legend.draw_legend(self._legend(sides, words), width, bottom)
        description = f"Two parses of: {' '.join(self.words.parse.tokens[token - 1] for token in words)}"
        return svg.Picture("".join([*layers, key]), width, bottom + key_height, description)

    def _legend(self, sides: Sequence[Marks], words: range) -> list[legend.Entry]:
        notes = ["highlighted: they differ"] * any(token in words for token in self.words.view.marked)
        if self._has_spans and any(self._differing_spans(*side) for side in enumerate(sides)):
            notes.append("faint: the same in both, or not scored")
        if self._graphs_differ:
            notes.append("their graphs differ")
        shown: list[legend.Entry] = [(note, None) for note in notes or ["they agree"]]
        for marks in sides:
            shown += [*legend.moves(marks), *legend.verdicts(marks, with_missed_arcs=False)]
            shown += [*legend.spans(marks), *legend.span_verdicts(marks)] if self._has_spans else []
            shown += legend.tuple_verdicts(marks) if self._has_graphs else []
        return list(dict(shown).items())

    def _draw_trees(self, words: range, heights: Sequence[float]) -> tuple[str, float, float]:
        """The drawing of one sentence with both parses' arcs, its width and its height."""
        sides, shared = [marks.of_sentence(words) for marks in self.sides], self.words.of_sentence(words)
        row, above, below = WordRow(shared, WIDTH), *map(self.tree, sides)
        remarks = [_remarks(marks) for marks in sides]
        top = max(above.height, heights[0]) + 6 + 10 * bool(remarks[0] or self._has_spans)
        bottom = top + ROW_HEIGHT + 2 + max(below.height, heights[1]) + 4 * bool(remarks[1] or self._has_spans)
        differing = [self._differing_spans(*side) for side in enumerate(sides)]
        layers, places = [], (Side(top, (0, -1)), Side(top + ROW_HEIGHT + 2, (0, 1)))
        for tree, marks, own, side in zip((above, below), sides, differing, places, strict=True):
            if isinstance(tree, Spans):
                layers.append(tree.draw(row.extents, side, {*marks.drawn_spans} - {*own} if any(differing) else ()))
            else:
                layers.append(tree.draw(row.centres, side, self._shared))
        layers.append(row.draw(shared, top))
        for name, remark, y in zip(self._names, remarks, (6, bottom + 10), strict=True):
            layers.append("" if self._has_graphs and not remark else _name(name, 0, y, "start"))
            if remark:
                layers.append(svg.text(remark, WIDTH, y, 13, fill=svg.INK, font_style="italic", text_anchor="end"))
        return "".join(layers), row.width, bottom + 12


def _remarks(marks: Marks) -> str:
    """A parse's score, what the photo does not support and what is negated, in words, since there is no graph."""

    def listed(title: str, nodes: Iterable[Node]) -> str:
        ends = [(marks.arguments(node), stated(node)) for node in nodes if node.arguments]
        said = [" ".join([first.label, words, *(other.label for other in rest)]) for (first, *rest), words in ends]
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
