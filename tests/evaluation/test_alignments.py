"""One worked example for all six alignment metrics, counted by hand.

    1    2      3    4       5   6  7     8        9  10   11
    Two  young  men  sitting on  a  bench holding  a  red  ball

Scored words: objects men, bench, ball; attributes young, red; relationships on, holding.
Pairs: men-young, ball-red, men-on, on-bench, men-holding, holding-ball. Triples: men-on-bench, men-holding-ball.
"""

from dataclasses import replace

import pytest

from tests.in_memory import scorecard
from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType

OBJECT, ATTRIBUTE, RELATIONSHIP = NodeType
LEFT_MAN, RIGHT_MAN, MEN = Box(0, 0, 20, 60), Box(40, 0, 60, 60), Box(0, 0, 60, 60)
BENCH, BALL, SKY = Box(0, 50, 100, 80), Box(70, 20, 80, 30), Box(200, 0, 300, 40)
ALIGNED = {
    2: Alignment(ATTRIBUTE, (MEN,)),
    3: Alignment(OBJECT, (LEFT_MAN, RIGHT_MAN)),
    5: Alignment(RELATIONSHIP, (MEN, BENCH)),
    7: Alignment(OBJECT, (BENCH,)),
    8: Alignment(RELATIONSHIP, (MEN, BALL)),
    10: Alignment(ATTRIBUTE, (BALL,)),
    11: Alignment(OBJECT, (BALL,)),
}
GOLD = JointParse(
    tokens=("Two", "young", "men", "sitting", "on", "a", "bench", "holding", "a", "red", "ball"),
    tags=("CD", "JJ", "NNS", "VBG", "IN", "DT", "NN", "VBG", "DT", "JJ", "NN"),
    heads=(3, 3, 0, 3, 4, 7, 5, 3, 11, 11, 8),
    alignments=tuple(map(ALIGNED.get, range(1, 12))),
    scene_graph=(
        Node(2, ATTRIBUTE, "young", (2,), 2, of=3),
        Node(3, OBJECT, "men", (3,), 3, box=MEN),
        Node(5, RELATIONSHIP, "on", (5,), 5, subject=3, object=7),
        Node(7, OBJECT, "bench", (7,), 7, box=BENCH),
        Node(8, RELATIONSHIP, "holding", (8,), 8, subject=3, object=11),
        Node(10, ATTRIBUTE, "red", (10,), 10, of=11),
        Node(11, OBJECT, "ball", (11,), 11, box=BALL),
    ),
)
METRICS = ("all", "object", "attribute", "relationship", "first", "second")


def changed(alignments=None, heads=None):
    """The gold, with these tokens' alignments and heads in place of its own."""
    return replace(
        GOLD,
        alignments=tuple((alignments or {}).get(token, own) for token, own in enumerate(GOLD.alignments, 1)),
        heads=tuple((heads or {}).get(token, own) for token, own in enumerate(GOLD.heads, 1)),
    )


def scores(predicted, gold=GOLD, **options):
    rates = scorecard([gold], [predicted], **options).rates
    return " ".join(f"{rates[name].right}/{rates[name].count}" for name in METRICS)


WORKED = {
    "perfect": (GOLD, "7/7 3/3 2/2 2/2 6/6 2/2"),
    "a swapped relationship": (changed({8: Alignment(RELATIONSHIP, (BALL, MEN))}), "6/7 3/3 2/2 1/2 4/6 1/2"),
    "a relationship with one wrong box": (changed({5: Alignment(RELATIONSHIP, (MEN, SKY))}), "6/7 3/3 2/2 1/2 4/6 1/2"),
    "an attribute typed as an object": (changed({10: Alignment(OBJECT, (BALL,))}), "6/7 3/3 1/2 2/2 5/6 2/2"),
    "an object typed as an attribute": (changed({11: Alignment(ATTRIBUTE, (BALL,))}), "6/7 2/3 2/2 2/2 4/6 1/2"),
    "the union of two men": (changed({3: Alignment(OBJECT, (MEN,))}), "7/7 3/3 2/2 2/2 6/6 2/2"),
    "one of two men": (changed({3: Alignment(OBJECT, (LEFT_MAN,))}), "6/7 2/3 2/2 2/2 3/6 0/2"),
    "a word left unaligned": (changed({7: Alignment()}), "6/7 2/3 2/2 2/2 5/6 1/2"),
    "a word that the gold does not score": (changed({4: Alignment(OBJECT, (SKY,))}), "7/7 3/3 2/2 2/2 6/6 2/2"),
    "a reversed arc": (changed(heads={10: 8, 11: 10}), "7/7 3/3 2/2 2/2 5/6 1/2"),
    "a triple in another shape": (changed(heads={11: 3}), "7/7 3/3 2/2 2/2 5/6 2/2"),
    "the bench holding the ball": (changed(heads={8: 7}), "7/7 3/3 2/2 2/2 5/6 1/2"),
    "the bench under the preposition's verb": (changed(heads={7: 4, 5: 7}), "7/7 3/3 2/2 2/2 6/6 2/2"),
}


@pytest.mark.parametrize("case", WORKED)
def test_a_worked_example(case):
    predicted, expected = WORKED[case]
    assert scores(predicted) == expected


def test_a_pair_that_the_gold_tree_does_not_join_is_not_counted():
    assert scores(GOLD, gold=changed(heads={8: 4})) == "7/7 3/3 2/2 2/2 5/5 1/1"


def test_a_null_alignment_takes_its_pairs_and_triples_out_of_the_count():
    assert scores(GOLD, gold=changed({11: None})) == "6/6 2/2 2/2 2/2 4/4 1/1"


def test_universal_tags_also_give_a_preposition_its_verb():
    tags = ("NUM", "ADJ", "NOUN", "VERB", "ADP", "DET", "NOUN", "VERB", "DET", "ADJ", "NOUN")
    assert scores(GOLD, gold=replace(GOLD, tags=tags)) == "7/7 3/3 2/2 2/2 6/6 2/2"


def test_lenient_scoring_takes_either_order_but_not_another_type():
    predicted = changed({8: Alignment(RELATIONSHIP, (BALL, MEN)), 10: Alignment(OBJECT, (BALL,))})
    assert scores(predicted, lenient=True) == "6/7 3/3 1/2 2/2 5/6 2/2"


@pytest.mark.parametrize(("rank", "objects"), [(5, "3/3"), (6, "2/3")])
def test_lenient_scoring_looks_at_five_candidates(rank, objects):
    wrong = Alignment(OBJECT, (SKY,))
    predicted = replace(changed({11: wrong}), candidates=(*[()] * 10, (*[wrong] * (rank - 1), ALIGNED[11])))
    assert (scores(predicted).split()[1], scores(predicted, lenient=True).split()[1]) == ("2/3", objects)
