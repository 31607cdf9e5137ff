"""The arcs that the tags leave in no doubt, put right before a tree gets its relations.

A determiner goes with its noun, an auxiliary with its verb, and a preposition heads the phrase after it. That mends a
weak parser's tree, and brings one in the shape of Universal Dependencies to ClearNLP's. The tree alone decides what is
in doubt, such as where a preposition or a participle belongs.
"""

from collections.abc import Sequence

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.words import FINITE_TAGS, Role, Word, step, take_steps
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, NOUN_TAGS, PREPOSITION_TAGS, VERB_TAGS

DETERMINER_TAGS = frozenset({"DT", "PDT", "PRP$", "WP$"})
_PARTICIPLE_TAGS = frozenset({"VBG", "VBN", "VBD"})
NOMINAL_TAGS = NOUN_TAGS | {"PRP", "WP", "WDT"}
_PAIR_OPENERS = ("both", "either", "neither")
_PHRASE_RELATIONS = ("det", "poss", "amod", "nummod", "compound", "npadvmod", "advmod", "case", "cc")


def gather_phrases(words: Sequence[Word]) -> None:
    """Build the noun phrases, verb groups and prepositional phrases. The words inside them get their relations."""
    take_steps(words, (_verb_as_noun, _adverb_as_preposition, opener_as_adverb, _raise_copula, _auxiliary))
    for word in reversed(words):
        if not word.relation and (word.tag in NOUN_TAGS or (word.form == "one" and _is_modified(word))):
            _gather_phrase(word)
    take_steps(words, (possessive, _preposition, _verb_object, _fronted_phrase))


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
        is_noun = is_side and before and (before.tag in DETERMINER_TAGS or before.is_adjective or before.tag == "IN")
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
    if predicate.is_noun or predicate.is_adjective or predicate.is_adverb:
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
    head = participle.head
    return participle.tag != "VBG" and bool(head and head.is_noun and head.token > participle.token)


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
        for dependent in [one for one in word.dependents if one not in parts] if word.dependents else ():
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
    if tag in DETERMINER_TAGS or (word.form in ("which", "what") and is_inside):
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
        is_conjunct = before and before.tag == "CC" and head and head.head is noun
        is_believed = is_inside and not (follows_noun and tag == "VBG")
        return "amod" if is_conjunct or is_believed or _is_before_noun(word, after) else None
    is_degree = tag in ADVERB_TAGS and not after.is_noun and word.form not in lexicon.NEGATIONS
    return "advmod" if is_degree and (is_inside or (before and before.tag in DETERMINER_TAGS)) else None


def _is_before_noun(participle: Word, after: Word) -> bool:
    """Whether its neighbours leave no doubt that a participle modifies a noun: "a parked car", "in running water"."""
    before = participle.preceding
    if participle.form in lexicon.AFTER_NOUN_PARTICIPLES and after.tag not in ("DT", "PRP$", "CD"):
        return True
    if before and before.tag == "IN":
        return participle.tag != "VBG" or (after.is_noun and before.form in ("in", "into", "on", "through", "with"))
    return _follows_determiner(participle)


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


def phrase_after(word: Word) -> Word | None:
    """The head of the noun phrase that starts right after the word."""
    first = word.following
    while first and (first.form in ('"', "“", "``", "/") or (first.tag == "CC" and first.form in _PAIR_OPENERS)):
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
    owner, thing = word.preceding, phrase_after(word)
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
    head, before, noun = word.head, word.preceding, phrase_after(word)
    is_leaf = not word.dependents
    if is_leaf and head and head.token > word.token and (head.tag in NOMINAL_TAGS or _is_bare_number(head)):
        noun = head
    elif is_leaf and head and head is before and head.is_noun and not word.form.isascii():  # A postposition.
        noun, before = head, None
    if word.tag == "RP" and not (noun and noun.head and (noun.head is word or noun.head.is_noun)):
        return
    clause = noun.head if noun and noun.head and noun.head.is_verb and noun.head.token > noun.token else None
    if noun and not clause and word.form in lexicon.SUBORDINATORS and (clause := _verb_lacking_subject(noun)):
        word.attach(clause, "mark")
        noun.attach(clause, "")
    if word.form in lexicon.SUBORDINATORS and (clause or not noun or word.form not in lexicon.ALSO_PREPOSITIONS):
        if verb := clause or (head if head and head.is_verb and head.token > word.token else None):
            for dependent in list(word.dependents) if not verb.is_under(word) else ():
                dependent.attach(verb, dependent.relation)
            word.attach(verb, "mark")
        return
    said = noun.head if noun and word.form in ("with", "without", "of") else None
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


def _is_bare_number(word: Word) -> bool:
    return word.tag == "CD" and not word.relation


def _verb_lacking_subject(noun: Word) -> Word | None:
    """The finite verb right after a noun, unless the tree gives it another subject."""
    verb = noun.following
    verb = verb.head if verb and verb.relation == "aux" else verb
    if not (verb and verb.is_verb and verb.is_finite):
        return None
    return None if any(one.token < verb.token and one.tag in NOMINAL_TAGS for one in verb.dependents) else verb


@step(VERB_TAGS)
def _verb_object(verb: Word) -> None:
    """Give a verb the phrase right after it, unless that is the subject of another verb."""
    if verb.relation or not (noun := phrase_after(verb)) or noun.head is verb or noun.relation:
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
