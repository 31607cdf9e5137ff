"""Labelled bracket scores of constituency trees."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from vlparse_core.structure.constituent import Constituent


def bracket_f1(gold: Sequence[Constituent], predicted: Sequence[Constituent]) -> float:
    """Over all phrases of all trees, roots too, as a percentage. What the gold tags as punctuation is left out."""
    right = brackets = 0
    for one, other in zip(gold, predicted, strict=True):
        place = [0, *accumulate(not leaf.is_punctuation for leaf in one.leaves())]
        wanted, found = (
            Counter(
                (label, place[start], place[end]) for label, start, end in tree.spans() if place[start] < place[end]
            )
            for tree in (one, other)
        )
        right, brackets = right + (wanted & found).total(), brackets + wanted.total() + found.total()
    return 200 * right / brackets
