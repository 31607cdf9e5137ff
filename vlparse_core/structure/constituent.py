"""Penn-style constituency trees."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.structure.sentence import PUNCTUATION_TAGS
from vlparse_core.structure.tree import Heads, ancestors

UNLABELLED = "X"  # The Treebank's label for a phrase of no known category.
_FROM_0 = "If other brackets count from 0 too, they are read one token off."
_STRAY_SHARE = 0.02  # Of a file's sentences, which may start a bracket at 0 by a slip.
MAX_BRACKETS = 10_000


class Bracket(NamedTuple):
    """A phrase by its first and last token, counted from 1 and inclusive, with any label."""

    first: int
    last: int
    label: str | None = None


def check_brackets(brackets: Sequence[Bracket], length: int) -> None:
    """Refuse brackets that reach outside a caption of `length` tokens. They may cross, and repeat."""
    if len(brackets) > MAX_BRACKETS:
        raise VlparseError(f"There are {len(brackets):,} brackets and the limit is {MAX_BRACKETS:,}. Give fewer.")
    for first, last, _ in brackets:
        if not 1 <= first <= last <= length:
            raise VlparseError(
                f"The bracket {[first, last]} is not a first and a last token from 1 to {length}. "
                "Count from 1, and include the last." + f" {_FROM_0}" * (first == 0)
            )


def check_counted_from_1(faults: Sequence[str], sentences: int) -> None:
    """Refuse a file of so many sentences if its `faults` show that its brackets count from 0.

    Those of its sentences that have no bracket at the first token would pass, and be one token off.
    """
    from_0 = [fault for fault in faults if _FROM_0 in fault]
    if len(from_0) > max(1, _STRAY_SHARE * sentences):
        raise VlparseError(
            f"The whole file looks counted from 0: {len(from_0):,} of {sentences:,} sentences have a bracket that "
            f"starts at 0. {from_0[0].replace(_FROM_0, '').strip()}"
        )


def subtree_brackets(heads: Heads) -> tuple[Bracket, ...]:
    """A bracket from the first to the last token under each word that has dependents, outer ones first."""
    spans: dict[int, tuple[int, int]] = {}
    for token in range(1, len(heads) + 1):
        for head in ancestors(heads, token):
            first, last = spans.get(head, (head, head))
            spans[head] = min(first, token), max(last, token)
    distinct = {Bracket(first, last) for first, last in spans.values() if first < last}
    return tuple(sorted(distinct, key=lambda one: (one.first, -one.last)))


class Constituent(NamedTuple):
    """A phrase with its children, or a tag with its word."""

    label: str
    children: tuple["Constituent", ...] = ()
    word: str = ""

    @classmethod
    def flat(cls, tokens: Sequence[str], tags: Sequence[str]) -> "Constituent":
        """A tree of one unlabelled phrase over all the tokens."""
        return cls(UNLABELLED, tuple(cls(tag, word=token) for token, tag in zip(tokens, tags, strict=True)))

    def leaves(self) -> list["Constituent"]:
        return [leaf for child in self.children for leaf in child.leaves()] if self.children else [self]

    def tokens(self) -> tuple[str, ...]:
        return tuple(leaf.word for leaf in self.leaves())

    def nodes(self, start: int = 0) -> Iterator[tuple[int, "Constituent"]]:
        """Every phrase and leaf with the position of its first token from 0, parents first."""
        yield start, self
        for child in self.children:
            yield from child.nodes(start)
            start += len(child.leaves())

    def spans(self) -> Iterator[tuple[str, int, int]]:
        """Each phrase as (label, start, end), parents first. Positions count from 0, and the end is exclusive."""
        return ((node.label, start, start + len(node.leaves())) for start, node in self.nodes() if node.children)

    def without(self, is_dropped: Callable[["Constituent"], bool]) -> "Constituent | None":
        """The tree without the dropped leaves and the phrases that they leave empty, or None if nothing is left."""
        if not self.children:
            return None if is_dropped(self) else self
        children = tuple(filter(None, (child.without(is_dropped) for child in self.children)))
        return self._replace(children=children) if children else None

    @property
    def is_punctuation(self) -> bool:
        return self.label in PUNCTUATION_TAGS
