"""The linked view: tree, photo, scene graph and the links between them, as one SVG that stands alone."""

from collections.abc import Iterator

from vlparse_core.formats.photo import Pixels
from vlparse_core.render import svg
from vlparse_core.render.graph_panel import draw_graph, lay_out_graph
from vlparse_core.render.implied_graph import with_implied_graph
from vlparse_core.render.partners import Marks, line
from vlparse_core.render.photo_panel import draw_photo, fitted
from vlparse_core.render.tree_panel import TreePanel, draw_tree
from vlparse_core.structure import Box, JointParse, Node, NodeType

_WIDTH, _MARGIN = 1080, 6
_PHOTO_WIDTH, _NARROWEST_PHOTO, _PANEL_HEIGHT = 620, 420, 460
_GUTTER = 64  # Between the words and the panels, where the links fan out.
_PANEL_GAP = 56
_LINK_GAP = 16
_LEGEND = 34


def linked_view(parse: JointParse, pixels: Pixels | None) -> str:
    """Without pixels, the picture has the tree and the scene graph alone."""
    parse = with_implied_graph(parse)
    marks = Marks(parse)
    least = _PANEL_HEIGHT if pixels is not None else 0.6 * _PANEL_HEIGHT if parse.scene_graph else 0
    graph = lay_out_graph(parse.scene_graph, marks, least)
    room = min(max(_WIDTH - graph.width - _PANEL_GAP, _NARROWEST_PHOTO), _PHOTO_WIDTH)
    photo_width, photo_height = (0.0, 0.0) if pixels is None else fitted(pixels, room, _PANEL_HEIGHT)
    gap = _PANEL_GAP if photo_width and graph.width else 0
    tree = draw_tree(parse, marks, max(_WIDTH, photo_width + gap + graph.width))

    left, top = (tree.width - photo_width - gap - graph.width) / 2, tree.height + (_GUTTER if least else 0)
    places = graph.moved(left + photo_width + gap, top)
    layers = [*_word_links(tree, places, marks, top)]
    if pixels is not None:
        photo_top = top + (_PANEL_HEIGHT - photo_height) / 2
        photo = draw_photo(pixels, marks, Box(left, photo_top, left + photo_width, photo_top + photo_height))
        layers += [photo.drawing, *_box_links(photo.boxes, places, marks, left + photo_width)]
    layers += [draw_graph(places, marks), tree.drawing, _legend(parse, tree.width, top + graph.height + _LEGEND - 8)]

    width, height = tree.width + 2 * _MARGIN, top + graph.height + _LEGEND + _MARGIN
    paper = svg.rectangle(Box(-_MARGIN, -_MARGIN, width - _MARGIN, height - _MARGIN), class_="paper", fill="#fff")
    return svg.element(
        "svg",
        paper,
        *layers,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"{-_MARGIN} {-_MARGIN} {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        font_family=svg.FONT,
        color="#23262d",
        aria_label=f"Joint parse of: {' '.join(parse.tokens)}",
    )


def _word_links(tree: TreePanel, places: dict[Node, Box], marks: Marks, top: float) -> Iterator[str]:
    """From each node's head word, across the gutter and straight down."""
    for node, place in places.items():
        start, x, middle = tree.centres[node.head - 1], place.x2 - 5, (tree.height + top) / 2
        steps = ("M", (start, tree.height), "C", (start, middle), (x, middle), (x, top), "L", (x, place.y1 + 6))
        yield line("link", (f"word-{node.head}", marks.node(node)), _dashed(steps, node.type))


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
            yield line("link", (marks.node(node), marks.box(node.box)), halo, _dashed(steps, node.type), dot)


def _dashed(steps: tuple[str | svg.Point, ...], kind: NodeType) -> str:
    return svg.path(*steps, stroke=svg.COLOURS[kind], stroke_width=1.3, stroke_dasharray="4 3", stroke_opacity=0.75)


def _legend(parse: JointParse, width: float, y: float) -> str:
    """Explains only what the picture has."""
    entries: list[tuple[str, str | None]] = []
    if parse.scene_graph:
        entries += [*((kind.value, colour) for kind, colour in svg.COLOURS.items()), ("dashed: alignment link", None)]
    if parse.head_posteriors:
        entries.append(("arc weight: posterior", None))
    if None in parse.heads:
        entries.append(("?: no head given" if any(head is not None for head in parse.heads) else "no tree given", None))
    widths = [svg.text_width(name, 12) + (40 if colour else 24) for name, colour in entries]
    drawing, x = [], (width - sum(widths) + 24) / 2
    for (name, colour), room in zip(entries, widths, strict=True):
        drawing.append(svg.rectangle(Box(x, y - 10, x + 11, y + 1), rx=2, fill=colour) if colour else "")
        drawing.append(svg.text(name, x + (16 if colour else 0), y, 12, fill=svg.INK, fill_opacity=0.7))
        x += room
    return svg.element("g", *drawing, class_="legend")
