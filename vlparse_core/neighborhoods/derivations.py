"""What derivations show: why a grammar accepts a sentence or does not, and which phrases share a latent symbol.

A symbol aligns its phrases with one another across descriptions, and with a photo's regions.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.progress import counted
from vlparse_core.structure import Box, JointParse
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.grammar import BINARISED, Words

_REPAIR_WEIGHT = 1e-9  # The weight of reading a word under a tag that does not have it.
_FAINT_PROBABILITY = 1e-6  # A rule below it is one that EM has all but removed.


class Verdict(NamedTuple):
    """Whether a grammar accepts a sentence, and why. It does if there is a derivation. Positions count from 0."""

    words: Words
    log_probability: float
    derivation: Constituent | None
    unseen: tuple[int, ...]  # Words that the grammar lacks.
    misfits: tuple[int, ...]  # Words to replace so that it parses. Empty if no sentence of this length does.
    is_faint: bool = False  # Whether it parses only with a rule of next to no probability.
    smoothed: tuple[int, ...] = ()  # Words that the derivation reads under a tag's mass for unseen words.

    @property
    def reason(self) -> str:
        """The explanation that the user reads."""
        unseen = list(dict.fromkeys(f"“{self.words[position]}”" for position in self.unseen))
        if self.derivation:
            stated = f"Its probability is {np.exp(self.log_probability):.2g}."
            if self.smoothed:
                stated += f" Smoothing stands in for {', '.join(map(self._quoted_word, self.smoothed))}."
            return stated + " It needs a rule that EM has all but removed, and that pruning would drop." * self.is_faint
        if not self.misfits:
            return f"No sentence of the grammar has {counted(len(self.words), 'word')}."
        lacks = f"has no {' or '.join(unseen)}" if unseen else "has every word, but not in this arrangement"
        misfits = ", ".join(map(self._quoted_word, self.misfits))
        return f"The grammar {lacks}. It would parse with other words in place of {misfits}."

    def _quoted_word(self, position: int) -> str:
        return f"“{self.words[position]}”" + f" (word {position + 1})" * (self.words.count(self.words[position]) > 1)


def explain_sentence(parser: ChartParser, words: Words) -> Verdict:
    """The grammar's verdict. If it rejects, the misfits come from the best parse that may read any word as any tag."""
    grammar, leaves = parser.grammar, parser.leaves(words)
    unseen = tuple(position for position, word in enumerate(words) if word not in grammar.word_numbers)
    if derivation := parser.derivation(words, leaves):
        pruned = ChartParser(grammar.pruned(_FAINT_PROBABILITY))
        is_faint = pruned.log_probability(pruned.leaves(words)) == -np.inf
        chosen = range(len(words)), [grammar.names.index(leaf.label) for leaf in derivation.leaves()]
        smoothed = tuple(np.flatnonzero(leaves[chosen] > parser.seen_leaves(words)[chosen]).tolist())
        return Verdict(words, parser.log_probability(leaves), derivation, unseen, (), is_faint, smoothed)
    repaired = parser.derivation(words, (leaves > 0) + _REPAIR_WEIGHT * grammar.is_tag)
    tags = [grammar.names.index(leaf.label) for leaf in repaired.leaves()] if repaired else []
    misfits = tuple(position for position, tag in enumerate(tags) if not leaves[position, tag])
    return Verdict(words, -np.inf, None, unseen, misfits)


class PhraseRegion(NamedTuple):
    """An object's box or a relationship's two, with the phrases that ground to it."""

    boxes: tuple[Box, ...]
    phrases: Counter[Words]


def phrases_by_symbol(derivations: Sequence[Constituent]) -> dict[str, Counter[Words]]:
    """The phrases that each symbol spans, with their counts. The most used symbols come first."""
    phrases: dict[str, Counter[Words]] = {}
    for derivation in derivations:
        for _, node in derivation.nodes():
            phrases.setdefault(node.label, Counter())[node.tokens()] += 1
    return dict(sorted(phrases.items(), key=lambda item: -item[1].total()))


def salient_symbols(derivations: Sequence[Constituent]) -> list[str]:
    """The symbols worth colouring: those of the lowest phrases, and of the words between them.

    Those that are used most, and in most wordings, come first.
    """

    def lowest(node: Constituent) -> Iterator[str]:
        if _is_flat(node):
            yield node.label
        else:
            for child in node.children:
                yield from lowest(child)

    uses, phrases = Counter(name for one in derivations for name in lowest(one)), phrases_by_symbol(derivations)
    return sorted(uses, key=lambda name: -uses[name] * min(len(phrases[name]), 3))


def regions_by_symbol(
    derivations: Sequence[Constituent], parses: Sequence[JointParse]
) -> dict[str, list[PhraseRegion]]:
    """The regions that each symbol's phrases ground to, with the region of the most phrases first.

    A phrase grounds where its dependency head does.
    """
    found: dict[str, dict[tuple[Box, ...], Counter[Words]]] = {}
    for derivation, parse in zip(derivations, parses, strict=True):
        for start, node in derivation.nodes():
            tokens = range(start + 1, start + 1 + len(node.leaves()))
            heads = [token for token in tokens if parse.heads[token - 1] not in tokens]
            if boxes := next(filter(None, (parse.alignment(head).boxes for head in reversed(heads))), ()):
                found.setdefault(node.label, {}).setdefault(boxes, Counter())[node.tokens()] += 1
    return {
        name: sorted((PhraseRegion(*item) for item in regions.items()), key=lambda region: -region.phrases.total())
        for name, regions in found.items()
    }


def _is_flat(node: Constituent) -> bool:
    """Whether the node holds no phrase, other than those that binarisation made."""
    return all(not one.children or (one.label.startswith(BINARISED) and _is_flat(one)) for one in node.children)
