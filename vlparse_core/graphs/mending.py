"""Changes that bring a typed tree to the plain order that the rules read, and that mend parsers' usual slips."""

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.arguments import following_of, objects
from vlparse_core.graphs.words import Role, Word, step
from vlparse_core.structure.sentence import NOUN_TAGS, VERB_TAGS

_MODIFIERS = ("prep", "acl", "relcl", "advmod", "position")


@step(lexicon.ACTIVITIES)
def activity_as_noun(word: Word) -> None:
    """Make a verb of the "swimming" of "a dog swimming in a lake", which is read as a kind of swimming."""
    doer = next((child for child in word.children("compound", "amod") if child.following is word), None)
    if not doer or word.relation == "compound" or word.is_given:
        return
    word.give_way(doer, [child for child in word.dependents if child.token < doer.token])
    word.attach(doer, "acl")
    word.tag, doer.tag = "VBG", doer.tag if doer.is_noun else "NN"


@step("next")
def next_to_as_infinitive(word: Word) -> None:
    """Make a noun of the "log" of "next to log cabin", which is read as an infinitive."""
    to = word.following
    verb = to.head if to and to.relation == "aux" else None
    if to and verb and word not in (verb, verb.child("dobj")) and word.head in (verb, verb.head):
        word.attach(verb.head, word.relation)
        noun = verb.child("dobj") or verb
        to.attach(word, "prep")
        noun.attach(to, "pobj")
        verb.attach(noun, "compound")
        verb.tag = "NN"


@step("VB", "VBP", lexicon.THINGS_IN_ING)
def noun_as_verb(word: Word) -> None:
    """Make a noun of the first word of "log leaning on a fence" or "building with windows", if read as a command."""
    if not word.preceding and word.is_verb and not word.child("nsubj", "dobj") and not word.is_copula:
        word.tag = "NN"


@step(NOUN_TAGS, VERB_TAGS)
def tag_against_relation(word: Word) -> None:
    """Where a word's tag and its relations disagree on whether it is a verb, follow the relations."""
    if word.is_noun:
        if word.dependents and word.child("nsubj", "dobj", "aux") and not word.child("det"):
            word.tag = "VBG" if word.form.endswith("ing") else "VBZ"
    elif word.relation in ("pobj", "dobj", "nsubj") or word.child("det", "poss"):
        word.tag = word.tag if word.child("nsubj", "dobj", "aux") else "NNS" if word.tag == "VBZ" else "NN"


@step(VERB_TAGS)
def complements(verb: Word) -> None:
    """Keep as complements only the clauses that their verb can take: "tries to jump", and "watches a dog run"."""
    for child in verb.dependents:
        if child.relation == "dative":
            child.relation = "prep" if child.is_preposition else "dobj"
        elif child.relation in ("xcomp", "ccomp") and child.is_verb:
            is_light = child.relation == "xcomp" and verb.lemma in lexicon.LIGHT_VERBS
            if not (is_light or verb.lemma in lexicon.WATCHING_VERBS) or child.token < verb.token:
                child.relation = "advcl"
        elif child.relation == "prt" and child.tag == "IN" and verb.relation == "relcl":
            child.relation = "prep"  # "the bench a girl sits on"
        elif child.form in ("where", "when") and verb.relation == "relcl":
            verb.relation = "acl"
        elif verb.is_copula and child.form in lexicon.STATES and child.token > verb.token and not child.dependents:
            child.relation, child.tag = "acomp", "JJ"  # "The light is on."


@step(VERB_TAGS)
def lost_subject(verb: Word) -> None:
    """Give "eats" its subject in "kicks a ball and a girl eats", where the girl is coordinated with the ball."""
    if verb.relation in ("aux", "auxpass", "amod") or verb.child("expl"):
        return
    before: Word | None = verb.preceding
    while before and before.head is verb and before.relation in ("aux", "auxpass", "neg", "advmod"):
        before = before.preceding
    if not (before and (before.is_noun or before.tag == "PRP")):
        return
    noun = next((one for one in (before, *before.ancestors()) if one.relation == "conj" or one.is_verb), None)
    if not noun or noun.is_verb or noun.token > verb.token or noun.first_conjunct.relation not in ("dobj", "pobj"):
        return
    clause = next((one for one in noun.ancestors() if one.is_verb and one.token < noun.token), None)
    if subject := verb.child("nsubj"):  # The first verb's subject may have gone to the second.
        if not (clause and clause.tag == "VBZ" and clause.preceding is subject and clause.is_under(verb)):
            return
        clause.attach(verb.head, verb.relation)
        subject.attach(clause, "nsubj")
    if clause and verb.is_finite and clause.is_finite and clause.relation != "relcl":
        verb.attach(clause, "conj")
        noun.attach(verb, "nsubj")
    elif clause and verb.tag == clause.tag == "VBG" and clause.head and noun.form in lexicon.PEOPLE:
        noun.attach(clause.head, "conj" if clause.head.is_noun else "parataxis")
        verb.attach(noun, "acl")  # "A man pushing a cart and a child carrying a bag."


@step("CC")
def stolen_object(word: Word) -> None:
    """Give "eat" its object in "pigs eat corn and a boy opens a gate", where the corn is coordinated with the boy."""
    first = word.head and word.head.first_conjunct
    if not (first and first.relation == "nsubj" and (verb := first.head)) or first is (last := first.conjuncts()[-1]):
        return
    before = first.before_phrase
    if not (before and before.is_verb and before.is_finite) or before.lemma in lexicon.WATCHING_VERBS:
        return
    if before is not verb and before.relation not in ("aux", "auxpass", "relcl") and verb.is_finite:
        last.attach(verb, "nsubj")
        verb.attach(before, "conj")
        first.attach(before, "attr" if before.is_copula else "dobj")


@step(",", "CC")
def unlike_conjunct(word: Word) -> None:
    """Coordinate like with like: "a man in a hat and a woman in a dress", "a room with a bed, a desk and a lamp"."""
    before, noun = word.preceding, word.following
    while noun and noun.relation in ("det", "amod", "compound", "nummod") and noun.head:
        noun = noun.head
    if not (before and before.is_noun and noun and noun.is_noun and noun.relation in ("conj", "appos") and noun.head):
        return
    is_alive, link = noun.is_animate, before.first_conjunct.head
    if word.form == "," and noun.child("conj") and link and link.form == "with" and link.head is noun.head:
        if not is_alive:
            noun.attach(before, "conj")
    elif is_alive and noun.head is before and not before.is_animate:
        like = next((one for one in before.ancestors() if one.is_animate or one.is_finite), None)
        if like and like.is_noun and link and link.form != "with" and noun.child("prep", "acl"):
            noun.attach(like, "conj")


@step(",")
def list_as_apposition(word: Word) -> None:
    """Make one list of "above the hills, the houses and the fields", unlike "two pets, a cat and a dog"."""
    first = word.preceding
    if first and first.relation in ("pobj", "dobj") and not first.child("nummod"):
        for noun in first.children("appos"):
            if noun.is_noun and noun.before_phrase is word and noun.child("conj"):
                noun.relation = "conj"


@step("with", "without", "of", lexicon.QUANTIFIERS)
def small_clause(word: Word) -> None:
    """Make an object of the "food" of "with food on it", and a quantifier of the "few" of "a few"."""
    for child in word.children("pcomp"):
        child.relation = "pobj" if child.is_noun else "pcomp"
    said = word.head if word.relation == "mark" else word.child("pcomp")
    if said and (noun := said.child("nsubj")) and word.is_preposition:  # "with its head cocked"
        word.attach(said.head if said is word.head else word.head, "prep")
        noun.attach(word, "pobj")
        said.attach(noun, "acl" if said.is_verb else "prep" if said.is_preposition else "amod")
    if word.relation == "nummod":
        word.relation = "amod"


@step(VERB_TAGS)
def inversion(verb: Word) -> None:
    """Find the subject after its verb, in "behind the fence stands a giraffe" and "is the dog on the sofa?"."""
    subject = verb.child("nsubj")
    if (subject and subject.token < verb.token) or verb.child("expl"):
        return
    fronted = [one for one in verb.dependents if one.token < verb.token and one.relation not in ("cc", "aux", "neg")]
    is_own_clause = not verb.head or (verb.relation == "conj" and any(one.is_preposition for one in fronted))
    if not (is_own_clause and (verb.is_copula or (fronted and verb.tag != "VBG"))):
        return
    if subject := subject or verb.child("attr", "dobj", "npadvmod"):
        subject.relation = "nsubj"
        if place := next((one for one in fronted if one.relation in ("prep", "advmod") and one.dependents), None):
            place.relation = "fronted"


@step(NOUN_TAGS)
def noun_in_modifier(noun: Word) -> None:
    """Make one attribute of "snow covered", and give the wall the "red" of "a red brick wall"."""
    if not (head := noun.head) or head.token < noun.token:
        return
    if noun.relation == "npadvmod" and noun.following is head and (head.is_adjective or head.relation == "amod"):
        noun.relation = "fixed"
    elif noun.form in lexicon.MATERIALS and noun.relation in ("compound", "nmod"):
        for modifier in noun.children("amod", "nummod"):
            modifier.attach(head, modifier.relation)


@step("VBG", "VBN", "VBD")
def verb_without_subject(verb: Word) -> None:
    """Where a caption is a participle and its object, make the object the root: "glazed donut in hand"."""
    if not verb.head and not verb.child("nsubj", "aux", "csubj") and not verb.role and (noun := verb.child("dobj")):
        is_modifier = noun.before_phrase is verb and not noun.child("det", "poss", "nummod")
        verb.give_way(noun, verb.dependents)
        if is_modifier:
            verb.attach(noun, "amod")
        else:
            verb.set_aside()


@step("upside")
def upside_down(word: Word) -> None:
    if word.following and word.following.form == "down":
        word.attach(word.following, "fixed")


@step("down", "up", "out", "open", "closed", "outstretched")
def state_of_part(word: Word) -> None:
    """Say "down" of the head in "with its head down" and "has its head down"."""
    noun = word.preceding
    if word.dependents or not (noun and noun.is_noun and (link := noun.first_conjunct.head)):
        return
    if link.form == "with" or (link.form in lexicon.HAVE and noun.first_conjunct.relation == "dobj"):
        word.attach(noun, "amod")
        word.tag = "JJ"


@step(lexicon.PERSONAL_OBJECTS)
def resumed_thing(pronoun: Word) -> None:
    """Hang "on it" from the thing before it, in "a plate with food on it" and "a desk has paper on it"."""
    top = pronoun.head
    if pronoun.relation != "pobj" or not top:
        return
    while top.head and top.head.token < top.token and _is_in_preposition(top.head, top):
        top = top.head
    if top.head and top.head is top.preceding and top.head.tag in ("VBG", "VBN") and not top.head.is_finite:
        top = top.head  # "with stars printed on it"
    thing = top.preceding
    if not (thing and thing.is_noun) or top.form in ("of", "to", "at", "for", "with", "from", "toward", "towards"):
        return
    first = thing.first_conjunct
    link = first.head
    if link and (first.relation == "dobj" or (first.relation == "pobj" and link.form in ("with", "without"))):
        top.attach(thing, "acl" if top.is_verb else "prep")
        top.is_shared = True
        holder = link.preceding
        is_under_verb = link.is_preposition and link.head and link.head.is_verb
        if pronoun.form == "it" and is_under_verb and holder and holder.is_noun:  # "holds a box with a cat in it"
            link.attach(holder, "prep")


def _is_in_preposition(word: Word, below: Word) -> bool:
    if word.role is Role.PLACE or (below.role is Role.PLACE and word.is_preposition):
        return True
    return word.following is below and word.form in lexicon.PREPOSITION_OPENERS and not word.is_noun


@step(lexicon.COLLECTIVES)
def collective(word: Word) -> None:
    if following_of(word):
        word.role = Role.COLLECTIVE


@step(lexicon.PLACES, lexicon.POSITIONS)
def place(word: Word) -> None:
    """Make a place word part of its preposition: "in front of", "to her left". Alone, "on the left" is an attribute."""
    opener = word.head
    if word.relation != "pobj" or not opener or opener.form in ("with", "of", "without", "for"):
        return
    parts = [one for one in word.dependents if one.token < word.token]
    owner = word.child("poss")
    is_side = word.form in ("left", "right") or any(one.form in ("left", "right") for one in parts)
    if following_of(word):
        if word.form not in lexicon.PLACES or owner:
            return
        word.role = Role.PLACE
    elif owner and owner in parts and is_side and word.form in lexicon.PLACES:
        parts.remove(owner)
        for mark in owner.children("case"):
            mark.attach(word, "fixed")
        owner.attach(opener, "pobj")
        word.relation, word.tag, owner.tag = "fixed", "RB", owner.tag.removesuffix("$")
    elif not owner and (word.form in lexicon.POSITIONS or is_side) and _is_position(word, opener):
        opener.give_way(word, opener.dependents)
        for later in [one for one in word.dependents if one.token > word.token and one.relation != "conj"]:
            later.attach(word.head or word, later.relation)
        opener.attach(word, "fixed")
        word.relation, word.tag, opener.tag = "position", "JJ", "RB"
    else:
        return
    for part in parts:
        part.relation = "fixed"


def _is_position(word: Word, opener: Word) -> bool:
    """Whether the word names a part of the picture, unlike those of "in a red top" and "on a white background"."""
    if word.form in ("top", "back", "front") and opener.form == ("in" if word.form == "top" else "on"):
        return False
    modifiers = word.children("det", "amod", "compound")
    return all(one.form == "the" or one.form in lexicon.POSITION_MODIFIERS for one in modifiers)


@step("CC")
def shared_by_conjuncts(word: Word) -> None:
    """Share what follows the last conjunct: "a cat and a dog on a sofa", and "washes and dries a dog"."""
    if not (head := word.head):
        return
    conjuncts = head.first_conjunct.conjuncts()
    first, last = conjuncts[0], conjuncts[-1]
    if first is last:
        return
    if first.is_verb:
        is_bare = first.following is word and word.following is last and not first.child("dobj")
        first.is_shared = is_bare and not (first.lemma in lexicon.INTRANSITIVE_VERBS and last.child("dobj"))
        return
    for modifier in first.children(*_MODIFIERS):
        modifier.is_shared |= modifier.form != "of" and not first.token < modifier.token < last.token
    are_bare = not any(one.token < other.token for one in conjuncts[:-1] for other in one.children(*_MODIFIERS))
    if are_bare and first.relation in ("root", "nsubj", "parataxis"):
        for modifier in last.children("prep", "acl", "advmod", "position"):
            modifier.is_shared |= not _is_about_one(modifier)


def _is_about_one(modifier: Word) -> bool:
    """Whether a modifier says what one person wears or has, as in "a man and a woman in a dress"."""
    things = objects(modifier)
    if modifier.form in ("of", "with", "without"):
        return True
    if modifier.form in ("in", "wearing", "dressed") and things:
        return things[0].form in lexicon.CLOTHES or things[0].form in lexicon.COLOURS
    return modifier.form in ("holding", "carrying") and not any(thing.is_plural for thing in things)
