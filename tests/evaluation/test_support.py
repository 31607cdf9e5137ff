import json
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.in_memory import scorecard
from tests.paragraph import paragraph
from tests.supported import DOGS, LEFT, RIGHT, stated, supported, with_support
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.structure import Alignment, Box, BoxedPhrase, Failure, NodeType


def counts(gold, predicted, name):
    rate = scorecard(gold, predicted).rates.get(name)
    return rate and (rate.right, rate.count)


def with_dogs(**changes):
    dogs, *others = supported().scene_graph
    return replace(supported(), scene_graph=(replace(dogs, **changes), *others))


def test_evaluate_scores_support_and_instances(vlparse, tmp_path):
    write_parses(gold := tmp_path / "gold.jsonl", [stated()])
    write_parses(system := tmp_path / "system.jsonl", [with_support(supported(), {6: 0.5})])
    record = json.loads(vlparse("evaluate", "--pred", system, "--gold", gold, "--json")[1])
    assert (record["support_accuracy"], record["instances_f1"]) == (75, 100)
    assert record["support_calibration_error"] == pytest.approx((5 + 5 + 3 + 50) / 4)
    rows = [" ".join(line.split()) for line in vlparse("evaluate", "--pred", system, "--gold", gold)[1].splitlines()]
    assert {"Support, accuracy at 0.5 75.0 3 4", "Support, calibration error 15.8 4"} <= set(rows)


def test_support_is_scored_only_where_both_sides_have_it():
    for gold, predicted in ((supported(), supported()), (stated(), supported().without_estimates())):
        card = scorecard([gold], [predicted])
        assert ("support_accuracy" in card.rates, card.support) == (False, None)


def test_a_node_that_the_prediction_lacks_or_says_of_another_object_is_wrong():
    dogs, near, red, bus = supported().scene_graph
    other = replace(supported(), scene_graph=(dogs, replace(near, negated=True), replace(red, of=2), bus))
    gold, predicted = [stated(), replace(stated(), id="lost")], [other, Failure("lost", "No photo.")]
    assert counts(gold, predicted, "support_accuracy") == (2, 8)
    assert scorecard(gold, predicted).support.count == 2


def test_two_nodes_of_one_word_each_meet_their_own():
    gold = with_support(paragraph(), {"holds-1 0": 1, "holds-2 0": 0})
    predicted = with_support(paragraph(), {"holds-1 0": 0.9, "holds-2 0": 0.2})
    assert counts([gold], [replace(predicted, scene_graph=predicted.scene_graph[::-1])], "support_accuracy") == (2, 2)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"instances": (LEFT,)}, (2, 3)),
        ({"instances": (LEFT, LEFT, RIGHT)}, (4, 5)),
        ({"instances": None, "box": RIGHT}, (2, 3)),
        ({"instances": None, "box": DOGS}, (0, 3)),
    ],
)
def test_instances_are_matched_one_to_one(changes, expected):
    assert counts([stated()], [with_dogs(**changes)], "instances_f1") == expected


def test_with_no_graph_a_word_offers_its_own_boxes_and_a_failure_none():
    alignments = (None, Alignment(NodeType.OBJECT, (LEFT, RIGHT)), None, None, None, None)
    assert counts([stated()], [replace(supported(), scene_graph=(), alignments=alignments)], "instances_f1") == (4, 4)
    assert counts([stated()], [Failure("dogs", "No photo.")], "instances_f1") == (0, 2)


def test_a_phrase_with_one_box_is_no_plural():
    gold = replace(stated(), boxed_phrases=(BoxedPhrase((2,), 2, (DOGS,)),))
    assert counts([gold], [supported()], "instances_f1") is None


def crowds(least):
    return st.lists(st.integers(0, 12).map(lambda x: Box(x, 0, x + 10, 10)), min_size=least, max_size=4).map(tuple)


@given(st.lists(st.tuples(crowds(2), crowds(1)), min_size=1, max_size=3))
def test_the_matching_is_the_largest_of_all(cases):
    def most(wanted, offered):
        fewer, more = sorted((wanted, offered), key=len)
        return max(sum(a.iou(b) >= 0.5 for a, b in zip(fewer, own, strict=False)) for own in permutations(more))

    gold = [replace(stated(), id=None, boxed_phrases=(BoxedPhrase((2,), 2, wanted),)) for wanted, _ in cases]
    predicted = [replace(with_dogs(instances=offered), id=None) for _, offered in cases]
    expected = sum(2 * most(*case) for case in cases), sum(len(a) + len(b) for a, b in cases)
    assert counts(gold, predicted, "instances_f1") == expected
