"""The ways to say each position, with the tags and arcs that go with the words."""

from typing import NamedTuple

from vlparse_core.datasets.shapes.facts import Position


class Verb(NamedTuple):
    """The forms of a verb, in the active or the passive."""

    lemma: str
    present: str
    participle: str  # The present one in the active, and the past one in the passive.
    is_passive: bool = False


class PrepositionWord(NamedTuple):
    """One word of a preposition such as "in front of".

    `head` is a place among the preposition's words, from 0, or None for the word that they all hang from.
    """

    text: str
    tag: str
    relation: str
    head: int | None = None


Preposition = tuple[PrepositionWord, ...]  # Its object hangs from its last word, and its first IN heads its node.


class Predicate(NamedTuple):
    """One way to say a position. With no verb, the copula stands in. With no preposition, the verb is transitive."""

    verb: Verb | None
    preposition: Preposition = ()


_PLACING_VERBS = (
    None,
    None,
    Verb("sit", "sits", "sitting"),
    Verb("lie", "lies", "lying"),
    Verb("place", "places", "placed", is_passive=True),
)
_IN_FRONT_OF = (
    PrepositionWord("in", "IN", "prep"),
    PrepositionWord("front", "NN", "pobj", 0),
    PrepositionWord("of", "IN", "prep", 1),
)
_NEXT_TO = (PrepositionWord("next", "RB", "advmod"), PrepositionWord("to", "IN", "prep", 0))


def _to_the(side: str) -> Preposition:
    to, of = PrepositionWord("to", "IN", "prep"), PrepositionWord("of", "IN", "prep", 2)
    return (to, PrepositionWord("the", "DT", "det", 2), PrepositionWord(side, "NN", "pobj", 0), of)


def _placed(*prepositions: str | Preposition) -> list[Predicate]:
    spelt = [(PrepositionWord(words, "IN", "prep"),) if isinstance(words, str) else words for words in prepositions]
    return [Predicate(verb, words) for words in spelt for verb in _PLACING_VERBS]


def _passive(verb: Verb, participle: str) -> Predicate:
    return Predicate(verb._replace(participle=participle, is_passive=True), (PrepositionWord("by", "IN", "agent"),))


_OVERLAP, _SURROUND = Verb("overlap", "overlaps", "overlapping"), Verb("surround", "surrounds", "surrounding")

# A predicate that stands several times is drawn more often.
PREDICATES = {
    Position.ABOVE: _placed("above"),
    Position.BELOW: _placed("below", "under"),
    Position.LEFT: _placed(_to_the("left")),
    Position.RIGHT: _placed(_to_the("right")),
    Position.BESIDE: _placed("beside", _NEXT_TO),
    Position.IN_FRONT: [*_placed(_IN_FRONT_OF), *[Predicate(_OVERLAP)] * 3],
    Position.BEHIND: [*_placed("behind"), *[_passive(_OVERLAP, "overlapped")] * 3],
    Position.INSIDE: [*_placed("inside"), *[_passive(_SURROUND, "surrounded")] * 3],
    Position.AROUND: [Predicate(_SURROUND), Predicate(Verb("contain", "contains", "containing"))],
}
