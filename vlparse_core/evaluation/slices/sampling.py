"""A seeded sample of errors to read, and the counts of the tags that they were given."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import pandas as pd

from vlparse_core.evaluation.slices.filters import Selection
from vlparse_core.evaluation.slices.items import REVERSED, WRONG
from vlparse_core.evaluation.slices.reasons import Mistake, sides


class Drawn(NamedTuple):
    """An error: of a word's arc, or of the alignment of a word, a pair or a triple."""

    sentence: int
    tokens: tuple[int, ...]
    is_of_arc: bool

    @property
    def name(self) -> str:
        """Within its sentence. Notes are stored under it."""
        return f"{'head' if self.is_of_arc else 'alignment'} of {' '.join(map(str, self.tokens))}"

    def among(self, mistakes: Sequence[Mistake]) -> Mistake | None:
        return next((one for one in mistakes if (one.tokens, one.is_of_arc) == (self.tokens, self.is_of_arc)), None)


def shuffled_errors(selection: Selection, seed: int) -> list[Drawn]:
    """A sample is the first of these, so a larger one keeps all that was read of a smaller."""
    items, (arcs, alignments) = selection.items, sides(selection.filter)
    errors = [
        Drawn(sentence, tokens, is_of_arc)
        for is_of_arc, is_wrong in ((True, items.arc.isin((WRONG, REVERSED))), (False, items.cause.notna()))
        if (arcs if is_of_arc else alignments)
        for sentence, tokens in zip(items.sentence[is_wrong], items.tokens[is_wrong], strict=True)
    ]
    random.Random(seed).shuffle(errors)
    return errors


def tag_counts(tags: Sequence[Collection[str]]) -> pd.DataFrame:
    """Each tag's share of the errors that have any, with Wilson's 95% interval."""
    from scipy.stats import binomtest  # Slow to import.

    tagged, rows = sum(map(bool, tags)), []
    for tag, count in Counter(tag for own in tags for tag in own).most_common():
        low, high = binomtest(count, tagged).proportion_ci(method="wilson")
        rows.append((tag, count, tagged, 100 * count / tagged, 100 * low, 100 * high))
    return pd.DataFrame(rows, columns=["Tag", "Errors", "Of", "%", "From", "To"]).round(1)
