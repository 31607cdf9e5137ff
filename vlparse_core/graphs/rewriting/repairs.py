"""Slips that parsers trained on whole sentences make on captions, mended before the rules read the tree."""

from vlparse_core.graphs.rewriting import lexicon
from vlparse_core.graphs.rewriting.word import Word


def repair(words: list[Word]) -> None:
    """Mend the words' heads, relations and tags in place."""
    for mend in (_activity_as_noun, _next_to_as_infinitive, _noun_as_verb):
        for word in words:
            mend(word)


def _activity_as_noun(word: Word) -> None:
    """Make a verb of the "swimming" of "a dog swimming in a lake", which is read as a kind of swimming."""
    doer = next((child for child in word.children("compound", "amod") if child.following is word), None)
    if not (doer and word.form in lexicon.ACTIVITIES and word.relation != "compound") or word.is_given:
        return
    for child in word.children():
        if child.token < doer.token:
            child.head = doer
    word.hang_from(doer, word.relation, "acl")
    word.tag, doer.tag = "VBG", doer.tag if doer.is_noun else "NN"


def _next_to_as_infinitive(word: Word) -> None:
    """Make a noun of the "log" of "next to log cabin", which is read as an infinitive."""
    to = word.following
    verb = to.head if word.form == "next" and to and to.relation == "aux" else None
    if to and verb and word not in (verb, verb.child("dobj")) and word.head in (verb, verb.head):
        word.head = verb.head
        noun = verb.child("dobj") or verb
        verb.head, verb.relation, verb.tag = noun, "compound", "NN"
        noun.head, noun.relation = to, "pobj"
        to.head, to.relation = word, "prep"


def _noun_as_verb(word: Word) -> None:
    """Make a noun of the first word of "log leaning on a fence" or "building with windows", if read as a command."""
    is_bare = word.tag in ("VB", "VBP") or word.form in lexicon.THINGS_IN_ING
    if word.token == 1 and word.is_verb and is_bare and not word.child("nsubj", "dobj"):
        word.tag = "NN"
