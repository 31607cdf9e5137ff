import pytest

from vlparse_core.interchange.entries import PlacedSpan, Prediction, SpooledEntries
from vlparse_core.interchange.matching import match_captions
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
    return [match and match.place for match in match_captions(CAPTIONS, SpooledEntries(predictions)).matches()]


@pytest.mark.parametrize("names", [{"image": "PARK.JPG"}, {"image": r"C:\x\park.png"}, {"id": "park.jpg#4"}])
def test_the_photo_tells_equal_captions_apart(names):
    assert places(said("one", "a dog", **names), said("two", "a dog", image="139")) == ["two", "one", None]


def test_an_id_does_not_outweigh_the_text():
    assert places(said("one", "dogs run cats sit", id="park#0")) == [None, None, "one"]


def test_a_tree_given_once_serves_every_caption_with_its_text_but_boxes_do_not():
    assert places(said("one", "a dog")) == ["one", "one", None]
    joined = match_captions(CAPTIONS, SpooledEntries([said("one", "a dog", BOXED)]))
    assert [bool(match) for match in joined.matches()] == [True, False, False]
    assert "several photos have this caption" in joined.warnings[0]


def test_a_caption_that_the_parser_cut_into_sentences_is_put_together():
    parts = [said("one", "Dogs run .", heads=(2, 0, 2)), said("two", "Cats sit", heads=(2, 0))]
    joined = match_captions(CAPTIONS, SpooledEntries(parts))
    assert (list(joined.matches())[2].parse.heads, joined.unmatched) == ((2, 0, 2, 5, 2), [])


def test_each_prediction_that_is_left_says_why():
    left = [said("b", "a dog", image="park.jpg"), said("c", "a dog", image="beach.jpg"), said("d", "a cow")]
    assert match_captions(CAPTIONS, SpooledEntries([said("a", "a dog", image="park.jpg"), *left])).unmatched == [
        "b: 'a dog' has been predicted already.",
        "c: 'a dog' is not a caption of the photo beach.jpg.",
        "d: 'a cow' is none of the captions.",
    ]


@pytest.mark.parametrize(
    "names",
    [
        {"image": "my cafe\u0301.jpg"},
        {"id": "my cafe\u0301#3"},
        {"id": "ne\u0301"},
        {"image": r"D:\shots\MY CAFÉ.JPG"},
        {"image": "https://example.org/shots/my%20caf%C3%A9.jpg?expires=1"},
        {"image": "/data/local-files/?d=shots/my+caf%C3%A9.jpg"},
        {"image": "/data/upload/3/0a1b2c3d-my_café.jpg"},
    ],
)
def test_a_name_finds_its_caption_in_any_unicode_form_and_from_any_machine(names):
    captions = [
        Pair(name, tokens=("A", "caf\u00e9"), image=f"/val/{photo}.jpg")
        for name, photo in (("other", "other"), ("n\u00e9", "my caf\u00e9"))
    ]
    joined = match_captions(captions, SpooledEntries([said("one", "a cafe\u0301", BOXED, **names)]))
    assert (joined.is_found.tolist(), joined.warnings) == ([False, True], [])


def test_a_name_as_it_stands_goes_before_its_other_readings():
    captions = [Pair(name, tokens=("dog",), image=f"/val/{name}.jpg") for name in ("a b", "a%20b")]
    assert match_captions(
        captions, SpooledEntries([said("one", "dog", BOXED, image="a%20b.jpg")])
    ).is_found.tolist() == [False, True]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_no_hash_overflows_in_pandas():
    for number in range(60):  # Python's hashes differ from process to process, and about one pair in ten is at risk.
        captions = [Pair(side, tokens=("dog",), image=f"/{side}{number}.jpg") for side in "ab"]
        predicted = said("one", "dog", BOXED, id=f"b{number}#3")
        assert match_captions(captions, SpooledEntries([predicted])).is_found.tolist() == [False, True]
