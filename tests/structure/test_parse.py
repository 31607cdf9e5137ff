from dataclasses import replace

import pytest

from vlparse_core import VlparseError
from vlparse_core.structure import Box
from vlparse_core.structure.box import union
from vlparse_core.structure.tree import check_tree


def described(alignments):
    return [([node.label for node in alignment.nodes], alignment.arcs) for alignment in alignments]


def test_first_order_pairs_are_those_that_an_arc_joins(dog_parse):
    assert described(dog_parse.first_order) == [
        (["dog", "brown"], (2,)),
        (["dog", "sits on"], (3,)),
        (["grass", "sits on"], (6,)),
    ]
    assert len(replace(dog_parse, heads=(3, 4, 4, 0, 4, 5, 4)).first_order) == 2


def test_second_order_triples_may_be_connected_in_any_shape(dog_parse):
    assert described(dog_parse.second_order) == [(["dog", "sits on", "grass"], (3, 6))]
    assert described(replace(dog_parse, heads=(3, 3, 0, 3, 4, 3, 3)).second_order) == [
        (["dog", "sits on", "grass"], (4, 6))
    ]
    assert replace(dog_parse, heads=(3, 3, 4, 0, 4, 2, 4)).second_order == ()


def test_iou_and_union():
    assert Box(0, 0, 2, 2).iou(Box(1, 1, 3, 3)) == pytest.approx(1 / 7)
    assert Box(0, 0, 1, 1).iou(Box(2, 2, 3, 3)) == 0
    assert union([Box(0, 2, 1, 3), Box(4, 0, 5, 1)]) == (0, 0, 5, 3)


@pytest.mark.parametrize(
    ("heads", "message"), [([2, 3, 2], "cycle through token 2"), ([1], "cycle"), ([0, 3], "Token 2 has head 3")]
)
def test_heads_that_are_no_tree_are_named(heads, message):
    with pytest.raises(VlparseError, match=message):
        check_tree(heads)


def test_a_node_needs_its_objects(dog_parse):
    with pytest.raises(VlparseError, match="Node 5 needs the id of an object"):
        replace(dog_parse, scene_graph=dog_parse.scene_graph[:3])
