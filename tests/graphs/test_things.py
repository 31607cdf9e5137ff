"""What a caption asks of boxes: its things, their places, and the layouts of its relationships."""

import pytest

from vlparse_core.graphs.spatial import Extreme, Layout, extremes_of, layout_of
from vlparse_core.graphs.things import count_of, things_of
from vlparse_core.inference.checks import checked_pair


@pytest.fixture
def things(parser):
    def read(text):
        (caption,) = checked_pair(parser.analyser, None, text)[1]
        return list(things_of(parser.parse(None, text).scene_graph, caption).values())

    return read


@pytest.mark.parametrize(
    ("text", "nouns"),
    [
        ("Two dogs chase tennis balls on a sunny day.", ["dog", "tennis ball"]),
        ("A skater does a trick in the air at night.", ["skater"]),
        ("A boy plays a video game in the afternoon.", ["boy", "video game"]),
        ("Children are having fun at the beach in winter.", ["child", "beach"]),
        ("She looks at me through her sunglasses.", ["woman", "person", "sunglasses"]),
        ("The left cat licks its right paw.", ["cat", "right paw"]),
        ("A man dressed in black holds something.", ["man", "outfit", ""]),
    ],
)
def test_each_thing_has_the_noun_of_one_member_and_other_objects_are_no_things(things, text, nouns):
    assert [thing.noun for thing in things(text)] == nouns


@pytest.mark.parametrize(
    ("text", "extremes", "rank"),
    [
        ("the left cat", [Extreme.LEFT], 0),
        ("the cat on the right side", [Extreme.RIGHT], 0),
        ("the cat at the top right", [Extreme.TOP, Extreme.RIGHT], 0),
        ("the second cat from the left", [Extreme.LEFT], 1),
        ("the biggest dog", [Extreme.LARGEST], 0),
        ("a big dog", [], 0),
        ("the cat to the left of a dog", [], 0),
        ("her left hand", [], 0),
    ],
)
def test_words_of_place_choose_among_like_things(things, text, extremes, rank):
    thing = next(one for one in things(text) if one.kind != "person")
    assert (list(thing.extremes), thing.rank) == (extremes, rank)


def test_a_thing_has_its_number_and_the_colours_that_are_not_denied(things):
    dogs, orange = things("Three black and tan dogs that are not white sniff an orange.")
    assert (dogs.is_plural, dogs.number, dogs.colours) == (True, 3, ("black", "brown"))
    assert (orange.is_plural, orange.number, orange.colours) == (False, None, ())


@pytest.mark.parametrize(
    ("label", "count"), [("two", 2), ("7", 7), ("dozen", 12), ("1950", None), ("0", None), ("²", None)]
)
def test_only_small_numbers_are_counts(label, count):
    assert count_of(label) == count


@pytest.mark.parametrize(
    ("label", "is_of_a_body", "layout"),
    [
        ("wearing", True, Layout.WEARS),
        ("stands in", True, Layout.WEARS),
        ("stands in", False, Layout.AMID),
        ("sitting to the left of", False, Layout.LEFT),
        ("in front of", True, Layout.IN_FRONT),
        ("on top of", False, Layout.ON),
        ("surrounding", False, Layout.AROUND),
        ("surrounded by", False, Layout.INSIDE),
        ("parked by", False, Layout.NEAR),
        ("looks at", True, None),
        ("chases", False, None),
    ],
)
def test_a_relationships_last_words_give_its_layout(label, is_of_a_body, layout):
    assert layout_of(label, is_of_a_body) == layout


def test_an_attribute_that_only_holds_a_word_of_place_names_no_extreme():
    assert extremes_of("left behind") == extremes_of("top heavy") == []
