"""What the linked view draws over a parse with planted errors."""

from xml.etree import ElementTree

import pytest

from tests.planted import gold, perfect, planted
from vlparse_core.formats.photo import read_photo
from vlparse_core.render.linked_view import linked_view
from vlparse_core.render.pair_view import pair_view
from vlparse_core.render.view import AlignmentOrder, View
from vlparse_core.structure import NodeType

PIXELS = read_photo(gold()[6].image)  # A large orange star beside a green circle .


def groups(svg, kind):
    return [one for one in ElementTree.fromstring(svg).iter() if one.get("class") == kind]


def titles(svg, kind):
    return [mark[0].text for mark in groups(svg, f"mark {kind}")]


def drawn(number=7, **view):
    return linked_view(planted()[number - 1], read_photo(gold()[number - 1].image), View(**view))


def test_wrong_and_missed_arcs_are_told_apart():
    svg = drawn(gold=gold()[6])
    assert [title.split(" · ")[0] for title in titles(svg, "arc") if "wrong" in title] == ["star → green"]
    (missed,) = groups(svg, "mark missed")
    assert "circle → green" in missed[0].text
    assert any(part.get("stroke-dasharray") for part in missed.iter())
    assert not groups(drawn(), "mark missed")


def test_wrong_and_missed_boxes_are_told_apart():
    svg = drawn(1, gold=gold()[0])
    assert titles(svg, "box")[0].startswith("circle, × triangle")
    assert titles(svg, "gold")[0] == "gold: triangle · box 86, 72, 142, 128"


@pytest.mark.parametrize(
    ("order", "children"),
    [(AlignmentOrder.ALL, range(1, 9)), (AlignmentOrder.FIRST, [2, 3, 5, 7, 8]), (AlignmentOrder.SECOND, [5, 8])],
)
def test_an_order_keeps_the_arcs_that_it_uses_strong(order, children):
    arcs = groups(linked_view(perfect()[6], PIXELS, View(order=order)), "mark arc")
    assert {arc.get("data-name") for arc in arcs if not arc.get("opacity")} == {f"arc-{child}" for child in children}


@pytest.mark.parametrize(("top", "labels"), [(1, ["1: 0.90"]), (2, ["1: 0.90", "2: 0.05"])])
def test_a_word_shows_its_top_candidates(top, labels):
    (shown,) = (one for one in groups(drawn(candidates=top, token=4), "ranks") if not one.get("display"))
    assert (shown.get("data-of"), list(shown.itertext())) == ("word-4", labels)


@pytest.mark.parametrize(
    ("view", "labels"),
    [
        ({"types": [NodeType.OBJECT]}, {"star", "circle"}),
        ({"types": [NodeType.OBJECT, NodeType.RELATIONSHIP]}, {"star", "beside", "circle"}),
        ({"around_word": True, "token": 2}, {"large", "star"}),
    ],
)
def test_the_graph_can_be_cut_down(view, labels):
    assert {list(node.itertext())[-1] for node in groups(drawn(**view), "mark node")} == labels


def test_two_parses_share_one_caption_and_their_difference_stands_out():
    svg = pair_view(planted()[6], perfect()[6], ("<a>", "b"), PIXELS).svg()
    strong = [arc[0].text.split(" · ")[0] for arc in groups(svg, "mark arc") if not arc.get("opacity")]
    assert (strong, len(groups(svg, "mark word"))) == (["star → green", "circle → green"], 9)
    assert "<a>" in ElementTree.fromstring(svg).itertext()
