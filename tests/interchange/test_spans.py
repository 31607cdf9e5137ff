"""A grounder's output as it is really written."""

import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.box_conventions import BoxConvention, BoxOrder
from vlparse_core.interchange.reading import read_predictions

SKATER = "A woman in a red T-shirt rides a skateboard past a board ."
MEN = "A man in a hat waves to a man ."
A, B, C, NEAR_A = (0, 0, 40, 90), (100, 0, 140, 90), (50, 50, 60, 60), (2, 0, 42, 90)


def detection(phrase, box=A, score=0.5, **more):
    return {"phrase": phrase, "boxes": [box], "scores": [score]} | more


@pytest.fixture(params=["one line", "a line each"])
def read(request, written):
    """Reads one caption's spans. Returns the boxes of each first and last token, the problems and the warnings."""

    def run(text, *spans, convention=None, **more):
        caption = {"image": "a.jpg", "text": text} | more
        lines = [caption | {"spans": spans}] if request.param == "one line" else [caption | span for span in spans]
        reading = read_predictions(written("g.jsonl", *lines), convention)
        (prediction,) = reading.entries
        found = {(span.tokens[0], span.tokens[-1]): [box for box, _ in span.ranking] for span in prediction.spans}
        return found, reading.problems, reading.warnings

    return run


@pytest.mark.parametrize(
    ("span", "tokens", "taken_for"),
    [
        ({"phrase": "##board"}, (9, 9), None),
        ({"phrase": "skate ##board"}, (9, 9), None),
        ({"phrase": "a ##board"}, (8, 9), None),
        ({"phrase": "board"}, (12, 12), None),
        ({"phrase": "t - shirt"}, (6, 6), None),
        ({"phrase": "- shirt"}, (6, 6), None),
        ({"phrase": "a red t"}, (4, 6), None),
        ({"phrase": "[CLS] a woman"}, (1, 2), None),
        ({"phrase": "a board. [SEP]"}, (11, 12), None),
        ({"phrase": "<s>A Ġwoman"}, (1, 2), None),
        ({"phrase": "a skate"}, (8, 9), "a skateboard"),
        ({"phrase": "rides a sk"}, (7, 9), "rides a skateboard"),
        ({"phrase": "a t - shirt"}, (4, 6), "a red T-shirt"),
        ({"char_range": [38, 43]}, (9, 9), None),
        ({"char_range": [38, 43], "phrase": "##board"}, (9, 9), None),
        ({"char_range": [31, 38], "phrase": "a skateboard"}, (8, 9), None),
        ({"char_range": [0, 7], "phrase": "[CLS] a woman"}, (1, 2), None),
        ({"char_range": [0, 7], "phrase": ""}, (1, 2), None),
    ],
)
def test_pieces_of_words_find_their_words(read, span, tokens, taken_for):
    warnings = [f"g.jsonl, line 1: {span['phrase']!r} was taken for {taken_for!r}."] if taken_for else []
    assert read(SKATER, span | {"boxes": [A]}) == ({tokens: [A]}, [], warnings)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (detection(""), "A span needs its `phrase`"),
        (detection(None), "A span needs its `phrase`"),
        (detection(" "), "has no word"),
        (detection("[SEP]"), "has no word"),
        (detection("man"), "'man' is not in the caption"),
        (detection("sk"), "'sk' is not in the caption"),
        (detection("##wo"), "'##wo' is not in the caption"),
        (detection("woman board"), "'woman board' is not in the caption"),
        (detection(7), "`phrase`: Input should be a valid string"),
        (detection("red \ud83d"), "half of an emoji"),
        (detection("red", [1, 2, 3]), "`boxes[0][3]`"),
        (detection("red", [1, 2, 3, float("nan")]), "finite number"),
        (detection("red", [1, 2, 3, 1e308]), "which no photo reaches"),
        (detection("red", score=None), "`scores[0]`"),
        (detection("red", scores=[]), "1 boxes but 0 scores"),
        (detection("red", boxes=None), "`boxes`"),
        (detection("red", token_range=[5, 5]), "needs the `tokens`"),
        (detection("red", char_range=[90, 93]), "holds no word"),
        (detection("red", char_range=[2, 7]), "holds 'woman'"),
    ],
)
def test_a_bad_span_costs_no_other(read, bad, cause):
    found, (problem,), _ = read(SKATER, detection("a woman", B), bad, detection("a board", C))
    assert (found, cause in problem) == ({(1, 2): [B], (11, 12): [C]}, True)


def test_a_span_that_is_no_object_is_named_by_its_number(written):
    reading = read_predictions(written("g.jsonl", {"text": MEN, "spans": [detection("hat"), None]}))
    assert reading.problems == ["g.jsonl, line 1, span 2: A span is an object, {…}, with a `phrase` and its `boxes`."]


@pytest.mark.parametrize("good", [detection("a hat"), detection("a hat", token_range=[4, 5])])
def test_a_range_from_0_is_one_bad_span_where_the_others_are_borne_out(read, good):
    found, (problem,), _ = read(MEN, detection("", token_range=[0, 0]), good, tokens=MEN.split())
    assert (found, "starts at 0" in problem) == ({(4, 5): [A]}, True)


def test_ranges_that_may_all_count_from_0_are_refused(read):
    with pytest.raises(VlparseError, match="line 1: a `token_range` starts at 0"):
        read(MEN, detection("", token_range=[0, 2]), detection("", token_range=[3, 5]), tokens=MEN.split())


@pytest.mark.parametrize(
    "second",
    [
        detection("a skateboard", B, 0.9),
        detection("skateboard", B, 0.9),
        detection("##board", B, 0.9),
        detection("", B, 0.9, char_range=[31, 43]),
        {"phrase": "A SKATEBOARD", "box": B, "score": 0.9},
        {"phrase": "a skateboard", "bbox": B, "score": 0.9},
        {"phrase": "a skateboard", "boxes": [B], "score": 0.9},
    ],
)
def test_the_detections_of_one_phrase_are_ranked_together(read, second):
    spans = detection("a skateboard", A, 0.3), second, detection("a skateboard", C, 0.6)
    assert read(SKATER, *spans) == ({(8, 9): [B, C, A]}, [], [])


def test_the_ten_best_of_many_detections_are_kept(read):
    found = read(MEN, *(detection("a hat", (x, 0, 50, 50), x / 20) for x in range(12)))[0]
    assert found == {(4, 5): [(x, 0, 50, 50) for x in range(11, 1, -1)]}


def test_a_phrase_inside_another_keeps_its_own_boxes(read):
    assert read(MEN, detection("man in a hat", A), detection("a hat", B))[0] == {(2, 5): [A], (4, 5): [B]}


def test_a_phrase_that_stands_twice_is_not_pooled(read):
    assert read(MEN, detection("a man", A, 0.3), detection("a man", B, 0.9)) == ({(1, 2): [A], (8, 9): [B]}, [], [])


def test_a_phrase_takes_the_place_that_no_range_has(read):
    spans = detection("a man", B), detection("a man", A, char_range=[0, 5])
    assert read(MEN, *spans) == ({(1, 2): [A], (8, 9): [B]}, [], [])


@pytest.mark.parametrize(
    ("spans", "first", "second"),
    [
        ([("a man", C, 0.8), ("a man", A, 0.9), ("a hat", C, 0.9), ("a man", B, 0.4)], [A, C], [B]),
        ([("A man", C, 0.8), ("A man", A, 0.9), ("a man", B, 0.4)], [A, C], [B]),
        ([("a man", A, 0.9), ("a man", NEAR_A, 0.8), ("a man", B, 0.4)], [A, NEAR_A], [B]),
        ([("a man", A, 0.7), ("a man", C, 0.2), ("a man", B, 0.9)], [A, C], [B, C]),
    ],
    ids=["by order", "by spelling", "by overlap", "by score"],
)
def test_more_detections_than_places_are_shared_among_them(read, spans, first, second):
    found, problems, (warning,) = read(MEN, *(detection(*span) for span in spans))
    assert (found[1, 2], found[8, 9], problems) == (first, second, [])
    assert "'A man' stands 2 times, and its 3 detections were shared among them" in warning


def test_overlap_goes_by_the_stated_order_of_a_boxs_numbers(read):
    left, again, right = (100, 100, 20, 20), (101, 100, 20, 20), (150, 100, 20, 20)
    spans = detection("a man", left, 0.9), detection("a man", again, 0.8), detection("a man", right, 0.4)
    assert read(MEN, *spans, convention=BoxConvention(BoxOrder.XYWH))[0] == {(1, 2): [left, again], (8, 9): [right]}


def test_the_lines_of_a_caption_are_one_though_they_lie_apart_and_differ_in_spacing_and_unicode_form(written):
    lines = [
        {"image": "\u00e9.jpg", "text": "A caf\u00e9 sign"} | detection("sign", A, 0.2),
        {"image": "b.jpg", "text": "A caf\u00e9 sign"} | detection("sign", C),
        {"image": "e\u0301.jpg", "text": "A\xa0cafe\u0301 sign "} | detection("sign", B, 0.8, char_range=[8, 12]),
    ]
    first, second = read_predictions(written("g.jsonl", *lines)).predictions
    assert ([span.ranking for span in first.spans], second.place) == ([((B, 0.8), (A, 0.2))], "g.jsonl, line 2")
