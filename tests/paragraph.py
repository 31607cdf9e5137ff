"""A worked paragraph with denials, pronouns, a group word and two nodes of one word, over the astronaut's photo."""

from dataclasses import replace
from functools import partial

from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType

_TEXT = """
    A/DT/2 woman/NN/3 holds/VBZ/0 a/DT/5 helmet/NN/3 but/CC/5 not/RB/9 a/DT/9 glove/NN/5 ././3
    She/PRP/12 stands/VBZ/0 near/IN/12 a/DT/15 group/NN/13 of/IN/15 tall/JJ/18 flags/NNS/16 ././12
    The/DT/21 helmet/NN/22 is/VBZ/0 not/RB/22 red/JJ/22 ././22
    A/DT/27 rocket/NN/0 without/IN/27 wings/NNS/28 behind/IN/27 her/PRP/30 ././27
"""
WOMAN, HELMET, FLAGS = Box(20, 15, 365, 510), Box(275, 345, 510, 510), Box(0, 0, 100, 440)
ROCKET, GLOVE, WINGS = Box(355, 0, 470, 290), Box(130, 340, 215, 420), Box(360, 190, 465, 270)
OBJECT, ATTRIBUTE, RELATIONSHIP = NodeType
_GRAPH = (
    Node(2, OBJECT, "woman", (2, 11, 31), 2, WOMAN),
    Node("holds-1", RELATIONSHIP, "holds", (3,), 3, subject=2, object=5),
    Node("holds-2", RELATIONSHIP, "holds", (3,), 3, subject=2, object=9, negated=True),
    Node(5, OBJECT, "helmet", (5, 21), 5, HELMET),
    Node(9, OBJECT, "glove", (9,), 9, GLOVE),
    Node(13, RELATIONSHIP, "stands near", (12, 13), 13, subject=2, object=18),
    Node(17, ATTRIBUTE, "tall", (17,), 17, of=18),
    Node(18, OBJECT, "flags", (15, 16, 18), 18, FLAGS),
    Node(24, ATTRIBUTE, "not red", (23, 24), 24, of=5, negated=True),
    Node(27, OBJECT, "rocket", (27,), 27, ROCKET),
    Node(28, RELATIONSHIP, "without", (28,), 28, subject=27, object=29, negated=True),
    Node(29, OBJECT, "wings", (29,), 29, WINGS),
    Node(30, RELATIONSHIP, "behind", (30,), 30, subject=27, object=2),
)
_SENTENCES = ((1, 10), (11, 19), (20, 25), (26, 32))


def paragraph(times=1):
    """The four sentences, said so many times of things that have nothing to do with each other."""
    words, tags, heads = zip(*(word.split("/") for word in _TEXT.split()), strict=True)
    shifts, boxes = range(0, times * len(words), len(words)), {node.id: node.box for node in _GRAPH}
    alignments = [Alignment()] * len(words)
    for node in reversed(_GRAPH):
        for token in node.tokens:
            alignments[token - 1] = Alignment(
                node.type, tuple(boxes[name] for name in node.arguments or [node.id]), 0.5
            )
    return JointParse(
        id="paragraph",
        tokens=words * times,
        tags=tags * times,
        heads=tuple(int(head) and int(head) + shift for shift in shifts for head in heads),
        alignments=tuple(alignments) * times,
        scene_graph=tuple(_shifted(node, shift) for shift in shifts for node in _GRAPH),
        sentences=tuple((first + shift, last + shift) for shift in shifts for first, last in _SENTENCES),
        image="sample:astronaut",
    )


def _shifted(node, shift):
    def moved(by, name):
        return name and (name + by if isinstance(name, int) else f"{name} {by}")

    names = {key: moved(shift, getattr(node, key)) for key in ("id", "head", "of", "subject", "object")}
    return replace(node, tokens=tuple(map(partial(moved, shift), node.tokens)), **names)
