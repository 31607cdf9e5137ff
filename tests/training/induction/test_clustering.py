from itertools import pairwise, product

import numpy as np
import pytest
from scipy.sparse import csr_array

from tests import invented
from vlparse_core.training.induction.clustering import clusters, word_classes
from vlparse_core.training.induction.content import likeness, rarity


def log_likelihood(text, classes):
    """By the model's definition: each item's class follows the last one's, and the item is drawn from its class."""
    own = [classes[item] for item in text]
    pairs = list(pairwise(own))
    return sum(
        np.log(pairs.count(pair) / own[1:].count(pair[0]) * text[1:].count(item) / own[1:].count(pair[1]))
        for pair, item in zip(pairs, text[1:], strict=True)
    )


@pytest.mark.parametrize("seed", range(3))
def test_exchange_finds_the_clustering_that_enumeration_does(seed):
    text = [5, *range(5), *np.random.default_rng(seed).integers(6, size=40).tolist(), 5]
    bigrams = np.zeros((6, 6))
    np.add.at(bigrams, (text[:-1], text[1:]), 1)
    best = max(log_likelihood(text, (*classes, 2)) for classes in product(range(2), repeat=5))
    assert log_likelihood(text, clusters(csr_array(bigrams), 2, 20, seed)) == pytest.approx(best)


def test_five_classes_are_the_five_kinds_of_word():
    classes = word_classes([tree.tokens for tree in invented.trees(300)], 5, 5, 0)
    assert set(map(frozenset, classes.members)) == set(map(frozenset, invented.WORDS.values()))


def test_likeness_is_the_mean_product_of_different_photos_and_0_for_a_word_of_all():
    vectors = np.array([[1.0, 0], [1, 0], [-1, 0], [-1, 0]])
    found = likeness([["a", "dog", "dog", "red"], ["a", "dog"], ["a", "red"], ["a", "cat"]], vectors)
    assert found == pytest.approx({"a": 0, "dog": 1 + 1 / 3, "red": -1 + 1 / 3})


def test_rarity_is_surprisal():
    assert rarity([["a", "dog"], ["a", "cat"]]) == pytest.approx({"a": np.log(2), "dog": np.log(4), "cat": np.log(4)})
