"""Alignments of the three orders between a tree and a scene graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from vlparse_core.errors import VlparseError
from vlparse_core.structure.box import Box, check_corners
from vlparse_core.structure.scene_graph import Node, NodeType
from vlparse_core.structure.sentence import PREPOSITION_TAGS, VERB_TAGS
from vlparse_core.structure.tree import Heads, joining_arcs

# Gold may have universal tags alone.
ANY_PREPOSITION_TAGS, ANY_VERB_TAGS = PREPOSITION_TAGS | {"ADP"}, VERB_TAGS | {"VERB", "AUX"}
Tags = Sequence[str | None] | None


@dataclass(frozen=True)
class Alignment:
    """Zero order: a token's node type and box, or subject and object boxes. The default aligns to nothing."""

    type: NodeType | None = None
    boxes: tuple[Box, ...] = ()
    score: float | None = None

    def __post_init__(self) -> None:
        if self.type == NodeType.RELATIONSHIP and len(self.boxes) not in (0, 2):
            raise VlparseError("A relationship needs two boxes: its subject's, then its object's.")
        check_corners(self.boxes)


@dataclass(frozen=True)
class HigherAlignment:
    """First or second order: two or three adjacent nodes, and the arcs (named by their children) that join them."""

    nodes: tuple[Node, ...]
    arcs: tuple[int, ...]


def head_alignments(graph: Sequence[Node], length: int) -> tuple[Alignment | None, ...]:
    """Gold alignments of a graph: a node's head word takes its boxes, if it has them all, and no other word is scored.

    A word that heads several nodes, as the verb of two subjects does, goes with the first that has its boxes.
    """
    alignments: list[Alignment | None] = [None] * length
    for node in reversed(graph):
        boxes = [thing.box for thing in _arguments(node, graph) or [node]]
        if node.head and all(boxes):
            alignments[node.head - 1] = Alignment(node.type, tuple(filter(None, boxes)))
    return tuple(alignments)


def first_order(heads: Heads, graph: Sequence[Node], tags: Tags) -> tuple[HigherAlignment, ...]:
    """The object-attribute, subject-relationship and relationship-object pairs that the tree joins."""
    pairs = [(argument, node) for node in graph for argument in _arguments(node, graph)]
    return _connected(heads, tags, pairs)


def second_order(heads: Heads, graph: Sequence[Node], tags: Tags) -> tuple[HigherAlignment, ...]:
    """The subject-relationship-object triples that the tree connects."""
    arguments = [(node, _arguments(node, graph)) for node in graph if node.type == NodeType.RELATIONSHIP]
    return _connected(heads, tags, [(subject, node, target) for node, (subject, target) in arguments])


def _arguments(node: Node, graph: Sequence[Node]) -> list[Node]:
    return [other for argument in node.arguments for other in graph if other.id == argument]


def _connected(heads: Heads, tags: Tags, groups: Sequence[tuple[Node, ...]]) -> tuple[HigherAlignment, ...]:
    """The groups whose nodes the tree connects, in any direction and shape.

    `evaluation.verdicts` applies this rule to arrays, which for one sentence is far slower. A test holds the two equal.
    """
    found = []
    for nodes in groups:
        members = [_members(node, heads, tags) for node in nodes]
        links = [arcs for a, b in combinations(members, 2) if (arcs := joining_arcs(heads, a, b))]
        if len(links) >= len(nodes) - 1:
            found.append(HigherAlignment(nodes, tuple(sorted({arc for arcs in links for arc in arcs}))))
    return tuple(found)


def _members(node: Node, heads: Heads, tags: Tags) -> tuple[int, ...]:
    """The tokens by which arcs may reach a node. A preposition's node includes the verb that governs it."""
    if node.type == NodeType.RELATIONSHIP and node.head and tags and tags[node.head - 1] in ANY_PREPOSITION_TAGS:
        verb = heads[node.head - 1]
        if verb and tags[verb - 1] in ANY_VERB_TAGS:
            return (*node.tokens, verb)
    return node.tokens
