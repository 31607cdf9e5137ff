"""The scene graph, in three columns: attributes, objects and relationships."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import dist
from statistics import fmean

from vlparse_core.graphs.denials import affirmed, is_denial, stated
from vlparse_core.render import svg
from vlparse_core.render.partners import ABSENT, Marks, line
from vlparse_core.render.view import AlignmentOrder
from vlparse_core.structure import Box, Node, NodeType

_NODE_HEIGHT, NODE_FONT_SIZE, _LONGEST_LABEL = 26, 14, 22
_ROW_HEIGHT, _BADGE = 34, 16
ABSENT_HEIGHT, _NOTE_SIZE = 31, 11  # An absent object says so on a second line.
_NARROW_COLUMN_GAP, _COLUMN_GAP, _WIDE_COLUMN_GAP = 34, 46, 130
_BENDING_GAP = 62  # Between objects and relationships, where the lines of both bend.
_STACKED, _ABOVE = 30, 18  # The least heights between two attributes, and between an attribute and an object.
_STAGGER = 9  # Each node juts out past the one above, so that a link can drop to it in a straight line.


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

    An attribute stands left of its object and a little above it, as its word mostly stands before the object's. So
    their links do not cross, and the link to the object's box passes beneath. The layout may outgrow `height`.
    """
    objects, relationships, attributes = _by_type(graph)
    stacks: dict[Node, list[Node]] = {node: [] for node in objects}
    for node in attributes:
        stacks[marks.arguments(node)[0]].append(node)
    rows = [node for thing, stack in stacks.items() for node in (*stack, thing)]
    gaps = [
        _ABOVE if one.type != other.type else _ROW_HEIGHT if one in stacks else _STACKED
        for one, other in pairwise(rows)
    ]
    height = max(height, _ROW_HEIGHT * len(relationships), sum(gaps) + _ROW_HEIGHT * bool(rows))
    step, preferred = min(height / max(len(objects), 1), 120), []
    for index, stack in enumerate(stacks.values()):
        y = height / 2 + step * (index - (len(objects) - 1) / 2)
        preferred += [*(y + 4 - _STACKED * place for place in range(len(stack), 0, -1)), y]
    ys = dict(zip(rows, _spread_rows(preferred, gaps, height), strict=True))
    wanted = {}
    for node in relationships:  # Half a step short of its object, on its subject's side.
        subject, target = (ys[argument] for argument in marks.arguments(node))
        wanted[node] = target + min(max((subject - target) / 2, -step / 2), step / 2)
    relationships.sort(key=wanted.__getitem__)
    spread = _spread_rows(sorted(wanted.values()), [_ROW_HEIGHT] * (len(wanted) - 1), height)
    ys |= zip(relationships, spread, strict=True)

    boxes, left, right = {}, 0.0, 0.0
    for nodes, gap in ((attributes, _NARROW_COLUMN_GAP), (objects, _BENDING_GAP), (relationships, 0)):
        if column := sorted(nodes, key=ys.__getitem__):
            widths = [node_width(node, marks) for node in column]
            first = left + max(width - _STAGGER * index for index, width in enumerate(widths))
            for index, (node, width) in enumerate(zip(column, widths, strict=True)):
                right = first + _STAGGER * index
                boxes[node] = _node_box(node, marks, right - width, right, ys[node])
            left = right + gap
    return GraphLayout({node: boxes[node] for node in (*objects, *relationships, *attributes)}, right, height)


def lay_out_whole_graph(graph: Sequence[Node], marks: Marks) -> GraphLayout:
    """Place a paragraph's graph, with the attributes left of the objects and the relationships right of them.

    So no line passes behind a node. Related objects stand together, and each has a row for every node beside it. A
    relationship stands beside the later of its two objects.
    """
    objects, relationships, attributes = _by_type(graph)
    order = {node: index for index, node in enumerate(_related_together(objects, relationships, marks))}
    beside: dict[Node, list[Node]] = {node: [] for node in order}
    for node in (*relationships, *attributes):
        beside[max(marks.arguments(node), key=order.__getitem__)].append(node)
    ys: dict[Node, float] = {}
    height = 0.0
    for thing, others in beside.items():
        stacks = _by_type([thing, *others])
        room = _ROW_HEIGHT * max(map(len, stacks))
        for stack in stacks:
            ys |= {
                node: height + room / 2 + _ROW_HEIGHT * (row - (len(stack) - 1) / 2) for row, node in enumerate(stack)
            }
        height += room
    boxes, left, right = {}, 0.0, 0.0
    for nodes, gap in ((attributes, _COLUMN_GAP), (objects, _WIDE_COLUMN_GAP), (relationships, 0)):
        if nodes:
            widths = [node_width(node, marks) for node in nodes]
            right = left + max(widths)
            for node, width in zip(nodes, widths, strict=True):
                x1 = right - width if nodes is attributes else left
                x2 = left + width if nodes is relationships else right
                boxes[node] = _node_box(node, marks, x1, x2, ys[node])
            left = right + gap
    return GraphLayout(boxes, right, height)


def _by_type(graph: Sequence[Node]) -> list[list[Node]]:
    kinds = (NodeType.OBJECT, NodeType.RELATIONSHIP, NodeType.ATTRIBUTE)
    return [[node for node in graph if node.type == kind] for kind in kinds]


def _related_together(objects: Sequence[Node], relationships: Sequence[Node], marks: Marks) -> list[Node]:
    """The objects in the order of a depth-first walk along the relationships."""
    neighbours: dict[Node, list[Node]] = {node: [] for node in objects}
    for subject, target in map(marks.arguments, relationships):
        neighbours[subject].append(target)
        neighbours[target].append(subject)
    order, waiting = [], list(reversed(objects))
    while waiting:
        if (node := waiting.pop()) in neighbours:
            order.append(node)
            waiting += reversed(neighbours.pop(node))
    return order


def draw_graph(boxes: dict[Node, Box], marks: Marks) -> str:
    """The nodes in these rectangles, with the edges between them, as SVG."""
    edges, badges, spots = [], [], list[svg.Point]()
    # A relationship's lines bend only between these, where no node is in their way.
    left = max((box.x2 for node, box in boxes.items() if node.type == NodeType.OBJECT), default=0) + 6
    right = min((box.x1 for node, box in boxes.items() if node.type == NodeType.RELATIONSHIP), default=0)
    for node, box in boxes.items():
        colour, dashes = edge_look(node, marks)
        for index, argument in enumerate(marks.arguments(node)):
            # A relationship's line comes in from its subject and goes out, with an arrow, to its object.
            other = boxes[argument]
            (_, y), (_, other_y) = svg.centre(box), svg.centre(other)
            if node.type == NodeType.RELATIONSHIP:
                lean = 5 if other_y > y else -5
                start, end, tip = (right, y + lean), (left, other_y - lean), (other.x2, other_y - lean)
                bend = svg.sideways(start, end)[1:]
                steps: svg.Steps = ("M", (box.x1 + 1, y + lean), "L", *bend, "L", (tip[0] + 6 * index, tip[1]))
            else:
                start = box.x2 - 1, y
                end = tip = other.x1, other_y - 4 * (y < other_y)
                steps = svg.sideways(start, end)
            curve = svg.path(*steps, stroke=colour, stroke_width=1.8, stroke_dasharray=dashes)
            arrow = svg.arrowhead(tip, (-1, 0), colour) if index else ""
            spot = _clear_spot(start, end, spots)
            edge, badge = draw_edge(node, argument, marks, curve + arrow, spot)
            spots += [spot] * bool(badge)
            edges.append(edge)
            badges.append(badge)
    return "".join([*edges, *badges, *(draw_node(node, box, marks) for node, box in boxes.items())])


def _clear_spot(start: svg.Point, end: svg.Point, taken: Sequence[svg.Point]) -> svg.Point:
    """A point for a badge on the `sideways` curve between two others: the nearest to its middle that is not taken."""
    (x1, y1), (x2, y2) = start, end
    spots = [
        (x1 + (x2 - x1) * (1.5 * t * (1 - t) + t**3), y1 + (y2 - y1) * t * t * (3 - 2 * t))
        for t in ((0.5, 0.35, 0.65, 0.2, 0.8) if taken else (0.5,))
    ]
    return next((spot for spot in spots if all(dist(spot, other) >= _BADGE for other in taken)), spots[0])


def edge_look(node: Node, marks: Marks) -> tuple[str, str | None]:
    """The colour and the dashes of the edges from a node to its objects."""
    if node in marks.missed_nodes:
        return svg.MISSED, "6 4"
    return svg.WRONG if marks.tuples.is_right.get(node.id) is False else svg.COLOURS[node.type], None


def draw_edge(node: Node, argument: Node, marks: Marks, drawing: str, middle: svg.Point) -> tuple[str, str]:
    """The edge, and the numbers of the pairs or triples that it is part of, which go over all edges."""
    numbers = marks.numbers(lambda group: node in group.nodes and argument in group.nodes)
    ends, is_faint = (marks.node(node), marks.node(argument)), marks.view.order != AlignmentOrder.ALL and not numbers
    badge = line("number", ends, svg.badge(numbers, middle, svg.COLOURS[node.type])) if numbers else ""
    return line("edge", ends, drawing, is_faint=is_faint or node in marks.background), badge


def draw_node(node: Node, box: Box, marks: Marks, longest: int = _LONGEST_LABEL) -> str:
    """A labelled node as SVG. The types differ in shape as well as in colour.

    What is denied is hollow, and what the photo does not support is pale and struck out. What the caption has no
    words for is in italics.
    """
    is_relationship = node.type == NodeType.RELATIONSHIP
    words = [argument.label for argument in marks.arguments(node)]
    words.insert(int(is_relationship), stated(node))
    radius = {NodeType.OBJECT: 2, NodeType.RELATIONSHIP: 7, NodeType.ATTRIBUTE: box.height / 2}[node.type]
    description = f"{node.type}: {(' → ' if is_relationship else ' ').join(words)}"
    colour, (x, y) = svg.COLOURS[node.type], svg.centre(box)
    label, centred = short_label(node, longest), {"fill": svg.INK, "text_anchor": "middle"}
    style = centred | svg.struck(marks.is_struck(node))
    if node in marks.missed_nodes:
        drawing = svg.hollow(box, svg.MISSED, radius) + svg.text(label, x, y + 5, NODE_FONT_SIZE, **style)
        drawing += svg.plus((box.x1, box.y1 + 1))
        description += " · gold, missed"
    elif marks.is_denied(node):
        drawing = svg.hollow(box, colour, radius)
        drawing += svg.text(label, x, y + 5, NODE_FONT_SIZE, font_style="italic", **style)
        description += " · negated" if node.negated else " · not said to be there"
    elif marks.is_absent(node):
        drawing = svg.pale(box, colour, radius) + svg.text(label, x, y - 2.5, NODE_FONT_SIZE, **style)
        drawing += svg.text(ABSENT, x, y + 12, _NOTE_SIZE, font_style="italic", **centred)
    elif marks.is_struck(node):
        drawing = svg.pale(box, colour, radius) + svg.text(label, x, y + 5, NODE_FONT_SIZE, **style)
    else:
        drawing = svg.label(label, box, NODE_FONT_SIZE, colour, radius)
        if not node.tokens:
            drawing = svg.element("g", drawing, font_style="italic")
            description += " · not in the caption's words"
    description += f" · {support}" if (support := marks.support_text(node)) else ""
    description += f" · {len(node.instances)} found" if node.instances else ""
    if (is_right := marks.verdict(node)) is not None:
        drawing += svg.verdict((box.x1, box.y1 + 1), is_right)
        if marks.tuples.is_right:
            description += " · right" if is_right else " · invented"
        else:
            description += " · " + "its best box is " * marks.is_absent(node) + ("right" if is_right else "wrong")
    description += " · from another sentence" * (node in marks.background)
    is_beside = marks.view.order in (AlignmentOrder.FIRST, AlignmentOrder.SECOND) and not marks.numbers(
        lambda group: node in group.nodes
    )
    return marks.mark(marks.node(node), description, drawing, is_faint=is_beside or node in marks.background)


def short_label(node: Node, longest: int) -> str:
    """The node's label in at most `longest` characters. The cut never takes a negated node's denial."""
    short = svg.shortened(stated(node), longest)
    return svg.shortened(f"not {affirmed(node.label)}", longest) if node.negated and not is_denial(short) else short


def node_width(node: Node, marks: Marks, longest: int = _LONGEST_LABEL, padding: float = 22) -> float:
    """The width of a node whose label has at most `longest` characters."""
    note = svg.text_width(ABSENT, _NOTE_SIZE) + 12 if marks.is_absent(node) else 0
    return max(svg.text_width(short_label(node, longest), NODE_FONT_SIZE) + padding, note)


def _node_box(node: Node, marks: Marks, left: float, right: float, y: float) -> Box:
    half = (ABSENT_HEIGHT if marks.is_absent(node) else _NODE_HEIGHT) / 2
    return Box(left, y - half, right, y + half)


def _spread_rows(preferred_ys: Sequence[float], gaps: Sequence[float], height: float) -> list[float]:
    """The height of each row: inside the panel, at least its gap below the last, and as near as can be to its own.

    The method is pool adjacent violators.
    """
    offsets = list(accumulate(gaps, initial=0.0))
    pools: list[list[float]] = []
    for y, offset in zip(preferred_ys, offsets, strict=False):
        pools.append([y - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    lowest = height - offsets[-1] - _ROW_HEIGHT / 2
    starts = [min(max(fmean(pool), _ROW_HEIGHT / 2), lowest) for pool in pools for _ in pool]
    return [start + offset for start, offset in zip(starts, offsets, strict=False)]
