"""Induced word classes, which stand in for a tagger in any language, and the role of each in a scene graph."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from jaxtyping import Float

from vlparse_core.structure import NodeType
from vlparse_core.structure.sentence import looks_like_punctuation
from vlparse_core.syntax.node_types import Mention, TypedCaption
from vlparse_core.syntax.tokeniser import word_of

PUNCTUATION = "PUNCT"
ENDINGS = (1, 2, 3)  # An unknown word is known by so many of its last characters.
_BACK_OFF = 3.0  # The weight of a shorter ending, as a number of words.
_UNSEEN_PAIR = 0.1


class Role(StrEnum):
    """What a class's words are in a scene graph. A class's tag is its role's value and its number, as in OBJ3.

    A relationship word is a predicate if it has content of its own, as a verb has, and otherwise a link. The last
    two roles have no node: a function word goes with an object, as an article does, and a particle with a predicate.
    """

    OBJECT = "OBJ"
    ATTRIBUTE = "ATT"
    PREDICATE = "PRED"
    LINK = "LINK"
    FUNCTION = "FUN"
    PARTICLE = "PART"


_TYPES = {Role.OBJECT: NodeType.OBJECT, Role.ATTRIBUTE: NodeType.ATTRIBUTE}
_TYPES |= dict.fromkeys((Role.PREDICATE, Role.LINK), NodeType.RELATIONSHIP)
_TAG = re.compile(rf"({'|'.join(Role)})\d+")


def role_of(tag: str) -> Role | None:
    """The role that an induced tag names, or None for any other tag."""
    return Role(found[1]) if (found := _TAG.fullmatch(tag)) else None


def words_of(tokens: Iterable[str]) -> list[str]:
    """A caption's words as the classes know them, without its punctuation."""
    return [word_of(token) for token in tokens if not looks_like_punctuation(token)]


def untyped(tokens: Sequence[str]) -> TypedCaption:
    """The caption before it has classes, with only its punctuation marked."""
    tags = tuple(PUNCTUATION if looks_like_punctuation(token) else "" for token in tokens)
    return TypedCaption(tuple(tokens), tags, {}, frozenset(), ())


@dataclass(frozen=True)
class WordClasses:
    """Each class's words, commonest first, and its role.

    `pairs` counts how often one class follows another. Its last row and column stand for the edges of a caption.
    """

    members: tuple[tuple[str, ...], ...]
    pairs: tuple[tuple[int, ...], ...]
    roles: tuple[Role, ...]

    @classmethod
    def from_manifest(cls, stored: Mapping[str, Any]) -> "WordClasses":
        """The classes that a checkpoint holds. Damaged ones raise a `KeyError` or a `TypeError`."""
        members, pairs = (tuple(map(tuple, stored[key])) for key in ("members", "pairs"))
        roles = tuple({role.value: role for role in Role}[name] for name in stored["roles"])
        if {len(members), len(pairs) - 1, *(len(row) - 1 for row in pairs)} != {len(roles)}:
            raise TypeError("The classes' words, pairs and roles do not go together.")
        return cls(members, pairs, roles)

    @cached_property
    def tags(self) -> tuple[str, ...]:
        return tuple(f"{role}{number}" for number, role in enumerate(self.roles, 1))

    def classify(self, words: Sequence[str]) -> list[int]:
        """Each word's class. Unknown words take those that best fit their endings and their neighbours, by Viterbi."""
        known = [self._numbers.get(word) for word in words]
        if None not in known:
            return known  # type: ignore[return-value]
        follows, edge = self._log_follows, len(self.members)
        best, pointers = follows[edge, :edge], []
        for word, number in zip(words, known, strict=True):
            own = self._log_fit(word) if number is None else np.where(np.arange(edge) == number, 0, -np.inf)
            onwards = (best + own)[:, None] + follows[:edge]
            pointers.append(onwards.argmax(0))
            best = onwards.max(0)[:edge]
        path = [edge]
        for pointer in reversed(pointers):
            path.append(int(pointer[path[-1]]))
        return path[:0:-1]

    def typed(self, tokens: Sequence[str]) -> TypedCaption:
        """The caption with its classes as tags. An object's phrase takes in the attributes on both its sides."""
        numbers = iter(self.classify(words_of(tokens)))
        classes = tuple(None if looks_like_punctuation(token) else next(numbers) for token in tokens)
        roles = {token: self.roles[one] for token, one in enumerate(classes, 1) if one is not None}
        types = {token: _TYPES[role] for token, role in roles.items() if role in _TYPES}
        tags = tuple(PUNCTUATION if one is None else self.tags[one] for one in classes)
        mentions = tuple(_mentions(tokens, types))
        return TypedCaption(tuple(tokens), tags, types, frozenset(), mentions, tuple(one or 0 for one in classes))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, words in enumerate(self.members) for word in words}

    @cached_property
    def _log_follows(self) -> Float[np.ndarray, "before after"]:
        counts = np.array(self.pairs) + _UNSEEN_PAIR
        return np.log(counts / counts.sum(1, keepdims=True))

    @cached_property
    def _words_by_ending(self) -> dict[str, Float[np.ndarray, "classes"]]:
        counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(self.members)))
        for word, number in self._numbers.items():
            for ending in {"", *(word[-length:] for length in ENDINGS)}:
                counts[ending][number] += 1
        return dict(counts)

    @cached_property
    def _tokens_by_class(self) -> Float[np.ndarray, "classes"]:
        return np.sum(self.pairs[:-1], 1) + 1

    def _log_fit(self, word: str) -> Float[np.ndarray, "classes"]:
        """The log probability of a new word in each class, up to a constant. A class of many words takes new ones."""
        share = np.full(len(self.members), 1 / len(self.members))
        for ending in dict.fromkeys(["", *(word[-length:] for length in ENDINGS)]):
            if (counts := self._words_by_ending.get(ending)) is not None:
                share = (counts + _BACK_OFF * share) / (counts.sum() + _BACK_OFF)
        return np.log(share / self._tokens_by_class)


def _mentions(tokens: Sequence[str], types: Mapping[int, NodeType]) -> Iterable[Mention]:
    for kind, run in groupby(range(1, len(tokens) + 1), types.get):
        if kind == NodeType.OBJECT:
            nouns = list(run)
            first, last = nouns[0], nouns[-1]
            while types.get(first - 1) == NodeType.ATTRIBUTE:
                first -= 1
            while types.get(last + 1) == NodeType.ATTRIBUTE:
                last += 1
            phrase = word_of(" ".join(tokens[first - 1 : last]))
            yield Mention(range(nouns[0], nouns[-1] + 1), range(first, last + 1), phrase)
