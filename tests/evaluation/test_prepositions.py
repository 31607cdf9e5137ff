"""The attachment of prepositions, on sentences that are worked out in each convention."""

from dataclasses import replace

import pytest

from tests.in_memory import analyse, picked, scorecard
from vlparse_core.analysis.plots import accuracy
from vlparse_core.evaluation.scoring import evaluate

RIDES = "men/NNS/2/nsubj ride/VBP/0/root horses/NNS/2/dobj"
RIDES_UD = "men/NOUN/2/nsubj ride/VERB/0/root horses/NOUN/2/obj"
NOUN, VERB = {"noun_attachment": 1}, {"verb_attachment": 1}
HARD_NOUN, HARD_VERB = NOUN | {"noun_after_object": 1}, VERB | {"verb_after_object": 1}
CASES = {
    "the object's": (f"{RIDES} with/IN/3/prep manes/NNS/4/pobj", 1, HARD_NOUN),
    "the verb's": (f"{RIDES} to/TO/2/prep town/NN/4/pobj", 1, HARD_VERB),
    "the object's, UD": (f"{RIDES_UD} with/ADP/5/case manes/NOUN/3/nmod", 1, HARD_NOUN),
    "the verb's, UD": (f"{RIDES_UD} out/ADP/6/case of/ADP/6/case town/NOUN/2/obl:arg", 1, HARD_VERB),
    "of": (f"{RIDES} Of/IN/3/prep wood/NN/4/pobj", 1, NOUN),
    "of, UD": (f"{RIDES_UD} of/ADP/5/case wood/NOUN/3/nmod", 1, NOUN),
    "a longer object": (f"{RIDES} of/IN/3/prep wood/NN/4/pobj in/IN/2/prep town/NN/6/pobj", 2, NOUN | HARD_VERB),
    "a noun inside the object": (
        f"{RIDES} of/IN/3/prep wood/NN/4/pobj from/IN/5/prep Rome/NNP/6/pobj",
        2,
        {"noun_attachment": 2},
    ),
    "an adverb between": (f"{RIDES} fast/RB/2/advmod in/IN/2/prep town/NN/5/pobj", 1, VERB),
    "a comma between": (f"{RIDES} ,/,/3/punct in/IN/2/prep town/NN/5/pobj", 1, VERB),
    "no object": ("men/NNS/4/nsubj in/IN/1/prep hats/NNS/2/pobj ride/VBP/0/root", 1, NOUN),
    "first in the sentence": ("in/IN/4/prep town/NN/1/pobj men/NNS/4/nsubj ride/VBP/0/root", 1, VERB),
    "an adjective's": ("full/JJ/0/root of/IN/1/prep hay/NN/2/pobj", 1, {}),
    "a conjunct, UD": (f"{RIDES_UD} in/ADP/5/case town/NOUN/2/obl on/ADP/7/case sand/NOUN/5/conj", 2, HARD_VERB),
    "an infinitive": (f"{RIDES} to/TO/5/aux win/VB/2/advcl", 0, {}),
    "a cycle": ("a/NN/2/dep b/NN/1/dep in/IN/5/prep c/NN/3/pobj go/VB/0/root", 1, VERB),
}


@pytest.mark.parametrize("case", CASES)
def test_each_phrase_counts_under_what_the_gold_hangs_it_from(typed_tree, case):
    text, phrases, expected = CASES[case]
    trees = [typed_tree(RIDES), typed_tree(text)]  # The first ends in an object, which the second must not see.
    counts = {name: rate.count for name, rate in evaluate(trees, trees).items() if rate.count}
    assert (counts.pop("attachment", 0), counts.pop("dda") == counts.pop("uda")) == (phrases, True)
    assert counts == expected


def test_in_universal_dependencies_the_noun_attaches_for_its_preposition(typed_tree):
    gold = typed_tree(CASES["the object's, UD"][0])
    rates = evaluate([gold] * 3, [gold, replace(gold, heads=(2, 0, 2, 5, 2))])
    assert (rates["noun_after_object"].right, rates["noun_after_object"].count) == (1, 3)


def test_the_bars_are_the_metrics_and_lead_to_their_wrong_prepositions(typed_tree):
    gold = [typed_tree(CASES[case][0]) for case in ("the object's", "the object's", "the verb's", "of")]
    predicted = [replace(gold[0], heads=(2, 0, 2, 2, 4)), *gold[1:3], replace(gold[3], heads=(2, 0, 2, 2, 4))]
    analysis, rates = analyse(predicted, gold), scorecard(gold, predicted).rates
    marks = [*accuracy.by_host(analysis).marks, *accuracy.by_host(analysis, after_object=True).marks]
    names = ("noun_attachment", "verb_attachment", "noun_after_object", "verb_after_object")
    assert [mark.rate for mark in marks] == [rates[name] for name in names]
    assert [(mark.rate.right, mark.rate.count) for mark in marks] == [(1, 3), (1, 1), (1, 2), (1, 1)]
    assert [picked(analysis, mark.filter)["sentence"].tolist() for mark in marks] == [[0, 3], [2], [0], [2]]
