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
from vlparse_core.structure.grammar import BINARISED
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


class Region(NamedTuple):
    """One box, or a relationship's two, with the phrases that ground to it."""

    boxes: tuple[Box, ...]
    phrases: Counter[Words]


def phrases_by_symbol(derivations: Sequence[Constituent]) -> dict[str, Counter[Words]]:
    """What each symbol spans. The most used symbols come first."""
    phrases: dict[str, Counter[Words]] = {}
    for derivation in derivations:
        for _, node in _nodes(derivation):
            phrases.setdefault(node.label, Counter())[node.tokens()] += 1
    return dict(sorted(phrases.items(), key=lambda item: -item[1].total()))


def telling_symbols(derivations: Sequence[Constituent]) -> list[str]:
    """The lowest phrases and the words between them. Those that are used most, and in most wordings, come first."""

    def lowest(node: Constituent) -> Iterator[str]:
        if _is_flat(node):
            yield node.label
        else:
            for child in node.children:
                yield from lowest(child)

    uses, phrases = Counter(name for one in derivations for name in lowest(one)), phrases_by_symbol(derivations)
    return sorted(uses, key=lambda name: -uses[name] * min(len(phrases[name]), 3))


def regions_by_symbol(derivations: Sequence[Constituent], parses: Sequence[JointParse]) -> dict[str, list[Region]]:
    """A phrase grounds where its dependency head does. The region of the most phrases comes first."""
    found: dict[str, dict[tuple[Box, ...], Counter[Words]]] = {}
    for derivation, parse in zip(derivations, parses, strict=True):
        for start, node in _nodes(derivation):
            tokens = range(start + 1, start + 1 + len(node.leaves()))
            heads = [token for token in tokens if parse.heads[token - 1] not in tokens]
            if boxes := next(filter(None, (parse.alignment(head).boxes for head in reversed(heads))), ()):
                found.setdefault(node.label, {}).setdefault(boxes, Counter())[node.tokens()] += 1
    return {
        name: sorted((Region(*item) for item in regions.items()), key=lambda region: -region.phrases.total())
        for name, regions in found.items()
    }


def _is_flat(node: Constituent) -> bool:
    """Whether it holds no phrase, other than those that binarisation made."""
    return all(not one.children or (one.label.startswith(BINARISED) and _is_flat(one)) for one in node.children)


def _nodes(tree: Constituent, start: int = 0) -> Iterator[tuple[int, Constituent]]:
    yield start, tree
    for child in tree.children:
        yield from _nodes(child, start)
        start += len(child.leaves())
