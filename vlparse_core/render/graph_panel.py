"""The scene graph, in three columns: objects, relationships and attributes."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from vlparse_core.render import svg
from vlparse_core.render.partners import Marks, line
from vlparse_core.render.view import AlignmentOrder
from vlparse_core.structure import Box, Node, NodeType

_NODE_HEIGHT, NODE_FONT_SIZE, _LONGEST_LABEL = 26, 14, 22
_ROW_HEIGHT = 34
_COLUMN_GAP = 46
_STAGGER = 8  # Each node juts out past the one above, so that a link can drop to it in a straight line.


@dataclass(frozen=True)
class GraphLayout:
    """The rectangle of each node in a panel that starts at the origin, with the panel's size."""

    boxes: dict[Node, Box]
    width: float
    height: float

    def moved(self, x: float, y: float) -> dict[Node, Box]:
        """The nodes' rectangles once the panel's corner is at this point."""
        return {node: Box(box.x1 + x, box.y1 + y, box.x2 + x, box.y2 + y) for node, box in self.boxes.items()}


def lay_out_graph(graph: Sequence[Node], marks: Marks, height: float) -> GraphLayout:
    """Place the objects downwards in the caption's order, and the other nodes near theirs.

    The layout may outgrow `height`.
    """
    objects, relationships, attributes = (
        [node for node in graph if node.type == kind]
        for kind in (NodeType.OBJECT, NodeType.RELATIONSHIP, NodeType.ATTRIBUTE)
    )
    height = max(height, _ROW_HEIGHT * max(map(len, (objects, relationships, attributes))))
    step = min(height / max(len(objects), 1), 120)
    rows = {node: height / 2 + step * (index - (len(objects) - 1) / 2) for index, node in enumerate(objects)}
    preferred_ys = {node: rows[marks.arguments(node)[0]] for node in attributes}
    for node in relationships:  # Half a row short of its object, clear of the lines to attributes.
        subject, target = (rows[argument] for argument in marks.arguments(node))
        preferred_ys[node] = target + (step / 2 if subject > target else -step / 2)

    boxes, left = {}, 0.0
    for nodes, ys in ((objects, rows), (relationships, preferred_ys), (attributes, preferred_ys)):
        if column := sorted(nodes, key=ys.__getitem__):
            widths = [svg.text_width(_short_label(node), NODE_FONT_SIZE) + 22 for node in column]
            right = left + max(width - _STAGGER * index for index, width in enumerate(widths))
            for node, width, y in zip(column, widths, _spread_rows([ys[node] for node in column], height), strict=True):
                boxes[node] = Box(right - width, y - _NODE_HEIGHT / 2, right, y + _NODE_HEIGHT / 2)
                right += _STAGGER
            left = right + _COLUMN_GAP
    return GraphLayout(boxes, max(left - _COLUMN_GAP, 0), height)


def draw_graph(boxes: dict[Node, Box], marks: Marks) -> str:
    """The nodes in these rectangles, with the edges between them, as SVG."""
    edges, badges = [], []
    for node, box in boxes.items():
        colour = svg.COLOURS[node.type]
        for index, argument in enumerate(marks.arguments(node)):
            # A relationship's line comes in from its subject and goes out, with an arrow, to its object.
            other = boxes[argument]
            (_, y), (_, other_y) = svg.centre(box), svg.centre(other)
            lean = (5 if other_y > y else -5) * (node.type == NodeType.RELATIONSHIP)
            start, tip = (box.x1 + 1, y + lean), (other.x2, other_y - lean)
            curve = svg.path(*svg.sideways(start, (tip[0] + 6 * index, tip[1])), stroke=colour, stroke_width=1.8)
            arrow = svg.arrowhead(tip, (-1, 0), colour) if index else ""
            edge, badge = draw_edge(node, argument, marks, curve + arrow, svg.centre(Box(*start, *tip)))
            edges.append(edge)
            badges.append(badge)
    return "".join([*edges, *badges, *(draw_node(node, box, marks) for node, box in boxes.items())])


def draw_edge(node: Node, argument: Node, marks: Marks, drawing: str, middle: svg.Point) -> tuple[str, str]:
    """The edge, and the numbers of the pairs or triples that it is part of, which go over all edges."""
    numbers = marks.numbers(lambda group: node in group.nodes and argument in group.nodes)
    ends, is_faint = (marks.node(node), marks.node(argument)), marks.view.order != AlignmentOrder.ALL and not numbers
    badge = line("number", ends, svg.badge(numbers, middle, svg.COLOURS[node.type])) if numbers else ""
    return line("edge", ends, drawing, is_faint=is_faint), badge


def draw_node(node: Node, box: Box, marks: Marks, longest: int = _LONGEST_LABEL) -> str:
    """A labelled node as SVG. The types differ in shape as well as in colour."""
    is_relationship = node.type == NodeType.RELATIONSHIP
    words = [argument.label for argument in marks.arguments(node)]
    words.insert(int(is_relationship), node.label)
    radius = {NodeType.OBJECT: 2, NodeType.RELATIONSHIP: 7, NodeType.ATTRIBUTE: box.height / 2}[node.type]
    description = f"{node.type}: {(' → ' if is_relationship else ' ').join(words)}"
    drawing = svg.label(svg.shortened(node.label, longest), box, NODE_FONT_SIZE, svg.COLOURS[node.type], radius)
    if verdicts := [marks.overlay.grounded[token] for token in node.tokens if token in marks.overlay.grounded]:
        drawing += svg.verdict((box.x1, box.y1 + 1), all(verdicts))
        description += " · right" if all(verdicts) else " · wrong"
    is_beside = marks.view.order in (AlignmentOrder.FIRST, AlignmentOrder.SECOND) and not marks.numbers(
        lambda group: node in group.nodes
    )
    return marks.mark(marks.node(node), description, drawing, is_faint=is_beside)


def _short_label(node: Node) -> str:
    return svg.shortened(node.label, _LONGEST_LABEL)


def _spread_rows(preferred_ys: Sequence[float], height: float) -> list[float]:
    """The height of each row: inside the panel, `_ROW_HEIGHT` apart, and as near as can be to the preferred one.

    `preferred_ys` must be sorted. The method is pool adjacent violators.
    """
    pools: list[list[float]] = []
    for index, y in enumerate(preferred_ys):
        pools.append([y - _ROW_HEIGHT * index])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    lowest = height - _ROW_HEIGHT * (len(preferred_ys) - 0.5)
    starts = [min(max(fmean(pool), _ROW_HEIGHT / 2), lowest) for pool in pools for _ in pool]
    return [start + _ROW_HEIGHT * index for index, start in enumerate(starts)]
