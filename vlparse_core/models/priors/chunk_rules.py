"""Written rules that give each chunk of an English caption its possible heads, with odds.

The rules settle what grammar settles. Where only meaning can decide, as for most prepositions, they leave several heads
at close odds, and what the model has learned chooses among them.
"""

from collections.abc import Iterator, Sequence
from math import log
from operator import itemgetter
from typing import NamedTuple

from vlparse_core.models.priors import word_lists
from vlparse_core.models.priors.chunks import (
    ADJECTIVE,
    ADVERB,
    COMMA,
    CONJUNCTION,
    NOUN,
    PARTICLE,
    PREPOSITION,
    RELATIVE,
    STOP,
    SUBORDINATOR,
    VERB,
    Choice,
    chunks_of,
)
from vlparse_core.models.priors.clauses import Clauses
from vlparse_core.syntax.node_types import TypedCaption

_Heads = Iterator[tuple[int | None, float]]  # Chunks by their index, with odds. None is dropped.
_ROOT = -1
_NATS = 9  # At this `context_bonus` the prior has the rules' own odds, and a lower one brings them nearer to even.
_FADE = 0.25  # The odds of each further head, against the one before it.


class RuleArcs(NamedTuple):
    """The arcs that the rules allow, as (head, child, share), and the words whose head is a matter of meaning.

    Those are prepositions, participles, and the conjunctions of nouns with their conjuncts. Each maps to its link,
    which is itself or the conjunction, and to the link's partner: the noun after it, or 0.
    """

    favoured: list[Choice]
    links: dict[int, tuple[int, int]]


def rule_arcs(caption: TypedCaption) -> RuleArcs:
    """Each word's possible heads. An arc's share of `context_bonus` is 1 at odds of 1, and falls with their log."""
    chunks, choices = chunks_of(caption)
    clauses, links = _Attachments(chunks), {}
    for place, chunk in enumerate(chunks):
        for head, odds in clauses.heads(place):
            if head is not None and head != place and odds:
                choices.append((0 if head == _ROOT else chunks[head].head, chunk.head, odds))
        partner = chunks[place + 1].head if clauses.at(place + 1) == NOUN else 0
        if chunk.kind == PREPOSITION or (chunk.kind == VERB and not chunk.is_finite):
            links[chunk.head] = chunk.head, partner
        elif chunk.kind == CONJUNCTION and partner and place + 1 not in clauses.verb_of:
            links[chunk.head] = links[partner] = chunk.head, partner
    best = {(head, child): odds for head, child, odds in sorted(choices, key=itemgetter(2))}
    return RuleArcs([(*arc, 1 + log(odds) / _NATS) for arc, odds in best.items()], links)


class _Attachments(Clauses):
    """The rules, each of which gives the heads of one kind of chunk."""

    def heads(self, place: int) -> _Heads:
        """The possible heads of a chunk."""
        kind = self.kinds[place]
        if place in self.verb_of:
            yield self.verb_of[place], 1
            if kind == NOUN and self.at(place - 1) in (CONJUNCTION, COMMA):
                yield self.last(NOUN, place), 0.02
        elif place == self.main:
            yield _ROOT, 1
        elif self.main is None and place == self.first:
            yield from ((_ROOT, 1), (self.participle, self._odds_of_verb_as_root() ** 0.5))
        elif kind == NOUN:
            yield from self._noun(place)
        elif kind == VERB:
            yield from self._finite_verb(place) if place in self.finite else self._participle(place)
        elif kind == CONJUNCTION:
            yield from self._conjunction(place)
        elif kind in (SUBORDINATOR, RELATIVE):
            verb = self.verb_of.get(place + 1) or self.next(VERB, place)
            yield from ((verb, 1), (self.last(VERB, place), 0.02))
        elif kind not in (COMMA, STOP):
            yield from self._modifier(place)

    def _odds_of_verb_as_root(self) -> float:
        """The reference trees make the verb the root of "two dogs playing" more often than of "a dog playing"."""
        if self.participle is None:
            return 0
        if self.at(self.before(self.participle)) != NOUN:
            return 0.05
        return 0.13 if self.chunks[self.first or 0].letters.startswith("D") else 0.8

    def _noun(self, place: int) -> _Heads:
        before = self.before(place, ADVERB + PARTICLE)
        kind = self.at(before)
        if kind in (PREPOSITION, VERB):
            yield before, 1
            if self.chunks[before].word == "with" and self.at(place + 1) == VERB and place + 1 not in self.finite:
                yield place + 1, 0.6
        elif kind == CONJUNCTION:
            yield from self._first_conjunct(place)
        elif self._is_absolute(place):
            yield self.finite_before(place), 1
        elif kind == COMMA and CONJUNCTION in self.kinds[place:] and self.at(before - 1) == NOUN:
            yield from self._first_conjunct(place)
        elif kind == NOUN and self.at(before - 1) == VERB:  # "gives the dog a bone"
            yield from ((before - 1, 1), (before, 0.3))
        else:
            yield from ((self.verb_before(place), 0.5), (self.waiting_subject(place), 0.7))
            yield from _fading(self.nouns_before(place), 1 if kind == NOUN else 0.6)

    def _is_absolute(self, noun: int) -> bool:
        """Whether a noun after a comma opens a clause with no finite verb: "a lake lies below, its surface calm"."""
        is_opened = (
            self.kinds[noun - 1 : noun + 1] == COMMA + NOUN and self.chunks[noun].opener in word_lists.POSSESSIVES
        )
        has_predicate = self.kinds[noun + 1 :].lstrip(ADVERB).startswith((VERB, ADJECTIVE))
        return is_opened and has_predicate and self.finite_before(noun) is not None

    def _first_conjunct(self, place: int) -> _Heads:
        """The nouns that a noun may be coordinated with. Like goes with like, in article and in number."""
        own, nouns = self.chunks[place], self.nouns_before(place)
        subject = self.waiting_subject(place)
        for rank, noun in enumerate(nouns):
            other, odds = self.chunks[noun], 0.3 ** min(rank, 2)
            if other.word in word_lists.PLACES and self.at(noun + 1) == PREPOSITION:
                continue
            if own.letters[0] in "D#" and other.letters[0] not in "D#":
                odds *= 0.4
            if own.letters[0] in "D#" and noun == subject and self.main is not None:
                odds *= 4
            if self.at(place + 1) == PREPOSITION == self.at(noun + 1):  # "a boy in red and a girl in blue"
                odds *= 6 if self.chunks[place + 1].word == self.chunks[noun + 1].word else 1.5
            yield noun, odds
        if subject not in nouns:
            yield subject, 0.3 if own.letters[0] in "D#" and self.at(place + 1) in (VERB, PREPOSITION) else 0.03
        yield self.verb_before(place), 0.02

    def _conjunction(self, place: int) -> _Heads:
        """A conjunction hangs from the same word as the conjunct after it."""
        second = next((other for other in range(place + 1, len(self.kinds)) if self.at(other) != ADVERB), None)
        if second is None or not place:
            yield self.main if not place else place - 1, 1
        elif self.at(second) not in (CONJUNCTION, COMMA):
            yield from ((head, odds) for head, odds in self.heads(self.verb_of.get(second, second)) if head != _ROOT)

    def _finite_verb(self, place: int) -> _Heads:
        opener, earlier = self.opener(place), [one for one in reversed(self.finite) if one < place]
        kind = self.at(opener)
        if place in self.subject_of and self.is_relative(place):
            nouns = self.nouns_before(self.subject_of[place])
            yield from _fading(nouns, 1)
            yield self.waiting_subject(opener + 1), 0.4
        elif self.main is not None and place < self.main and kind == SUBORDINATOR and VERB not in self.kinds[:opener]:
            yield self.main, 1
        elif kind in (SUBORDINATOR, VERB):
            yield self.last(VERB, opener + 1), 1
            yield from ((self.finite_before(opener), 2), (self.first if self.main is None else None, 0.1))
        else:
            own = self.chunks[place]
            for rank, verb in enumerate(earlier):
                is_alike = self.chunks[verb].tag == own.tag or place in self.subject_of
                is_clause = place not in self.subject_of or self.is_independent(verb)
                yield verb, _FADE**rank * (1 if is_alike else 0.2) * (1 if is_clause else 0.1)
            yield self.last(VERB, place), 0.05
            yield _ROOT, 0.5 if kind in (COMMA, STOP) and place in self.subject_of else 0.01

    def _participle(self, place: int) -> _Heads:
        """The heads of a participle or an infinitive."""
        own, before = self.chunks[place], self.before(place, ADVERB + PARTICLE)
        kind, verb, finite = self.at(before), self.verb_before(place), self.finite_before(place)
        subject, nouns = self.waiting_subject(place), self.nouns_before(place)
        if place == self.participle:
            yield _ROOT, self._odds_of_verb_as_root() ** 0.5
        if before < 0:
            yield self.main if self.main is not None else self.first, 1
        elif kind == CONJUNCTION:
            verbs = [one for one in reversed(self.each(VERB)) if one < place]
            for rank, other in enumerate(verbs):
                yield other, _FADE**rank * (1 if self.chunks[other].tag == own.tag else 0.1)
            yield self.last(ADJECTIVE, place), 0.1
        elif kind == SUBORDINATOR:
            yield from ((self.last(VERB, place), 0.4), (self.finite_before(before), 1), (subject, 0.05))
        elif kind in (PREPOSITION, VERB) or (kind == ADJECTIVE and own.is_infinitive):
            yield from ((before, 1), (finite, 0.03))
        elif own.is_infinitive:
            yield from ((verb, 1), (finite, 0.5), (nouns[0] if nouns else None, 0.15))
        elif self._is_absolute(before):
            yield before, 1
        elif kind == COMMA:
            yield from ((finite, 1), (verb, 0.4), (subject, 1 if verb is None else 0.3), *_fading(nouns, 0.04))
        else:
            is_past = own.tag == "VBN"
            takes_clause = kind == NOUN and self.at(before - 1) == VERB
            if verb is None:
                yield from ((subject, 1), *_fading(nouns, 0.5 if is_past else 0.08))
            else:
                yield from _fading(nouns, 2 if is_past else 1.2 if takes_clause else 0.5)
                yield from ((verb, 0.5), (finite, 0.7), (subject, 0.3))
            if kind == NOUN and before and self.chunks[before - 1].word == "with" and verb is not None:
                yield from ((before, 2), (before - 1, 0.6))
            if takes_clause and self.chunks[before - 1].word.startswith(word_lists.SMALL_CLAUSE_VERBS):
                yield before, 4

    def _modifier(self, place: int) -> _Heads:
        """The heads of a preposition, an adverb, a particle or an adjective that stands outside a noun phrase."""
        own, kind, before = self.chunks[place], self.kinds[place], place - 1
        verb, subject, nouns = self.verb_before(place), self.waiting_subject(place), self.nouns_before(place)
        previous = self.chunks[before] if place else None
        if previous is None or (place < self.subject_of.get(self.main or 0, 0) and not nouns and verb is None):
            yield self.main if self.main is not None else self.first, 1
        elif kind == ADJECTIVE and self._is_absolute(noun := self.before(place)):
            yield noun, 1
        elif own.word == "of" or (previous.kind == NOUN and self._repeats(place)):
            yield from ((before, 1), (verb, 1 if previous.kind == VERB else 0.003))
        elif previous.kind == CONJUNCTION and kind != ADVERB:
            yield from ((self.last(kind, place), 1), (verb, 0.1))
        elif kind == ADVERB and self.at(place + 1) == VERB and previous.kind != VERB:
            yield from ((place + 1, 1), (verb, 0.2), (subject, 0.1 if own.word.endswith("ly") else 0.7))
        elif kind == ADVERB and self.at(place + 1) == ADVERB and own.word in ("very", "too", "so", "upside", "just"):
            yield place + 1, 1
        elif kind == PREPOSITION and previous.kind in (ADJECTIVE, ADVERB, PREPOSITION):
            is_opened = previous.word in word_lists.OPENERS or previous.kind != ADVERB
            is_pair = own.word in ("to", "from") or previous.kind == PREPOSITION or previous.word in ("high", "deep")
            yield before, (3 if is_pair else 0.7) if is_opened else 0.3 if is_pair else 0.06
            yield from ((verb, 0.02 if previous.word == "next" else 1), (subject if verb is None else None, 0.3))
        elif verb is not None:
            yield from self._after_verb(place, verb, nouns)
        else:
            is_parted = previous.kind == COMMA
            yield from _fading(nouns, 0.3 if is_parted else 1)
            yield subject, 1 if is_parted or len(nouns) < 2 else 0.6
            if self.main is not None and place < self.main and subject is None:
                yield self.main, 0.3
            if len(nouns) > 1 and self._points_back(place):
                yield nouns[0], 6

    def _after_verb(self, place: int, verb: int, nouns: Sequence[int]) -> _Heads:
        """A modifier after a verb belongs to it, or to one of the nouns between the two."""
        own, finite = self.chunks[place], self.finite_before(place)
        yield from ((verb, 1), (finite, 0.08 if nouns else 0.01), (self.waiting_subject(place), 0.03 if nouns else 0))
        if not nouns:
            return
        odds = {PREPOSITION: 0.42, ADJECTIVE: 0.6, ADVERB: 0.15}.get(own.kind, 0.01)
        odds *= 0.15 if own.word in word_lists.DIRECTIONS or self.chunks[nouns[0]].tag == "PRP" else 1
        odds *= 0.1 if self.at(place - 1) == COMMA else 1
        odds *= 0.5 if own.word == "next" else 1
        governor = self.before(nouns[0], ADVERB + PARTICLE)
        if governor == verb and self.chunks[verb].word in word_lists.BE:  # "There is a dog on the bed."
            odds *= 10
        elif self.at(governor) == PREPOSITION and self.chunks[governor].word == "with":
            odds *= 30 if self._points_back(place) else 3
        elif governor == verb and self.chunks[verb].word.startswith(word_lists.STATIVE_VERBS):
            odds *= 4
        if self._points_back(place) and (governor == verb or own.word in word_lists.DESCRIBING):
            odds *= 0.4  # "carries a ball in its mouth"
        elif own.word in word_lists.DESCRIBING and not self._sets_a_scene(place):
            odds *= 1.5 if governor != verb else 8 if self.chunks[verb].word.startswith("wear") else 3
        elif self.kinds.startswith("NP", place + 1) and self.chunks[place + 1].word in word_lists.PLACES:
            odds *= 0.6
        yield from _fading(nouns, odds)

    def _sets_a_scene(self, place: int) -> bool:
        """Whether a preposition's object has a place or an action of its own, as in "with mountains behind them"."""
        if not self.kinds.startswith(("NP", "NR", "NV"), place + 1):
            return False
        if self.chunks[place + 2].word == "of" or place + 2 in self.finite:
            return False
        return not (self.at(place + 3) == NOUN and self.chunks[place + 3].word == "it")

    def _repeats(self, place: int) -> bool:
        """Whether the same word stands on both sides of a chunk, as in "side by side" and "hand in hand"."""
        return self.at(place + 1) == NOUN and self.chunks[place + 1].opener == self.chunks[place - 1].word

    def _points_back(self, place: int) -> bool:
        """Whether a preposition's object is a pronoun or has one, as in "on it" and "in its mouth"."""
        following = self.chunks[place + 1] if self.at(place + 1) == NOUN else None
        return following is not None and following.opener in (*word_lists.POSSESSIVES, "it", "them", "him")


def _fading(places: Sequence[int], odds: float) -> _Heads:
    return ((place, odds * _FADE**rank) for rank, place in enumerate(places[:4]))
