"""Finding items by conditions on their fields, such as `gold_length>=8`, by their spelling, and by arc patterns."""

import json
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate
from functools import partial
from glob import escape

import numpy as np

from vlparse_core.analysis.run_tables import (
    ANSWERS,
    ARC_VERDICTS,
    CAUSES,
    DIRECTIONS,
    FIELDS,
    LISTED_FIELDS,
    NUMBERS,
    RIGHT,
    ROOT_TAG,
    WRONG,
    Unit,
)
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.alignments import TYPES
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.overlaps import MATCHES
from vlparse_core.evaluation.prepositions import HOSTS
from vlparse_core.evaluation.ragged import Indices, Mask, mask_of
from vlparse_core.formats.text import folded
from vlparse_core.structure import ROOT

_CLOSED: dict[str, tuple[str, ...]] = {
    "arc": ARC_VERDICTS,
    "alignment": (RIGHT, WRONG),
    "cause": CAUSES,
    "type": TYPES,
    "match": MATCHES,
    "gold_attachment": HOSTS,
    **dict.fromkeys(("gold_after_object", "negated", "gold_negated", "reattached"), ANSWERS),
    **dict.fromkeys(("direction", "gold_direction"), DIRECTIONS),
}
ALL_FIELDS = tuple(dict.fromkeys([*FIELDS, *(name for own in LISTED_FIELDS.values() for name in own)]))
_TESTS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "=": operator.eq, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(r'(\w+)\s*(<=|>=|!=|==?|<|>)\s*("(?:[^"\\]|\\["\\])*"|[^\s,"]+)[\s,]*(?:and\s+)?', re.I)


def where(**values: object) -> str:
    """The text of the conditions that each field has the given value."""
    written = {name: str(value) for name, value in values.items()}
    return " ".join(
        f"{name}={text if re.fullmatch(r'[A-Za-z0-9$?]+', text) else json.dumps(text, ensure_ascii=False)}"
        for name, text in written.items()
    )


def meets_conditions(items: Table, conditions: str, unit: Unit = Unit.WORDS) -> Mask:
    """Whether each item meets all the conditions. Letter case does not matter, and a missing value meets none."""
    meets = np.ones(len(items), bool)
    for name, sign, value in checked_conditions(conditions, unit):
        if name in NUMBERS:
            meets &= _TESTS[sign](items[name], _number(name, value)) & items.known(name)
        else:
            meets &= items.passing(name, partial(_passes, sign, folded(value)))
    return meets


def checked_conditions(conditions: str, unit: Unit) -> list[tuple[str, str, str]]:
    """Each condition's field, sign and value. One that makes no sense for this unit is refused."""
    for name, sign, value in (parsed := list(_parsed(conditions))):
        if name not in (fields := LISTED_FIELDS.get(unit, FIELDS)):
            others = " or ".join(f"unit={other}" for other, own in LISTED_FIELDS.items() if name in own)
            mend = f"Add {others}." if others else f"Choose from {', '.join(fields)}."
            raise VlparseError(f"The {unit} have no field {name!r}. {mend}")
        if name in NUMBERS:
            _number(name, value)
        elif sign not in ("=", "!="):
            raise VlparseError(f"{name} is no number, so it takes = or != alone.")
        elif name in _CLOSED and folded(value) not in _CLOSED[name]:
            raise VlparseError(f"There is no {name} {value!r}. Choose from {', '.join(_CLOSED[name])}.")
    return parsed


def fields_in(conditions: str) -> set[str]:
    """The fields that these conditions name."""
    return {name for name, _, _ in _parsed(conditions)}


def _passes(sign: str, wanted: str, text: str) -> bool:
    return _TESTS[sign](folded(text), wanted)


def _parsed(conditions: str) -> Iterator[tuple[str, str, str]]:
    rest = conditions.strip()
    while rest:
        if not (found := _CONDITION.match(rest)):
            raise VlparseError(f'{rest!r} is not a condition. Write such as: gold_length>=8 cause="wrong box"')
        name, value = found[1].lower().replace("reference_", "gold_"), found[3]
        if name not in ALL_FIELDS:
            raise VlparseError(f"There is no field {found[1]!r}. Choose from {', '.join(ALL_FIELDS)}.")
        yield name, found[2].replace("==", "="), json.loads(value, strict=False) if value[0] == '"' else value
        rest = rest[found.end() :]


def _number(name: str, value: str) -> float:
    try:
        number = float(value)
    except ValueError as error:
        raise VlparseError(f"{name} is a number, and {value!r} is not.") from error
    return int(number) if number.is_integer() and abs(number) < 2**31 else number  # A narrow column stays narrow.


_Paths = list[Indices]  # For each place in a path, the node that each path has there.
_MOST_TERMS = 6
_EXAMPLE = "Write such as VBG > IN > NN, where > leads from a head to its child."


def has_spelling(items: Table, name: str, spellings: Iterable[str]) -> Mask:
    """Whether each item's text in a column is one of these, in any letter case. `*` stands for any letters."""
    globs = ("*".join(map(escape, folded(spelling).split("*"))) for spelling in spellings)
    match = re.compile("|".join(map(translate, globs))).match
    return items.passing(name, lambda text: match(folded(text)))


def in_phrases(words: Table, text: str) -> Mask:
    """Whether each word is part of one of the phrases, which commas set apart."""
    phrases, sentences = list(filter(None, map(str.split, text.split(",")))), words["sentence"]
    alone = [phrase[0] for phrase in phrases if len(phrase) == 1]
    found = has_spelling(words, "word", alone) if alone else np.zeros(len(words), bool)
    for phrase in (phrase for phrase in phrases if 1 < len(phrase) <= len(words)):
        last = len(words) - len(phrase) + 1
        starts = sentences[:last] == sentences[-last:]
        for offset, spelling in enumerate(phrase):
            starts &= has_spelling(words, "word", [spelling])[offset : offset + last]
        for offset in range(len(phrase)):
            found[offset : offset + last] |= starts
    return found


def in_pattern(words: Table, pattern: str) -> Mask:
    """Whether each word is in a chain such as `VBG > IN > NN`: of the gold's arcs after `gold:` or `reference:`.

    `<` leads from a child to its head, and `|` sets choices apart. A term in capitals is a tag, and another a word.
    """
    terms, signs, is_gold = checked_pattern(pattern)
    tree = _Tree(words, "gold_" * is_gold)
    fits = [tree.fitting([choice.strip() for choice in term.split("|")]) for term in terms]
    # A word has one head and stands in a chain once, so a chain climbs to one top from either end.
    top, found = signs.count("<"), np.zeros(tree.size, bool)
    if "<" not in signs[top:]:
        arms = [tree.climb(arm) for arm in (fits[: top + 1], fits[top:][::-1]) if len(arm) > 1] or [tree.climb(fits)]
        if len(arms) == 2:
            arms = [tree.met(*arms), tree.met(*arms[::-1])]
        for nodes in (nodes for arm in arms for nodes in arm):
            found[nodes] = True
    return found[: len(words)]


def checked_pattern(pattern: str) -> tuple[list[str], list[str], bool]:
    """An arc pattern's terms, the signs between them, and whether it asks for the gold's arcs."""
    chain, is_gold = re.subn(r"(?i)^\s*(?:gold|reference):", "", pattern)
    parts = [part.strip() for part in re.split(r"([<>])", chain)]
    terms, signs = parts[::2], parts[1::2]
    if any(len(choice.split()) != 1 for term in terms for choice in term.split("|")):
        raise VlparseError(f"{pattern.strip()!r} is not an arc pattern. {_EXAMPLE}")
    if len(terms) > _MOST_TERMS:
        raise VlparseError(f"The pattern has {len(terms)} terms, and the limit is {_MOST_TERMS}.")
    return terms, signs, bool(is_gold)


class _Tree:
    """All of a run's trees as one graph. Its nodes are the words' rows, and then a root for each sentence."""

    def __init__(self, words: Table, prefix: str) -> None:
        self.words, self.heads, self.steps = words, words[f"{prefix}head"], words[f"{prefix}step"]
        self.size = len(words) + (int(words["sentence"][-1]) + 1 if len(words) else 0)

    def fitting(self, choices: Sequence[str]) -> Mask:
        """Whether each node fits a term of a pattern.

        A term that the run has only in the other column, such as `vbg` or `I`, is taken from there.
        """
        fits = np.zeros(self.size, bool)
        for choice in choices:
            first, second = ("tag", "word") if choice.isupper() else ("word", "tag")
            found, is_root = has_spelling(self.words, first, [choice]), choice.upper() == ROOT_TAG
            fits[: len(found)] |= found if is_root or found.any() else has_spelling(self.words, second, [choice])
            fits[len(found) :] |= is_root
        return fits

    def climb(self, fits: Sequence[Mask]) -> _Paths:
        """Every path from a child to its head, and so on, whose nodes fit in turn."""
        rows = len(self.words)
        paths = [np.flatnonzero(fits[0][:rows])]
        for place, wanted in enumerate(fits[1:], 2):
            parents = paths[-1] + self.steps.take(paths[-1])
            if place == len(fits) and wanted[rows:].any():  # Nothing is above a root.
                rooted = np.flatnonzero(self.heads.take(paths[-1]) == ROOT)
                parents[rooted] = rows + self.words["sentence"].take(paths[-1][rooted]).astype(int)
            goes_on = wanted.take(parents)
            for earlier in paths:  # Heads may form a cycle, and a word with no head steps to itself.
                goes_on &= earlier != parents
            kept = np.flatnonzero(goes_on)
            paths = [nodes.take(kept) for nodes in (*paths, parents)]
        return paths

    def met(self, paths: _Paths, others: _Paths) -> _Paths:
        """The paths that meet one of `others` at the top, by another child: JJ < NN > JJ needs two adjectives."""
        # Each top notes one of the others' children, and then whether it has a second.
        child = np.zeros(self.size, np.int32)
        child[others[-1]] = others[-2] + 1
        has_two = mask_of(others[-1][child.take(others[-1]) != others[-2] + 1], self.size)
        noted = child.take(paths[-1])
        kept = np.flatnonzero(has_two.take(paths[-1]) | ((noted != 0) & (noted != paths[-2] + 1)))
        return [nodes.take(kept) for nodes in paths]
