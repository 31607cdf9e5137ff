"""Fitting a long phrase into a text tower that reads few word pieces, without losing its noun."""

from collections.abc import Callable

import regex

_ARTICLES = ("a", "an", "the")
_JOINERS = ("and", "or", "but", "&", "/", "-")
_PIECE = regex.compile(r"\p{L}+|\p{N}+|[^\s\p{L}\p{N}]+")


def readable_parts(phrase: str, pieces: Callable[[str], int], most: int) -> list[str]:
    """The phrase as texts of at `most` so many `pieces`, unless one word has more. Its vector is the mean of theirs.

    A phrase with an English article ends in its noun. If it is too long, it loses modifiers from the front until it
    takes half the room, since a tower full of modifiers heeds the noun too little. Any other phrase may have its noun
    anywhere, so it is read whole, in parts.
    """
    if pieces(phrase) <= most or len(words := phrase.split()) < 2:
        return [phrase]
    if words[0] in _ARTICLES:
        return [_shortened(words[0], words[1:-1], words[-1], lambda text: pieces(text) <= most // 2)]
    parts = words[:1]
    for word in words[1:]:
        parts[-1:] = [longer] if pieces(longer := f"{parts[-1]} {word}") <= most else [parts[-1], word]
    return parts


def fewest_pieces(phrase: str) -> int:
    """How many pieces a tokeniser makes of the phrase at the least, for a machine that lacks the tokeniser."""
    return len(_PIECE.findall(phrase.replace("'", "")))


def _shortened(article: str, words: list[str], noun: str, fits: Callable[[str], bool]) -> str:
    """The phrase without as many of its first modifiers as it takes. A "group of" goes only after them all."""
    kept = dict(enumerate(_modifiers(words)))
    for place in sorted(kept, key=lambda place: kept[place].endswith(" of")):
        del kept[place]
        if fits(" ".join([article, *kept.values(), noun])):
            break
    return " ".join([article, *kept.values(), noun])


def _modifiers(words: list[str]) -> list[str]:
    """The words in the runs that stay or go together, such as "black and white", "small ," and "group of"."""
    runs: list[list[str]] = []
    for word in words:
        if runs and (word in (*_JOINERS, ",", "of") or runs[-1][-1] in _JOINERS):
            runs[-1].append(word)
        else:
            runs.append([word])
    return list(map(" ".join, runs))
