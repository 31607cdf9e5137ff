from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core.graphs.reader import read_scene_graph
from vlparse_core.inference.feedback import attachment_bonus
from vlparse_core.inference.grounding import least_risk, likeliest, with_group
from vlparse_core.inference.joint_decoding import Link, box_marginals
from vlparse_core.structure import Box
from vlparse_core.syntax.node_types import type_caption

BOXES = (Box(0, 0, 10, 10), Box(20, 0, 30, 10), Box(20, 0, 31, 10))


@given(st.integers(0, 1000), st.integers(1, 5))
def test_joint_decoding_agrees_with_enumeration_on_any_forest(seed, objects):
    chance = np.random.default_rng(seed)
    names = chance.permutation(objects).tolist()
    scores = {name: chance.normal(0, 2, 3) for name in range(objects)}
    links = [
        Link(*chance.permutation([name, names[chance.integers(place)]]).tolist(), chance.normal(0, 2, (3, 3)))
        for place, name in enumerate(names)
        if place and chance.random() < 0.8
    ]
    expected = np.zeros((objects, 3))
    for boxes in product(range(3), repeat=objects):
        total = sum(scores[name][box] for name, box in enumerate(boxes))
        total += sum(link.scores[boxes[link.subject], boxes[link.object]] for link in links)
        expected[range(objects), boxes] += np.exp(total)
    found = box_marginals(scores, links)
    np.testing.assert_allclose([found[name] for name in scores], expected / expected.sum(1, keepdims=True), atol=1e-9)


def test_a_cycle_of_relationships_still_gives_distributions():
    links = [Link(one, other, np.eye(3)) for one, other in ((1, 2), (2, 3), (3, 1), (1, 2))]
    found = box_marginals(dict.fromkeys((1, 2, 3), np.zeros(3)), links)
    np.testing.assert_allclose(list(found.values()), np.full((3, 3), 1 / 3))


def test_minimum_risk_prefers_two_near_boxes_to_one_likelier_box():
    chances, hits = np.array([0.4, 0.35, 0.25]), np.array([[1, 0, 0], [0, 1, 0.9], [0, 0.9, 1]])
    assert likeliest(chances, BOXES, 1) == [(BOXES[0], 0.4)]
    assert least_risk(chances, BOXES, hits, 2) == [(BOXES[1], pytest.approx(0.575)), (BOXES[0], pytest.approx(0.4))]


def test_a_plural_takes_one_box_around_its_likely_members():
    chances = np.array([0.5, 0.45, 0.05])
    assert with_group(likeliest(chances, BOXES, 2), chances, BOXES, 0.4)[0] == (Box(0, 0, 30, 10), pytest.approx(0.95))
    assert with_group(likeliest(chances, BOXES, 2), chances, BOXES, 0.95)[0] == (BOXES[0], 0.5)


@pytest.mark.parametrize(("wearer", "favoured"), [(0, "man"), (1, "dog")])
def test_a_preposition_favours_the_noun_whose_box_goes_with_its_objects(wearer, favoured):
    caption = type_caption(["man", "with", "dog", "in", "hat"], ["NN", "IN", "NN", "IN", "NN"])
    related = np.zeros((3, 3))
    related[wearer, 2] = 3
    box_scores = SimpleNamespace(
        of_word=lambda token: 9 * np.eye(3)[token // 2], of_triples=lambda triples: [related] * len(triples)
    )
    bonus = attachment_bonus(read_scene_graph(caption, (0, 1, 2, 3, 4)), caption, box_scores)
    assert caption.text(max((1, 3), key=lambda head: bonus[head, 4])) == favoured
    assert max(bonus.values()) == pytest.approx(1.5, abs=0.01)
