"""Who does what to whom: the questions that rules ask of a tree."""

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.words import Role, Word
from vlparse_core.structure.sentence import NOUN_TAGS

_THING_TAGS = NOUN_TAGS | {"PRP"}
_ARGUMENTS = ("nsubj", "dobj", "pobj", "dative", "attr", "appos", "poss")


def is_thing(word: Word) -> bool:
    """Whether the word is a noun, or stands where one would, as "black" does in "dressed in black"."""
    if word.is_given or word.tag in _THING_TAGS:
        return True
    return word.first_conjunct.relation in _ARGUMENTS and not word.is_preposition and not word.child("dobj", "nsubj")


def subjects(word: Word) -> list[Word]:
    """The words that a verb, preposition or adjective is said of: its own subjects, or else the nearest up the tree."""
    while True:
        if word.dependents and (own := word.children("nsubj")):
            return [thing for subject in own for thing in subject.conjuncts()]
        if not (head := word.head):
            return []
        is_nominal = is_thing(head)
        if word.relation != "conj" or is_nominal or not (word.first_conjunct.head or head.child("nsubj")):
            if head.child("expl") and (thing := head.child("attr")):  # "There is a dog on the bed."
                return thing.conjuncts()
            if things := head.children("dobj"):
                if any(thing.form in ("it", "them") for thing in objects(word)) and word.is_preposition:
                    return things[0].conjuncts()  # "A desk has paper on it."
                if word.relation in ("oprd", "xcomp") and not word.child("aux"):
                    return things  # "paints a wall red"
            if is_nominal and not is_predicate_noun(head) and not opens_preposition(head):
                return head.first_conjunct.conjuncts() if word.is_shared else [head]
        word = head


def objects(word: Word) -> list[Word]:
    """The words that a verb or preposition leads to."""
    while linker := word.dependents and place_linker(word):
        word = linker
    own = word.children("dobj", "pobj")
    if not own and word.is_shared and word.is_verb:  # "washes and dries a dog"
        own = word.conjuncts()[-1].children("dobj")
    if not own:  # In "with a dog running" and "watches a dog run", the subject of a small clause.
        own = [subject for clause in word.children("pcomp", "ccomp") for subject in clause.children("nsubj")]
    things = [thing for first in own if is_thing(first) for thing in first.conjuncts() if is_thing(thing)]
    return things or _relative_gap(word)


def _relative_gap(word: Word) -> list[Word]:
    """The noun that a relative clause leaves out, as in "the sofa a man sits on" and "the kite she holds"."""
    verb = word.head if word.is_preposition else word
    if not (verb and verb.head and verb.relation == "relcl") or word.child("prep", "pcomp", "acomp", "attr", "xcomp"):
        return []
    has_own_subject = any(subject.form not in lexicon.RELATIVES for subject in verb.children("nsubj"))
    return [verb.head] if has_own_subject else []


def onward_preposition(word: Word | None) -> Word | None:
    """The first preposition through which the word reaches an object: "on" for "sits" in "sits on a bed"."""
    while word:
        above, word = word, None
        for child in above.children("prep", "advmod", "acomp", "prt", "pcomp", "fronted"):
            if (child.token > above.token or child.relation == "fronted") and not child.is_verb:
                if objects(child):
                    return child
                if opens_preposition(child):
                    word = child
                    break
    return None


def opens_preposition(word: Word) -> bool:
    """Whether the word opens a preposition of two words, as "next" and "out" do."""
    after = word.following
    if not (after and after.head is word and after.is_preposition) or word.is_given:
        return False
    return word.form in lexicon.PREPOSITION_OPENERS or word.is_preposition or word.is_adverb


def place_linker(preposition: Word) -> Word | None:
    """The "of" of "in front of", given its "in"."""
    place = preposition.child("pobj")
    return following_of(place) if place and place.role is Role.PLACE else None


def member(word: Word) -> Word | None:
    """The "people" of "a group of people" or "one of the people", given the first word."""
    linker = following_of(word) if word.role is Role.COLLECTIVE or word.tag in ("CD", "DT") else None
    return linker and linker.child("pobj")


def following_of(word: Word) -> Word | None:
    """The "of" that comes right after the word, hangs from it and has an object."""
    after = word.following
    is_of = after and after.form == "of" and after.head is word and after.child("pobj")
    return after if is_of and not word.is_given else None


def is_predicate_noun(word: Word) -> bool:
    """Whether the noun describes a subject, as in "the dog is a poodle".

    It does not in "this is a poodle" or "there is a poodle".
    """
    first = word.first_conjunct
    if word.is_given or first.relation != "attr" or not first.head or first.head.child("expl"):
        return False
    said_of = first.head.children("nsubj") or subjects(first.head)
    return any(one.form not in lexicon.POINTERS or (one.form == "it" and one.sentence) for one in said_of)


def antecedent(word: Word) -> Word | None:
    """The word that a relative pronoun stands for."""
    if word.form in lexicon.RELATIVES and word.relation in _ARGUMENTS:
        clause = word.head.head if word.relation == "pobj" and word.head else word.head
        return clause.first_conjunct.head if clause and clause.first_conjunct.relation == "relcl" else None
    return None
