"""Arc scores are decoded as an enumeration of the trees would decode them."""

import numpy as np
import pytest

from tests.charts.enumeration import all_trees
from vlparse_core.errors import VlparseError
from vlparse_core.interchange.arc_scores import decode_arc_scores


@pytest.mark.parametrize(("length", "scale", "shift"), [(1, 1, 0), (3, 1, 0), (4, 3, 1e6), (4, 2000, 0)])
def test_the_tree_and_its_posteriors_are_those_of_an_enumeration(length, scale, shift):
    scores = np.random.default_rng(length).normal(size=(length, length + 1)) * scale + shift
    scores[1:2, 0] = -np.inf
    trees = all_trees(length)
    totals = np.array([scores[range(length), heads].sum() for heads in trees])
    weights = np.exp(totals - totals.max())
    expected = sum(weight * np.eye(length + 1)[list(heads)] for weight, heads in zip(weights, trees, strict=True))
    heads, posteriors = decode_arc_scores(scores.tolist(), length)
    assert heads == trees[totals.argmax()]
    assert np.allclose(posteriors, expected / weights.sum(), atol=1e-6)


@pytest.mark.parametrize("mask", [-1e4, -1e9, -1e30])
def test_a_huge_mask_that_no_tree_can_avoid_still_gives_distributions(mask):
    scores = np.zeros((4, 5))
    scores[:, 0] = mask
    assert np.allclose(decode_arc_scores(scores, 4).head_posteriors, decode_arc_scores(np.zeros((4, 5)), 4)[1])


def test_each_sentence_gets_its_own_tree():
    scores = [[0, 0, 5, 99], [0, 0, None, 99], [0, 99, 99, float("nan")]]
    heads, posteriors = decode_arc_scores(scores, 3, [(1, 2), (3, 3)])
    assert heads == (2, 0, 0)
    assert posteriors[2] == (1, 0, 0, 0)


@pytest.mark.parametrize(
    ("scores", "said"),
    [
        ([[0, 0], [0, 0]], r"2 rows of 3 numbers.*\[2, 2\]"),
        ([[0, 0, 0], [0]], "2 rows of 3"),
        ([["0", "0", "0"]] * 2, "2 rows of 3"),
        ({"a": 1}, "2 rows of 3"),
        ([[0, 0, np.nan], [0, 0, 0]], "nan for token 1 and head 2"),
        ([[0, 0, 0], [np.inf, 0, 0]], "inf for token 2 and head 0"),
        ([[0, None, None], [0, None, None]], "allow no tree"),
        ([[None] * 3] * 2, "allow no tree"),
    ],
)
def test_bad_scores_are_refused(scores, said):
    with pytest.raises(VlparseError, match=said):
        decode_arc_scores(scores, 2)
