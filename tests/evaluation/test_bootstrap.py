"""The expected intervals are the normal approximation's: 1.96 standard errors on each side."""

from dataclasses import replace
from math import sqrt
from statistics import NormalDist

import pytest

from tests.in_memory import scorecard
from vlparse_core import VlparseError
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.comparison import compare
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.formats.parse_table import ListedParses
from vlparse_core.structure import JointParse


def sentences(rights, copies=1, name=lambda photo, copy: {"id": f"{photo}#{copy}"}):
    """Each has one scored arc. The gold is right everywhere."""
    return [
        JointParse(tokens=("a", "b"), heads=(0 if right else 2, None), **name(photo, copy))
        for photo, right in enumerate(rights)
        for copy in range(copies)
    ]


def dda(rights, seed=0, **options):
    return scorecard(sentences([True] * len(rights), **options), sentences(rights, **options), seed=seed).rates["dda"]


def scored(gold, predicted):
    return Scoring.of(Pairing.of(ListedParses(gold), ListedParses(predicted)))


def compared(a, b):
    gold = sentences([True] * len(a))
    return compare(scored(gold, sentences(a)), scored(gold, sentences(b))).differences["dda"]


def around(centre, error):
    return pytest.approx((centre - 1.96 * error, centre + 1.96 * error), abs=0.2 * error + 0.15)


HALF = [True, False] * 200


def test_the_interval_of_a_proportion():
    assert dda([True] * 320 + [False] * 80).interval == around(80, sqrt(80 * 20 / 400))


@pytest.mark.parametrize(
    "name",
    [
        lambda photo, copy: {"id": f"{photo}#{copy}"},
        lambda photo, copy: {"id": f"{photo} {copy}", "image": f"{photo}.jpg"},
    ],
)
def test_a_photos_sentences_are_drawn_together(name):
    rate = dda(HALF, copies=5, name=name)
    assert (rate.count, rate.interval) == (2000, around(50, 50 / sqrt(400)))


def test_sentences_that_name_no_photo_are_drawn_one_by_one():
    assert dda(HALF, copies=5, name=lambda photo, copy: {}).interval == around(50, 50 / sqrt(2000))


def test_each_arc_length_has_its_interval():
    rate = scorecard(sentences([True] * 400), sentences(HALF)).by_length["root"]["dda"]
    assert (rate.count, rate.percent, rate.interval) == (400, 50, around(50, 2.5))


def test_the_seed_fixes_the_interval():
    rights = [number % 3 == 0 for number in range(1000)]
    assert dda(rights, seed=1) == dda(rights, seed=1) != dda(rights, seed=2)


def test_one_photo_has_no_interval():
    assert dda([True], copies=5).interval is None


def test_pairing_finds_a_gain_that_lies_within_each_systems_own_interval():
    better = [True] * 24 + HALF[24:]  # 12 more of 400, and none lost.
    gain = compared(HALF, better)
    assert (gain.points, gain.interval) == (3, around(3, sqrt(3 * 97 / 400)))
    assert gain.p < 0.005
    assert dda(better).percent < dda(HALF).interval[1]


def test_p_is_two_sided():
    a, b = [True] * 180 + [False] * 820, [False] * 180 + [True] * 210 + [False] * 610
    expected = 2 * NormalDist().cdf(-30 / sqrt(180 + 210))  # McNemar's test, without its correction.
    assert compared(a, b).p == compared(b, a).p == pytest.approx(expected, abs=0.03)


def test_a_system_does_not_differ_from_itself():
    same = compared(HALF, HALF)
    assert (same.points, same.interval, same.p) == (0, (0, 0), 1)


def test_runs_are_compared_on_the_sentences_that_both_golds_hold():
    gold = sentences([True] * 4)
    result = compare(scored(gold[:3], sentences([True, False, False])), scored(gold[1:], gold))
    assert (result.differences["dda"].a.count, result.differences["dda"].points) == (2, 100)
    assert "Only those in both are compared" in " ".join(result.remarks)


def test_runs_on_other_gold_are_refused():
    gold = sentences([True, True])
    with pytest.raises(VlparseError, match="different gold for sentence 1#0"):
        compare(scored(gold, gold), scored(sentences([True, False]), gold))
    with pytest.raises(VlparseError, match="no sentence in common"):
        compare(scored(gold[:1], gold), scored(gold[1:], gold))


def test_a_system_without_trees_is_compared_on_its_boxes_alone(dog_parse):
    result = compare(scored([dog_parse], [dog_parse]), scored([dog_parse], [replace(dog_parse, heads=(None,) * 7)]))
    assert list(result.differences) == ["all", "object", "attribute", "relationship", "tuple_f1", "set_match"]


def test_a_gold_without_ids_meets_another_by_its_words():
    named = [JointParse(id=f"g-{n}", tokens=(word, "b"), heads=(0, None)) for n, word in enumerate("xyxz")]
    bare = [replace(named[n], id=None) for n in (1, 0, 2)]
    a, b = scored(named, named), scored(bare, [replace(bare[0], heads=(2, None)), *bare[1:]])
    assert (a.places_in(b).tolist(), b.places_in(a).tolist()) == ([1, 0, 2, -1], [1, 0, 2])
    found = compare(a, b).differences["dda"]
    assert (found.a.count, found.points) == (3, pytest.approx(-100 / 3))
