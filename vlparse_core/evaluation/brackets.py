"""Labelled bracket scores of constituency trees."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from vlparse_core.structure.constituent import Constituent


def bracket_f1(gold: Sequence[Constituent], predicted: Sequence[Constituent]) -> float:
    """Labelled bracket F1 over all phrases of all trees, roots too, as a percentage.

    What the gold tags as punctuation is left out.
    """
    matched = brackets = 0
    for gold_tree, predicted_tree in zip(gold, predicted, strict=True):
        words_before = [0, *accumulate(not leaf.is_punctuation for leaf in gold_tree.leaves())]
        wanted, found = _brackets(gold_tree, words_before), _brackets(predicted_tree, words_before)
        matched, brackets = matched + (wanted & found).total(), brackets + wanted.total() + found.total()
    return 200 * matched / brackets


def _brackets(tree: Constituent, words_before: Sequence[int]) -> Counter[tuple[str, int, int]]:
    """The labelled spans that hold a word, with their ends counted in words and not in tokens."""
    spans = ((label, words_before[start], words_before[end]) for label, start, end in tree.spans())
    return Counter((label, start, end) for label, start, end in spans if start < end)
