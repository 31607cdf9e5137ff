"""The two layouts of one sentence: its words in a row above the panels, or a word a line for a narrow column."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from vlparse_core.render import legend, svg
from vlparse_core.render.graph_panel import (
    ABSENT_HEIGHT,
    NODE_FONT_SIZE,
    draw_edge,
    draw_graph,
    draw_node,
    edge_look,
    lay_out_graph,
    node_width,
)
from vlparse_core.render.links import box_links, dashed_link, lanes_height, routes, word_links
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.render.photo_panel import draw_photo, fitted_size
from vlparse_core.render.score import COST_HEIGHT, draw_costs, has_score, with_score
from vlparse_core.render.side import Side
from vlparse_core.render.span_panel import Spans
from vlparse_core.render.tree_panel import (
    TAG_SIZE,
    Arcs,
    TreePanel,
    arc_levels,
    draw_tree,
    tag_text,
    tree_height,
    underline,
    word_mark,
)
from vlparse_core.render.view import AlignmentOrder, Panel
from vlparse_core.structure import Box, Node

WIDTH = 1080
_NARROWEST_PHOTO, _WIDEST_PHOTO, _PANEL_HEIGHT = 0.39, 0.575, 0.426  # As shares of the width.
_GUTTER = 64  # Between the words and the panels, where the links have their lanes. Many lanes make it wider.
PANEL_GAP = 56
_BARE_GUTTER, _USUAL_TREE_HEIGHT = 16, 170
_SHARED_PANEL_HEIGHT, _SHARED_TREE_HEIGHT = 0.35 * WIDTH, 208  # They leave a window room for the paragraph's text.


class SharedFrame(NamedTuple):
    """The room that each sentence of a paragraph leaves for its tree, links and graph, so the photo stays put."""

    tree_height: float = 0
    graph_width: float = 0
    gutter: float = 0

    @classmethod
    def of(cls, sentences: Sequence[Marks]) -> "SharedFrame":
        widths = (lay_out_graph(_drawn_nodes(marks), marks, _SHARED_PANEL_HEIGHT).width for marks in sentences)
        return cls(min(max(map(tree_height, sentences)), _SHARED_TREE_HEIGHT), max(widths), _GUTTER)


def lay_out(marks: Marks, pixels: DrawablePhoto | None, width: float, frame: SharedFrame | None = None) -> svg.Picture:
    """The picture with the tree above the photo and the graph.

    It outgrows `width` if the words or the graph need that.
    """
    panels, panel_height = marks.view.panels, _SHARED_PANEL_HEIGHT if frame else _PANEL_HEIGHT * width
    if marks.spans and not frame:  # Deep spans take their room from the photo, or the words would shrink.
        panel_height -= min(max(tree_height(marks) - _USUAL_TREE_HEIGHT, 0), panel_height / 3)
    pixels, nodes, frame = pixels if Panel.PHOTO in panels else None, _drawn_nodes(marks), frame or SharedFrame()
    has_graph = bool(nodes or frame.graph_width)
    crowding = 0.1 * len(nodes) * bool(marks.missed_nodes)  # Missed nodes need room between the others.
    share = 1 if pixels is not None else min(max(crowding, 0.6), 1) * has_graph
    graph = lay_out_graph(nodes, marks, share * panel_height)
    graph_width = max(graph.width, frame.graph_width) if pixels is not None else graph.width
    room = min(max(width - graph_width - PANEL_GAP, _NARROWEST_PHOTO * width), _WIDEST_PHOTO * width)
    photo_width, photo_height = (0.0, 0.0) if pixels is None else fitted_size(pixels, room, panel_height)
    gap = PANEL_GAP if photo_width and graph_width else 0
    lower_width = photo_width + gap + graph_width
    no_tree = TreePanel("", max(lower_width, width / 3), 0, {})
    tree = draw_tree(marks, max(width, lower_width), frame.tree_height) if Panel.TREE in panels else no_tree

    left = (tree.width - lower_width) / 2
    graph_left, costs = left + photo_width + gap, COST_HEIGHT * (has_score(marks) and not tree.below)
    has_links = tree.height and marks.view.order in (AlignmentOrder.ALL, AlignmentOrder.ZERO)
    ways = routes(tree, graph.moved(graph_left, 0), marks) if has_links else []
    gutter = max(_GUTTER, frame.gutter or costs + lanes_height(ways)) if has_graph else _BARE_GUTTER
    top = tree.height + gutter * bool(tree.height and graph.height)
    node_boxes = graph.moved(graph_left, top)
    layers = [*word_links(ways, tree, node_boxes, marks, tree.height + costs, top)]
    if pixels is not None:
        photo_top = top + (panel_height - photo_height) / 2
        photo = draw_photo(pixels, marks, Box(left, photo_top, left + photo_width, photo_top + photo_height))
        layers += [photo.drawing, *box_links(photo, node_boxes, marks, left + photo_width)]
    layers += [draw_graph(node_boxes, marks), tree.drawing]
    badges = COST_HEIGHT * (has_score(marks) and not graph.height)  # Or they lie in the gutter.
    return with_legend("".join(layers), marks, tree.width, top + graph.height + badges)


def with_legend(
    drawing: str, marks: Marks, width: float, height: float, entries: Iterable[legend.Entry] | None = None
) -> svg.Picture:
    """The whole picture: a drawing of this size, with any score above it and a legend beneath it."""
    legend_drawing, legend_height = legend.draw_legend(list(entries or legend.entries(marks)), width, height)
    description = f"Joint parse of: {' '.join(marks.parse.tokens[token - 1] for token in marks.words)}"
    return with_score(svg.Picture(drawing + legend_drawing, width, height + legend_height, description), marks)


def _drawn_nodes(marks: Marks) -> Sequence[Node]:
    return marks.nodes if Panel.GRAPH in marks.view.panels else ()


_LINE_HEIGHT, GAP, _LONGEST_TEXT, _COST_WIDTH = 24, 14, 14, 48
WIDEST_LINES = 400  # In a much wider picture, the photo stands beside the lines.


def lay_out_upright(marks: Marks, pixels: DrawablePhoto | None, width: float, tallest: float = inf) -> svg.Picture:
    """The picture with a word a line, which stays legible in a narrow column however long the caption.

    Arcs stand left of the words, each node right of its word, and the graph's edges right of those. The photo is
    no taller than `tallest`.
    """
    pixels = pixels if Panel.PHOTO in marks.view.panels else None
    is_beside = pixels is not None and width >= 1.8 * WIDEST_LINES
    lines, own_width, height = draw_lines(marks, min(width, WIDEST_LINES))
    width, left, top, photo = max(width, own_width), 0.0, 0.0, ""
    if pixels is not None:
        room = width - own_width - GAP if is_beside else width
        photo_width, photo_height = fitted_size(pixels, room, min(room if is_beside else 0.75 * room, tallest))
        x = (room - photo_width) / 2
        photo = draw_photo(pixels, marks, Box(x, 0, x + photo_width, photo_height)).drawing
        left, top = (room + GAP, 0) if is_beside else (0, photo_height + GAP * bool(height))
        height = max(top + height, photo_height)
    moved = svg.moved(lines, left or (width - own_width) / 2, top)
    return with_legend(photo + moved, marks, width, height)


def draw_lines(marks: Marks, width: float) -> tuple[str, float, float]:
    """The drawing of the lines, its width and its height. A word that heads several nodes takes a line for each.

    A node stands beside its head or, if that is in another sentence, beside its first mention in this one. One
    that has no words follows its objects.
    """
    parse, has_tree, nodes = marks.parse, Panel.TREE in marks.view.panels, _drawn_nodes(marks)
    linked = {node: marks.linked_words(node) for node in nodes}
    beside = {
        node: node.head if node.head in own else min(own, default=marks.words[-1]) for node, own in linked.items()
    }
    beside |= {node: place for node in nodes if not node.tokens and (place := marks.place(node)) in marks.words}
    rows: dict[Node, float] = {}
    centres, height = dict[int, float](), 0.0
    for token in marks.words:
        own = sorted((node for node in nodes if beside[node] == token), key=lambda node: not node.tokens)
        if has_tree and own and not own[0].tokens:  # Or the node would seem to be this word's.
            centres[token], height = height + _LINE_HEIGHT / 2, height + _LINE_HEIGHT
        for node in own:
            room = ABSENT_HEIGHT + 4 if marks.is_absent(node) else _LINE_HEIGHT
            rows[node], height = height + room / 2, height + room
        centres.setdefault(token, rows[own[0]] if own else height + _LINE_HEIGHT / 2)
        height += _LINE_HEIGHT * (has_tree and not own)

    words = {token: svg.shortened(parse.tokens[token - 1], _LONGEST_TEXT) for token in marks.words}
    word_width = max(svg.text_width(word, NODE_FONT_SIZE) for word in words.values()) + 14
    tag_width = max(svg.text_width(parse.tag(token) or "", TAG_SIZE) for token in marks.words) + 4
    cost_width = _COST_WIDTH * has_score(marks)
    widest = max((node_width(node, marks, _LONGEST_TEXT, 16) for node in nodes), default=0)
    numbers = {node: number for number, node in enumerate(rows, 1)}
    edges = arc_levels((numbers[node], numbers[other]) for node in rows for other in marks.arguments(node))
    edge_width = 14 + 7 * max(edges.values()) if edges else 0
    drawing, x = [], 0.0
    if has_tree:
        spare = width - word_width - tag_width - cost_width - widest - edge_width - GAP - 44
        before, after = Spans.around(marks, 0.6 * spare, min_step=7)
        arcs, extents = (
            Arcs(marks, spare - after.height, min_step=6),
            {at: (y - 9, y + 11) for at, y in centres.items()},
        )
        x = (before.height or arcs.height) + 6
        drawing += [arcs.draw(centres, Side(x, (-1, 0)), spread=0.6), before.draw(extents, Side(x, (-1, 0)))]
        for (token, word), y in zip(words.items(), centres.values(), strict=True):
            texts = (
                svg.text(word, x + 4, y + 4, NODE_FONT_SIZE, fill=svg.INK, **svg.struck(marks.is_word_struck(token))),
                underline(marks, token, x + 4, x + 4 + svg.text_width(word, NODE_FONT_SIZE) + 3, y + 9),
                tag_text(marks, token, x + word_width, y + 4, "start"),
            )
            drawing.append(word_mark(marks, token, Box(x + 1, y - 11, x + word_width + tag_width, y + 12), *texts))
        x += word_width + tag_width
        between = cost_width + after.height
        for node, y in rows.items():
            starts = (("M", (x, centres[token]), "h", f"{between:.0f}") for token in linked[node])
            drawing += [dashed_link((*start, "L", (x + between + GAP, y)), node.type) for start in starts]
        drawing.append(after.draw(extents, Side(x + cost_width, (1, 0))))
        drawing.append(draw_costs(marks, {token: (x + cost_width / 2 + 2, y) for token, y in centres.items()}))
        x += between + GAP * bool(nodes)

    side, badges = Side(x + widest, (1, 0)), []
    for node, y in rows.items():
        colour, dashes = edge_look(node, marks)
        for index, other in enumerate(marks.arguments(node)):
            top, end = 6 + 7 * edges[numbers[node], numbers[other]], rows[other]
            lean = 4 if end > y else -4
            steps = (*side.bracket(y + lean, end - lean, top), "L", side.at(end - lean, 6 * index))
            curve = svg.path(*steps, stroke=colour, stroke_width=1.5, stroke_dasharray=dashes)
            curve += side.arrowhead(end - lean, colour) * index
            edge, badge = draw_edge(node, other, marks, curve, side.at((y + end) / 2, top))
            drawing.append(edge)
            badges.append(badge)
    for node, y in rows.items():
        half = ABSENT_HEIGHT / 2 if marks.is_absent(node) else 10
        drawing.append(draw_node(node, Box(x, y - half, x + widest, y + half), marks, _LONGEST_TEXT))
    return "".join([*drawing, *badges]), x + widest + edge_width, height
