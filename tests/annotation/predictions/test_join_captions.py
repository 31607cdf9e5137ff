import pytest

from vlparse_core.annotation.predictions.join import join
from vlparse_core.annotation.predictions.prediction import Entries, PlacedSpan, Prediction
from vlparse_core.structure import JointParse, Pair

CAPTIONS = [
    Pair("139#0", tokens=("A", "dog", "."), image="/val/COCO_val2014_000000000139.jpg"),
    Pair("park#0", tokens=("A", "dog", "."), image="/val/park.jpg"),
    Pair("park#1", tokens=("Dogs", "run", ".", "Cats", "sit"), image="/val/park.jpg"),
]
BOXED = (PlacedSpan(range(2, 3), (((0, 0, 5, 5), None),)),)


def said(place, text, spans=(), heads=None, **names):
    tokens = tuple(text.split())
    return Prediction(place, JointParse(tokens=tokens, heads=heads or (None,) * len(tokens), **names), spans)


def places(*predictions):
    return [match and match.place for match in join(CAPTIONS, Entries(predictions)).matches()]


@pytest.mark.parametrize("names", [{"image": "PARK.JPG"}, {"image": r"C:\x\park.png"}, {"id": "park.jpg#4"}])
def test_the_photo_tells_equal_captions_apart(names):
    assert places(said("one", "a dog", **names), said("two", "a dog", image="139")) == ["two", "one", None]


def test_an_id_does_not_outweigh_the_text():
    assert places(said("one", "dogs run cats sit", id="park#0")) == [None, None, "one"]


def test_a_tree_given_once_serves_every_caption_with_its_text_but_boxes_do_not():
    assert places(said("one", "a dog")) == ["one", "one", None]
    joined = join(CAPTIONS, Entries([said("one", "a dog", BOXED)]))
    assert [bool(match) for match in joined.matches()] == [True, False, False]
    assert "several photos have this caption" in joined.warnings[0]


def test_a_caption_that_the_parser_cut_into_sentences_is_put_together():
    parts = [said("one", "Dogs run .", heads=(2, 0, 2)), said("two", "Cats sit", heads=(2, 0))]
    joined = join(CAPTIONS, Entries(parts))
    assert (list(joined.matches())[2].parse.heads, joined.unmatched) == ((2, 0, 2, 5, 2), [])


def test_each_prediction_that_is_left_says_why():
    left = [said("b", "a dog", image="park.jpg"), said("c", "a dog", image="beach.jpg"), said("d", "a cow")]
    assert join(CAPTIONS, Entries([said("a", "a dog", image="park.jpg"), *left])).unmatched == [
        "b: 'a dog' has been predicted already.",
        "c: 'a dog' is not a caption of the photo beach.jpg.",
        "d: 'a cow' is none of the captions.",
    ]
