"""Why a grammar accepts a sentence or does not."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.neighborhood import Words

_REPAIR = 1e-9  # The weight of reading a word under a tag that does not have it.


class Verdict(NamedTuple):
    """Positions count from 0."""

    words: Words
    log_probability: float
    derivation: Constituent | None
    unseen: tuple[int, ...]  # Words that the grammar lacks.
    misfits: tuple[int, ...]  # Other words in their place would make it parse. None may, at this length.

    @property
    def reason(self) -> str:
        unseen, misfits = (self._quoted(places) for places in (self.unseen, self.misfits))
        if self.derivation:
            smoothed = f" Smoothing stands in for {unseen}." if unseen else ""
            return f"Its probability is {np.exp(self.log_probability):.2g}.{smoothed}"
        if not misfits:
            return f"No sentence of the grammar has {len(self.words)} word{'s' * (len(self.words) != 1)}."
        lacks = f" The grammar has no {unseen.replace(', ', ' or ')}." if unseen else ""
        return f"It would parse with other words in place of {misfits}.{lacks}"

    def _quoted(self, places: Sequence[int]) -> str:
        return ", ".join(dict.fromkeys(f"“{self.words[place]}”" for place in places))


def judge(parser: ChartParser, words: Words) -> Verdict:
    grammar, leaves = parser.grammar, parser.leaves(words)
    unseen = tuple(place for place, word in enumerate(words) if word not in grammar.word_numbers)
    if derivation := parser.derivation(words, leaves):
        return Verdict(words, parser.log_probability(leaves), derivation, unseen, ())
    repaired = parser.derivation(words, (leaves > 0) + _REPAIR * grammar.is_tag)
    tags = [grammar.names.index(leaf.label) for leaf in repaired.leaves()] if repaired else []
    return Verdict(
        words, -np.inf, None, unseen, tuple(place for place, tag in enumerate(tags) if not leaves[place, tag])
    )
