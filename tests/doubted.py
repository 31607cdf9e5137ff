"""A worked parse on which the astronaut's photo has its say: support, costs, a plural and an arc that it changed."""

from tests.paragraph import HELMET, ROCKET, WOMAN
from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType, Reattachment

_TEXT = """
    A/DT/2 woman/NN/0 near/IN/2 a/DT/6 red/JJ/6 bus/NN/3 holding/VBG/2 a/DT/10 green/JJ/10 helmet/NN/7
    with/IN/2 blue/JJ/13 eyes/NNS/11 and/CC/13 no/DT/16 hat/NN/13 at/IN/2 noon/NN/17 ././2
"""
EYES = (Box(190, 90, 216, 110), Box(234, 93, 260, 113))
BOTH_EYES, HAT = Box(190, 90, 260, 113), Box(150, 15, 300, 80)
OBJECT, ATTRIBUTE, RELATIONSHIP = NodeType
_GRAPH = (
    Node(2, OBJECT, "woman", (2,), 2, WOMAN, support=0.97, cost=0.01),
    Node(3, RELATIONSHIP, "near", (3,), 3, subject=2, object=6, support=0.05, cost=0.02),
    Node(5, ATTRIBUTE, "red", (5,), 5, of=6, support=0.03, cost=0.04),
    Node(6, OBJECT, "bus", (6,), 6, ROCKET, support=0.06, cost=0.55),
    Node(7, RELATIONSHIP, "holding", (7,), 7, subject=2, object=10, support=0.7, cost=0.05),
    Node(9, ATTRIBUTE, "green", (9,), 9, of=10, support=0.2, cost=0.3),
    Node(10, OBJECT, "helmet", (10,), 10, HELMET, support=0.9, cost=0.02),
    Node(11, RELATIONSHIP, "with", (11,), 11, subject=2, object=13, support=0.8, cost=0.0),
    Node("without", RELATIONSHIP, "with", (11,), 11, subject=2, object=16, negated=True, support=0.9, cost=0.0),
    Node(12, ATTRIBUTE, "blue", (12,), 12, of=13, support=0.6, cost=0.08),
    Node(13, OBJECT, "eyes", (13,), 13, BOTH_EYES, support=0.85, cost=0.0, instances=EYES),
    Node(16, OBJECT, "hat", (16,), 16, HAT, support=0.1, cost=0.0),
    Node(17, RELATIONSHIP, "at", (17,), 17, subject=2, object=18),
    Node(18, OBJECT, "noon", (18,), 18),
)


def doubted():
    """There is no bus and the helmet is not green. The hat is rightly missing, and "noon" names no thing."""
    words, tags, heads = zip(*(word.split("/") for word in _TEXT.split()), strict=True)
    boxes, alignments = {node.id: node.box for node in _GRAPH}, [Alignment()] * len(words)
    for node in reversed(_GRAPH):
        own = tuple(boxes[name] for name in node.arguments or [node.id])
        alignments[node.head - 1] = Alignment(node.type, own if all(own) else (), 0.5)
    return JointParse(
        id="doubted",
        tokens=words,
        tags=tags,
        heads=tuple(map(int, heads)),
        alignments=tuple(alignments),
        scene_graph=_GRAPH,
        image="sample:astronaut",
        score=0.21,
        reattachments=(Reattachment(7, 6, "woman holding helmet", "bus holding helmet", 12.3),),
    )
