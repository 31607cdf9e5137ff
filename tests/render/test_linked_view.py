from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core.render.linked_view import linked_view
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_panel import place_labels
from vlparse_core.structure import Box, JointParse

PIXELS = np.zeros((100, 100, 3), np.uint8)


def drawn(parse, pixels=PIXELS):
    return ElementTree.fromstring(linked_view(parse, pixels))


@pytest.mark.parametrize(
    ("name", "partners"),
    [
        ("word-3", "arc-3 node-2 box-1"),
        ("box-2", "word-6 node-4"),
        ("node-1", "word-2 word-3 arc-2 node-2 box-1"),
        ("word-5", "word-3 word-4 word-6 arc-3 arc-5 arc-6 node-2 node-3 node-4 box-1 box-2"),
        ("arc-1", "word-1 word-3 node-2 box-1"),
        ("word-1", "arc-1"),
    ],
)
def test_each_mark_names_its_partners(dog_parse, name, partners):
    assert Marks(dog_parse).partners(name) == set(partners.split())


def test_links_join_words_to_nodes_and_nodes_to_boxes(dog_parse):
    links = {line.get("data-ends") for line in drawn(dog_parse).iterfind(".//*[@class='line link']")}
    assert links == {"word-2 node-1", "word-3 node-2", "word-5 node-3", "word-6 node-4", "node-2 box-1", "node-4 box-2"}


def test_no_link_runs_through_anothers_end(dog_parse):
    graph = tuple(replace(node, box=node.box and Box(0, 0, 10 * node.head, 25)) for node in dog_parse.scene_graph)
    one, other = (float(dot.get("cy")) for dot in drawn(replace(dog_parse, scene_graph=graph)).iterfind(".//{*}circle"))
    assert abs(one - other) >= 16


def test_a_likelier_arc_is_heavier(dog_parse):
    posteriors = np.eye(8)[list(dog_parse.heads)]
    posteriors[0, 2:4] = 0.7, 0.3
    picture = drawn(replace(dog_parse, head_posteriors=posteriors.tolist()))
    unsure, sure = (
        float(picture.find(f".//*[@data-name='arc-{token}']/*[@class='stroke']").get("stroke-width"))
        for token in (1, 2)
    )
    assert sure > 2 * unsure


def test_text_stays_text(dog_parse):
    word = "<script>\"&'</script>"
    graph = tuple(replace(node, label=word) for node in dog_parse.scene_graph)
    picture = drawn(replace(dog_parse, tokens=(word, "\x00", *dog_parse.tokens[2:]), scene_graph=graph))
    assert picture.find(".//{*}script") is None
    assert [text.text for text in picture.iterfind(".//{*}text")].count(word) == 1 + 4 + 2


@given(st.lists(st.tuples(st.integers(0, 380), st.integers(0, 280), st.integers(20, 150)), min_size=1, max_size=12))
def test_labels_stay_in_the_photo_and_off_one_another(corners):
    frame = Box(0, 0, 400, 300)
    spots = place_labels([Box(x, y, x + 20, y + 20) for x, y, _ in corners], [width for *_, width in corners], frame)
    assert all(spot.overlap(frame) == spot.area for spot in spots)
    assert not any(one.overlap(other) for one, other in combinations(spots, 2))


@pytest.mark.parametrize(
    ("tokens", "order"), [("כלב חום רץ", [3, 2, 1]), ("Rex كلب يركض", [3, 2, 1]), ("a כלב barks", [1, 2, 3])]
)
def test_a_caption_is_set_in_its_scripts_direction(tokens, order):
    picture = drawn(JointParse(tokens=tuple(tokens.split()), heads=(3, 1, 0)), None)
    words = [picture.find(f".//*[@data-name='word-{token}']/{{*}}text") for token in order]
    assert [word.text for word in words] == [tokens.split()[token - 1] for token in order]
    assert sorted(words, key=lambda word: float(word.get("x"))) == words
