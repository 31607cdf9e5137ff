"""Finding words by their spelling, their tags and the arcs between them."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from glob import escape

import pandas as pd

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.slices.items import ROOT_TAG
from vlparse_core.structure import ROOT

_MOST_TERMS = 6
_EXAMPLE = "Write such as VBG > IN > NN, where > leads from a head to its child."


def spelt(column: pd.Series, spellings: Iterable[str]) -> pd.Series:
    """Whether each is one of these, in any letter case. `*` stands for any letters."""
    globs = ["*".join(map(escape, spelling.casefold().split("*"))) for spelling in spellings]
    return column.isin([one for one in column.cat.categories if any(fnmatchcase(one.casefold(), g) for g in globs)])


def in_phrases(words: pd.DataFrame, text: str) -> pd.Series:
    """Whether each word is part of one of the phrases, which commas set apart."""
    found = pd.Series(False, words.index)
    for phrase in filter(None, map(str.split, text.split(","))):
        starts = words.sentence == words.sentence.shift(1 - len(phrase))
        for offset, spelling in enumerate(phrase):
            starts &= spelt(words.word, [spelling]).shift(-offset, fill_value=False)
        for offset in range(len(phrase)):
            found |= starts.shift(offset, fill_value=False)
    return found


def in_pattern(words: pd.DataFrame, pattern: str) -> pd.Series:
    """Whether each word is part of a chain such as `VBG > IN > NN`. After `gold:`, the arcs are the gold's.

    `<` leads from a child to its head, and `|` sets choices apart. A term in capitals is a tag, and another a word.
    """
    is_gold, chain = (True, pattern.strip()[5:]) if pattern.strip().lower().startswith("gold:") else (False, pattern)
    parts = [part.strip() for part in re.split(r"([<>])", chain)]
    terms, signs = parts[::2], parts[1::2]
    if any(len(choice.split()) != 1 for term in terms for choice in term.split("|")):
        raise VlparseError(f"{pattern.strip()!r} is not an arc pattern. {_EXAMPLE}")
    if len(terms) > _MOST_TERMS:
        raise VlparseError(f"The pattern has {len(terms)} terms, and the limit is {_MOST_TERMS}.")

    nodes = words[["sentence", "token"]].assign(head=words.gold_head if is_gold else words["head"], row=words.index)
    roots = pd.DataFrame({"sentence": words.sentence.unique(), "token": ROOT, "head": -1.0, "row": -1})

    def fitting(place: int) -> pd.DataFrame:
        choices = [choice.strip() for choice in terms[place].split("|")]
        own = [nodes[_fits(words, choices)], *([roots] if ROOT_TAG in map(str.upper, choices) else [])]
        names = {name: f"{name}{place}" for name in ("token", "head", "row")}
        return pd.concat(own).astype({"token": float}).rename(columns=names)

    chains = fitting(0)
    for place, sign in enumerate(signs, 1):
        left, right = ("token", "head") if sign == ">" else ("head", "token")
        chains = chains.merge(
            fitting(place), left_on=["sentence", f"{left}{place - 1}"], right_on=["sentence", f"{right}{place}"]
        )
        for earlier in range(place):  # In JJ < NN > JJ, the two adjectives are two words.
            chains = chains[chains[f"token{earlier}"] != chains[f"token{place}"]]
    return pd.Series(words.index.isin(chains.filter(like="row").to_numpy().ravel()), words.index)


def _fits(words: pd.DataFrame, choices: list[str]) -> pd.Series:
    """A term that the run has only in the other column, such as `vbg` or `I`, is taken from there."""
    fits = pd.Series(False, words.index)
    for choice in choices:
        first, second = (words.tag, words.word) if choice.isupper() else (words.word, words.tag)
        found = spelt(first, [choice])
        fits |= found if found.any() or choice.upper() == ROOT_TAG else spelt(second, [choice])
    return fits
