"""The linked view with a word a line, which stays legible in a narrow column however long the caption."""

from vlparse_core.render import svg
from vlparse_core.render.arcs import Arcs, Side, arc_levels
from vlparse_core.render.graph_panel import NODE_FONT_SIZE, draw_edge, draw_node
from vlparse_core.render.linked_view import dashed_link, with_legend
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_panel import draw_photo, fitted
from vlparse_core.render.reduced import Drawable
from vlparse_core.render.tree_panel import TAG_SIZE, tag_text, underline, word_mark
from vlparse_core.render.view import Panel
from vlparse_core.structure import Box, Node

_LINE_HEIGHT, _GAP, _LONGEST_TEXT = 24, 14, 14
_WIDEST_LINES = 400  # In a much wider picture, the photo stands beside the lines.


def lay_out_upright(marks: Marks, pixels: Drawable | None, width: float) -> svg.Picture:
    """The picture with a word a line, which stays legible in a narrow column however long the caption.

    Arcs stand left of the words, each node right of its word, and the graph's edges right of those.
    """
    pixels = pixels if Panel.PHOTO in marks.view.panels else None
    is_beside = pixels is not None and width >= 1.8 * _WIDEST_LINES
    lines, own_width, height = _draw_lines(marks, min(width, _WIDEST_LINES))
    width, left, top, photo = max(width, own_width), 0.0, 0.0, ""
    if pixels is not None:
        room = width - own_width - _GAP if is_beside else width
        photo_width, photo_height = fitted(pixels, room, room if is_beside else 0.75 * room)
        x = (room - photo_width) / 2
        photo = draw_photo(pixels, marks, Box(x, 0, x + photo_width, photo_height)).drawing
        left, top = (room + _GAP, 0) if is_beside else (0, photo_height + _GAP * bool(height))
        height = max(top + height, photo_height)
    moved = svg.element("g", lines, transform=f"translate({left or (width - own_width) / 2:.1f} {top:.1f})")
    return with_legend(photo + moved, marks, width, height)


def _draw_lines(marks: Marks, width: float) -> tuple[str, float, float]:
    """The drawing of the lines, its width and its height. A word that heads several nodes takes a line for each."""
    parse, has_tree = marks.parse, Panel.TREE in marks.view.panels
    nodes = parse.scene_graph if Panel.GRAPH in marks.view.panels else ()
    rows: dict[Node, float] = {}
    centres, height = [], 0.0
    for token in range(1, len(parse.tokens) + 1):
        own = [node for node in nodes if node.head == token]
        centres.append(height + _LINE_HEIGHT / 2)
        rows |= {node: height + _LINE_HEIGHT * (index + 0.5) for index, node in enumerate(own)}
        height += _LINE_HEIGHT * max(len(own), has_tree)

    words = [svg.shortened(token, _LONGEST_TEXT) for token in parse.tokens]
    word_width = max(svg.text_width(word, NODE_FONT_SIZE) for word in words) + 14
    tag_width = max(svg.text_width(tag or "", TAG_SIZE) for tag in parse.tags or [""]) + 4
    labels = (svg.shortened(node.label, _LONGEST_TEXT) for node in nodes)
    node_width = max((svg.text_width(label, NODE_FONT_SIZE) + 16 for label in labels), default=0)
    numbers = {node: number for number, node in enumerate(rows, 1)}
    edges = arc_levels((numbers[node], numbers[other]) for node in rows for other in marks.arguments(node))
    edge_width = 14 + 7 * max(edges.values()) if edges else 0
    drawing, x = [], 0.0
    if has_tree:
        arcs = Arcs(marks, width - word_width - tag_width - node_width - edge_width - _GAP - 44, min_step=6)
        x = arcs.height + 6
        drawing.append(arcs.draw(centres, Side(x, (-1, 0)), spread=0.6))
        for token, (word, y) in enumerate(zip(words, centres, strict=True), 1):
            texts = (
                svg.text(word, x + 4, y + 4, NODE_FONT_SIZE, fill=svg.INK),
                underline(marks, token, x + 4, x + 4 + svg.text_width(word, NODE_FONT_SIZE) + 3, y + 9),
                tag_text(marks, token, x + word_width, y + 4, "start"),
            )
            drawing.append(word_mark(marks, token, Box(x + 1, y - 11, x + word_width + tag_width, y + 12), *texts))
        x += word_width + tag_width
        links = (("M", (x, centres[node.head - 1]), "L", (x + _GAP, y)) for node, y in rows.items())
        drawing += [dashed_link(steps, node.type) for node, steps in zip(rows, links, strict=True)]
        x += _GAP * bool(nodes)

    side, badges = Side(x + node_width, (1, 0)), []
    for node, y in rows.items():
        colour = svg.COLOURS[node.type]
        for index, other in enumerate(marks.arguments(node)):
            top, end = 6 + 7 * edges[numbers[node], numbers[other]], rows[other]
            lean = 4 if end > y else -4
            steps = (*side.bracket(y + lean, end - lean, top), "L", side.at(end - lean, 6 * index))
            curve = svg.path(*steps, stroke=colour, stroke_width=1.5) + side.arrowhead(end - lean, colour) * index
            edge, badge = draw_edge(node, other, marks, curve, side.at((y + end) / 2, top))
            drawing.append(edge)
            badges.append(badge)
    for node, y in rows.items():
        drawing.append(draw_node(node, Box(x, y - 10, x + node_width, y + 10), marks, _LONGEST_TEXT))
    return "".join([*drawing, *badges]), x + node_width + edge_width, height
