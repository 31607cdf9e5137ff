"""Latent symbols as an alignment: of phrases with one another across descriptions, and with a photo's regions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vlparse_core.structure import Box, JointParse
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.grammar import BINARISED
from vlparse_core.structure.neighborhood import Words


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
