"""The part of the tree prior that looks past an arc's two words. A DMV cannot, which is why it misses long arcs.

Each rule names arcs of an English caption, as a head's and a child's index, from 0.
"""

from collections.abc import Collection, Iterator

from vlparse_core.models.symbols import COMPOUND, FINITE_VERBS, NOUNS, VERBS, symbol
from vlparse_core.structure import NodeType
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, PREPOSITION_TAGS, VERB_TAGS
from vlparse_core.syntax.node_types import TypedCaption

_Arcs = Iterator[tuple[int | None, int | None]]  # An arc that lacks an end is dropped.
_WHILE, _THAT, _NEXT, _POSSESSOR = "while", "that", "next", "possessor"
_MODIFIERS = ADJECTIVE_TAGS | ADVERB_TAGS | {"DT", "PDT", "PRP$", "CD", "POS", "HYPH", COMPOUND, _POSSESSOR}
_SUBORDINATORS = {"while", "whilst", "as", "when", "because"}


def _use(caption: TypedCaption, index: int) -> str:
    """The token's symbol, with four more uses set apart."""
    own, later = symbol(caption, index), caption.tags[index + 1 :]
    if not VERB_TAGS.isdisjoint(later) and caption.tokens[index].lower() in _SUBORDINATORS:
        return _WHILE
    if not VERB_TAGS.isdisjoint(later) and own in ("WDT", "WP"):
        return _THAT
    if own in ADJECTIVE_TAGS | ADVERB_TAGS and caption.types[index] == NodeType.RELATIONSHIP:
        return _NEXT
    return _POSSESSOR if own in NOUNS and later[:1] == ("POS",) else own


class _Caption:
    def __init__(self, caption: TypedCaption) -> None:
        self._uses = [_use(caption, index) for index in range(len(caption.tokens))]
        self.subjects = [noun for noun in self.each(NOUNS) if self._before_phrase(noun) in ("", _WHILE)]

    def at(self, index: int) -> str:
        return self._uses[index] if 0 <= index < len(self._uses) else ""

    def each(self, uses: Collection[str]) -> list[int]:
        return [index for index, use in enumerate(self._uses) if use in uses]

    def before(self, index: int, uses: Collection[str]) -> int | None:
        return next((other for other in reversed(range(index)) if self._uses[other] in uses), None)

    def after(self, index: int, uses: Collection[str]) -> int | None:
        return next((other for other in range(index + 1, len(self._uses)) if self._uses[other] in uses), None)

    def subject(self, verb: int) -> int | None:
        """The first noun of the verb's clause."""
        return max((noun for noun in self.subjects if noun < verb), default=None)

    def _before_phrase(self, noun: int) -> str:
        index = noun - 1
        while self.at(index) in _MODIFIERS or (self.at(index) in ("CC", ",") and self.at(index - 1) in ADJECTIVE_TAGS):
            index -= 1
        return self.at(index)


def _prepositions(caption: _Caption) -> _Arcs:
    """A preposition other than "of" takes the next noun, and hangs from the last verb, through any "next"."""
    for word in caption.each(PREPOSITION_TAGS):
        if (noun := caption.after(word, NOUNS)) is not None and caption.before(noun, PREPOSITION_TAGS) == word:
            yield word, noun
        if caption.at(word - 1) == _NEXT:
            yield from ((caption.before(word, VERBS), word - 1), (word - 1, word))
        else:
            yield caption.before(word, VERBS), word


def _participles(caption: _Caption) -> _Arcs:
    """In "a man in a hat riding a horse", the man rides. After a finite verb, the participle hangs from that."""
    for word in caption.each({"VBG"}):
        if caption.at(word - 1) not in ("CC", "IN", _WHILE) and (subject := caption.subject(word)) is not None:
            yield max(subject, caption.before(word, FINITE_VERBS) or 0), word


def _conjuncts(caption: _Caption) -> _Arcs:
    """A conjunction and the conjunct after it hang from the last word of the conjunct's class."""
    for word in caption.each({"CC"}):
        joins_adjectives = {caption.at(word - 1), caption.at(word + 1)} <= ADJECTIVE_TAGS
        second = word + 1 if joins_adjectives else caption.after(word, NOUNS | VERBS)
        for kind in (ADJECTIVE_TAGS, NOUNS, VERBS):
            if second is not None and caption.at(second) in kind:
                yield from ((caption.before(word, kind), child) for child in (word, second))


def _clauses(caption: _Caption) -> _Arcs:
    """A word such as "while" or "that" hangs from the next verb, and that verb from the last verb or noun."""
    for word in caption.each({_WHILE, _THAT}):
        verb = caption.after(word, VERBS)
        yield from ((verb, word), (caption.before(word, VERBS if caption.at(word) == _WHILE else NOUNS), verb))


def _subjects(caption: _Caption) -> _Arcs:
    """The first noun of a clause hangs from its first finite verb outside a relative clause."""
    for noun in caption.subjects:
        for verb in caption.each(FINITE_VERBS):
            is_relative = (caption.before(verb, {_THAT}) or 0) > (caption.before(verb, VERBS) or 0)
            if caption.subject(verb) == noun and not is_relative:
                yield verb, noun
                break


# Each rule's share of `context_bonus`. A preposition's head is the least sure, and the photo may overrule it.
RULES = {_prepositions: 0.4, _participles: 1.0, _conjuncts: 1.0, _clauses: 1.0, _subjects: 1.0}


def favoured_arcs(caption: TypedCaption) -> tuple[tuple[int, int, float], ...]:
    """Each with its rule's share."""
    uses = _Caption(caption)
    arcs = ((head, child, share) for rule, share in RULES.items() for head, child in rule(uses))
    return tuple((head, child, share) for head, child, share in arcs if head is not None and child is not None)
