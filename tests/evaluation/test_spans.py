"""Bracket scores, against worked examples and a scorer that is written apart."""

import random
from dataclasses import replace
from statistics import fmean

import pytest

from tests.bracketed import gold_brackets, implying_trees, parse, predicted_brackets
from tests.in_memory import analyse, scorecard
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.comparison import compare
from vlparse_core.evaluation.disagreements import disagreements, self_f1
from vlparse_core.evaluation.scoring import Scoring, evaluate
from vlparse_core.formats.parse_table import ListedParses
from vlparse_core.structure import Failure


def scoring(gold, predicted):
    return Scoring.of(Pairing.of(ListedParses(gold), ListedParses(predicted)))


def counts(rates):
    return {name: (rate.right, rate.count) for name, rate in rates.items()}


def test_the_worked_example_has_its_f1_and_its_recall_by_label_and_length():
    card = scorecard(gold_brackets(), predicted_brackets())
    assert card.rates["sentence_f1"].percent == pytest.approx(100 * fmean([4 / 6, 6 / 7, 1]))
    assert card.rates["corpus_f1"].percent == pytest.approx(100 * 10 / 13)
    assert card.rates["sentence_f1"].interval and card.rates["corpus_f1"].interval
    assert counts(card.by_label) == {"NP": (4, 4), "PP": (0, 2), "NX": (1, 1), "VP": (1, 1)}
    assert counts(card.by_span_length) == {"2": (3, 4), "3": (2, 3)}


def test_the_baselines_branch_over_the_words():
    baselines = scorecard(gold_brackets(), predicted_brackets()).baselines
    # Of 3 and 5 binary spans, right branching has "sleeps on mats", "on mats", "in the sun" and "the sun".
    assert baselines["right"]["sentence_f1"].percent == pytest.approx(100 * fmean([4 / 6, 4 / 9, 1]))
    assert baselines["left"]["corpus_f1"].percent == pytest.approx(100 * 6 / 15)


def test_the_random_baseline_splits_evenly_and_is_the_same_for_every_run():
    gold = [parse("a b c d", id=number, brackets=[[1, 2], [3, 4]]) for number in range(600)]
    found = scorecard(gold, gold).baselines["random"]
    assert found["corpus_f1"].percent == pytest.approx(50, abs=5)  # One split in three has both, and two half of one.
    assert scorecard(gold, gold[::-1]).baselines["random"] == found


def test_a_sentence_with_no_span_scores_all_unless_one_is_invented_or_it_failed():
    gold = [parse("a b c", id=1, brackets=[])]
    scores = [
        evaluate([*gold, gold_brackets()[0]], [one, gold_brackets()[0]])["sentence_f1"].percent
        for one in (gold[0], parse("a b c", id=1, brackets=[[1, 2]]), Failure(1, "No."))
    ]
    assert scores == [100, 50, 50]


def test_no_whole_sentence_of_a_text_is_scored():
    gold = [parse("a b c . d e f", brackets=[[1, 7], [1, 4], [5, 7], [6, 7]], sentences=[[1, 4], [5, 7]])]
    card = scorecard(gold, [replace(gold[0], brackets=gold[0].brackets[3:])])
    assert counts(card.rates)["corpus_f1"] == (2, 2) and counts(card.baselines["right"])["corpus_f1"] == (2, 3)


def test_trees_are_scored_on_brackets_only_beside_brackets():
    trees = implying_trees()
    assert evaluate(gold_brackets(), trees)["corpus_f1"].percent == pytest.approx(100 * 10 / 12)
    assert evaluate(trees, gold_brackets())["corpus_f1"].percent == pytest.approx(100 * 10 / 12)
    assert "corpus_f1" not in evaluate(trees, trees)
    assert "corpus_f1" not in evaluate([replace(trees[0], heads=(2, *[None] * 5))], gold_brackets()[:1])
    assert "corpus_f1" not in compare(scoring(trees, trees), scoring(trees, trees)).differences
    across = compare(scoring(trees, trees), scoring(trees, gold_brackets())).differences
    assert across["corpus_f1"].points == pytest.approx(-100 * 2 / 12) and "dda" not in across


def test_the_spans_of_random_trees_are_those_of_the_parses_own_constituents():
    rng, trees = random.Random(0), []
    for number in range(150):
        order = rng.sample(range(1, (length := rng.randint(1, 14)) + 1), length)
        heads = {token: rng.choice(order[max(0, n - 2) : n] or [0]) for n, token in enumerate(order)}
        text = " ".join(rng.choices("abc,", k=length))
        trees.append(parse(text, id=number, heads=[heads[token] for token in sorted(heads)]))
    given = [replace(one, heads=(None,) * len(one.heads), brackets=one.constituents) for one in trees]
    rates = evaluate(given, trees)
    assert rates["sentence_f1"].percent == 100 and rates["corpus_f1"].count > 400


def test_the_paired_bootstrap_finds_a_steady_gain_in_a_mean():
    gold = [replace(gold_brackets()[0], id=number) for number in range(40)]
    worse = [replace(predicted_brackets()[0], id=number) for number in range(40)]
    found = compare(scoring(gold, worse), scoring(gold, gold)).differences["sentence_f1"]
    assert found.interval == pytest.approx((100 / 3, 100 / 3)) and found.p < 0.01


@pytest.mark.parametrize("scored", [scoring, lambda _, predicted: analyse(predicted)])
def test_self_f1_is_the_mean_over_pairs_of_runs(scored):
    a, b = (scored(gold_brackets(), own) for own in (gold_brackets(), predicted_brackets()[::-1]))
    between = 100 * fmean([4 / 6, 6 / 7, 1])
    assert self_f1([a, b]) == pytest.approx(between) and self_f1([a, a, b]) == pytest.approx((100 + 2 * between) / 3)
    assert self_f1([a]) is None


def test_two_families_disagree_in_the_spans_that_only_one_has():
    table, shared = disagreements(
        *(analyse(own, gold_brackets()).tables for own in (implying_trees(), gold_brackets()))
    )
    assert (table.brackets.tolist(), table.heads.tolist(), shared) == ([1, 1], [0, 0], 3)
    assert table.sentence_f1.tolist() == pytest.approx([100 / 5, 100 / 7])
