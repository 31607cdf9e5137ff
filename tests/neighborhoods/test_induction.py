import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.neighborhoods.examples import FIGURE_1, FIGURE_2, enumerated, said, treebanks, trees
from vlparse_core import VlparseError
from vlparse_core.formats.brackets import from_brackets, to_brackets
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.induction import grammars_for, induce, merge_across, merge_costs, without_idle_splits
from vlparse_core.neighborhoods.methods import sentence_scorer
from vlparse_core.neighborhoods.split_merge import (
    RefinedGrammar,
    binarised,
    merge,
    read_off_grammar,
    split,
    split_merge_rounds,
)
from vlparse_core.neighborhoods.yields import best_yields
from vlparse_core.structure.grammar import Induction

n_best_lists = st.lists(st.lists(st.tuples(trees, st.floats(0.1, 1)), min_size=1, max_size=3), min_size=1, max_size=4)


def probability(grammar, sentence):
    return math.exp(sentence_scorer(grammar, False)(said(sentence)))


def split_once(treebank, seed=0):
    return split(RefinedGrammar.unsplit(*read_off_grammar(treebank)), 0.4, np.random.default_rng(seed))


def test_figure_1_tells_players_from_instruments_on_8_seeds_of_10():
    def holds(seed):
        grammar = induce(FIGURE_1, Induction(seed=seed)).grammar
        new = probability(grammar, "the man plays the keyboard")
        return new > 0.2 and probability(grammar, "the piano plays the piano") < 0.01 * new

    assert sum(map(holds, range(10))) >= 8


def test_the_grammar_read_off_figure_1_confuses_them():
    grammar = induce(FIGURE_1, Induction(rounds=0, k=0)).grammar
    assert probability(grammar, "the piano plays the piano") == pytest.approx(1 / 16)


def test_figure_2_yields_the_popping_dog_and_new_sentences_on_8_seeds_of_10():
    def holds(seed):
        neighborhood = induce(FIGURE_2, Induction(rounds=4, k=0, seed=seed))
        best = best_yields(ChartParser(neighborhood.grammar), 15)
        new = [one for one in best if one.words not in neighborhood.descriptions and one.probability > 0.001]
        return said("a dog is popping balloons") in [one.words for one in best[:3]] and len(new) >= 2

    assert sum(map(holds, range(10))) >= 8


def test_binarising_keeps_the_words_and_leaves_unary_rules_to_tags():
    (tree,) = from_brackets("(S (VP (VB see) (NP (DT a) (JJ big) (JJ red) (NN ball)) (NP (NP (NN today)))))")
    assert to_brackets(binarised(tree)) == (
        "(S+VP (VB see) (@VP (NP (DT a) (@NP (JJ big) (@NP (JJ red) (NN ball)))) (NP (NN today))))"
    )


@given(n_best_lists, st.integers(0, 9))
def test_em_never_lowers_the_likelihood(treebank, seed):
    model = split_once(treebank, seed)
    for stage in (model, split(merge(model.after_em(5, 0), 0.5), 0.4, np.random.default_rng(seed))):
        counts, likelihoods = stage.grammar.counts, []
        for _ in range(15):
            likelihood, counts, _, _ = stage.expectation(counts)
            likelihoods.append(likelihood)
        assert np.diff(likelihoods).min() > -1e-9


@given(n_best_lists)
def test_the_likelihood_sums_over_every_labelling_of_every_parse(treebank):
    model = split_once(treebank)
    grammar, nodes = model.grammar, model.treebank.nodes

    def labellings(node, symbol):
        origin, left, right = nodes[node]
        for rule in np.flatnonzero((model.rule_origins == origin) & (grammar.rules[:, 0] == symbol)):
            below = [
                list(labellings(one, child))
                for one, child in zip((left, right), grammar.rules[rule, 1:], strict=True)
                if one
            ]
            yield from (grammar.probabilities[rule] * math.prod(ways) for ways in itertools.product(*below))

    roots = iter(model.treebank.roots)
    wanted = sum(math.log(sum(prior * sum(labellings(next(roots), 0)) for _, prior in one)) for one in treebank)
    assert model.expectation(grammar.counts).log_likelihood == pytest.approx(wanted)


@given(treebanks, st.integers(0, 3), st.sampled_from([0, 1, 4]), st.sampled_from([0, 0.01, 0.3]), st.booleans())
def test_each_symbols_rules_sum_to_1_and_lead_to_symbols_with_rules(treebank, rounds, k, t, across):
    (grammar,) = grammars_for([[(tree, 1.0)] for tree in treebank], [Induction(rounds, k, t, across=across)])
    if len(grammar.rules):
        assert np.bincount(grammar.rules[:, 0], grammar.probabilities) == pytest.approx([1] * len(grammar.names))
        assert grammar.rules[~grammar.is_lexical, 1:].max() < len(grammar.names) == len(set(grammar.names))
    else:
        assert t > 0


def test_merging_undoes_the_half_of_the_splits_that_gain_least():
    model = split_once([[(tree, 1.0)] for tree in FIGURE_1]).after_em(200, 0)
    categories = merge(model, 0.5).grammar.categories
    assert len(categories) == 1 + 6 + 3
    assert categories.count("NP") == categories.count("NN") == 2


@given(treebanks, st.integers(1, 3))
def test_dropping_idle_splits_hardly_changes_a_probability(treebank, rounds):
    grammar = next(itertools.islice(split_merge_rounds([[(tree, 1.0)] for tree in treebank], 0), rounds, None))
    before, after = enumerated(grammar, 4), enumerated(without_idle_splits(grammar), 4)
    assert {words: before.get(words, 0) for words in after} == pytest.approx(after, abs=0.01)


def test_figure_1_ends_as_the_papers_grammar():
    grammar = induce(FIGURE_1, Induction(t=1e-6)).grammar
    assert sorted(grammar.categories) == ["DT", "NN", "NN", "NP", "NP", "ROOT", "S", "VBZ", "VP"]


def test_smoothing_gives_half_of_a_rare_words_mass_to_unseen_words():
    grammar = induce(from_brackets("(NP (NN dog)) " * 3 + "(NP (NN cat))"), Induction(rounds=0, k=2)).grammar
    assert [probability(grammar, word) for word in ("dog", "cat", "yak")] == pytest.approx(
        [3 / 4, 1 / 8, 1 / 8 / 10_000]
    )


def test_pruning_drops_rules_below_t_and_what_only_they_reached():
    treebank = from_brackets("(NP (NN dog)) " * 3 + "(NP (JJ big) (NN dog))")
    grammar = induce(treebank, Induction(rounds=0, k=0, t=0.3)).grammar
    assert (grammar.categories, grammar.words[1:], probability(grammar, "dog")) == (("ROOT", "NP", "NN"), ("dog",), 1)
    with pytest.raises(VlparseError, match="leaves no sentence"):
        induce(treebank, Induction(rounds=0, t=0.8))


def test_em_moves_past_a_wrong_first_parse_that_the_other_descriptions_do_not_share():
    right, wrong = from_brackets("(S (NP (NNS dogs)) (VP (VBP bark))) (NP (NNS dogs) (NN bark))")
    (grammar,) = grammars_for(
        [[(wrong, 0.7), (right, 0.3)], [(right, 1.0)], [(right, 1.0)]], [Induction(rounds=1, k=0)]
    )
    assert grammar.totals[np.array(grammar.categories) == "NN"].sum() < 0.01


def test_categories_that_stand_in_the_same_places_merge_and_others_do_not():
    treebank = from_brackets("(S (NN dog) (VBZ runs)) (S (NN cat) (VBD ran))")
    grammar = merge_across(induce(treebank, Induction(rounds=0, k=0)).grammar)
    assert sorted(grammar.categories) == ["NN", "ROOT", "S", "VBD/VBZ"]
    assert probability(grammar, "dog ran") == pytest.approx(1 / 4)


def test_a_merges_cost_is_the_fall_in_likelihood():
    grammar = induce(from_brackets("(S (NN a) (VBZ b)) (S (NN a) (VBZ c)) (S (DT a) (VBD b))"), Induction(0, 0)).grammar
    one, other = map(grammar.categories.index, ("VBZ", "VBD"))
    into = np.arange(len(grammar.categories))
    into[other] = one
    before, after = (
        g.counts @ np.log(g.probabilities)
        for g in (grammar, grammar.with_rules(grammar.rules_with_symbols(into), grammar.counts))
    )
    assert merge_costs(grammar)[one, other] == pytest.approx(before - after)


@pytest.mark.parametrize("copies", [1, 3])
def test_one_description_however_often_is_its_grammars_best_yield(copies):
    (best,) = best_yields(ChartParser(induce(["A dog runs."] * copies, Induction()).grammar), 1)
    assert (best.words, best.probability) == (said("a dog runs"), pytest.approx(1))


@pytest.mark.parametrize("settings", [{"rounds": 7}, {"k": -1}, {"t": 1.5}, {"t": math.nan}, {"n_best": 0}])
def test_settings_out_of_range_are_refused(settings):
    with pytest.raises(VlparseError):
        Induction(**settings)
