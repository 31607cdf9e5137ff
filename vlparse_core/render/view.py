"""What the linked view shows of a parse, and what it draws over it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum

from vlparse_core.structure import Alignment, JointParse, Node, NodeType


class AlignmentOrder(StrEnum):
    """The order of alignment that a picture brings out: words and nodes (zero), pairs (first) or triples (second)."""

    ALL = "all"
    ZERO = "zero"
    FIRST = "first"
    SECOND = "second"


class Panel(StrEnum):
    """One of the three parts of the linked view."""

    TREE = "tree"
    PHOTO = "photo"
    GRAPH = "graph"


@dataclass(frozen=True)
class View:
    """The options of a linked view, whose tokens count from 1.

    `marked` tokens are highlighted. Each word carries its best `candidates`, but only those of `token` show
    unasked. `marked_spans` are highlighted too, each by its first and last token, whether the parse has it or missed
    it. They make a dependency tree show the brackets that it implies.

    The graph keeps the nodes of these `types` and, `around_word`, only those next to the word's own.
    """

    gold: JointParse | None = None
    order: AlignmentOrder = AlignmentOrder.ALL
    marked: Collection[int] = ()
    candidates: int = 0
    token: int | None = None
    types: Collection[NodeType] = tuple(NodeType)
    around_word: bool = False
    panels: Collection[Panel] = tuple(Panel)
    is_agreement: bool = False  # Whether `gold` is a reference tree, from which an arc differs and is not wrong.
    awaits_score: bool = False  # Whether to leave room for a score that is still to come.
    marked_spans: Collection[tuple[int, int]] = ()
    implies_spans: bool = False  # Whether a tree shows the brackets that it implies, whatever the gold has.
    judges_tuples: bool = False  # Whether nodes are judged by their tuples, even where their boxes could be.

    def trimmed(self, parse: JointParse) -> JointParse:
        """The parse with only the nodes that this view shows."""
        nodes = [node for node in parse.scene_graph if node.type in self.types]
        if self.around_word and self.token:
            own = {node.id for node in nodes if self.token in node.tokens}
            near = [node for node in nodes if own & {node.id, *node.arguments}]
            kept = {name for node in near for name in (node.id, *node.arguments)}
            nodes = [node for node in nodes if node.id in kept]
        present = {node.id for node in nodes}  # A node goes too when one of its objects has.
        return replace(parse, scene_graph=tuple(node for node in nodes if present.issuperset(node.arguments)))


def unboxed(node: Node) -> Node:
    return replace(node, box=None, instances=None)


def ungrounded_below(parse: JointParse, least: float) -> JointParse:
    """The parse without the boxes of words whose alignment scores under `least`. Their nodes stay in the graph."""

    def is_sure(alignment: Alignment | None) -> bool:
        return not (alignment and alignment.boxes) or alignment.score is None or alignment.score >= least

    alignments = tuple(
        one if is_sure(one) else Alignment(score=one.score if one else None) for one in parse.alignments or ()
    )
    graph = (
        node if not node.head or is_sure(parse.alignment(node.head)) else unboxed(node) for node in parse.scene_graph
    )
    return replace(parse, alignments=alignments or None, scene_graph=tuple(graph))
