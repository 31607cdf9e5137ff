"""The linked view: tree, photo, scene graph and the links between them, as one SVG that stands alone."""

from collections.abc import Iterator

from vlparse_core.graphs.implied import with_implied_graph
from vlparse_core.render import legend, svg
from vlparse_core.render.graph_panel import draw_graph, lay_out_graph
from vlparse_core.render.partners import Marks, line
from vlparse_core.render.photo_panel import draw_photo, fitted
from vlparse_core.render.reduced import Drawable
from vlparse_core.render.tree_panel import TreePanel, draw_tree
from vlparse_core.render.view import Order, Panel, View
from vlparse_core.structure import Box, JointParse, Node, NodeType

WIDTH = 1080
_NARROWEST_PHOTO, _WIDEST_PHOTO, _PANEL_HEIGHT = 0.39, 0.575, 0.426  # As shares of the width.
_GUTTER = 64  # Between the words and the panels, where the links fan out.
_PANEL_GAP = 56
_LINK_GAP = 16


def linked_view(parse: JointParse, pixels: Drawable | None, view: View | None = None) -> str:
    """Without pixels, the picture has the tree and the scene graph alone."""
    return lay_out(marks_of(parse, view), pixels, WIDTH).svg()


def marks_of(parse: JointParse, view: View | None) -> Marks:
    view = view or View()
    return Marks(view.trimmed(with_implied_graph(parse)), view)


def lay_out(marks: Marks, pixels: Drawable | None, width: float) -> svg.Picture:
    """It outgrows `width` if the words or the graph need that."""
    parse, panels, tall = marks.parse, marks.view.panels, _PANEL_HEIGHT * width
    pixels, nodes = pixels if Panel.PHOTO in panels else None, parse.scene_graph if Panel.GRAPH in panels else ()
    graph = lay_out_graph(nodes, marks, tall if pixels is not None else 0.6 * tall if nodes else 0)
    room = min(max(width - graph.width - _PANEL_GAP, _NARROWEST_PHOTO * width), _WIDEST_PHOTO * width)
    photo_width, photo_height = (0.0, 0.0) if pixels is None else fitted(pixels, room, tall)
    gap = _PANEL_GAP if photo_width and graph.width else 0
    below = photo_width + gap + graph.width
    tree = draw_tree(marks, max(width, below)) if Panel.TREE in panels else TreePanel("", max(below, width / 3), 0, [])

    gutter = 0 if not (tree.height and graph.height) else _GUTTER if nodes else _LINK_GAP
    left, top = (tree.width - below) / 2, tree.height + gutter
    places = graph.moved(left + photo_width + gap, top)
    has_links = tree.height and marks.view.order in (Order.ALL, Order.ZERO)
    layers = [*_word_links(tree, places, marks, top)] if has_links else []
    if pixels is not None:
        photo_top = top + (tall - photo_height) / 2
        photo = draw_photo(pixels, marks, Box(left, photo_top, left + photo_width, photo_top + photo_height))
        layers += [photo.drawing, *_box_links(photo.boxes, places, marks, left + photo_width)]
    key, key_height = legend.draw_legend(list(legend.entries(marks)), tree.width, top + graph.height)
    layers += [draw_graph(places, marks), tree.drawing, key]
    return svg.Picture("".join(layers), tree.width, top + graph.height + key_height, described(parse))


def described(parse: JointParse) -> str:
    return f"Joint parse of: {' '.join(parse.tokens)}"


def _word_links(tree: TreePanel, places: dict[Node, Box], marks: Marks, top: float) -> Iterator[str]:
    """From each node's head word, across the gutter and straight down."""
    for node, place in places.items():
        start, x, middle = tree.centres[node.head - 1], place.x2 - 5, (tree.height + top) / 2
        steps = ("M", (start, tree.height), "C", (start, middle), (x, middle), (x, top), "L", (x, place.y1 + 6))
        yield line("link", (f"word-{node.head}", marks.node(node)), dashed(steps, node.type))


def _box_links(boxes: dict[Box, Box], places: dict[Node, Box], marks: Marks, photo_edge: float) -> Iterator[str]:
    """From each object's node to the near side of its box, each at its own height where the box has room."""
    taken: list[float] = []
    for node, place in places.items():
        if node.box:
            box, y = boxes[node.box], svg.centre(place)[1]
            heights = [box.y1 + box.height * step / 20 for step in range(3, 18)]
            free = [height for height in heights if all(abs(height - other) >= _LINK_GAP for other in taken)]
            end = (box.x2, min(free or heights, key=lambda height: abs(height - y)))
            taken.append(end[1])
            steps = (*svg.sideways((place.x1, y), (photo_edge, end[1])), "L", end)
            dot = svg.element("circle", cx=end[0], cy=end[1], r=4, fill=svg.COLOURS[node.type], stroke="#fff")
            # Over the photo, white between the dashes keeps the link visible on any colour.
            halo = svg.path("M", (photo_edge, end[1]), "L", end, stroke="#fff", stroke_width=2.2, stroke_opacity=0.7)
            yield line("link", (marks.node(node), marks.box(node.box)), halo, dashed(steps, node.type), dot)


def dashed(steps: tuple[str | svg.Point, ...], kind: NodeType) -> str:
    return svg.path(*steps, stroke=svg.COLOURS[kind], stroke_width=1.3, stroke_dasharray="4 3", stroke_opacity=0.75)
