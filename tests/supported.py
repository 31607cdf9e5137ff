"""A worked parse with support, costs, instances, a score and an arc that the photo changed."""

from dataclasses import replace

from vlparse_core.structure import Alignment, Box, BoxedPhrase, JointParse, Node, NodeType, Reattachment

OBJECT, ATTRIBUTE, RELATIONSHIP = NodeType
LEFT, RIGHT, DOGS, BUS = Box(10, 10, 40, 50), Box(50, 20, 90, 60), Box(10, 10, 90, 60), Box(0, 0, 30, 30)


def supported():
    """The photo shows the two dogs, but no bus, and so none that is red or near them."""
    return JointParse(
        id="dogs",
        tokens=("Two", "dogs", "near", "a", "red", "bus"),
        tags=("CD", "NNS", "IN", "DT", "JJ", "NN"),
        heads=(2, 0, 2, 6, 6, 3),
        alignments=(
            Alignment(),
            Alignment(OBJECT, (DOGS,), 0.9),
            Alignment(RELATIONSHIP, (DOGS, BUS), 0.5),
            Alignment(),
            Alignment(ATTRIBUTE, (BUS,), 0.6),
            Alignment(OBJECT, (BUS,), 0.6),
        ),
        scene_graph=(
            Node(2, OBJECT, "dogs", (2,), 2, DOGS, support=0.95, cost=0.0, instances=(LEFT, RIGHT)),
            Node(3, RELATIONSHIP, "near", (3,), 3, subject=2, object=6, support=0.05, cost=0.02),
            Node(5, ATTRIBUTE, "red", (5,), 5, of=6, support=0.03, cost=0.01),
            Node(6, OBJECT, "bus", (6,), 6, BUS, support=0.1, cost=0.8),
        ),
        score=1.25e-9,
        reattachments=(Reattachment(5, 2, "red bus", "red dogs", 3.5),),
    )


def stated():
    """The same as gold, which says for certain what the photo shows."""
    parse = supported()
    nodes = tuple(replace(node, support=float(not node.is_unsupported), cost=None) for node in parse.scene_graph)
    phrase = BoxedPhrase((1, 2), 2, (LEFT, RIGHT))
    return replace(parse, scene_graph=nodes, score=None, reattachments=None, boxed_phrases=(phrase,))


def with_support(parse, supports, **changes):
    """The parse with these supports, by its nodes' ids."""
    nodes = tuple(replace(node, support=supports.get(node.id, node.support)) for node in parse.scene_graph)
    return replace(parse, scene_graph=nodes, **changes)
