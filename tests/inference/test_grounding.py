from types import SimpleNamespace

import numpy as np
import pytest

from vlparse_core.graphs.reader import read_scene_graph
from vlparse_core.inference.grounding import ground, ground_alone, ground_jointly
from vlparse_core.inference.joint_decoding import Link, box_marginals
from vlparse_core.models.config import ModelConfig
from vlparse_core.structure import Box, NodeType
from vlparse_core.syntax.node_types import type_caption

A, B, C = BOXES = (Box(0, 0, 10, 10), Box(20, 0, 30, 10), Box(40, 0, 50, 10))


def grounded(parsed, words, pairs=((0, 0, 0),) * 3, jointly=True):
    """Each token's best boxes, where `words` has the matcher's scores for some tokens, and `pairs` for any triple."""
    tokens, tags, heads = zip(*(item.split("/") for item in parsed.split()), strict=True)
    caption = type_caption(tokens, tags)
    scores = SimpleNamespace(
        of_word=lambda token: np.float32(words.get(token, (0, 0, 0))),
        of_triples=lambda triples: np.float32([pairs] * len(triples)),
        positions=range(1, len(tokens) + 1),
        pins={},
    )
    graph = read_scene_graph(caption, [int(head) for head in heads])
    settings = (ModelConfig(),) if jointly else ()
    graph, candidates = (ground_jointly if jointly else ground_alone)(graph, caption, scores, BOXES, *settings, 2)
    assert all(node.box for node in graph if node.type == NodeType.OBJECT)
    return [ranked[0].boxes if ranked else () for ranked in candidates]


def test_attributes_and_relationships_take_their_objects_boxes(dog_parse):
    grounding = ground(dog_parse.scene_graph, {3: [(A, 0.6), (B, 0.4)], 6: [(C, 0.9), (A, 0.1)]}, 7)
    best = [ranked[0].boxes if ranked else () for ranked in grounding.candidates]
    assert best == [(), (A,), (A,), (A, C), (A, C), (C,), ()]
    assert [choice.score for choice in grounding.candidates[4]] == [0.54, 0.36, 0.06, 0.04]
    assert [node.box for node in grounding.scene_graph] == [None, A, None, C]


@pytest.mark.parametrize("jointly", [True, False])
def test_a_pronoun_takes_its_antecedents_box(jointly):
    boxes = grounded("plate/NN/0 with/IN/1 food/NN/2 on/IN/3 it/PRP/4", {1: (0, 9, 0), 5: (9, 0, 0)}, jointly=jointly)
    assert boxes[0] == boxes[4] == (B,)


def test_a_group_word_makes_its_noun_plural_and_shares_its_box():
    assert grounded("herd/NN/0 of/IN/1 sheep/NN/2", {3: (5, 5, 0)}) == [(Box(0, 0, 30, 10),)] * 3


def test_a_word_that_heads_two_nodes_takes_the_boxes_of_the_first():
    boxes = grounded("boy/NN/2 holds/VBZ/0 fork/NN/2 and/CC/3 knife/NN/3", {1: (9, 0, 0), 3: (0, 9, 0), 5: (0, 0, 9)})
    assert boxes[1] == (A, B)


@pytest.mark.parametrize(("word", "box"), [("a", C), ("no", B)])
def test_a_denied_relationship_has_no_say_in_the_boxes(word, box):
    pairs = ((0, 0, 9), (0, 0, 0), (0, 0, 0))
    assert grounded(f"man/NN/0 with/IN/1 {word}/DT/4 hat/NN/2", {1: (9, 0, 0), 4: (0, 2, 0)}, pairs)[3] == (box,)


def test_a_head_inside_a_longer_phrase_is_scored_by_that_phrase():
    assert grounded("a/DT/3 dog/NN/3 runs/NNS/0", {2: (9, 0, 0), 3: (0, 0, 9)})[1] == (C,)


@pytest.mark.parametrize("jointly", [True, False])
def test_an_object_that_the_matcher_has_no_phrase_for_gets_a_box(jointly):
    assert grounded("who/WP/2 holds/VBZ/0 kites/NN/2", {3: (0, 9, 0)}, jointly=jointly)[0]


@pytest.mark.parametrize(("noun", "box"), [("woman", B), ("hat", A)])
def test_two_people_tend_to_take_two_boxes(noun, box):
    assert grounded(f"man/NN/0 and/CC/1 {noun}/NN/1", {1: (9, 0, 0), 3: (9, 8.5, 0)})[2] == (box,)


@pytest.mark.parametrize(("side", "box"), [("left", A), ("right", C)])
def test_a_thing_to_one_side_of_another_takes_a_box_on_that_side(side, box):
    assert grounded(f"cup/NN/0 to/IN/1 the/DT/4 {side}/NN/2 of/IN/4 jug/NN/5", {6: (0, 9, 0)})[0] == (box,)


def test_two_links_between_two_objects_add_up():
    one, other = np.random.default_rng(0).normal(size=(2, 3, 3))
    scores = dict.fromkeys((1, 2), np.zeros(3))
    weights = np.exp(one + other.T)
    found = box_marginals(scores, [Link(1, 2, one), Link(2, 1, other)])
    np.testing.assert_allclose(found[1], weights.sum(1) / weights.sum())
