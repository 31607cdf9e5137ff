"""The clauses of an English caption, found among its chunks. A chunk is known by its place, counted from 0."""

from collections.abc import Sequence

from vlparse_core.models.priors import word_lists
from vlparse_core.models.priors.chunks import (
    ADVERB,
    COMMA,
    CONJUNCTION,
    NOUN,
    PARTICLE,
    PREPOSITION,
    RELATIVE,
    STOP,
    SUBORDINATOR,
    THERE,
    VERB,
    Chunk,
)


class Clauses:
    """A caption's chunks with its clauses found: each finite verb's subject, and the main verb."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.chunks, self.kinds = chunks, "".join(chunk.kind for chunk in chunks)
        self.verb_of: dict[int, int] = {}  # For each subject, and each word that a question moves forward.
        self.subject_of: dict[int, int] = {}
        self.finite = [place for place, chunk in enumerate(chunks) if chunk.is_finite]
        self._read_question()
        for verb in self.finite:
            if verb not in self.subject_of and (subject := self._subject(verb)) is not None:
                self.subject_of[verb], self.verb_of[subject] = subject, verb
        self.main = next((verb for verb in self.finite if self.is_independent(verb)), None)
        self.first = next((place for place in self.each(NOUN) if self._is_free(place)), None)
        if self.first is None or (self.kinds.startswith(PREPOSITION) and self.at(self.first - 1) == CONJUNCTION):
            self.first = 0
        # With no main verb, the first noun and its participle vie for the root.
        later = (verb for verb in self.each(VERB) if verb > (self.first or 0) and verb not in self.finite)
        self.participle = next(later, None) if self.main is None and self.at(self.first) == NOUN else None

    def at(self, place: int) -> str:
        return self.kinds[place] if 0 <= place < len(self.kinds) else ""

    def each(self, kind: str) -> list[int]:
        return [place for place, own in enumerate(self.kinds) if own == kind]

    def last(self, kind: str, place: int) -> int | None:
        return found if (found := self.kinds.rfind(kind, 0, place)) >= 0 else None

    def next(self, kind: str, place: int) -> int | None:
        return found if (found := self.kinds.find(kind, place + 1)) >= 0 else None

    def before(self, place: int, skipping: str = ADVERB) -> int:
        """The nearest chunk on the left that is of none of the kinds in `skipping`, or -1."""
        return len(self.kinds[:place].rstrip(skipping)) - 1

    def nouns_before(self, place: int) -> list[int]:
        """The nouns between a chunk and the last verb or clause boundary before it, nearest first."""
        nouns = []
        for other in reversed(range(place)):
            if self.kinds[other] in (VERB, SUBORDINATOR, STOP):
                break
            if self.kinds[other] == NOUN:
                nouns.append(other)
                if other in self.verb_of:
                    break
        return nouns

    def verb_before(self, place: int) -> int | None:
        """The last verb before a chunk in its clause. A subject that waits for its verb hides all before it."""
        verb = self.last(VERB, place)
        if verb is None or any(verb < subject < place for subject in self.verb_of) or STOP in self.kinds[verb:place]:
            return None
        return verb

    def finite_before(self, place: int) -> int | None:
        """The finite verb of the clause that a chunk is in, if it comes before the chunk."""
        verb = max((one for one in self.finite if one < place), default=None)
        return None if verb is None or any(verb < subject < place for subject in self.verb_of) else verb

    def waiting_subject(self, place: int) -> int | None:
        """The subject that still waits for its verb at this chunk, or the first noun of a caption with no main verb."""
        waiting = [noun for noun, verb in self.verb_of.items() if noun < place < verb and self.at(noun) == NOUN]
        return max(waiting, default=self.first if self.main is None else None)

    def opener(self, verb: int) -> int:
        """The chunk before a finite verb's clause."""
        return self.before(self.subject_of.get(verb, verb))

    def is_relative(self, verb: int) -> bool:
        if (subject := self.subject_of.get(verb)) is None:
            earlier = [one for one in self.finite if one < verb]
            return bool(earlier) and self.at(self.before(verb)) == CONJUNCTION and self.is_relative(earlier[-1])
        opener = self.opener(verb)
        is_reduced = self.at(opener) == NOUN and not self.kinds.startswith(PREPOSITION)
        is_marked = RELATIVE in (self.at(subject), self.at(opener)) or self.chunks[subject].opener == "whose"
        return NOUN in self.kinds[:subject] and (is_reduced or is_marked) and opener not in self.verb_of.keys() - {0}

    def is_independent(self, verb: int) -> bool:
        opener = self.opener(verb)
        is_asked = opener == 0 and self.chunks[0].word in ("where", "why", "how")
        is_dependent = self.at(opener) in (SUBORDINATOR, VERB) and not is_asked and opener not in self.verb_of
        is_joined = verb not in self.subject_of and self.at(opener) == CONJUNCTION
        return not (self.is_relative(verb) or is_dependent or is_joined)

    def _is_free(self, noun: int) -> bool:
        """Whether no preposition or verb right before the noun takes it as its object."""
        return self.at(self.before(noun, ADVERB + PARTICLE)) not in (PREPOSITION, VERB)

    def _read_question(self) -> None:
        """Tie the auxiliary, the subject and the question word of "what is the man holding" to the verb."""
        if not self.finite or self.at((helper := self.finite[0]) + 1) != NOUN:
            return
        chunk, asks = self.chunks[helper], self.chunks[0].opener.startswith(("wh", "how"))
        is_helper = chunk.word in word_lists.BE | word_lists.DO | word_lists.HAVE or chunk.tag == "MD"
        if not is_helper or helper > (3 if asks else 0) or (verb := self.next(VERB, helper)) is None:
            return
        if RELATIVE not in self.kinds[helper:verb] and not self.chunks[verb].is_infinitive:
            self.verb_of |= dict.fromkeys((0, helper, helper + 1), verb)
            self.subject_of[verb] = helper + 1
            self.finite = sorted({*self.finite[1:], verb})

    def _subject(self, verb: int) -> int | None:
        """The subject of a finite verb, or None if it shares the subject of an earlier verb or has it on its right."""
        before = self.before(verb)
        if self.at(before) in (RELATIVE, THERE):
            return before
        earlier = [one for one in self.finite if one < verb]
        if self.at(before) == CONJUNCTION and VERB in self.kinds[:before]:
            return None
        nouns = [noun for noun in self.each(NOUN) if noun < verb and noun not in self.verb_of and self._is_free(noun)]
        start = max((one for one in earlier if not self.is_relative(one)), default=-1)
        marks = (SUBORDINATOR, STOP, RELATIVE)
        marked = [noun for noun in nouns if noun > max(earlier, default=-1) and self.at(noun - 1) in marks]
        if marked:
            return marked[-1]
        nouns = [noun for noun in nouns if noun > start]
        follows_noun = len(nouns) > 1 and self.kinds.endswith(2 * NOUN, 0, before + 1)
        if follows_noun and (self.chunks[before].tag == "PRP" or (start < 0 and self._has_free_verb_after(verb))):
            return before  # "the ball the dog holds is red"
        if start < 0 and nouns and not self.kinds.startswith(PREPOSITION):
            return nouns[0]
        if nouns and not (self.at(before) == COMMA and start >= 0 and self.next(CONJUNCTION, verb)):
            joined = [noun for noun in nouns if self.at(noun - 1) in (CONJUNCTION, COMMA)] or nouns
            after_comma = [noun for noun in joined if self.kinds[:noun].endswith(COMMA + CONJUNCTION)]
            if after_comma:
                return after_comma[-1]
            is_plural = self.chunks[verb].opener in ("are", "were") or self.chunks[verb].tag in ("VBP", "VB")
            last = self.chunks[joined[-1]]
            is_pair = is_plural and not last.is_plural and last.word not in word_lists.COLLECTIVES and len(joined) > 1
            return joined[-2] if is_pair else joined[-1]
        # In "watches a dog jump", the noun after one verb is the subject of the next.
        last_verb = self.last(VERB, verb)
        if last_verb is not None and self.at(last_verb + 1) == NOUN and self.at(before) == NOUN:
            return last_verb + 1
        return None

    def _has_free_verb_after(self, verb: int) -> bool:
        later = next((one for one in self.finite if one > verb), None)
        return later is not None and not {CONJUNCTION, SUBORDINATOR, RELATIVE, COMMA} & set(self.kinds[verb:later])
