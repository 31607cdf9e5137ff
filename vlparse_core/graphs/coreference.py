"""Which words name a thing that the text has named before: pronouns, and nouns that are mentioned again.

A pronoun takes the most salient earlier mention that agrees with it in number, animacy and gender, in the manner of
Lappin and Leass's rules. A noun is a thing again if it is definite, and nothing said of the two sets them apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.arguments import is_predicate_noun, is_thing, member, subjects
from vlparse_core.graphs.inflection import singular
from vlparse_core.graphs.words import Role, Word
from vlparse_core.structure.sentence import NOUN_TAGS

_REACH = 24  # How many mentions back a pronoun looks. "He" and "she" look as many people further.
_SALIENCE = {"nsubj": 3.0, "root": 3.0, "parataxis": 3.0, "attr": 2.0, "dobj": 2.0}
_SENTENCE_COST, _MISFIT_COST = 2.5, 4.0
_NO_MENTION = frozenset({"compound", "amod", "nmod", "fixed", "position", "aside", "det", "nummod"})
_LOOKS = lexicon.COLOURS | lexicon.MATERIALS
_STAND_INS = frozenset({"one", "ones", "other", "others", "another"})
_CUES = _STAND_INS | lexicon.PRONOUNS.keys()


@dataclass
class _Thing:
    """A thing with what its mentions have said of it."""

    first: Word
    compounds: set[str]
    attributes: set[str]
    owner: tuple[Word, ...]


@dataclass
class _Text:
    """The mentions so far. `things` has each noun's, and `speakers` the first "I", "we" and "you"."""

    mentions: list[Word] = field(default_factory=list)
    things: dict[str, list[_Thing]] = field(default_factory=lambda: defaultdict(list))
    speakers: dict[str, Word] = field(default_factory=dict)


def resolve(words: Sequence[Word]) -> None:
    """Give each word that names something again its `referents`, and each "I" or "one" its `name`."""
    nouns = [word.form for word in words if word.tag in NOUN_TAGS]
    may_repeat = len(set(nouns)) < len(nouns) or any(word.sentence for word in words)
    if not may_repeat and _CUES.isdisjoint(word.form for word in words):
        return
    text = _Text()
    for word in words:
        if word.relation == "aside" or word.is_given:
            continue
        if word.form in lexicon.PRONOUNS and not word.is_noun:
            if not (word.tag in ("PRP", "PRP$") or (word.relation in ("nsubj", "dobj", "pobj") and not member(word))):
                continue
            if word.tag != "WDT" and not (word.form == "that" and word.head and word.head.relation == "relcl"):
                _resolve_pronoun(word, text)
        elif word.is_noun or word.form in _STAND_INS:
            if word.first_conjunct.relation in _NO_MENTION or word.role is Role.PLACE or member(word):
                continue
            if word.form in _STAND_INS:
                _resolve_stand_in(word, text)
            elif not is_predicate_noun(word):
                _resolve_noun(word, text)
                text.mentions.append(word)


def _first_mentions(word: Word) -> tuple[Word, ...]:
    return word.referents or (word,)


def _is_person(mention: Word) -> bool:
    first = _first_mentions(mention)[0]
    return first.tag in ("NNP", "PRP") or lexicon.is_person(first.name or first.form)


def _resolve_pronoun(word: Word, text: _Text) -> None:
    kind, is_possessive = lexicon.PRONOUNS[word.form], word.relation == "poss"
    if kind in lexicon.SPEAKERS:
        if kind in text.speakers:
            word.referents = (text.speakers[kind],)
        elif not is_possessive:
            text.speakers[kind], word.name = word, lexicon.SPEAKERS[kind]
        return
    own = _co_arguments(word)
    if word.form.endswith(("self", "selves")):
        word.referents = tuple(first for one in own for first in _first_mentions(member(one) or one))
    else:
        taken = {first for one in own for first in _first_mentions(member(one) or one)}
        recent = text.mentions[-_REACH:]
        if kind in ("he", "she"):
            recent += [one for one in text.mentions[:-_REACH] if _is_person(one)][-_REACH:]
        scored = [
            (score, mention.token, firsts)
            for mention in recent
            for firsts, score in _readings(mention, word, kind)
            if taken.isdisjoint(firsts)
        ]
        if kind in ("he", "she") and not is_possessive and any(lexicon.gender(one[2][0].form) for one in scored):
            scored = [one for one in scored if one[2][0].form not in lexicon.ANIMALS]
        word.referents = max(scored, key=lambda one: one[:2])[2] if scored else ()
        names_people = kind in ("he", "she") or (word.form == "they" or (word.form == "them" and not text.mentions))
        if not word.referents and names_people and not is_possessive:
            word.name = word.form
    if word.referents or word.name:
        text.mentions.append(word)
    if not word.name and word.relation in ("dobj", "pobj") and word.tag == "PRP":
        _leave_unrelated(word, own)


def _leave_unrelated(pronoun: Word, subject_words: Sequence[Word]) -> None:
    """Take a pronoun from its verb if it names no other thing, so that "a cat licks itself" gives an attribute."""
    is_own = len(pronoun.referents) == 1 and any(pronoun.referents == _first_mentions(one) for one in subject_words)
    if (is_own or not pronoun.referents) and not (pronoun.head and pronoun.head.form == "of"):
        pronoun.relation = "dep"


def _co_arguments(pronoun: Word) -> list[Word]:
    """The things at the other end of the relationship that leads to the pronoun, or the thing that it owns."""
    first = pronoun.first_conjunct
    if not first.head:
        return []
    if first.relation in ("pobj", "dobj") and not (first.head.head and member(first.head.head)):
        return [*subjects(first.head), *([first] if first is not pronoun else [])]
    return [first] if first is not pronoun else []


def _readings(mention: Word, pronoun: Word, kind: str) -> Iterator[tuple[tuple[Word, ...], float]]:
    """What the pronoun would name if it took up this mention, with a score, if the two agree."""
    top = mention
    while top.head and top.head.head and member(top.head.head) is top:  # "people" is as salient as its "group".
        top = top.head.head
    relation = top.first_conjunct.relation
    score = _SALIENCE.get(relation, 0.0) - _SENTENCE_COST * (pronoun.sentence - mention.sentence)
    if relation == pronoun.relation == "dobj" or (pronoun.form == "this" and relation != "nsubj"):
        score += 1.5
    holder = pronoun.head and _holder(pronoun)
    if holder and top in holder:
        score += 5
    firsts = _first_mentions(mention)
    if kind == "they" and len(conjuncts := [one for one in top.conjuncts() if one.token < pronoun.token]) > 1:
        yield tuple(first for one in conjuncts for first in _first_mentions(member(one) or one)), score + 0.5
    misfit: float | None
    if len(firsts) > 1:
        misfit = 0 if kind == "they" else None
    else:
        misfit = _misfit(firsts[0], kind, is_own_subject=pronoun.relation == "poss" and score >= _SALIENCE["nsubj"])
        if misfit and kind in ("it", "they") and firsts[0].form in lexicon.PEOPLE and pronoun.relation != "poss":
            misfit = misfit if kind == "it" else None
    if misfit is not None:
        yield firsts, score - _MISFIT_COST * misfit


def _holder(pronoun: Word) -> list[Word]:
    """The "plate" of "a plate with food on it" or of "a plate has food on it"."""
    for above in pronoun.ancestors():
        if above.form in ("with", "without") or above.form in lexicon.HAVE:
            return subjects(above) if above is not pronoun.head else []
        if above.is_finite:
            break
    return []


def _misfit(thing: Word, kind: str, is_own_subject: bool) -> float | None:
    """How badly a kind of pronoun fits a thing, from 0, or None if it cannot stand for it."""
    if thing.name and thing.form in lexicon.PRONOUNS:
        return 0 if lexicon.PRONOUNS[thing.form] == kind else None
    form = thing.name or thing.form
    is_person = lexicon.is_person(form)
    if kind == "they":
        return 0 if thing.is_plural or form in lexicon.GROUPS else 1 if is_person else None
    if thing.is_plural:
        return None
    if kind == "it":
        return (0.5 if form in ("baby", "infant", "child") else None) if is_person else 0
    if gender := lexicon.gender(form):
        return -0.25 if gender == kind else None
    if is_person or (thing.tag == "NNP" and thing.relation != "pobj"):
        return 0
    return 0.5 if form in lexicon.ANIMALS or is_own_subject or _acts_as_person(thing) else None


def _acts_as_person(thing: Word) -> bool:
    """Whether the thing does what people do, as in "a wizard smiles" and "a wizard wearing a hat"."""
    verbs = [*thing.children("acl", "relcl"), *([thing.head] if thing.head and thing.relation == "nsubj" else [])]
    return any(verb.lemma in lexicon.PERSONAL_VERBS and verb.tag != "VBN" for verb in verbs)


def _resolve_stand_in(word: Word, text: _Text) -> None:
    """Name the "one" of "a red car and a blue one" after the car. "Each other" takes up the subjects."""
    before = word.preceding.form if word.preceding else ""
    if (before, word.form) in (("each", "other"), ("one", "another")):
        word.referents = tuple(first for one in _co_arguments(word) for first in _first_mentions(member(one) or one))
        word.tag = "PRP"
        if word.relation in ("dobj", "pobj"):
            _leave_unrelated(word, _co_arguments(word))
    elif before == "no":
        word.name = "person"
    elif is_thing(word) or word.relation in ("conj", "root", "appos"):
        earlier = [one for one in text.mentions[-_REACH:] if not one.role and (one.is_noun or one.name)]
        parallel = [one for one in earlier if one is word.first_conjunct]
        salient = [one for one in earlier if one.first_conjunct.relation in ("nsubj", "root")]
        is_subject = word.relation == "nsubj"
        plural = [one for one in salient if one.is_plural] if is_subject else []
        if like := (parallel or plural or (salient if is_subject else []) or earlier)[-1:]:
            noun = _first_mentions(like[0])[0]
            word.name = noun.name or (noun.form if word.form.endswith("s") else singular(noun.form))
        word.tag = "NNS" if word.form.endswith("s") else "NN"
        text.mentions.append(word)


def _resolve_noun(word: Word, text: _Text) -> None:
    if word.role:
        return
    owner = word.child("poss")
    own = _Thing(word, set(), set(), (owner.referents or (owner,)) if owner else ())
    for part in word.dependents:
        if part.relation == "compound" and part.form not in _LOOKS:
            own.compounds.add(part.form)
        elif part.relation in ("amod", "compound", "nummod", "position"):
            own.attributes.update(one.form for one in part.conjuncts())
    known = text.things[word.form]
    kinds = [thing for form in lexicon.KINDS.get(word.form, ()) for thing in text.things.get(form, ())]
    kinds = [thing for thing in kinds if thing.first.sentence < word.sentence]
    if (known or kinds) and _is_definite(word) and own.attributes.isdisjoint(lexicon.CONTRASTS):
        apart = {first for one in _co_arguments(word) for first in _first_mentions(one)}
        fitting = [thing for thing in (known or kinds)[-_REACH:] if thing.first not in apart and _agree(thing, own)]
        if fitting:
            same = max(fitting, key=lambda thing: (len(_said(thing) & _said(own)), thing.first.token))
            word.referents = (same.first,)
            same.attributes |= own.attributes
            return
    known.append(own)
    if (group := word.head and word.head.head) and group.role is Role.COLLECTIVE:
        text.things[group.form].append(own)


def _said(thing: _Thing) -> set[str]:
    return thing.attributes | thing.compounds


def _is_definite(noun: Word) -> bool:
    """Whether the noun may take up an earlier one: "the dog", "her hat", or a bare noun in a later sentence."""
    determiners = {one.form for one in noun.children("det")}
    if determiners:
        return not determiners.isdisjoint(("the", "this", "that", "these", "those", "both", "each"))
    if noun.relation == "conj" and noun.first_conjunct.child("det"):  # "the man and woman"
        return _is_definite(noun.first_conjunct)
    return bool(noun.child("poss")) or (noun.sentence > 0 and not noun.child("nummod"))


def _agree(earlier: _Thing, later: _Thing) -> bool:
    """Whether nothing that is said of two mentions sets them apart."""
    if earlier.compounds and later.compounds and earlier.compounds.isdisjoint(later.compounds):
        return False
    if earlier.owner and later.owner and earlier.owner != later.owner:
        owners = earlier.owner[0], later.owner[0]
        if _first_mentions(owners[0]) != _first_mentions(owners[1]) and owners[0].form != owners[1].form:
            return False
    if earlier.first.sentence == later.first.sentence:  # There, only "a dog ... the dog" is one thing.
        return _said(later) <= _said(earlier) and not _is_conjunct(earlier.first, later.first) and not later.owner
    return not any(
        (one := kind & earlier.attributes) and (other := kind & later.attributes) and one.isdisjoint(other)
        for kind in lexicon.EXCLUSIVE
    )


def _is_conjunct(one: Word, other: Word) -> bool:
    return one.first_conjunct is other.first_conjunct
