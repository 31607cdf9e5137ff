"""The words that a system wrote as `<unk>`, or as `N` for a number, put back from the caption that has the others."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vlparse_core.interchange.entries import Prediction, SpooledEntries
from vlparse_core.interchange.spelling import letters

_UNKNOWN = re.compile(r"(?i:<unk>|\[unk\]|_unk_?|<num>)|UNK")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WITH_NUMBER = re.compile(r"[^A-Z]*(?:N[^A-Z]*)+")  # As in "N" or "Nth", in a text that is in lower case.
_MOST_TRIED = 200  # Captions, for one prediction.


def restore_words(captions: Iterable[Sequence[str]], entries: SpooledEntries, numbers: Iterable[int]) -> bool:
    """Put the words back into the entries at `numbers`, and return whether any changed.

    Each of the `captions`, which are given as their tokens, serves one entry, in order.
    """
    masked = [
        (number, entry)
        for number in numbers
        if isinstance(entry := entries[number], Prediction) and any(map(_is_masked, entry.parse.tokens))
    ]
    if not masked:
        return False
    rows: dict[tuple[int, int, str], dict[int, Sequence[str]]] = defaultdict(dict)  # By length, place and word.
    for row, tokens in enumerate(captions):
        for form in (tokens, [token for token in tokens if letters(token)]):
            for key in _keys(form):
                rows[key].setdefault(row, form)
    taken: set[int] = set()
    for number, entry in masked:
        own = entry.parse.tokens
        options = min((rows.get(key, {}) for key in _keys(own)), key=len)
        tried = (option for option in options.items() if option[0] not in taken)
        for _, (row, form) in zip(range(_MOST_TRIED), tried, strict=False):
            if all(map(_stands_for, own, form)):
                entries[number] = replace(entry, parse=replace(entry.parse, tokens=tuple(form)))
                taken.add(row)
                break
    return bool(taken)


def _is_masked(token: str) -> bool:
    return bool(_UNKNOWN.fullmatch(token) or _WITH_NUMBER.fullmatch(token))


def _keys(tokens: Sequence[str]) -> list[tuple[int, int, str]]:
    known = ((len(tokens), place, letters(token)) for place, token in enumerate(tokens) if not _is_masked(token))
    return [(len(tokens), -1, ""), *known]


def _stands_for(token: str, word: str) -> bool:
    return letters(token) == letters(word) or bool(_UNKNOWN.fullmatch(token)) or token == _NUMBER.sub("N", word.lower())
