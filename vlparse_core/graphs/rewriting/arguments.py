"""Who does what to whom: the questions that rules ask of a tree."""

from vlparse_core.graphs.rewriting import lexicon
from vlparse_core.graphs.rewriting.typed_tree import Word

_ARGUMENTS = ("nsubj", "dobj", "pobj", "dative", "attr", "appos", "poss")


def is_thing(word: Word) -> bool:
    """Whether the word is a noun, or stands where one would, as "black" does in "dressed in black"."""
    if word.is_given or word.is_noun or word.tag == "PRP":
        return True
    return word.first_conjunct.relation in _ARGUMENTS and not word.is_preposition and not word.child("dobj", "nsubj")


def subjects(word: Word) -> list[Word]:
    """The words that a verb, preposition or adjective is said of: its own subjects, or else the nearest up the tree."""
    if own := word.children("nsubj"):
        return [thing for subject in own for thing in subject.conjuncts()]
    if not (head := word.head):
        return []
    if word.relation == "conj" and (word.first_conjunct.head or head.child("nsubj")) and not is_thing(head):
        return subjects(head)
    if head.child("expl") and (thing := head.child("attr")):  # "There is a dog on the bed."
        return thing.conjuncts()
    if (things := head.children("dobj")) and any(thing.form in ("it", "them") for thing in objects(word)):
        return things[0].conjuncts()  # "A desk has paper on it."
    if word.relation in ("oprd", "xcomp") and not word.child("aux") and (things := head.children("dobj")):
        return things  # "paints a wall red"
    return [head] if is_thing(head) and not is_predicate_noun(head) and not opens_preposition(head) else subjects(head)


def objects(word: Word) -> list[Word]:
    """The words that a verb or preposition leads to."""
    if linker := place_linker(word):
        return objects(linker)
    # In "with a dog running" and "watches a dog run", the subject of a small clause.
    clauses = [subject for clause in word.children("pcomp", "ccomp") for subject in clause.children("nsubj")]
    own = [thing for thing in word.children("dobj", "pobj") or clauses if is_thing(thing)]
    return [thing for first in own for thing in first.conjuncts() if is_thing(thing)] or _relative_gap(word)


def _relative_gap(word: Word) -> list[Word]:
    """The noun that a relative clause leaves out, as in "the sofa a man sits on" and "the kite she holds"."""
    verb = word.head if word.is_preposition else word
    if not (verb and verb.head and verb.relation == "relcl") or word.child("prep", "pcomp", "acomp", "attr", "xcomp"):
        return []
    has_own_subject = any(subject.form not in lexicon.RELATIVES for subject in verb.children("nsubj"))
    return [verb.head] if has_own_subject else []


def onward_preposition(word: Word) -> Word | None:
    """The first preposition after the word through which it reaches an object: "on" for "sits" in "sits on a bed"."""
    for child in word.children("prep", "advmod", "acomp", "prt", "pcomp"):
        if child.token > word.token and not child.is_verb:
            if objects(child):
                return child
            if opens_preposition(child):
                return onward_preposition(child)
    return None


def opens_preposition(word: Word) -> bool:
    """Whether the word opens a preposition of two words, as "next" and "out" do."""
    after = word.following
    opens = word.form in lexicon.PREPOSITION_OPENERS or word.is_preposition or word.is_adverb
    return opens and not word.is_given and bool(after and after.head is word and after.is_preposition)


def place_linker(preposition: Word) -> Word | None:
    """The "of" of "in front of", given its "in"."""
    place = preposition.child("pobj")
    return _following_of(place) if place and place.form in lexicon.PLACES else None


def member(word: Word) -> Word | None:
    """The "people" of "a group of people" or "one of the people", given the first word."""
    linker = _following_of(word) if word.form in lexicon.COLLECTIVES or word.tag in ("CD", "DT") else None
    return linker and linker.child("pobj")


def _following_of(word: Word) -> Word | None:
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
    return any(subject.form not in lexicon.POINTERS for subject in subjects(first.head))


def antecedent(word: Word) -> Word | None:
    """The word that a relative pronoun, or the "it" of "a plate with food on it", stands for."""
    if word.form in lexicon.RELATIVES and word.relation in _ARGUMENTS:
        clause = word.head.head if word.relation == "pobj" and word.head else word.head
        return clause.first_conjunct.head if clause and clause.first_conjunct.relation == "relcl" else None
    if word.form in ("it", "them") and word.head and word.relation in ("pobj", "dobj"):
        others = [other for other in word.sentence[: word.token - 1] if other not in subjects(word.head)]
        return next((other for other in others if other.is_noun and other.relation != "compound"), None)
    return None
