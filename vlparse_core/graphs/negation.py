"""What a caption denies: the predicate after "not", and the thing after "no" or "without".

A negation is read from the order of the words, since parsers often hang it from the wrong one.
"""

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.arguments import antecedent, member, objects, opens_preposition, subjects
from vlparse_core.graphs.words import Word, step

_PREDICATES = ("acomp", "attr", "prep", "advmod", "position", "xcomp", "oprd")


@step(lexicon.NEGATIONS, "no", "neither", "nor", "without", "nobody", "none", "cannot")
def negation(word: Word) -> None:
    after = word.following
    if word.form == "without":
        for denied in (word, *objects(word), *word.children("pcomp")):
            _deny(denied)
    elif word.form in ("nobody", "none"):
        _deny(word)
    elif word.form == "no" and not (after and after.form == "longer"):
        is_in_name = word.preceding and word.preceding.tag == "DT"  # "a no parking sign"
        if word.tag == "DT" and not is_in_name and (noun := _denied_after(word)):
            _deny(noun)
    elif not (after and after.form in ("only", "just")) and (target := _denied_after(word) or word.head):
        _deny(target)
        if word.form in lexicon.NEGATIONS and not word.dependents:
            word.attach(target, "det" if target.is_noun and target.relation != "attr" else "neg")
            if target.head and target.is_adjective and target.relation not in ("conj", "amod"):
                target.relation = "acomp"  # "green, not red"


def _denied_after(word: Word) -> Word | None:
    """The head of the phrase that follows a negation."""
    target = word.following
    while target and (target.relation == "aside" or target.is_adverb) and not opens_preposition(target):
        is_part = target.relation == "fixed" and target.head and target.head.token > target.token  # "not on the left"
        target = target.head if is_part else target.following
    if not target:
        return None
    is_within_phrase = word.preceding and word.preceding.relation == "det"  # "a not so happy dog"
    while target.head and target.head.token > target.token and not is_within_phrase:
        is_asked = target.relation == "nsubj" and word.form == "n't"  # "Isn't the dog running?"
        if not is_asked and target.relation not in ("det", "amod", "compound", "nummod", "poss", "aux", "auxpass"):
            break
        target = target.head
    if target.relation == "nsubj" and word.form == "n't" and target.head:
        target = target.head
    predicates = [one for one in target.children(*_PREDICATES) if one.token > target.token]
    return predicates[0] if target.is_copula and predicates else target


def _deny(word: Word) -> None:
    """Deny a word with its complement, and with the conjuncts that the negation reaches."""
    waiting = [word]
    for denied in waiting:
        denied.is_denied = True
        if denied.is_verb:
            waiting += denied.children("xcomp", "acomp", *["dobj"] * (denied.form in lexicon.HAVE))
        elif denied.role or denied.form == "none":  # "no group of people"
            waiting += [thing for linker in denied.children("prep") for thing in linker.children("pobj")]
        waiting += [other for other in denied.children("conj") if _is_reached(other)]


def _is_reached(conjunct: Word) -> bool:
    """Whether a negation reaches the conjunct, as in "no hat or coat", and unlike in "no hat but a coat"."""
    before = conjunct.before_phrase
    if conjunct.child("nsubj") or not before:
        return False
    if before.form == "and":
        return conjunct.is_adjective
    return before.form in ("or", "nor") or (before.form == "," and not conjunct.child("det", "poss"))


def is_denied_twice(thing: Word, pronoun: Word) -> bool:
    """Whether a relationship only repeats a denial, as the "on it" of "a plate with no food on it" does."""
    link = thing.first_conjunct.head
    if not (thing.is_denied and link and pronoun.tag == "PRP" and link.form in {"with", "without", *lexicon.HAVE}):
        return False
    holders = [member(one) or antecedent(one) or one for one in subjects(link)]
    return any(first in pronoun.referents for one in holders for first in one.referents or (one,))


def is_contrasted(thing: Word) -> bool:
    """Whether a thing is the one that is meant in place of a denied one, as in "holds not a cup but a plate"."""
    return thing.relation == "conj" and bool((before := thing.before_phrase) and before.form == "but")
