"""The gold's verdicts on the tuples that a scene graph states, and nodes for those that it missed."""

from dataclasses import dataclass, field, replace

from vlparse_core.evaluation.tuples import Tuples, has_whole_graph, tuples
from vlparse_core.graphs.facts import Fact, facts
from vlparse_core.render.spans import batch_of
from vlparse_core.render.view import View
from vlparse_core.structure import JointParse, Node, NodeType
from vlparse_core.structure.scene_graph import NO_WORD, NodeId


@dataclass(frozen=True)
class TupleOverlay:
    """`is_right` tells of each node that states a tuple whether the gold has it. The default judges nothing.

    The `missed` nodes have no words. They hang from the parse's own objects, where it has them.
    """

    is_right: dict[NodeId, bool] = field(default_factory=dict)
    missed: tuple[Node, ...] = ()

    @classmethod
    def of(cls, parse: JointParse, view: View) -> "TupleOverlay":
        """Judge a parse's tuples if the view asks for that, or if there are no boxes to judge its nodes by."""
        gold = view.gold
        if not (gold and gold.scene_graph and parse.scene_graph):
            return cls()
        if not view.judges_tuples and (view.is_agreement or (gold.has_boxes and parse.has_boxes)):
            return cls()
        if not has_whole_graph(batch_of(gold, gold).gold)[0]:
            return cls()
        found, wanted = tuples(facts(parse)), tuples(facts(gold))
        objects: dict[NodeId | None, Node] = {one.id: one for one in parse.scene_graph if one.type == NodeType.OBJECT}

        def stated_by(*nodes: Node) -> Tuples:
            return tuples(facts(replace(parse, scene_graph=tuple(dict.fromkeys(nodes)))))

        alone = {node.id: stated_by(node) for node in objects.values()}
        is_right = {}
        for node in parse.scene_graph:
            ends = [objects[name] for name in node.arguments]
            if own := found & stated_by(node, *ends).difference(*(alone[end.id] for end in ends)):
                is_right[node.id] = own <= wanted
        named = {parts[0]: name for name, own in reversed(alone.items()) for parts in own}
        return cls(is_right, _nodes(sorted(wanted - found), named, parse))


def _nodes(missed: list[Fact], named: dict[str, NodeId], parse: JointParse) -> tuple[Node, ...]:
    """The nodes that state these tuples, given the ids of the objects that are `named` already."""
    taken, nodes = {node.id for node in parse.scene_graph}, list[Node]()

    def added(kind: NodeType, label: str, *ends: NodeId) -> NodeId:
        name = f"missed {len(nodes)}"
        while name in taken:
            name += "'"
        node = Node(name, kind, label, (), NO_WORD)
        if kind == NodeType.RELATIONSHIP:
            node = replace(node, subject=ends[0], object=ends[1])
        nodes.append(replace(node, of=ends[0]) if kind == NodeType.ATTRIBUTE else node)
        return name

    def thing(label: str) -> NodeId:
        if label not in named:
            named[label] = added(NodeType.OBJECT, label)
        return named[label]

    for subject, *rest in missed:
        if not rest:
            thing(subject)
        elif len(rest) == 1:
            added(NodeType.ATTRIBUTE, rest[0], thing(subject))
        else:
            added(NodeType.RELATIONSHIP, rest[0], thing(subject), thing(rest[1]))
    return tuple(nodes)
