import pytest

from vlparse_core.graphs.reader import read_scene_graph
from vlparse_core.inference.grounding import ground
from vlparse_core.structure import Box
from vlparse_core.syntax.node_types import type_caption


def facts(parsed):
    """From `word/TAG/head` items to the graph's attributes and relationships in words."""
    tokens, tags, heads = zip(*(item.split("/") for item in parsed.split()), strict=True)
    graph = read_scene_graph(type_caption(tokens, tags), [int(head) for head in heads])
    label = {node.id: node.label for node in graph}
    return [
        " | ".join([label[node.arguments[0]], node.label, *(label[other] for other in node.arguments[1:])])
        for node in graph
        if node.arguments
    ]


@pytest.mark.parametrize(
    ("parsed", "expected"),
    [
        ("brown/JJ/2 dogs/NNS/3 chase/VBP/0 tennis/NN/5 balls/NNS/3", ["dogs | brown", "dogs | chase | tennis balls"]),
        ("cats/NNS/3 are/VBP/3 sitting/VBG/0 on/IN/3 mats/NNS/4", ["cats | sitting on | mats"]),
        ("cats/NNS/2 sit/VBP/0 on/IN/4 mats/NNS/2", ["cats | sit on | mats"]),  # Universal Dependencies
        ("men/NNS/0 standing/VBG/1 in/IN/2 front/NN/3 of/IN/4 cars/NNS/5", ["men | standing in front of | cars"]),
        ("men/NNS/2 eat/VBP/0 rice/NN/2 with/IN/2 forks/NNS/4", ["men | eat | rice", "men | with | forks"]),
        ("men/NNS/2 eat/VBP/0 rice/NN/2 with/IN/3 beans/NNS/4", ["men | eat | rice", "rice | with | beans"]),
        ("men/NNS/4 in/IN/1 hats/NNS/2 run/VBP/0", ["men | in | hats", "men | run"]),
        ("men/NNS/4 in/IN/1 hats/NNS/2 ride/VBP/0 bikes/NNS/4", ["men | in | hats", "men | ride | bikes"]),
        ("skies/NNS/2 are/VBP/0 blue/JJ/2", ["skies | blue"]),
        ("on/IN/0 grass/NN/1", []),
    ],
)
def test_the_tree_decides_what_each_word_is_said_of(parsed, expected):
    assert facts(parsed) == expected


def test_attributes_and_relationships_take_their_objects_boxes(dog_parse):
    a, b, c = Box(0, 0, 1, 1), Box(0, 0, 2, 2), Box(0, 0, 3, 3)
    grounding = ground(dog_parse.scene_graph, {3: [(a, 0.6), (b, 0.4)], 6: [(c, 0.9), (a, 0.1)]}, 7)
    assert [ranked[0].boxes if ranked else () for ranked in grounding.candidates] == [
        (),
        (a,),
        (a,),
        (a, c),
        (a, c),
        (c,),
        (),
    ]
    assert [choice.score for choice in grounding.candidates[4]] == [0.54, 0.36, 0.06, 0.04]
    assert [node.box for node in grounding.scene_graph] == [None, a, None, c]
