"""The part of the tree prior that looks past an arc's two words. A DMV cannot, which is why it misses long arcs.

Each rule names arcs of an English caption, as a head's and a child's token.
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


def _use(caption: TypedCaption, token: int) -> str:
    """The token's symbol, with four more uses set apart."""
    own, has_later_verb = symbol(caption, token), not VERB_TAGS.isdisjoint(caption.tags[token:])
    if has_later_verb and caption.text(token).lower() in _SUBORDINATORS:
        return _WHILE
    if has_later_verb and own in ("WDT", "WP"):
        return _THAT
    if own in ADJECTIVE_TAGS | ADVERB_TAGS and caption.types.get(token) == NodeType.RELATIONSHIP:
        return _NEXT
    return _POSSESSOR if own in NOUNS and caption.tag(token + 1) == "POS" else own


class _Caption:
    """A caption as the uses of its tokens, with the searches that the rules make in it."""

    def __init__(self, caption: TypedCaption) -> None:
        self._uses = {token: _use(caption, token) for token in range(1, len(caption.tokens) + 1)}
        self.subjects = [noun for noun in self.each(NOUNS) if self._before_phrase(noun) in ("", _WHILE)]

    def at(self, token: int) -> str:
        return self._uses.get(token, "")

    def each(self, uses: Collection[str]) -> list[int]:
        return [token for token, use in self._uses.items() if use in uses]

    def before(self, token: int, uses: Collection[str]) -> int | None:
        return next((other for other in range(token - 1, 0, -1) if self._uses[other] in uses), None)

    def after(self, token: int, uses: Collection[str]) -> int | None:
        return next((other for other in range(token + 1, len(self._uses) + 1) if self._uses[other] in uses), None)

    def subject(self, verb: int) -> int | None:
        """The first noun of the verb's clause."""
        return max((noun for noun in self.subjects if noun < verb), default=None)

    def _before_phrase(self, noun: int) -> str:
        token = noun - 1
        while self.at(token) in _MODIFIERS or (self.at(token) in ("CC", ",") and self.at(token - 1) in ADJECTIVE_TAGS):
            token -= 1
        return self.at(token)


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
            is_relative = (caption.before(verb, {_THAT}) or 1) > (caption.before(verb, VERBS) or 1)
            if caption.subject(verb) == noun and not is_relative:
                yield verb, noun
                break


# Each rule's share of `context_bonus`. A preposition's head is the least sure, and the photo may overrule it.
RULES = {_prepositions: 0.4, _participles: 1.0, _conjuncts: 1.0, _clauses: 1.0, _subjects: 1.0}


def favoured_arcs(caption: TypedCaption) -> tuple[tuple[int, int, float], ...]:
    """The arcs that the context rules favour, as (head, child, weight)."""
    uses = _Caption(caption)
    return tuple((head, child, share) for rule, share in RULES.items() for head, child in rule(uses) if head and child)
