"""Links can be told apart and labels can be read, in real parses."""

from collections import Counter
from itertools import combinations
from math import dist
from xml.etree import ElementTree

import numpy as np
import pytest

from benchmarks.pictures import untidiness
from vlparse_core.render.labels import place_labels
from vlparse_core.render.linked_view import linked_view
from vlparse_core.render.photo_cache import read_reduced
from vlparse_core.render.view import AlignmentOrder, Panel, View
from vlparse_core.store.predictions import built_in_runs
from vlparse_core.store.run import Run
from vlparse_core.structure import Box, JointParse, Node, NodeType


@pytest.mark.parametrize(
    ("name", "step"), [("sample:default", 1), ("sample:label-free", 1), ("sample:synthetic-shipped", 5)]
)
def test_no_links_run_together_and_hardly_a_label_is_crossed(name, step):
    run, found = Run.open(built_in_runs()[name]), Counter()
    for parse, gold in list(zip(run.parses(), run.gold(), strict=True))[::step]:
        found.update(untidiness(linked_view(parse, read_reduced(parse.image), View(gold=gold))))
    assert min(found["word links"], found["labels"]) > 100
    assert (found["pairs of links in a bundle"], found["lines behind a node"]) == (0, 0)
    assert found["labels on a box's edge"] + found["labels under a link"] <= 0.04 * found["labels"]


@pytest.mark.parametrize("words", [2, 9, 25])
def test_links_of_nodes_that_stand_in_the_words_order_never_cross(words):
    graph = tuple(Node(token, NodeType.OBJECT, "thing", (token,), token) for token in range(1, words + 1))
    parse = JointParse(tokens=("thing",) * words, heads=tuple(range(words)), scene_graph=graph)
    found = untidiness(linked_view(parse, np.zeros((300, 400, 3), np.uint8)))
    assert (found["word links"], found["pairs of links that meet"]) == (words, 0)


def test_a_label_moves_along_its_box_to_miss_other_edges():
    box, posts = Box(50, 50, 350, 250), [Box(70, 0, 80, 300), Box(320, 0, 330, 300)]
    (label,) = place_labels([box], [60], Box(0, 0, 400, 300), outlines=posts)
    assert (label.y2, 80 < label.x1 < label.x2 < 320) == (50, True)


def test_the_numbers_of_pairs_do_not_cover_each_other_in_the_graph():
    parse = Run.open(built_in_runs()["sample:default"]).parses()[1]  # Two of its edges cross at their middles.
    picture = ElementTree.fromstring(linked_view(parse, None, View(order=AlignmentOrder.FIRST, panels=[Panel.GRAPH])))
    spots = [(float(one.get("x")), float(one.get("y"))) for one in picture.iterfind(".//*[@class='badge']/{*}text")]
    assert min(dist(*pair) for pair in combinations(spots, 2)) >= 14
