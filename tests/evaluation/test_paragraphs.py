"""Several roots, nodes that share a word, objects with scattered tokens, and negation."""

from dataclasses import replace

import pytest

from tests.in_memory import analyse, picked
from tests.paragraph import paragraph
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.plots import accuracy
from vlparse_core.analysis.reasons import mistakes
from vlparse_core.evaluation.scoring import evaluate
from vlparse_core.formats.jsonl import write_parses

GOLD = paragraph()
HOLDS, HOLDS_NOT = (node.id for node in GOLD.scene_graph if node.label == "holds")


def flipped(*names):
    graph = (replace(node, negated=node.negated != (node.id in names)) for node in GOLD.scene_graph)
    return replace(GOLD, scene_graph=tuple(graph))


def losses(gold, predicted):
    rates = {
        name: rate for name, rate in evaluate([gold], [predicted]).items() if name not in ("tuple_f1", "set_match")
    }
    return {name: rate.count - rate.right for name, rate in rates.items() if rate.right < rate.count}


def found(query, parse=GOLD):
    return picked(analyse([parse], [GOLD]), Filter.parse(query))["token"].tolist()


def test_each_sentence_has_an_arc_in_the_roots_bin():
    assert found("where=length=0") == found("where=gold_direction=root") == [3, 12, 22, 27]
    assert found("pattern=ROOT > VBZ") == [3, 12, 22]
    chained = replace(GOLD, heads=(*GOLD.heads[:11], 3, *GOLD.heads[12:]), sentences=None)
    root = accuracy.by_arc_length(analyse([chained], [GOLD]), "recall").marks[0]
    assert (root.x, root.rate.right, root.rate.count) == ("root", 3, 4)
    assert found("where=length=8", chained) == [12]  # The full stop between them adds nothing.


def test_a_pronoun_joins_its_object_to_a_relationship():
    assert losses(GOLD, GOLD) == {}
    predicted = replace(GOLD, heads=(*GOLD.heads[:10], 14, *GOLD.heads[11:]))  # "She" leaves "stands".
    assert losses(GOLD, predicted) == {"dda": 1, "uda": 1, "first": 1, "second": 1}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ((28,), {"first": 2, "second": 1}),
        ((17,), {"first": 1}),
        ((HOLDS,), {"first": 2, "second": 1}),
        ((HOLDS, HOLDS_NOT), {"first": 3, "second": 1}),  # The gold's tree does not join "holds" to "glove".
    ],
)
def test_a_negated_node_does_not_match_a_plain_one(names, expected):
    assert losses(GOLD, flipped(*names)) == expected


def test_gold_that_negates_nothing_and_a_prediction_with_no_graph_say_nothing_of_negation():
    assert losses(flipped(HOLDS_NOT, 24, 28), GOLD) == losses(GOLD, replace(GOLD, scene_graph=())) == {}


def test_a_wrong_negation_is_a_cause_with_a_reason_and_a_filter():
    predicted = flipped(28)
    assert found("unit=triples&error=wrong negation", predicted) == [28]
    listed = mistakes(analyse([predicted], [GOLD]), 0, GOLD, predicted)
    assert [one.kind for one in listed] == [*["wrong negation"] * 3, "missed tuple", "invented tuple"]
    assert listed[2].reason.startswith("“rocket – without – wings” has the right boxes and arcs, but is negated in")


def test_a_filter_finds_the_words_of_negated_nodes():
    assert found("where=negated=yes") == [3, 23, 24, 28]
    assert found("where=gold_negated=yes negated=no", flipped(28)) == [28]


def test_a_file_is_judged_on_its_negation_too(tmp_path, vlparse):
    write_parses(tmp_path / "gold.jsonl", [GOLD])
    write_parses(tmp_path / "plain.jsonl", [flipped(28)])
    output = vlparse("evaluate", "--gold", tmp_path / "gold.jsonl", "--pred", tmp_path / "plain.jsonl", "--json")[1]
    assert '"second": 75.0' in output
