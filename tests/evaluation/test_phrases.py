"""A worked example of four phrases, each headed by its one token.

phrase  gold            ranked boxes                      merged box             any box
men     two, far apart  one man; both together            rank 2, points         rank 1, points
dog     one             a speck on it; misses; it, 7th    rank 7, points         the same
hat     one             misses, though it is on offer     never                  never
cats    two, far apart  the gap between them; one cat     never, but points      rank 2, does not point
"""

from dataclasses import replace

import pytest

from tests.in_memory import scorecard
from vlparse_core.evaluation.phrases import depth_remarks
from vlparse_core.structure import Alignment, Box, BoxedPhrase, Failure, JointParse, NodeType

MEN, BOTH = (Box(0, 0, 10, 30), Box(40, 0, 50, 30)), Box(0, 0, 50, 30)
DOG, SPECK, HAT = Box(0, 50, 40, 90), Box(18, 68, 22, 72), Box(60, 0, 70, 10)
CATS, GAP = (Box(100, 0, 110, 10), Box(150, 0, 160, 10)), Box(125, 0, 135, 10)
MISSES = [Box(200 + 10 * step, 200, 205 + 10 * step, 205) for step in range(10)]
GOLD = JointParse(
    id="a",
    tokens=("men", "dog", "hat", "cats"),
    heads=(None,) * 4,
    boxed_phrases=(
        BoxedPhrase((1,), 1, MEN, ("people",)),
        BoxedPhrase((2,), 2, (DOG,), ("animals",)),
        BoxedPhrase((3,), 3, (HAT,), ("clothing", "other")),
        BoxedPhrase((4,), 4, CATS, ("animals",)),
    ),
)
RANKED = ([MEN[0], BOTH], [SPECK, *MISSES[:5], DOG], MISSES, [GAP, CATS[1]])
PREDICTED = JointParse(
    id="a",
    tokens=GOLD.tokens,
    heads=GOLD.heads,
    candidates=tuple(tuple(Alignment(NodeType.OBJECT, (box,)) for box in boxes) for boxes in RANKED),
    proposals=(MEN[0], BOTH, SPECK, DOG, HAT, GAP, CATS[1], *MISSES),
)


def rights(protocol, gold=(GOLD,), predicted=(PREDICTED,)):
    """By category: the phrases, and those right by Recall@1, @5 and @10, pointing and the upper bound."""
    rows = scorecard(gold, predicted, phrases=True).by_category(protocol)
    return {name: (row["pointing"].count, *(rate.right for rate in row.values())) for name, row in rows.items()}


def test_the_merged_box_protocol():
    assert rights("merged") == {
        None: (4, 0, 1, 2, 3, 3),
        "animals": (2, 0, 0, 1, 2, 1),
        "clothing": (1, 0, 0, 0, 0, 1),
        "other": (1, 0, 0, 0, 0, 1),
        "people": (1, 0, 1, 1, 1, 1),
    }


def test_the_any_box_protocol():
    assert rights("any") == {
        None: (4, 1, 2, 3, 2, 4),
        "animals": (2, 0, 1, 2, 1, 2),
        "clothing": (1, 0, 0, 0, 0, 1),
        "other": (1, 0, 0, 0, 0, 1),
        "people": (1, 1, 1, 1, 1, 1),
    }


def test_the_phrases_of_a_failed_sentence_are_wrong():
    assert rights("any", [GOLD, replace(GOLD, id="b")], [PREDICTED, Failure("b", "")])[None] == (8, 1, 2, 3, 2, 4)


def test_there_is_no_upper_bound_without_proposals():
    assert rights("any", predicted=[replace(PREDICTED, proposals=None)])[None] == (4, 1, 2, 3, 2)


def test_a_region_that_comes_again_as_another_type_takes_one_rank():
    twice = [Alignment(kind, (box,)) for box in (*MISSES[:4], DOG) for kind in (NodeType.OBJECT, NodeType.ATTRIBUTE)]
    predicted = replace(PREDICTED, candidates=((), tuple(twice), (), ()))
    assert rights("merged", predicted=[predicted])["animals"][:4] == (2, 0, 1, 1)


def test_gold_without_phrases_is_scored_on_its_objects(dog_parse):
    assert rights("merged", [dog_parse], [dog_parse]) == {None: (2, 2, 2, 2, 2)}


@pytest.mark.parametrize(("depth", "short"), [(1, "Recall@5 and Recall@10"), (5, "Recall@10"), (10, None)])
def test_a_ranking_shorter_than_a_recalls_rank_is_pointed_out(depth, short):
    predicted = replace(PREDICTED, candidates=tuple(ranked[:depth] for ranked in PREDICTED.candidates))
    remarks = depth_remarks(scorecard([GOLD], [predicted], phrases=True).depth)
    expected = [f"Candidates stop at rank {depth}, so {short}"] if short else []
    assert [remark.split(" can look")[0] for remark in remarks] == expected
