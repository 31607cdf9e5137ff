"""Scene graphs: objects, their attributes, and directed relationships between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from vlparse_core.errors import VlparseError
from vlparse_core.structure.box import Box, check_corners

NodeId = int | str
SUPPORTED = 0.5  # The least support of a node that counts as shown.
NO_WORD = 0  # The head of a node whose words the caption lacks.
IS = "is"  # The relation of a triple that states an attribute.


class NodeType(StrEnum):
    OBJECT = "object"
    ATTRIBUTE = "attribute"
    RELATIONSHIP = "relationship"

    @classmethod
    def _missing_(cls, value: object) -> "NodeType | None":
        """A file may spell the type in any letter case."""
        return cls.__members__.get(str(value).strip().upper())


@dataclass(frozen=True)
class Node:
    """A node with the tokens that express it. `head` is the token that stands for them all.

    An attribute or a relationship is `negated` if the caption denies it: "not red", "with no hat". `support` is the
    probability that the photo shows the node as the caption states it, and `cost` the share of the pair's score that
    the node takes away. A plural object has a box for each member in `instances`.

    A node that was read from triples has the number of the `triple` that states it, unless it is an object that others
    only speak of. If the caption lacks its words, it has no tokens and its head is 0.
    """

    id: NodeId
    type: NodeType
    label: str
    tokens: tuple[int, ...]
    head: int
    box: Box | None = None
    of: NodeId | None = None
    subject: NodeId | None = None
    object: NodeId | None = None
    negated: bool = False
    support: float | None = None
    cost: float | None = None
    instances: tuple[Box, ...] | None = None
    triple: int | None = None

    @property
    def is_unsupported(self) -> bool:
        """Whether the photo more likely than not contradicts the node. One whose support is unknown is not."""
        return self.support is not None and self.support < SUPPORTED

    @property
    def arguments(self) -> tuple[NodeId | None, ...]:
        """The objects that this node speaks of: an attribute's one, or a relationship's subject and object."""
        if self.type == NodeType.RELATIONSHIP:
            return (self.subject, self.object)
        return (self.of,) if self.type == NodeType.ATTRIBUTE else ()


def linked_nodes(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """The nodes that have words in the caption, and whose objects have too."""
    ids = {node.id for node in nodes if node.head != NO_WORD}
    return tuple(node for node in nodes if ids.issuperset((node.id, *node.arguments)))


def given_triples(nodes: Sequence[Node]) -> list[tuple[str, ...]] | None:
    """The triples that a graph was read from, as they were given. It is None for any other graph."""
    stated = [node for node in nodes if node.triple is not None or node.type != NodeType.OBJECT]
    if not stated or any(node.triple is None for node in stated):
        return None
    names: dict[NodeId | None, str] = {node.id: node.label for node in nodes}

    def triple(node: Node) -> tuple[str, ...]:
        if node.type == NodeType.RELATIONSHIP:
            return names[node.subject], node.label, names[node.object]
        return (names[node.of], IS, node.label) if node.type == NodeType.ATTRIBUTE else (node.label,)

    return [triple(node) for node in sorted(stated, key=lambda node: node.triple or 0)]


def check_scene_graph(nodes: Sequence[Node], length: int) -> None:
    """Refuse nodes that point outside a caption of `length` tokens, or at objects that are not there."""
    if len({node.id for node in nodes}) < len(nodes):
        raise VlparseError("Two nodes of the scene graph have the same id. Give each its own.")
    check_corners(box for node in nodes for box in (node.box, *(node.instances or ())) if box)
    objects = {node.id for node in nodes if node.type == NodeType.OBJECT}
    for node in nodes:
        if not all(1 <= token <= length for token in (node.head, *node.tokens)) and (
            node.tokens or node.head != NO_WORD
        ):
            raise VlparseError(f"Node {node.id} names a token outside 1 to {length}. Tokens count from 1.")
        if not all(share is None or 0 <= share <= 1 for share in (node.support, node.cost)):
            raise VlparseError(f"The `support` and the `cost` of node {node.id} must lie from 0 to 1.")
        if not objects.issuperset(node.arguments):
            fields = "`of`" if node.type == NodeType.ATTRIBUTE else "`subject` and `object`"
            raise VlparseError(f"Node {node.id} needs the id of an object node in {fields}.")
