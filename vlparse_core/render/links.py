"""The dashed links of the linked view: from words to their nodes, and from objects to their boxes.

A word's link drops to a level lane, follows that to above its node, and drops again. So links never run together, and
two that must cross do so once, at a right angle.
"""

from collections.abc import Iterator
from math import copysign
from typing import NamedTuple

from vlparse_core.render import svg
from vlparse_core.render.partners import Marks, line
from vlparse_core.render.photo_panel import PhotoPanel
from vlparse_core.render.tree_panel import TreePanel
from vlparse_core.structure import Box, Node, NodeType

LINK_GAP = 16  # Between the ends of two links on the photo.
_WIDEST_LANE, _NARROWEST_LANE, _MARGIN = 9, 6, 9
_CORNER, _CLEARANCE = 7, 5


class Route(NamedTuple):
    """The way from a token to a node: where it leaves the word, where it drops, and its lane, counted from the top."""

    token: int
    node: Node
    start: float
    drop: float
    lane: int


def routes(tree: TreePanel, node_boxes: dict[Node, Box], marks: Marks) -> list[Route]:
    """A route from each mention of a node to the node. Those whose stretches do not overlap may share a lane."""
    drops = {node: box.x2 - 6 for node, box in node_boxes.items() if node.head}
    wanted = []
    for node, drop in drops.items():
        others = [x for other, x in drops.items() if other is not node]
        for token in marks.linked_words(node):
            wanted.append(Route(token, node, _start(tree.centres[token], drop, others), drop, 0))
    # Of two that lead the same way, the one that starts further along turns first, or the other would cross it twice.
    wanted.sort(key=lambda one: (True, -one.start, -one.drop) if one.drop > one.start else (False, one.start, one.drop))
    found: list[Route] = []
    for one in wanted:
        left, right = min(one.start, one.drop) - _CLEARANCE, max(one.start, one.drop) + _CLEARANCE
        beside = [two for two in found if left < max(two.start, two.drop) and min(two.start, two.drop) < right]
        lane = max((two.lane for two in beside if (one.start - two.start) * (one.drop - two.drop) >= 0), default=-1) + 1
        while any(two.lane == lane for two in beside):
            lane += 1
        found.append(one._replace(lane=lane))
    return found


def _start(centre: float, drop: float, others: list[float]) -> float:
    """Where a link leaves its word: straight above its node if that is near, and else clear of the other drops."""
    if abs(drop - centre) <= 2 * _CORNER:
        return drop
    places = (centre + shift for step in range(16) for shift in (step, -step))
    return next((x for x in places if all(abs(x - other) >= _CLEARANCE - 1 for other in others)), centre)


def lanes_height(found: list[Route]) -> float:
    """The least height in which the routes' lanes stay apart."""
    return _NARROWEST_LANE * max((one.lane for one in found), default=0) + 2 * _MARGIN


def word_links(
    found: list[Route], tree: TreePanel, node_boxes: dict[Node, Box], marks: Marks, top: float, bottom: float
) -> Iterator[str]:
    """The routes as SVG, with their lanes midway between these two heights."""
    last = max((one.lane for one in found), default=0)
    step = min((bottom - top - 2 * _MARGIN) / max(last, 1), _WIDEST_LANE)
    for token, node, start, drop, lane in found:
        y, radius = (top + bottom) / 2 + step * (lane - last / 2), min(abs(drop - start) / 2, _CORNER)
        turn = copysign(radius, drop - start)
        steps: svg.Steps = (
            *("M", (start, tree.height - tree.below), "L", (start, y - radius), "Q", (start, y), (start + turn, y)),
            *("L", (drop - turn, y), "Q", (drop, y), (drop, y + radius), "L", (drop, node_boxes[node].y1 + 6)),
        )
        yield line("link", (f"word-{token}", marks.node(node)), dashed_link(steps, node.type))


def box_links(photo: PhotoPanel, node_boxes: dict[Node, Box], marks: Marks, photo_edge: float) -> Iterator[str]:
    """A link from each object's node to the near side of its box.

    Where the box has room, the link has a height of its own, misses the labels, and crosses no earlier link.
    """
    taken: list[float] = []
    graph_edge = min((box.x1 for box in node_boxes.values()), default=0)
    for node, node_box in node_boxes.items():
        if node.box and node not in marks.background:
            box, y = photo.boxes[node.box], svg.centre(node_box)[1] + 3
            in_the_way = [label for label in photo.labels if label.x2 > box.x2 - 4]
            *_, height = min(
                (
                    any(abs(height - other) < LINK_GAP for other in taken)
                    + 2 * any(label.y1 - 3 < height < label.y2 + 3 for label in in_the_way),
                    abs(height - y) + 150 * sum(height < other for other in taken),
                    height,
                )
                for height in (box.y1 + box.height * step / 20 for step in range(2, 19))
            )
            taken.append(height)
            end, curve = (box.x2, height), svg.sideways((graph_edge, y), (photo_edge, height))
            steps = ("M", (node_box.x1, y), "L", *curve[1:], "L", end)
            dot = svg.element("circle", cx=end[0], cy=end[1], r=4, fill=svg.COLOURS[node.type], stroke="#fff")
            # Over the photo, white between the dashes keeps the link visible on any colour.
            halo = svg.path("M", (photo_edge, height), "L", end, stroke="#fff", stroke_width=2.2, stroke_opacity=0.7)
            yield line("link", (marks.node(node), marks.box(node.box)), halo, dashed_link(steps, node.type), dot)


def dashed_link(steps: svg.Steps, kind: NodeType) -> str:
    return svg.path(*steps, stroke=svg.COLOURS[kind], stroke_width=1.3, stroke_dasharray="4 3", stroke_opacity=0.75)
