"""A seeded sample of errors to read, and the counts of the tags that they were given."""

import random
from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.analysis.items import REVERSED, WRONG
from vlparse_core.analysis.reasons import Mistake, asks_about
from vlparse_core.analysis.run_tables import tokens_of

LARGEST_SAMPLE = 1000


class SampledError(NamedTuple):
    """An error of a word's arc, or of the alignment of a word, a pair or a triple."""

    sentence: int
    tokens: tuple[int, ...]
    is_of_arc: bool

    @property
    def name(self) -> str:
        """The error's name within its sentence. Notes are stored under it."""
        return f"{'head' if self.is_of_arc else 'alignment'} of {' '.join(map(str, self.tokens))}"

    def among(self, mistakes: Sequence[Mistake]) -> Mistake | None:
        """The one of a sentence's mistakes that is this error, if any."""
        return next((one for one in mistakes if (one.tokens, one.is_of_arc) == (self.tokens, self.is_of_arc)), None)


def shuffled_errors(selection: Selection, seed: int) -> tuple[list[SampledError], int]:
    """Up to `LARGEST_SAMPLE` of a selection's errors in a seeded order, and how many there are in all.

    A sample is the start of that list, so a larger sample keeps a smaller one.
    """
    items, (arcs, alignments) = selection.table, asks_about(selection.filter)
    of_arcs = np.flatnonzero(selection.picked & items.among("arc", (WRONG, REVERSED)) & arcs)
    rows = np.append(of_arcs, np.flatnonzero(selection.picked & items.known("cause") & alignments))
    # A partial draw would be faster, but would give a seed other errors than those that users have tagged.
    random.Random(seed).shuffle(order := array("i", range(len(rows))))
    places = np.array(order[:LARGEST_SAMPLE], int)
    drawn = items.take(rows[places])
    fields = (drawn["sentence"].tolist(), tokens_of(drawn, selection.unit), (places < len(of_arcs)).tolist())
    return list(map(SampledError, *fields)), len(rows)


def tag_counts(tags: Sequence[Collection[str]]) -> pd.DataFrame:
    """Each tag's share of the errors that have any, with Wilson's 95% interval."""
    from scipy.stats import binomtest  # Slow to import.

    tagged, rows = sum(map(bool, tags)), []
    for tag, count in Counter(tag for own in tags for tag in own).most_common():
        low, high = binomtest(count, tagged).proportion_ci(method="wilson")
        rows.append((tag, count, tagged, 100 * count / tagged, 100 * low, 100 * high))
    return pd.DataFrame(rows, columns=["Tag", "Errors", "Of", "%", "From", "To"]).round(1)
