"""Relations for a tree that has none, from its tags and its shape."""

from collections.abc import Sequence

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.phrases import DETERMINER_TAGS, NOMINAL_TAGS, gather_phrases
from vlparse_core.graphs.words import FINITE_TAGS, Word
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, NOUN_TAGS, PREPOSITION_TAGS, VERB_TAGS

_NEVER_OF_NOUNS = frozenset({"advcl", "advmod", "aux", "dep", "intj", "prep", "xcomp"})


def contradicts_tags(word: Word) -> bool:
    """Whether a word's relation cannot go with its tag and its head's, which shows that a parser lost its way."""
    relation, head = word.relation, word.head
    if not head:
        return False
    if word.tag in NOUN_TAGS:
        if relation in ("compound", "amod", "npadvmod"):
            is_before = word.token < head.token
            return head.tag == "VBG" or (head.is_verb and relation == "compound") or (head.is_noun and not is_before)
        return relation in _NEVER_OF_NOUNS or (relation == "nsubj" and head.child("nsubj") is not word)
    if relation in ("aux", "auxpass"):
        return head.is_adverb or bool(word.child("attr"))
    if relation == "nsubj" and word.tag in ("VBG", "VBN") and head.child("attr"):  # "Leaning on it is a ladder."
        return bool(word.child("prep", "advmod")) and not word.child("dobj", "det")
    if relation == "cc" and head.relation == "attr" and head.head and (subject := head.head.child("nsubj")):
        return subject.token > word.token  # "On the table are a cup and a plate."
    return relation == "amod" and word.tag == "VBG" and bool(word.preceding and word.preceding.is_animate)


def label(words: Sequence[Word]) -> None:
    """Give each word of the tree its relation. Punctuation has been set aside."""
    gather_phrases(words)
    for word in words:
        if not word.relation:
            word.relation = _relation(word, word.head) if word.head else "root"
    for word in words:  # A word that took another's place may have lost its relation.
        word.relation = word.relation or ("dep" if word.head else "root")


def _relation(word: Word, head: Word) -> str:
    tag, is_after = word.tag, word.token > head.token
    if tag == "CC":
        return "cc"
    if word.form in lexicon.NEGATIONS:
        return "neg"
    if tag == "EX" or (word.form in ("there", "here") and head.is_copula and not is_after):
        return "expl"
    if is_after and (first := _first_conjunct(word)):
        word.attach(first, "conj")
        return "conj"
    if tag in VERB_TAGS:
        return _verb_relation(word, head)
    if tag in PREPOSITION_TAGS or tag == "RP":
        if word.dependents:
            return "prep"
        return (
            "mark" if not is_after else "prt" if head.is_verb and word.form not in lexicon.SUBORDINATORS else "advmod"
        )
    if _is_nominal(word, head):
        return _nominal_relation(word, head)
    if tag in ADJECTIVE_TAGS:
        if head.is_verb:
            has_object = any(one.relation == "dobj" and one.following is word for one in head.dependents)
            return "oprd" if has_object else "acomp" if is_after else "advcl"
        return "amod" if head.tag in NOMINAL_TAGS else "advmod"
    if tag == "CD":
        return "nummod" if head.is_noun else "dep"
    return "det" if tag in DETERMINER_TAGS else "aux" if tag == "MD" else "advmod"


def _is_nominal(word: Word, head: Word) -> bool:
    """Whether the word is a noun or a pronoun, or stands for one: "in black", "two are", "the other runs"."""
    if word.tag in NOMINAL_TAGS:
        return True
    if head.is_preposition and word.token > head.token:
        return word.tag in ("CD", "DT") or word.is_adjective
    if word.form in ("a", "an", "the") or (word.form in ("all", "both", "each") and head.child("nsubj")):
        return False
    if word.tag in ("CD", "DT"):  # The last case is that of "two boys, one in a hat".
        return head.is_verb or (word.token > head.token and bool(word.preceding and word.preceding.form == ","))
    is_worn = head.form.startswith("wear") and word.token > head.token
    return word.is_adjective and head.is_verb and (is_worn or any(one.tag == "DT" for one in word.dependents))


def _nominal_relation(word: Word, head: Word) -> str:
    if head.is_preposition:
        return "pobj" if not head.child("pobj") else "dep"
    if not head.is_verb:
        return "appos" if word.token > head.token else "dep"
    if word.form in lexicon.TIMES and word.token > head.token and not head.is_copula:
        return "npadvmod"
    if word.token > head.token and (before := word.before_phrase) and before.form == ",":
        return "parataxis"
    if word.token > head.token:
        return "attr" if head.is_copula else "dobj"
    if earlier := head.child("nsubj"):
        before = word.before_phrase
        if before and (before.tag == "CC" or (before.form == "," and _is_in_list(word))):
            word.attach(earlier.conjuncts()[-1], "conj")
            return "conj"
        if earlier.tag in ("WP", "WDT"):  # "the hat that a man wears"
            earlier.relation = "dobj"
        elif word.tag in ("WP", "WDT") or (before is earlier and _has_article(word)):
            # The tree has left the noun of "a man who runs" or "the bench a man sits on" beside its clause's subject.
            earlier.attach(head.head, "nsubj" if head.head and head.head.is_verb else head.relation)
            head.attach(earlier, "relcl")
        elif before and before.form == ",":
            if _has_comma_between(word, head):
                return "appos"
            earlier.relation = "parataxis"
        else:
            return "dobj"  # As in a language that puts the verb last.
    return "nsubj"


def _has_comma_between(word: Word | None, later: Word) -> bool:
    while word and word is not later and word.form != ",":
        word = word.following
    return word is not later


def _has_article(noun: Word) -> bool:
    return any(word.form in ("a", "an", "the") for word in noun.dependents)


def _verb_relation(verb: Word, head: Word) -> str:
    if head.is_preposition:
        return "pcomp"
    has_subject = any(one.token < verb.token and one.tag in NOMINAL_TAGS for one in verb.dependents)
    if head.tag in NOMINAL_TAGS or head.tag in ("CD", "DT"):
        return "relcl" if has_subject and verb.token > head.token and verb.is_finite else "acl"
    if verb.child("mark") or verb.token < head.token:
        return "advcl"
    return "ccomp" if has_subject else "xcomp"


def _kind(word: Word) -> str:
    """The class of words that can be coordinated with this one."""
    if word.tag in NOMINAL_TAGS or word.tag == "CD":
        return "noun"
    return "verb" if word.is_verb else "adjective" if word.is_adjective else "preposition"


def _first_conjunct(word: Word) -> Word | None:
    """The word that this one is coordinated with, if a conjunction or the comma of a list comes before it."""
    before = word.before_phrase
    while before and (before.is_adverb or before.relation == "aux") and not before.dependents:
        before = before.preceding
    if not before or not (before.tag == "CC" or (before.form == "," and _is_in_list(word))):
        return None
    kind = _kind(word)
    above = [one for one in word.ancestors() if one.token < before.token]
    if above and above[0] is word.head and kind == "noun" and _kind(above[0]) != kind:
        above = [one for one in reversed(above[0].dependents) if above[0].token < one.token < before.token] + above[:1]
    if same := next((one for one in above if _kind(one) == kind), None):
        return same
    if kind == "noun":
        return next((one for one in above if one.relation == "pobj"), None)  # "in red and a hat"
    return next((one for one in above if _kind(one) != "noun" and not one.is_copula), None)


def _is_in_list(word: Word) -> bool:
    """Whether a noun or an adjective after a comma is one of a list, and so no apposition."""
    if word.is_adjective:
        return bool(word.head and word.head.is_adjective)
    if not word.is_noun:
        return False
    after = word.following
    while after and after.form != "," and after.tag != "CC" and after.tag not in FINITE_TAGS:
        after = after.following
    if after and after.form == ",":
        return bool(after.following and not after.following.is_verb and not after.following.is_preposition)
    return after.tag == "CC" if after else bool(word.head and word.head.relation in ("conj", "pobj", "dobj"))
