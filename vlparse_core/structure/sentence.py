"""Tokens and their Penn tags."""

import unicodedata
from collections.abc import Sequence, Sized
from enum import StrEnum
from functools import lru_cache
from typing import TypeVar

from vlparse_core.errors import VlparseError

ENGLISH = "en"
MAX_TOKENS = 250  # In a sentence, since the chart is cubic in the length.
MAX_CAPTION_TOKENS = 1000

Span = tuple[int, int]  # A sentence's first and last token.
_Item = TypeVar("_Item")

PUNCTUATION_TAGS = frozenset({".", ",", ":", "``", "''", "-LRB-", "-RRB-", "(", ")", "HYPH", "NFP", "PUNCT"})
NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS"})
VERB_TAGS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"})
ADJECTIVE_TAGS = frozenset({"JJ", "JJR", "JJS"})
ADVERB_TAGS = frozenset({"RB", "RBR", "RBS"})
PREPOSITION_TAGS = frozenset({"IN", "TO"})
PENN_TAGS = (
    (PUNCTUATION_TAGS | NOUN_TAGS | VERB_TAGS | ADJECTIVE_TAGS | ADVERB_TAGS | PREPOSITION_TAGS)
    | {"CC", "CD", "DT", "EX", "FW", "LS", "MD", "PDT", "POS", "PRP", "PRP$", "RP", "SYM", "UH"}
    | {"WDT", "WP", "WP$", "WRB", "$", "#", "ADD", "AFX", "GW", "XX"}
)


class TaggerName(StrEnum):
    """The shipped taggers. A checkpoint keeps to the one that it was trained with, so that its trees stay the same."""

    GENERAL = "general"
    CAPTIONS = "captions"


@lru_cache(maxsize=20_000)
def looks_like_punctuation(token: str) -> bool:
    """Whether a token is all punctuation marks, other than those that are read aloud."""
    return token not in {"&", "%", "#", "@", "/"} and all(
        unicodedata.category(character).startswith("P") or character == "`" for character in token
    )


def check_caption(tokens: Sequence[str], sentences: Sequence[Span] | None = None) -> None:
    """Refuse a caption that cannot be parsed. Without `sentences`, it is one."""
    if not any(token.strip() for token in tokens):
        raise VlparseError("The caption is empty. Give at least one word.")
    if not all(token.strip() for token in tokens):
        raise VlparseError("One of the tokens is blank. Remove it.")
    if len(tokens) > MAX_CAPTION_TOKENS:
        raise VlparseError(
            f"The caption has {len(tokens):,} tokens and the limit is {MAX_CAPTION_TOKENS:,}, "
            f"with {MAX_TOKENS} in a sentence. Split it."
        )
    if sentences is not None:
        check_sentences(sentences, len(tokens))
    for number, (first, last) in enumerate(spans := sentences or [(1, len(tokens))], 1):
        if (length := last - first + 1) > MAX_TOKENS:
            which = f"Sentence {number}" if len(spans) > 1 else "The caption"
            raise VlparseError(f"{which} has {length:,} tokens and the limit is {MAX_TOKENS} in a sentence. Split it.")


def by_sentence(items: Sequence[_Item], sentences: Sequence[Span] | None) -> list[Sequence[_Item]]:
    """A caption's tokens, or anything that it has one of for each token, cut into its sentences."""
    return [items[first - 1 : last] for first, last in sentences] if sentences else [items]


def check_one_a_token(tokens: Sized, **columns: Sized | None) -> None:
    """Refuse a list, such as the tags, that does not have one entry for each token."""
    for name, column in columns.items():
        if column is not None and len(column) != len(tokens):
            raise VlparseError(f"There are {len(tokens)} tokens but {len(column)} {name}. Give one for each token.")


def check_sentences(sentences: Sequence[Span], length: int) -> None:
    """Refuse sentences that do not hold each of `length` tokens once, in order."""
    starts = [1, *(last + 1 for _, last in sentences)]
    if starts != [*(first for first, _ in sentences), length + 1] or any(first > last for first, last in sentences):
        raise VlparseError(f"The sentences must be [first, last] pairs that cover tokens 1 to {length} in order.")
