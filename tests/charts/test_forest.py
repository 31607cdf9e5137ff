"""Entropy, spans, samples, the k best and constraints, against enumeration of all trees."""

from collections import Counter
from math import inf

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.charts.enumeration import all_trees, random_scores, tree_score
from vlparse_core.charts import DMVDistribution
from vlparse_core.charts.distribution import constraint_weights
from vlparse_core.charts.forest import Forest
from vlparse_core.charts.scores import Scores
from vlparse_core.structure.tree import ancestors


@st.composite
def sentences(draw):
    length = draw(st.integers(1, 5))
    scores = Scores(*random_scores(1, length, draw(st.integers(0, 10_000)), draw(st.sampled_from([0.3, 1.0, 8.0]))))
    if length > 2 and draw(st.booleans()):
        scores.attach[0, 0, 2] = scores.root[0, 1] = -inf
    return scores


def chances(scores):
    trees = all_trees(scores.root.shape[1])
    weights = torch.stack([tree_score(heads, *(score[0] for score in scores)) for heads in trees]).softmax(0)
    return {heads: weight for heads, weight in zip(trees, weights.tolist(), strict=True) if weight}


@given(sentences())
def test_entropy_is_that_of_the_enumerated_trees(scores):
    weights = np.array(list(chances(scores).values()))
    assert Forest(scores).entropy() == pytest.approx(-weights @ np.log(weights), abs=1e-9)


@given(sentences(), st.integers(1, 12))
def test_the_k_best_are_the_head_of_the_sorted_trees(scores, k):
    expected = sorted(chances(scores).items(), key=lambda one: -one[1])[:k]
    found = Forest(scores).best(k)
    assert [tree for tree, _ in found] == [tree for tree, _ in expected]
    assert [chance for _, chance in found] == pytest.approx([chance for _, chance in expected])


@given(sentences())
def test_a_spans_posterior_sums_the_trees_in_which_it_is_a_subtree(scores):
    length = scores.root.shape[1]
    expected = np.zeros((length, length))
    for heads, chance in chances(scores).items():
        for word in range(1, length + 1):
            under = [other for other in range(1, length + 1) if other == word or word in ancestors(heads, other)]
            expected[min(under) - 1, max(under) - 1] += chance
    np.testing.assert_allclose(Forest(scores).span_posteriors(), expected, atol=1e-9)


def test_a_spans_inside_score_is_the_partition_of_its_words_alone():
    _, attach, decision = scores = Scores(*random_scores(1, 5, seed=3))
    words = slice(1, 4)
    own = torch.zeros(3), attach[0, words, words], decision[0, words]
    expected = torch.stack([tree_score(heads, *own) for heads in all_trees(3)]).logsumexp(0)
    inside = Forest(scores).inside()
    assert (inside[1, 3], inside[3, 1]) == (pytest.approx(expected.item()), -inf)


def test_samples_come_as_often_as_their_probability():
    scores = Scores(*random_scores(1, 4, seed=1, scale=0.5))
    forest, chance, expected = Forest(scores), np.random.default_rng(0), chances(scores)
    seen = Counter(forest.sample(chance) for _ in range(3000))
    assert set(seen) <= set(expected)
    assert sum(abs(seen[tree] / 3000 - own) for tree, own in expected.items()) / 2 < 0.05


def test_a_tree_has_its_probability_and_crossing_arcs_have_none():
    scores = Scores(*random_scores(1, 4, seed=2))
    assert Forest(scores).probability((2, 0, 4, 2)) == pytest.approx(chances(scores)[2, 0, 4, 2])
    assert Forest(scores).probability((3, 0, 2, 1)) == 0


def test_constraints_leave_only_the_trees_that_obey_them():
    scores = Scores(*random_scores(1, 5, seed=4))
    obeying = {heads: own for heads, own in chances(scores).items() if heads[3] == 2 and heads[0] != 0}
    trees = DMVDistribution(*scores, torch.tensor([5])).reweighted(constraint_weights(5, [(2, 4)], [(0, 1)]))
    assert tuple(trees.argmax[0].tolist()) == max(obeying, key=obeying.get)
    share = (trees.log_partition - DMVDistribution(*scores, torch.tensor([5])).log_partition).exp()
    assert share.item() == pytest.approx(sum(obeying.values()))
