"""The linked view of several sentences: one at a time for a browser, or all of them on one sheet."""

from collections.abc import Sequence

from vlparse_core.render import legend, svg
from vlparse_core.render.graph_panel import draw_graph, lay_out_whole_graph
from vlparse_core.render.layouts import (
    GAP,
    PANEL_GAP,
    WIDEST_LINES,
    WIDTH,
    SharedFrame,
    draw_lines,
    lay_out,
    with_legend,
)
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto, keeping_jpegs
from vlparse_core.render.photo_panel import draw_photo, fitted_size
from vlparse_core.render.score import COST_HEIGHT, has_score
from vlparse_core.render.slides import Slides
from vlparse_core.render.tree_panel import draw_tree
from vlparse_core.render.view import Panel
from vlparse_core.structure import Box, JointParse

_ROWS_WITH_CONTEXT = 6  # A column that has this many nodes takes no more from other sentences.
_SENTENCE_GAP = 22


def sentences_of(*parses: JointParse | None) -> list[range]:
    """The tokens of each sentence to draw of one caption.

    Sentences are drawn as one where any of the parses has an arc or a bracket across them, as an unsplit one may.
    """
    given = [parse for parse in parses if parse]
    ends = {last for parse in given for _, last in parse.sentence_spans}
    for parse in given if len(ends) > 1 else ():
        for child, head in enumerate(parse.heads, 1):
            if head and not parse.is_punctuation(child):
                ends.difference_update(range(min(child, head), max(child, head)))
        for first, last, _ in parse.brackets or ():
            ends.difference_update(range(first, last))
    return [range(before + 1, last + 1) for before, last in zip([0, *sorted(ends)], sorted(ends), strict=False)]


def paragraph_slides(marks: Marks, sentences: Sequence[range], pixels: DrawablePhoto | None) -> Slides:
    """Each sentence's linked view, with the photo in the same place in all of them, and last the whole graph."""
    pixels = None if pixels is None else keeping_jpegs(pixels)
    parts = [marks.of_sentence(words, _ROWS_WITH_CONTEXT) for words in sentences]
    frame = SharedFrame.of(parts)
    pictures = [lay_out(part, pixels, WIDTH, frame) for part in parts]
    if marks.nodes and Panel.GRAPH in marks.view.panels:
        drawing, width, height = _draw_scene(marks, pixels, WIDTH)
        pictures.append(with_legend(drawing, marks, width, height, legend.entries(marks, has_links=False)))
    return Slides(pictures, marks, sentences)


def lay_out_paragraph(
    marks: Marks, sentences: Sequence[range], pixels: DrawablePhoto | None, width: float
) -> svg.Picture:
    """The photo and the whole graph, with the sentences' trees one under another beneath them."""
    trees = [draw_tree(marks.of_sentence(words), width) for words in sentences if Panel.TREE in marks.view.panels]
    scene, scene_width, height = _draw_scene(marks, pixels, width)
    width = max([scene_width, *(tree.width for tree in trees)])
    layers = [svg.moved(scene, (width - scene_width) / 2, 0)]
    for tree in trees:
        height += _SENTENCE_GAP * bool(height)
        layers.append(svg.moved(tree.drawing, (width - tree.width) / 2, height))
        height += tree.height + COST_HEIGHT * has_score(marks)
    return with_legend("".join(layers), marks, width, height, legend.entries(marks, has_links=False))


def lay_out_paragraph_upright(
    marks: Marks, sentences: Sequence[range], pixels: DrawablePhoto | None, width: float
) -> svg.Picture:
    """The photo, and beneath it each sentence with a word a line and its own nodes, in as many columns as fit."""
    blocks = [draw_lines(marks.of_sentence(words), min(width, WIDEST_LINES)) for words in sentences]
    blocks = [block for block in blocks if block[2]]
    widest = max((own_width for _, own_width, _ in blocks), default=width)
    width, layers, top = max(width, widest), [], 0.0
    if pixels is not None and Panel.PHOTO in marks.view.panels:
        photo_width, top = fitted_size(pixels, width, 0.75 * width)
        left = (width - photo_width) / 2
        layers.append(draw_photo(pixels, marks, Box(left, 0, left + photo_width, top)).drawing)
        top += GAP * bool(blocks)
    bottoms = [top] * max(min(int(width // widest), len(blocks)), 1)
    total, before = sum(height for *_, height in blocks), 0.0
    for drawing, own_width, height in blocks:
        column = int((before + height / 2) / total * len(bottoms))
        y = bottoms[column] + _SENTENCE_GAP * (bottoms[column] > top)
        layers.append(svg.moved(drawing, width * (column + 0.5) / len(bottoms) - own_width / 2, y))
        bottoms[column], before = y + height, before + height
    return with_legend("".join(layers), marks, width, max(bottoms))


def _draw_scene(marks: Marks, pixels: DrawablePhoto | None, width: float) -> tuple[str, float, float]:
    """The drawing of the photo beside the whole graph, its width and its height. The boxes' labels stand for links."""
    panels = marks.view.panels
    graph = lay_out_whole_graph(marks.nodes if Panel.GRAPH in panels else (), marks)
    photo_width, photo_height = 0.0, 0.0
    if pixels is not None and Panel.PHOTO in panels:
        photo_width, photo_height = fitted_size(pixels, max(width - graph.width - PANEL_GAP, 0.36 * width), width / 2)
    graph_left = photo_width + PANEL_GAP * bool(photo_width and graph.width)
    width, height = max(width, graph_left + graph.width), max(graph.height, photo_height)
    left, top = (width - graph_left - graph.width) / 2, min((height - photo_height) / 2, 120)
    drawing = draw_graph(graph.moved(left + graph_left, (height - graph.height) / 2), marks)
    if pixels is not None and photo_width:
        drawing += draw_photo(pixels, marks, Box(left, top, left + photo_width, top + photo_height)).drawing
    return drawing, width, height
