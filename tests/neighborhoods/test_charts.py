import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.neighborhoods.examples import FIGURE_1, FIGURE_2, enumerated, said, treebanks
from vlparse_core.formats.brackets import from_brackets
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.derivations import explain_sentence, phrases_by_symbol, regions_by_symbol
from vlparse_core.neighborhoods.induction import induce
from vlparse_core.neighborhoods.methods import sentence_scorer
from vlparse_core.neighborhoods.yields import best_yields, search_remark
from vlparse_core.structure import Box
from vlparse_core.structure.grammar import Induction

grammars = st.builds(
    lambda trees, *rest: replace(induce(trees, Induction(*rest)).grammar, has_classes=False),
    treebanks,
    st.integers(0, 2),
    st.sampled_from([0, 2]),
)
SENTENCES = [words for length in range(1, 5) for words in itertools.product("abc", repeat=length)]


@given(grammars)
def test_inside_scores_agree_with_enumeration(grammar):
    wanted, log_probability = enumerated(grammar, 4), sentence_scorer(grammar, False)
    for words in SENTENCES:
        spelled = tuple(word if word in grammar.words else "<unseen>" for word in words)
        shared = 10_000 ** spelled.count("<unseen>")
        assert math.exp(log_probability(words)) == pytest.approx(wanted.get(spelled, 0) / shared, rel=1e-9, abs=1e-250)


@given(grammars, st.integers(1, 3), st.sampled_from(["abc", "ab", "c"]))
def test_the_best_yields_agree_with_enumeration(grammar, shortest, vocabulary):
    wanted = {w: p for w, p in enumerated(grammar, 5).items() if len(w) >= shortest and set(w) <= set(vocabulary)}
    found = best_yields(ChartParser(grammar), 8, range(shortest, 6), set(vocabulary))
    assert [one.probability for one in found] == pytest.approx(sorted(wanted.values(), reverse=True)[:8], rel=1e-9)
    assert [one.probability for one in found] == pytest.approx([wanted[one.words] for one in found], rel=1e-9)
    assert len({one.words for one in found if one.is_proven}) == len(found)


def test_a_search_that_is_cut_short_says_so_and_keeps_true_probabilities():
    grammar = induce(FIGURE_2, Induction(rounds=0, k=0)).grammar
    found = best_yields(ChartParser(grammar), 10, range(9, 12), work=0)
    assert len(found) == 10
    assert "cut short" in search_remark(found)
    assert [math.log(one.probability) for one in found] == pytest.approx(
        [sentence_scorer(grammar, False)(one.words) for one in found]
    )


@given(grammars)
def test_the_derivation_is_the_likeliest(grammar):
    parser = ChartParser(grammar)
    rules = {
        (grammar.names[one[0]], grammar.right_side(n)): grammar.probabilities[n] for n, one in enumerate(grammar.rules)
    }

    def probability(node):
        sides = tuple(child.label for child in node.children) or (node.word,)
        return rules[node.label, sides] * math.prod(map(probability, node.children))

    for words, best in list(enumerated(grammar, 3, max).items())[:20]:
        tree = parser.derivation(words, parser.leaves(words))
        assert tree.tokens() == words
        assert rules["ROOT", (tree.label,)] * probability(tree) == pytest.approx(best, rel=1e-9)


@given(treebanks)
def test_expected_counts_are_the_derivatives_of_the_log_probability(treebank):
    neighborhood = induce(treebank, Induction(rounds=0, k=0))
    grammar, words = neighborhood.grammar, neighborhood.descriptions[0]
    tags, counts = ChartParser(grammar).expected_counts(ChartParser(grammar).leaves(words))
    assert tags.sum(1) == pytest.approx([1] * len(words))
    for rule in np.flatnonzero(~grammar.is_lexical):
        nudged = grammar.with_counts(grammar.counts)
        vars(nudged)["probabilities"] = grammar.probabilities * np.exp(1e-6 * (np.arange(len(counts)) == rule))
        slope = (sentence_scorer(nudged, False)(words) - sentence_scorer(grammar, False)(words)) / 1e-6
        assert counts[rule] == pytest.approx(slope, abs=1e-4)


@given(grammars)
def test_the_automaton_accepts_all_that_the_grammar_does_and_has_no_excess_probability(grammar):
    exact, approximate = sentence_scorer(grammar, False), sentence_scorer(grammar, True)
    known = [words for words in SENTENCES if set(words) <= set(grammar.words)]
    assert all(approximate(words) > -math.inf for words in known if exact(words) > -200)
    assert sum(math.exp(approximate(words)) for words in known) < 1 + 1e-9


def test_the_automaton_is_exact_where_the_stack_holds_no_secret():
    grammar = induce(FIGURE_1, Induction(rounds=1, k=0, t=0.01)).grammar
    for sentence, wanted in {"the man plays the keyboard": 1 / 4, "the piano plays the piano": 0, "the man": 0}.items():
        assert math.exp(sentence_scorer(grammar, True)(said(sentence))) == pytest.approx(wanted)


def test_the_automaton_cannot_count_nested_brackets():
    grammar = induce(from_brackets("(S (A a) (S (A a) (B b)) (B b))"), Induction(rounds=0, k=0)).grammar
    assert (
        sentence_scorer(grammar, False)(said("a a a b b"))
        == -math.inf
        < sentence_scorer(grammar, True)(said("a a a b b"))
    )


@pytest.mark.parametrize(
    ("sentence", "misfits", "reason"),
    [
        ("the man plays the keyboard", (), "Its probability is 0.25."),
        ("the man plays the tuba", (4,), "has no “tuba”. It would parse with other words in place of “tuba”."),
        (
            "the piano plays the piano",
            (1,),
            "arrangement. It would parse with other words in place of “piano” (word 2).",
        ),
        ("the man", (), "No sentence of the grammar has 2 words."),
    ],
)
def test_a_verdict_names_the_words_that_sank_a_sentence(sentence, misfits, reason):
    verdict = explain_sentence(ChartParser(induce(FIGURE_1, Induction(k=0, t=0.01)).grammar), said(sentence))
    assert verdict.misfits == misfits
    assert verdict.reason.endswith(reason)


def test_a_verdict_says_when_a_sentence_hangs_on_a_faint_rule():
    parser = ChartParser(induce(FIGURE_1, Induction(rounds=0)).grammar)
    faint = parser.grammar.counts * [1e-9 if parser.grammar.right_side(n) == ("guy",) else 1 for n in range(10)]
    for own, is_faint in ((parser, False), (ChartParser(parser.grammar.with_counts(faint)), True)):
        assert ("all but removed" in explain_sentence(own, said("the guy plays the piano")).reason) == is_faint


def test_a_symbols_phrases_ground_where_their_head_words_do(dog_parse):
    (tree,) = from_brackets("(S (NP (DT a) (JJ brown) (NN dog)) (VP (VBZ sits) (PP (IN on) (NP (NN grass)))))")
    dog, grass = Box(10, 10, 50, 50), Box(0, 40, 100, 100)
    regions = regions_by_symbol([tree, tree], [dog_parse, dog_parse])
    assert regions["NP"] == [((dog,), {said("a brown dog"): 2}), ((grass,), {said("grass"): 2})]
    assert regions["PP"] == [((dog, grass), {said("on grass"): 2})]
    assert "DT" not in regions
    assert phrases_by_symbol([tree])["NP"] == {said("a brown dog"): 1, said("grass"): 1}
