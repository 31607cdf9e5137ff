"""Why a grammar accepts a sentence or does not."""

from typing import NamedTuple

import numpy as np

from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.progress import counted
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.neighborhood import Words

_REPAIR = 1e-9  # The weight of reading a word under a tag that does not have it.
_FAINT = 1e-6  # A rule's probability.


class Verdict(NamedTuple):
    """Positions count from 0."""

    words: Words
    log_probability: float
    derivation: Constituent | None
    unseen: tuple[int, ...]  # Words that the grammar lacks.
    misfits: tuple[int, ...]  # Other words in their place would make it parse. None may, at this length.
    is_faint: bool = False

    @property
    def reason(self) -> str:
        unseen = list(dict.fromkeys(f"“{self.words[place]}”" for place in self.unseen))
        if self.derivation:
            said = f"Its probability is {np.exp(self.log_probability):.2g}."
            if unseen:
                return f"{said} Smoothing stands in for {', '.join(unseen)}."
            return said + " It needs a rule that EM has all but removed, and that pruning would drop." * self.is_faint
        if not self.misfits:
            return f"No sentence of the grammar has {counted(len(self.words), 'word')}."
        lacks = f"has no {' or '.join(unseen)}" if unseen else "has every word, but not in this arrangement"
        misfits = ", ".join(map(self._named, self.misfits))
        return f"The grammar {lacks}. It would parse with other words in place of {misfits}."

    def _named(self, place: int) -> str:
        return f"“{self.words[place]}”" + f" (word {place + 1})" * (self.words.count(self.words[place]) > 1)


def judge(parser: ChartParser, words: Words) -> Verdict:
    grammar, leaves = parser.grammar, parser.leaves(words)
    unseen = tuple(place for place, word in enumerate(words) if word not in grammar.word_numbers)
    if derivation := parser.derivation(words, leaves):
        pruned = ChartParser(grammar.pruned(_FAINT))
        is_faint = pruned.log_probability(pruned.leaves(words)) == -np.inf
        return Verdict(words, parser.log_probability(leaves), derivation, unseen, (), is_faint)
    repaired = parser.derivation(words, (leaves > 0) + _REPAIR * grammar.is_tag)
    tags = [grammar.names.index(leaf.label) for leaf in repaired.leaves()] if repaired else []
    return Verdict(
        words, -np.inf, None, unseen, tuple(place for place, tag in enumerate(tags) if not leaves[place, tag])
    )
