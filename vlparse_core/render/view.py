"""What the linked view shows of a parse, and what it draws over it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum

from vlparse_core.structure import Alignment, JointParse, Node, NodeType


class Order(StrEnum):
    ALL = "all"
    ZERO = "zero"
    FIRST = "first"
    SECOND = "second"


class Panel(StrEnum):
    TREE = "tree"
    PHOTO = "photo"
    GRAPH = "graph"


@dataclass(frozen=True)
class View:
    """`marked` tokens are highlighted. Each word carries its best `candidates`, but only `word`'s show unasked.

    The graph keeps the nodes of these `types` and, `around_word`, only those next to the word's own.
    """

    gold: JointParse | None = None
    order: Order = Order.ALL
    marked: Collection[int] = ()
    candidates: int = 0
    word: int | None = None
    types: Collection[NodeType] = tuple(NodeType)
    around_word: bool = False
    panels: Collection[Panel] = tuple(Panel)

    def trimmed(self, parse: JointParse) -> JointParse:
        nodes = [node for node in parse.scene_graph if node.type in self.types]
        if self.around_word and self.word:
            own = {node.id for node in nodes if self.word in node.tokens}
            near = [node for node in nodes if own & {node.id, *node.arguments}]
            kept = {name for node in near for name in (node.id, *node.arguments)}
            nodes = [node for node in nodes if node.id in kept]
        return replace(parse, scene_graph=_whole(nodes))


def ungrounded_below(parse: JointParse, least: float) -> JointParse:
    """A word whose alignment scores under `least` loses its boxes. Its node stays in the graph."""

    def is_sure(alignment: Alignment | None) -> bool:
        return not (alignment and alignment.boxes) or alignment.score is None or alignment.score >= least

    alignments = tuple(
        one if is_sure(one) else Alignment(score=one.score if one else None) for one in parse.alignments or ()
    )
    graph = (node if is_sure(parse.alignment(node.head)) else replace(node, box=None) for node in parse.scene_graph)
    return replace(parse, alignments=alignments or None, scene_graph=tuple(graph))


def _whole(nodes: Collection[Node]) -> tuple[Node, ...]:
    """Without the nodes whose objects are gone."""
    present = {node.id for node in nodes}
    return tuple(node for node in nodes if present.issuperset(node.arguments))
