"""Dependency trees, as one head a token: 0 is the root, and None a head that is not known."""

from collections.abc import Collection, Iterator, Sequence

from vlparse_core.errors import VlparseError

ROOT = 0

Heads = Sequence[int | None]


class HeadError(VlparseError):
    """A bad head. It keeps the token, so that a reader can name the token's line."""

    def __init__(self, token: int, cause: str) -> None:
        super().__init__(cause)
        self.token = token


def check_range(heads: Heads) -> None:
    """Refuse a head that is neither a token nor the root."""
    for token, head in enumerate(heads, 1):
        if head is not None and not 0 <= head <= len(heads):
            raise HeadError(token, f"Token {token} has head {head}, but heads run from 0 (the root) to {len(heads)}.")


def check_within(heads: Heads, sentences: Sequence[tuple[int, int]]) -> None:
    """Refuse an arc from one sentence to another."""
    for first, last in sentences:
        for token, head in enumerate(heads[first - 1 : last], first):
            if head and not first <= head <= last:
                raise HeadError(token, f"Token {token} has head {head}, which lies in another sentence.")


def check_tree(heads: Heads) -> None:
    """Refuse heads that are out of range or form a cycle, in linear time. Arcs may cross."""
    check_range(heads)
    reached_from: dict[int, int] = {}
    for start in range(1, len(heads) + 1):
        token = start
        while token and token not in reached_from:
            reached_from[token], token = start, heads[token - 1] or ROOT
        if reached_from.get(token) == start:
            cause = f"The heads form a cycle through token {token}. Every token must lead to the root, 0."
            raise HeadError(token, cause)


def ancestors(heads: Heads, token: int) -> Iterator[int]:
    """The token's head, that head's head, and so on, without the root."""
    for _ in heads:  # Bounded, so that a cycle ends too.
        head = heads[token - 1]
        if not head:
            return
        yield (token := head)


def children(heads: Heads, token: int) -> list[int]:
    return [child for child, head in enumerate(heads, 1) if head == token]


def joining_arcs(heads: Heads, one: Collection[int], other: Collection[int]) -> list[int]:
    """The arcs, each named by its child, that link a token of one group to a token of the other."""
    return sorted({t for t in one if heads[t - 1] in other} | {t for t in other if heads[t - 1] in one})


def joined_posteriors(sentences: Sequence[Sequence[Sequence[float]]]) -> tuple[tuple[float, ...], ...]:
    """A text's head posteriors, from each sentence's own. The zeros across sentences are one object, to save memory."""
    before, after, rows = 0, sum(map(len, sentences)), list[tuple[float, ...]]()
    for own in sentences:
        after -= len(own)
        left, right = (0.0,) * before, (0.0,) * after
        rows += [(row[ROOT], *left, *row[1:], *right) for row in own]
        before += len(own)
    return tuple(rows)
