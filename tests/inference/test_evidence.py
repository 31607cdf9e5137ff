"""The photo's say, with the shipped model and a made-up detector that sees just what a test puts in its photo."""

import zlib
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.in_memory import analyse
from vlparse_core import Parser, VlparseError
from vlparse_core.graphs.inflection import singular
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.inference.pair_score import with_score
from vlparse_core.structure import Box, Constraints
from vlparse_core.vision.colours import BASIC_COLOURS
from vlparse_core.vision.owlvit import OWLVIT
from vlparse_core.vision.regions import Regions

PHOTO, NOUNS = "sample:cat", ("man", "woman", "hat", "dog", "ball", "park", "bus")
LEFT, MIDDLE, RIGHT = (Box(x, 60, x + width, 280) for x, width in ((10, 90), (140, 120), (320, 70)))
LEFT_HAT, MIDDLE_HAT, WHOLE = Box(30, 60, 80, 90), Box(170, 60, 220, 90), Box(0, 0, 400, 300)
MAN_AND_WOMAN = ("man", LEFT), ("woman", MIDDLE)
DOGS = ("dog", LEFT), ("dog", MIDDLE), ("dog", RIGHT)
WEARING = "A man next to a woman wearing a hat."


class Planted:
    """A text's vector is its noun's axis, and a little of its colour's. Only the patches hold the things."""

    record, source = OWLVIT, ""

    def __init__(self, things):
        self.things = things

    def regions(self, pixels, boxes=None, path=None):
        texts, corners = zip(("", Box(0, 0, 9, 9)), *self.things, strict=True)
        ones = np.ones(len(texts), np.float32)
        own = (
            np.float32([400, 300]),
            np.float32(corners),
            self.embed_phrases(texts) * 0.6,
            -0.55 * ones,
            10 * ones,
            -ones,
        )
        return Regions(own[0], *(column[:1] for column in own[1:]), patches=Regions(*own))

    def embed_phrases(self, phrases):
        axes = (*NOUNS, *BASIC_COLOURS)
        vectors = np.zeros((len(phrases), 512), np.float32)
        for vector, phrase in zip(vectors, phrases, strict=True):
            words = [word for word in map(singular, phrase.split()) if word in axes]
            vector[[axes.index(word) for word in words]] = [1 if word in NOUNS else 0.4 for word in words]
            vector[100 + zlib.crc32(phrase.encode()) % 400] = 0.01 if set(words) & set(NOUNS) else 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture
def seeing(parser, cpu):
    def made(*things):
        return Parser(parser._model, FeatureProvider(detector := Planted(things), detector), cpu, {})

    return made


def nodes(parse):
    return {node.label: node for node in parse.scene_graph}


def wearer(parse):
    labels = {node.id: node.label for node in parse.scene_graph}
    return [labels[node.subject] for node in parse.scene_graph if labels.get(node.object) == "hat"]


@pytest.mark.parametrize("link", ["next to {} wearing", "stands near {} in", "looks at {} with"])
@pytest.mark.parametrize(("hat", "owner"), [(LEFT_HAT, "man"), (MIDDLE_HAT, "woman")])
def test_the_hat_goes_to_whoever_wears_it(seeing, link, hat, owner):
    parser, text = seeing(*MAN_AND_WOMAN, ("hat", hat)), f"A man {link.format('a woman')} a hat."
    parse, alone = parser.parse(PHOTO, text), parser.parse(None, text)
    token = len(parse.tokens) - 3
    assert (wearer(parse), nodes(parse)["hat"].box) == ([owner], hat)
    assert parse.arc_posterior(token) > max(0.75, alone.head_posteriors[token - 1][parse.heads[token - 1]] + 0.1)
    assert parser.posteriors(PHOTO, text).best_trees(1)[0][0] == parse.heads
    if wearer(alone) == [owner]:
        assert parse.reattachments is None
    else:
        (moved,) = parse.reattachments
        assert (moved.token, moved.words_head) == (token, alone.heads[token - 1])
        assert (moved.states.split()[0], moved.instead.split()[0], moved.odds > 10) == (owner, *wearer(alone), True)


@pytest.mark.parametrize("things", [MAN_AND_WOMAN, (("bus", WHOLE),), (*MAN_AND_WOMAN, ("hat", RIGHT))])
def test_where_the_photo_has_no_evidence_the_words_preference_stands(seeing, things):
    parse, alone = (seeing(*things).parse(photo, WEARING) for photo in (PHOTO, None))
    assert (parse.head_posteriors, parse.reattachments) == (alone.head_posteriors, None)


def test_a_park_is_no_rival_for_a_hat_that_lies_in_it(seeing):
    parse = seeing(("woman", MIDDLE), ("park", WHOLE), ("hat", LEFT_HAT)).parse(
        PHOTO, "A woman in a park wearing a hat."
    )
    assert wearer(parse) == ["woman"]


def test_the_photo_yields_to_a_given_tree_and_to_a_wish(seeing):
    parser = seeing(*MAN_AND_WOMAN, ("hat", MIDDLE_HAT))
    alone = parser.parse(None, WEARING)
    assert (wearer(alone), wearer(parser.parse(PHOTO, WEARING))) == (["man"], ["woman"])
    assert wearer(parser.parse(PHOTO, alone.tokens, heads=alone.heads)) == ["man"]
    for wish in (Constraints().forcing(2, 7), Constraints().forbidding(6, 7)):
        assert wearer(parser.what_if(PHOTO, WEARING, wish)) == ["man"]


def test_the_photo_settles_a_later_sentence_by_the_texts_own_numbers(seeing):
    parse = seeing(*MAN_AND_WOMAN, ("hat", MIDDLE_HAT), ("dog", RIGHT)).parse(PHOTO, f"A dog sleeps. {WEARING}")
    assert (wearer(parse), [(one.token, one.words_head) for one in parse.reattachments]) == (["woman"], [(11, 6)])


@pytest.mark.parametrize(
    ("text", "unsupported"),
    [
        ("A man with a red hat.", []),
        ("A man with a green hat.", ["green"]),
        ("A man with a dog.", ["with", "dog"]),
        ("A woman wearing a hat.", ["wearing"]),
        ("A man to the left of a woman.", []),
        ("A man to the right of a woman.", ["to the right of"]),
        ("A man with no dog.", ["dog"]),
        ("A man with no hat.", ["with"]),
        ("The hat is not green.", []),
        ("The hat is not red.", ["red"]),
        ("A man next to a man.", ["next to", "man"]),
    ],
)
def test_only_what_the_photo_does_not_show_is_unsupported(seeing, text, unsupported):
    parse = seeing(*MAN_AND_WOMAN, ("red hat", LEFT_HAT)).parse(PHOTO, text)
    assert sorted(node.label for node in parse.scene_graph if node.is_unsupported) == sorted(unsupported)
    assert all(node.box for node in parse.scene_graph if not node.arguments)


def test_a_noun_that_names_no_thing_has_no_box_and_no_support(seeing):
    parse = (parser := seeing(*DOGS)).parse(PHOTO, text := "A dog on a sunny day.")
    assert [label for label, node in nodes(parse).items() if node.support is not None] == ["dog"]
    assert (nodes(parse)["day"].box, [token for token in range(1, 8) if parse.alignment(token).boxes]) == (None, [2])
    assert list(parser.posteriors(PHOTO, text).region_posteriors()) == [2]
    with pytest.raises(VlparseError, match="'day' names no thing"):
        parser.what_if(PHOTO, text, Constraints().pinning(6, Box(0, 0, 9, 9)))


def test_a_plural_has_its_members_and_a_wrong_number_lowers_its_support(seeing):
    plain, three, six = (nodes(seeing(*DOGS).parse(PHOTO, f"{number} dogs")) for number in ("The", "Three", "Six"))
    assert plain["dogs"].instances == three["dogs"].instances == six["dogs"].instances == (LEFT, MIDDLE, RIGHT)
    assert plain["dogs"].box == Box(10, 60, 390, 280)
    assert three["three"].support > 0.8 > six["dogs"].support > 0.5 > six["six"].support
    assert len(nodes(seeing(*DOGS).parse(PHOTO, "Two dogs"))["dogs"].instances) == 2


@pytest.mark.parametrize(
    ("text", "boxes"),
    [
        ("the left dog", [LEFT]),
        ("the dog on the right", [RIGHT]),
        ("the dog in the middle", [MIDDLE]),
        ("the second dog from the right", [MIDDLE]),
        ("the dog that is not on the left", [RIGHT]),
        ("the largest dog", [MIDDLE]),
        ("the smallest dog", [RIGHT]),
        ("a dog to the left of the middle dog", [LEFT, MIDDLE]),
        ("a dog to the right of the middle dog", [RIGHT, MIDDLE]),
    ],
)
def test_words_of_place_choose_among_boxes(seeing, text, boxes):
    graph = seeing(*DOGS).parse(PHOTO, text).scene_graph
    assert ([node.box for node in graph if node.box], [node for node in graph if node.is_unsupported]) == (boxes, [])


@pytest.mark.parametrize("number", ["13", "100", "1000000"])
def test_a_number_past_counting_is_still_no_three(seeing, number):
    assert nodes(seeing(*DOGS).parse(PHOTO, f"{number} dogs"))[number].is_unsupported


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("There is no dog.", "no dog"),
        ("This is not a dog.", "no dog"),
        ("There is no bus.", None),
        ("A dog, not a bus.", None),
        ("Neither a ball nor a bus.", None),
        ("A bus.", "bus"),
    ],
)
def test_a_denial_is_a_hallucination_only_where_the_thing_is_there(seeing, text, listed):
    sentences = analyse([replace(seeing(*DOGS).parse(PHOTO, text), id=1)], None).sentences
    assert sentences.texts("unsupported").to_pylist() == [listed]


def test_things_of_one_name_get_a_box_each(seeing):
    parse = seeing(*DOGS).parse(PHOTO, "A dog, a dog and a dog.")
    assert sorted(node.box for node in parse.scene_graph) == [LEFT, MIDDLE, RIGHT]


def test_the_score_rises_with_the_cosine_and_each_wrong_word_takes_its_cost(seeing):
    parser = seeing(*MAN_AND_WOMAN, ("red hat", LEFT_HAT))
    true, green, dog, denied = (
        parser.parse(PHOTO, f"A man with {rest}.", score=False)
        for rest in ("a red hat", "a green hat", "a dog", "no dog")
    )
    scores = [with_score(true, cosine).score for cosine in np.linspace(-0.3, 0.3, 25)]
    assert scores[0] > 0 and (np.diff(scores) > 0).all() and scores[-1] < 1
    sure = with_score(replace(true, scene_graph=()), 0.12).score
    for parse, costly in ((true, []), (green, ["green"]), (dog, ["dog"]), (denied, [])):
        scored = with_score(parse, 0.12)
        assert [node.label for node in scored.scene_graph if (node.cost or 0) > 0.1] == costly
        assert scored.score == pytest.approx(sure * np.prod([1 - (n.cost or 0) for n in scored.scene_graph]), abs=1e-3)


def test_there_is_no_dog_costs_only_where_there_is_one(seeing):
    with_dog, without = (
        with_score(seeing(one).parse(PHOTO, "There is no dog."), 0.1) for one in (DOGS[0], ("man", LEFT))
    )
    assert with_dog.scene_graph[0].cost > 0.2 > 0.01 > without.scene_graph[0].cost


def test_one_members_box_does_not_decide_for_a_plural(seeing):
    parser, text = seeing(*MAN_AND_WOMAN, ("hat", MIDDLE_HAT)), "Men next to a woman wearing a hat."
    assert parser.parse(PHOTO, text).head_posteriors == parser.parse(None, text).head_posteriors


def test_a_photo_may_be_an_image_in_memory(seeing):
    assert nodes(seeing(*DOGS).parse(Image.new("RGB", (400, 300)), "the left dog"))["left dog"].box == LEFT
