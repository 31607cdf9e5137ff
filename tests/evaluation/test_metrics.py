from dataclasses import replace

import pytest

from tests.in_memory import scorecard
from vlparse_core import VlparseError
from vlparse_core.evaluation.join import match_to_gold
from vlparse_core.evaluation.scoring import evaluate
from vlparse_core.structure import Alignment, Box, Failure, JointParse, NodeType

PERFECT = {"dda": 6, "uda": 6, "all": 4, "object": 2, "attribute": 1, "relationship": 1, "first": 3, "second": 1}
PERFECT |= {"attachment": 1, "verb_attachment": 1, "tuple_f1": 1, "set_match": 1}
DOG, GRASS = Box(10, 10, 50, 50), Box(0, 40, 100, 100)


def losses(gold, predicted):
    """How many items each metric lost."""
    rates = evaluate([gold], [predicted])
    assert {name: rate.count for name, rate in rates.items()} == PERFECT
    return {name: rate.count - rate.right for name, rate in rates.items() if rate.right < rate.count}


def realigned(parse, token, *alignment):
    return replace(parse, alignments=(*parse.alignments[: token - 1], Alignment(*alignment), *parse.alignments[token:]))


def test_a_reversed_arc_is_right_only_undirected(dog_parse):
    # "dog" becomes the root, over "sits". The full stop moves too, and is not scored.
    assert losses(dog_parse, replace(dog_parse, heads=(3, 3, 0, 3, 4, 5, 3))) == {"dda": 2, "uda": 1}


def test_a_swapped_relationship_is_wrong_at_every_order(dog_parse):
    predicted = realigned(dog_parse, 5, NodeType.RELATIONSHIP, (GRASS, DOG))
    assert losses(dog_parse, predicted) == {"all": 1, "relationship": 1, "first": 2, "second": 1}


def test_the_right_box_with_the_wrong_type_is_wrong(dog_parse):
    assert losses(dog_parse, realigned(dog_parse, 2, NodeType.OBJECT, (DOG,))) == {"all": 1, "attribute": 1, "first": 1}


def test_an_iou_of_one_half_is_enough(dog_parse):
    assert losses(dog_parse, realigned(dog_parse, 3, NodeType.OBJECT, (Box(10, 10, 50, 30),))) == {}
    assert losses(dog_parse, realigned(dog_parse, 3, NodeType.OBJECT, (Box(10, 10, 50, 29),)))["object"] == 1


def test_higher_orders_need_the_predicted_arcs(dog_parse):
    predicted = replace(dog_parse, heads=(3, 3, 4, 0, 4, 2, 4))
    assert losses(dog_parse, predicted) == {"dda": 1, "uda": 1, "first": 1, "second": 1}


def test_a_prepositions_node_includes_its_verb(dog_parse):
    graph = tuple(replace(node, tokens=(node.head,)) for node in dog_parse.scene_graph)
    assert losses(replace(dog_parse, scene_graph=graph), dog_parse).keys() <= {"tuple_f1", "set_match"}


def test_failed_and_missing_predictions_are_wrong(dog_parse):
    assert losses(dog_parse, Failure("dog", "no photo")) == PERFECT
    assert evaluate([dog_parse, replace(dog_parse, id="b")], [dog_parse])["dda"].percent == 50


def test_unknown_heads_are_not_scored_and_relations_outrank_tags():
    gold = JointParse(
        tokens=("a", "-", "b"), tags=("DT", ":", "NN"), heads=(None, 3, 0), relations=(None, "cc", "punct")
    )
    rates = evaluate([gold], [gold])
    assert (list(rates), rates["dda"].count) == (["dda", "uda"], 1)


def test_joins_by_id_or_else_by_order(dog_parse):
    one, two = replace(dog_parse, id="1"), replace(dog_parse, id="2")
    assert [match.id for match in match_to_gold([one, two], [replace(two, id=2), one])] == ["1", 2]
    assert [match.id for match in match_to_gold([replace(one, id=None)] * 2, [two, one])] == ["2", "1"]


def test_what_cannot_be_joined_is_named(dog_parse):
    other = replace(dog_parse, tokens=("The", *dog_parse.tokens[1:]))
    for predicted, message in [
        ([other], "Sentence dog has the tokens 'A brown"),
        ([dog_parse, dog_parse], "'dog' stands more than once"),
        ([replace(dog_parse, id="cat")], "No id is on both sides"),
        ([replace(dog_parse, id=None)] * 2, "2 predictions for 1"),
    ]:
        with pytest.raises(VlparseError, match=message):
            evaluate([dog_parse], predicted)


def test_arc_length_skips_punctuation_and_the_root_and_the_longest_have_their_own_bins():
    gold = JointParse(tokens=(*"abcdefg", ",", "h", "i", "bus"), heads=(*[11] * 10, 0))
    bins = scorecard([gold], [replace(gold, heads=(2, *[11] * 7, 10, 11, 0))]).by_length
    counts = {length: (rates["dda"].right, rates["dda"].count) for length, rates in bins.items()}
    assert counts == dict.fromkeys(("root", *"134567"), (1, 1)) | {"2": (0, 1), "8+": (1, 2)}


def test_tokens_match_however_their_accents_are_encoded():
    gold, predicted = (JointParse(tokens=(word,), heads=(0,)) for word in ("cafe\u0301", "Caf\u00e9"))
    assert evaluate([gold], [predicted])["dda"].right == 1
