"""Tuple F1 and set match, on worked examples."""

from dataclasses import replace

from tests.bracketed import gold_triples, parse, predicted_triples
from tests.in_memory import analyse, scorecard
from tests.planted import gold, planted
from vlparse_core.evaluation.disagreements import disagreements
from vlparse_core.evaluation.scoring import evaluate


def test_one_reversed_relationship_in_four_tuples_scores_75():
    rates = evaluate(gold_triples()[:1], predicted_triples()[:1])
    assert (rates["tuple_f1"].percent, rates["set_match"].percent) == (75, 0)


def test_the_figures_are_means_over_sentences_and_each_type_is_pooled():
    card = scorecard(gold_triples(), predicted_triples())
    assert (card.rates["tuple_f1"].percent, card.rates["set_match"].percent) == (87.5, 50)
    f1 = {kind: (own["f1"].percent, own["recall"].count) for kind, own in card.by_type.items()}
    assert f1 == {"object": (100, 3), "attribute": (100, 1), "relationship": (0, 1)}
    assert evaluate(gold_triples(), gold_triples()[:1])["set_match"].percent == 50


def test_a_parsers_graph_is_scored_by_its_facts(dog_parse):
    stated = parse(" ".join(dog_parse.tokens), id=dog_parse.id, triples=[["dog", "is", "purple"]])
    card = scorecard([stated], [dog_parse])
    assert card.by_type["object"]["recall"].percent == 100 and card.by_type["attribute"]["recall"].percent == 0
    assert evaluate([dog_parse], [dog_parse])["set_match"].percent == 100


def test_a_node_with_no_word_takes_no_other_sentences(dog_parse):
    absent = parse("nothing here", id="absent", triples=[["cat", "under", "bed"], ["cat", "is", "red"]])
    both = [absent, dog_parse, replace(absent, id="last")]
    alone, together = evaluate([dog_parse], [dog_parse]), evaluate(both, both)
    assert all(together[name] == alone[name] for name in ("all", "first", "second"))
    assert together["tuple_f1"].percent == 100 and len(analyse(both, both).tables["pairs"]) == alone["first"].count


def test_gold_for_grounding_and_predictions_with_no_graph_have_no_tuples(dog_parse):
    assert "tuple_f1" not in evaluate(gold(), planted())
    assert "tuple_f1" not in evaluate([dog_parse], [replace(dog_parse, scene_graph=())])


def test_two_runs_disagree_in_the_tuples_that_only_one_has():
    table, _ = disagreements(analyse(gold_triples()).tables, analyse(predicted_triples()[::-1]).tables)
    assert (table.index.tolist(), table.tuples.tolist()) == ([0], [2])
