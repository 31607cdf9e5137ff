"""A scene graph for a parse that has only alignments, as another system's predictions often do."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from vlparse_core.structure import Box, JointParse, Node, NodeType
from vlparse_core.structure.box import union


def with_implied_graph(parse: JointParse) -> JointParse:
    """The parse with the scene graph that its alignments imply, unless it has one already.

    An attribute or a relationship goes to the nearest objects that have its boxes.
    """
    if parse.scene_graph:
        return parse
    mentions = list(_mentions(parse))
    objects = [replace(node, box=union(boxes)) for node, boxes in mentions if node.type == NodeType.OBJECT]

    def nearest(box: Box, token: int, avoiding: int | None = None) -> int | None:
        heads = [node.head for node in objects if node.box == box and node.head != avoiding]
        return min(heads, key=lambda head: (abs(head - token), -head), default=None)

    graph = list(objects)
    for node, boxes in mentions:
        if node.type == NodeType.ATTRIBUTE:
            graph.append(replace(node, of=nearest(union(boxes), node.head)))
        elif node.type == NodeType.RELATIONSHIP:
            target = nearest(boxes[1], node.head)
            graph.append(replace(node, subject=nearest(boxes[0], node.head, target), object=target))
    linked = [node for node in graph if None not in node.arguments]
    return replace(parse, scene_graph=tuple(sorted(linked, key=lambda node: node.head)))


def _mentions(parse: JointParse) -> Iterator[tuple[Node, tuple[Box, ...]]]:
    """Each node that the alignments imply, with its boxes.

    Neighbours with one type and the same boxes are one node, headed by the last. Each attribute is its own.
    """
    aligned = {token: parse.alignment(token) for token in range(1, len(parse.tokens) + 1)}
    for (kind, boxes), run in groupby(aligned, lambda token: (aligned[token].type, aligned[token].boxes)):
        if kind and boxes:
            for tokens in [(token,) for token in run] if kind == NodeType.ATTRIBUTE else [tuple(run)]:
                label = " ".join(parse.tokens[token - 1].lower() for token in tokens)
                yield Node(tokens[-1], kind, label, tokens, tokens[-1]), boxes
