"""The words of a sentence of `vlparse.json`: its tokens and tree, what its offsets count, and each span's head."""

import re
from collections.abc import Sequence

from vlparse_core.errors import VlparseError
from vlparse_core.formats.vlparse_schema import SentenceRow
from vlparse_core.structure import JointParse, NodeType
from vlparse_core.structure.sentence import NOUN_TAGS, PREPOSITION_TAGS, check_caption
from vlparse_core.structure.tree import check_tree

Stretch = tuple[int, int, str]  # A span's or an attribute's start, end and text.
Tokens = tuple[int, ...]

_TOKENISATIONS = (re.compile(r"\S+"), re.compile(r"\w+(?:-\w+)*|['’]s\b|\S"))
# What to add to `start` and `end` for a range of tokens from 1: counted from 0 or from 1, without the end or with it.
_TOKEN_OFFSETS = ((1, 1), (1, 2), (0, 0), (0, 1))


def read_tree(sentence: SentenceRow) -> JointParse:
    tokens = tuple(word[0] for word in _words(sentence))
    check_caption(tokens)
    shift = -1 in sentence.dephead  # A root of -1 shows that the heads count from 0.
    heads = tuple(None if head is None else head + shift for head in sentence.dephead)
    tree = JointParse(tokens=tokens, tags=tuple(sentence.pos) if any(sentence.pos) else None, heads=heads)
    check_tree(heads)
    return tree


def tokens_of_stretches(sentence: SentenceRow, stretches: Sequence[Stretch]) -> dict[Stretch, Tokens]:
    """The tokens of each stretch, by the one way of counting under which all of them spell their own text."""
    words = _words(sentence)

    def by_characters(start: int, end: int) -> Tokens:
        return tuple(token for token, word in enumerate(words, 1) if start <= word.start() and word.end() <= end)

    def by_tokens(start: int, end: int) -> Tokens:
        return tuple(range(start, end)) if 0 < start < end <= len(words) + 1 else ()

    def misfits(reading: Sequence[Tokens]) -> list[Stretch]:
        return [
            stretch
            for stretch, tokens in zip(stretches, reading, strict=True)
            if not tokens or _letters(stretch[2]) != _letters("".join(words[token - 1][0] for token in tokens))
        ]

    natural = tuple(by_characters(start, end) for start, end, _ in stretches)
    others = {
        tuple(by_characters(start, end + 1) for start, end, _ in stretches),
        *(tuple(by_tokens(start + a, end + b) for start, end, _ in stretches) for a, b in _TOKEN_OFFSETS),
    }
    fitting = [reading for reading in others if not misfits(reading)] if misfits(natural) else [natural]
    if len(fitting) != 1:
        start, end, text = misfits(natural)[0]
        cause = "could count tokens in several ways" if fitting else "do not fit the sentence's words"
        raise VlparseError(
            f"The offsets {cause}, as {start} to {end} for {text!r}. Count characters from 0, and leave out the end."
        )
    return dict(zip(stretches, fitting[0], strict=True))


def head_of(tree: JointParse, kind: NodeType, tokens: Tokens) -> int:
    """A span's head token: a relationship's last preposition, or else the last that hangs from outside, nouns first."""
    prepositions = [token for token in tokens if tree.tag(token) in PREPOSITION_TAGS]
    if kind == NodeType.RELATIONSHIP and prepositions:
        return prepositions[-1]
    return max(tokens, key=lambda token: (tree.heads[token - 1] not in tokens, tree.tag(token) in NOUN_TAGS, token))


def _words(sentence: SentenceRow) -> list[re.Match[str]]:
    """The words of the text, split at spaces or, if that gives too few, at punctuation as well."""
    for pattern in _TOKENISATIONS:
        words = list(pattern.finditer(sentence.text))
        if len(words) == len(sentence.pos) == len(sentence.dephead):
            return words
    raise VlparseError(
        f"`text` has {len(sentence.text.split())} tokens, `pos` {len(sentence.pos)} and `dephead` "
        f"{len(sentence.dephead)}. Put a space between tokens, and give a tag and a head for each."
    )


def _letters(text: str) -> str:
    return "".join(text.split()).casefold()
