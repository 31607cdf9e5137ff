"""Relations for a tree that has none, from its tags and its shape.

The tree decides what is in doubt, such as where a preposition or a participle belongs. What the tags leave in no doubt
is put right first: a determiner goes with its noun, an auxiliary with its verb, and a preposition heads the phrase
after it. That also brings a tree in the shape of Universal Dependencies to ClearNLP's.
"""

from collections.abc import Sequence

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.words import FINITE_TAGS, Role, Word, step, take_steps
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, NOUN_TAGS, PREPOSITION_TAGS, VERB_TAGS

_DETERMINER_TAGS = frozenset({"DT", "PDT", "PRP$", "WP$"})
_PARTICIPLE_TAGS = frozenset({"VBG", "VBN", "VBD"})
_NOMINAL_TAGS = NOUN_TAGS | {"PRP", "WP", "WDT"}
_NEVER_OF_NOUNS = frozenset({"advcl", "advmod", "aux", "dep", "intj", "prep", "xcomp"})
_PHRASE_RELATIONS = ("det", "poss", "amod", "nummod", "compound", "npadvmod", "advmod", "case", "cc")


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
    return relation == "amod" and word.tag == "VBG" and bool(word.preceding and word.preceding.is_animate)


def label(words: Sequence[Word]) -> None:
    """Give each word of the tree its relation. Punctuation has been set aside."""
    take_steps(words, (_verb_as_noun, _adverb_as_preposition, opener_as_adverb, _raise_copula, _auxiliary))
    for word in reversed(words):
        if not word.relation and (word.tag in NOUN_TAGS or (word.form == "one" and _is_modified(word))):
            _gather_phrase(word)
    take_steps(words, (possessive, _preposition, _verb_object, _fronted_phrase))
    for word in words:
        if not word.relation:
            word.relation = _relation(word, word.head) if word.head else "root"
    for word in words:  # A word that took another's place may have lost its relation.
        word.relation = word.relation or ("dep" if word.head else "root")


@step("NN", "NNS")
def _verb_as_noun(word: Word) -> None:
    """Make a verb of the last noun of "a dog runs", "the man rides a horse" or "two dogs play"."""
    doer, after = word.preceding, word.following
    if not (doer and doer.is_noun) or doer.form in lexicon.COLLECTIVES or (after and after.tag == "POS"):
        return
    first = doer
    while first.preceding and (first.is_noun or first.is_adjective) and first.form not in lexicon.QUANTIFIERS:
        first = first.preceding
    if _follows_verb(first) or (after and after.tag in FINITE_TAGS):
        return
    is_action = word.lemma in lexicon.ACTIONS and not word.form.endswith("ing")
    is_alive = doer.is_animate
    if word.tag == "NN":
        has_plural_subject = doer.is_plural or (first.preceding and first.preceding.tag == "CC")
        word.tag = "VBP" if is_action and is_alive and has_plural_subject else "NN"
    elif not doer.is_plural:
        takes_object = after and (after.form in ("a", "an", "the") or after.tag == "PRP$") and not first.preceding
        is_singular = first.form in ("a", "an", "another") and not (after and after.is_noun)
        is_object = first.preceding and first.preceding.is_verb
        word.tag = "VBZ" if takes_object or (is_singular and not is_object) or (is_action and is_alive) else "NNS"


def _follows_verb(word: Word | None) -> bool:
    while word and word.tag not in FINITE_TAGS and word.tag != "CC":
        word = word.preceding
    return bool(word and word.tag != "CC")


@step("next", "close", "left", "right")
def opener_as_adverb(word: Word) -> None:
    """Make an adverb of the first word of "next to", and of "left of" where no article comes before it."""
    before, after = word.preceding, word.following
    is_side = word.form in ("left", "right")
    if after and after.form == ("of" if is_side else "to"):
        is_noun = is_side and before and (before.tag in _DETERMINER_TAGS or before.is_adjective or before.tag == "IN")
        word.tag, after.tag = "NN" if is_noun else "RB", "IN"


@step("up", "down")
def _adverb_as_preposition(word: Word) -> None:
    if word.is_adverb and word.following and word.following.form in ("a", "an", "the"):
        word.tag = "IN"


@step(lexicon.COPULAS, "MD")
def _raise_copula(word: Word) -> None:
    """Make the head of its clause of a copula that hangs from a later noun or adjective."""
    predicate = word.head
    if not (word.is_verb or word.tag == "MD") or not predicate or predicate.token < word.token or word.dependents:
        return
    if predicate.is_noun or predicate.is_adjective:
        predicate.give_way(word, [one for one in predicate.dependents if one.token < word.token])
        predicate.attach(word, "")
        word.role, word.tag = Role.COPULA, word.tag if word.is_verb else "VBZ"


@step(lexicon.COPULAS, lexicon.HAVE, lexicon.DO, "MD", "TO")
def _auxiliary(word: Word) -> None:
    verb = word.following
    while verb and verb.tag in ADVERB_TAGS:
        verb = verb.following
    if word.tag in ("MD", "TO") or word.form in lexicon.DO:
        helps = verb and (verb.tag in ("VB", "VBP") or (word.tag == "MD" and verb.is_verb) or verb is word.head)
    elif word.form in lexicon.HAVE:  # Not that of "has painted nails".
        helps = verb and verb.tag in _PARTICIPLE_TAGS and not _modifies_next(verb)
    else:
        helps = verb and verb.is_verb and not _modifies_next(verb)
    if not (word.is_verb or word.tag in ("MD", "TO")):
        return
    if verb and helps and verb.is_verb:
        if verb.is_under(word) or (word.head and not word.is_under(verb) and word.dependents):
            verb.attach(word.head, "")
        for dependent in list(word.dependents):
            dependent.attach(verb, dependent.relation)
        word.attach(verb, "aux")
    elif word.head and word.head.is_verb and word.head.token > word.token and not word.dependents:
        word.relation = "aux" if word.tag != "TO" else ""
    elif word.tag != "TO" and (not word.preceding or word.preceding.tag in ("WP", "WRB")):
        _question(word)


def _question(auxiliary: Word) -> None:
    """Make the head of "does the man wear a hat?" or "what is the man holding?" its main verb."""
    subject, verb = None, auxiliary.following
    while verb and not verb.is_verb:
        if verb.tag == "EX" or verb.tag in ("WDT", "WP") or (auxiliary.is_copula and verb.is_preposition):
            return
        is_last_noun = (verb.is_noun or verb.tag == "PRP") and not (verb.following and verb.following.is_noun)
        subject, verb = subject or (verb if is_last_noun else None), verb.following
    if subject and verb and verb.tag in (("VBG", "VBN") if auxiliary.is_copula else ("VB", "VBP")):
        for word in (auxiliary, subject, *([auxiliary.preceding] if auxiliary.preceding else [])):
            word.attach(verb, "aux" if word is auxiliary else word.relation)
        for dependent in list(auxiliary.dependents):
            dependent.attach(verb, dependent.relation)


def _modifies_next(participle: Word) -> bool:
    return participle.tag != "VBG" and bool(
        (head := participle.head) and head.is_noun and head.token > participle.token
    )


def _is_modified(word: Word) -> bool:
    return bool(word.preceding and (word.preceding.is_adjective or word.preceding.tag == "DT"))


def _gather_phrase(noun: Word) -> None:
    """Hang the words before a noun from it, and give the noun the place of whichever was highest in the tree."""
    parts: dict[Word, str] = {}
    after = noun
    while (word := after.preceding) and (relation := _modifier_relation(word, after, noun)):
        parts[word], after = relation, word
        if relation in ("det", "poss") and not (word.preceding and word.preceding.form in ("all", "both")):
            break
    parts = {word: relation for word, relation in parts.items() if word.relation != "aside"}
    _take_highest_place(noun, list(parts))
    for word, relation in parts.items():
        modified = word.following if relation in ("advmod", "npadvmod") and word.following in parts else noun
        for dependent in [one for one in word.dependents if one not in parts]:
            dependent.attach(noun, dependent.relation)
        word.attach(noun, relation)
        word.attach(modified, relation)


def _take_highest_place(noun: Word, parts: Sequence[Word]) -> None:
    """Where the noun hangs under one of its own modifiers, lift it to the highest such word's place."""
    if above := [word for word in parts if word.dependents and noun.is_under(word)]:
        noun.attach(next(word for word in above if not any(word.is_under(other) for other in above)).head, "")


def _modifier_relation(word: Word, after: Word, noun: Word) -> str | None:
    """The relation of a word to the noun, if it is part of the phrase that already reaches back to `after`."""
    tag, head, before = word.tag, word.head, word.preceding
    is_inside = bool(head and word.token < head.token <= noun.token)
    if word.role is Role.PUNCTUATION or tag == "CC":
        return "cc" if after is not noun and before and _joins_modifiers(word, before, after, noun) else None
    if word.relation:
        return None
    if tag in _DETERMINER_TAGS or (word.form in ("which", "what") and is_inside):
        return "poss" if tag.endswith("$") else "det"
    if tag in ADJECTIVE_TAGS:
        return "amod"
    if tag == "CD":
        return "nummod"
    if tag in NOUN_TAGS:
        if after.is_noun:
            return None if _are_two_phrases(word, noun) else "compound"
        if word.form in lexicon.COLOURS or after.tag == "CC":
            return "amod" if word.form in lexicon.COLOURS else "compound"
        if after.form in lexicon.AFTER_NOUN_PARTICIPLES:
            return "npadvmod"
        return ("npadvmod" if after.is_verb else "compound") if is_inside and after.tag != "CD" else None
    if tag in _PARTICIPLE_TAGS:
        follows_noun = before and (before.is_noun or before.tag == "PRP")
        is_sure = (after.tag == "CC" and is_inside) or _follows_determiner(word)
        is_sure = is_sure or (before and before.tag == "IN" and tag != "VBG")
        is_sure = is_sure or (word.form in lexicon.AFTER_NOUN_PARTICIPLES and after.tag not in ("DT", "PRP$", "CD"))
        is_sure = is_sure or (before and before.form in ("in", "on", "through", "with", "into") and after.is_noun)
        is_conjunct = before and before.tag == "CC" and head and head.head is noun
        return "amod" if is_sure or is_conjunct or (is_inside and not (follows_noun and tag == "VBG")) else None
    is_degree = tag in ADVERB_TAGS and not after.is_noun and word.form not in lexicon.NEGATIONS
    return "advmod" if is_degree and (is_inside or (before and before.tag in _DETERMINER_TAGS)) else None


def _follows_determiner(word: Word) -> bool:
    """Whether a determiner or a number comes before the word, with nothing but adjectives between."""
    before = word.preceding
    while before and (before.is_adjective or before.tag == "CC") and before.form != "other":
        before = before.preceding
    if before and before.tag == "CD":
        return before.form != "one" and not (before.preceding and before.preceding.form in (",", "and"))
    return bool(before and (before.form in ("a", "an", "the") or before.tag in ("PRP$", "POS")))


def _joins_modifiers(word: Word, before: Word, after: Word, noun: Word) -> bool:
    """Whether a conjunction or a comma stands between two modifiers of the noun, as in "a black and white dog"."""
    if before.form == "," and before.preceding:
        before = before.preceding
    if word.form not in (",", "-", "/") and word.tag != "CC":
        return False
    if before.is_adjective or before.form in lexicon.COLOURS:
        is_predicate = before.head and before.head.is_copula and before.head.token < before.token and noun.head
        is_modifier = not after.is_noun or after.form in lexicon.COLOURS or before.head is noun
        return is_modifier and not (is_predicate and noun.head is not before.head and not noun.is_under(before))
    return word.form == "-" or (before.head is noun and (after.head is before or not before.is_noun))


def _are_two_phrases(first: Word, noun: Word) -> bool:
    """Whether the tree has a reason to part two nouns: "gives the dog food", or "in the park children play"."""
    one, other = first.head, noun.head
    if not (one and other and other.is_verb):
        return False
    if one is other:
        return one.token < first.token and one.lemma in lexicon.GIVING_VERBS
    return one.is_preposition and one.head is other and one.token < first.token and noun.token < other.token


def _phrase_after(word: Word) -> Word | None:
    """The head of the noun phrase that starts right after the word."""
    first = word.following
    while first and first.form in ('"', "“", "``"):
        first = first.following
    if not first or first.tag == "CC":
        return None
    while first.relation in _PHRASE_RELATIONS and first.head and first.head.token > first.token:
        if word.tag == "POS" and first.following and first.following.tag == "POS":
            break
        first = first.head
    return first if first.tag in NOUN_TAGS or first.tag == "PRP" or first.form == "one" else None


@step("POS")
def possessive(word: Word) -> None:
    owner, thing = word.preceding, _phrase_after(word)
    if owner and thing and owner.relation != "aside":
        _take_highest_place(thing, [owner, word])
        for dependent in [*word.dependents, *(one for one in owner.dependents if one.token > word.token)]:
            dependent.attach(thing, dependent.relation)
        owner.attach(thing, "poss")
        word.attach(owner, "case")
        if owner.preceding and owner.preceding.head is thing:
            owner.preceding.attach(owner, owner.preceding.relation)


@step(PREPOSITION_TAGS, "RP")
def _preposition(word: Word) -> None:
    """Make a preposition head the phrase after it, and hang the last word of "next to" or "a lot of" from the first."""
    if word.relation:
        return
    head, before, noun = word.head, word.preceding, _phrase_after(word)
    is_leaf = not word.dependents
    if is_leaf and head and head.token > word.token and head.tag in _NOMINAL_TAGS:
        noun = head
    elif is_leaf and head and head is before and head.is_noun and not word.form.isascii():  # A postposition.
        noun, before = head, None
    if word.tag == "RP" and not (noun and noun.head and (noun.head is word or noun.head.is_noun)):
        return
    clause = noun.head if noun and noun.head and noun.head.is_verb and noun.head.token > noun.token else None
    if word.form in lexicon.SUBORDINATORS and (clause or not noun or word.form not in lexicon.ALSO_PREPOSITIONS):
        if verb := clause or (head if head and head.is_verb and head.token > word.token else None):
            for dependent in list(word.dependents) if not verb.is_under(word) else ():
                dependent.attach(verb, dependent.relation)
            word.attach(verb, "mark")
        return
    said = noun.head if noun and word.form in ("with", "without") else None
    if noun and said and said.token > noun.token and not said.is_finite and (said.head is word or head is said):
        word.attach(said.head if head is said else head, "")
        noun.attach(word, "pobj")
        said.attach(noun, "")  # "with a dog running"
    elif noun:
        noun.attach(word, "pobj")
    if before and before.relation in ("", "pobj"):
        is_opener = before.form in lexicon.PREPOSITION_OPENERS and not before.is_noun and not before.is_verb
        is_bare = before.tag == "IN" and not before.dependents
        if is_opener or is_bare or (word.form == "of" and not before.is_verb and before.tag != "CC"):
            if is_opener and before.head and before.head.token > word.token and not before.head.is_verb:
                before.attach(word.head, "")
            word.attach(before, "prep")


@step(VERB_TAGS)
def _verb_object(verb: Word) -> None:
    """Give a verb the phrase right after it, unless that is the subject of another verb."""
    if verb.relation or not (noun := _phrase_after(verb)) or noun.head is verb or noun.relation:
        return
    if not (noun.head and noun.head.is_verb and noun.head.token > noun.token):
        if verb.is_under(noun):
            noun.give_way(verb, [one for one in noun.dependents if one.token < verb.token])
        noun.attach(verb, "")


@step(FINITE_TAGS)
def _fronted_phrase(word: Word) -> None:
    """Hang a preposition or a participle that opens the sentence from the verb that the tree has put under it."""
    verb = word.head if word.relation == "aux" and word.head else word
    above = list(verb.ancestors())
    if above and not above[-1].preceding and not any(one.is_finite for one in above):
        top, is_relative = above[-1], any(one.tag in ("WDT", "WP") for one in verb.dependents)
        if (top.is_preposition or top.is_adverb or top.tag in ("VBG", "VBN")) and not is_relative:
            top.attach(verb, "")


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
        return "amod" if head.tag in _NOMINAL_TAGS else "advmod"
    if tag == "CD":
        return "nummod" if head.is_noun else "dep"
    return "det" if tag in _DETERMINER_TAGS else "aux" if tag == "MD" else "advmod"


def _is_nominal(word: Word, head: Word) -> bool:
    """Whether the word is a noun or a pronoun, or stands for one: "in black", "two are", "the other runs"."""
    if word.tag in _NOMINAL_TAGS:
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
            return "appos"
        else:
            return "dobj"  # As in a language that puts the verb last.
    return "nsubj"


def _has_article(noun: Word) -> bool:
    return any(word.form in ("a", "an", "the") for word in noun.dependents)


def _verb_relation(verb: Word, head: Word) -> str:
    if head.is_preposition:
        return "pcomp"
    has_subject = any(one.token < verb.token and one.tag in _NOMINAL_TAGS for one in verb.dependents)
    if head.tag in _NOMINAL_TAGS or head.tag in ("CD", "DT"):
        return "relcl" if has_subject and verb.token > head.token and verb.is_finite else "acl"
    if verb.child("mark") or verb.token < head.token:
        return "advcl"
    return "ccomp" if has_subject else "xcomp"


def _kind(word: Word) -> str:
    """The class of words that can be coordinated with this one."""
    if word.tag in _NOMINAL_TAGS or word.tag == "CD":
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
