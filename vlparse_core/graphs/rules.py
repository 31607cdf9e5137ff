"""The rules, in the order in which they are tried. The first that finds a parent for a word gives it its type."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.arguments import (
    antecedent,
    is_predicate_noun,
    is_thing,
    member,
    objects,
    onward_preposition,
    opens_preposition,
    place_linker,
    subjects,
)
from vlparse_core.graphs.words import Role, Word
from vlparse_core.structure import NodeType
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, NOUN_TAGS, PREPOSITION_TAGS, VERB_TAGS


class RuleFamily(StrEnum):
    """The group that a rule belongs to, which decides the node type of the words that it fires on."""

    OBJECT_ATTRIBUTE = "object–attribute"
    RELATIONSHIP_OBJECT = "relationship–object"
    OBJECT_OBJECT = "object–object"
    OBJECT_RELATIONSHIP = "object–relationship"
    FUNCTION = "function words"

    @cached_property
    def type(self) -> NodeType | None:
        others = {
            RuleFamily.OBJECT_ATTRIBUTE: NodeType.ATTRIBUTE,
            RuleFamily.OBJECT_RELATIONSHIP: NodeType.RELATIONSHIP,
        }
        return None if self == RuleFamily.FUNCTION else others.get(self, NodeType.OBJECT)


_SHADED = lexicon.COLOURS | {"colored", "coloured"}
ParentFinder = Callable[[Word], Word | None]
Condition = Callable[[Word], object]


@dataclass(frozen=True)
class Rule:
    """A rewriting rule, which fires on a word that it `applies` to and finds a `parent` for.

    In `example`, that is the word in brackets. For speed, a rule with `cues` is tried only on a word that has one as
    its form, tag, role or relation, or as its first conjunct's relation. With `joins`, the word is part of its
    parent's node.
    """

    name: str
    example: str
    family: RuleFamily
    cues: Collection[str]
    applies: Condition
    parent: ParentFinder
    joins: bool = False


def _itself(word: Word) -> Word:
    return word


def _head(word: Word) -> Word:
    return word.head or word


def _subject(word: Word) -> Word | None:
    return next(iter(subjects(word)), None)


def _is(*relations: str) -> Condition:
    return lambda word: word.relation in relations


def _is_object(*relations: str) -> Condition:
    return lambda word: word.relation in relations and is_thing(word)


def _modifier(condition: Condition) -> Condition:
    """The condition, for a word that also modifies a noun, itself or through a conjunction."""
    return lambda word: word.first_conjunct.relation in _MODIFYING and condition(word)


def _modified(word: Word) -> Word:
    return _head(word.first_conjunct)


def _link(condition: Condition) -> Condition:
    """The condition, for a word that also has both a subject and an object."""
    return lambda word: condition(word) and objects(word) and subjects(word)


def _place_opener(word: Word) -> Word | None:
    """The "in" of "in front of", for the place's noun, its adjectives and the "of"."""
    place = word if word.relation == "pobj" else word.head
    is_part = word.relation in ("pobj", "amod", "compound") or word.form == "of"
    return place.head if is_part and place and place.relation == "pobj" and place_linker(_head(place)) else None


def _shaded_colour(word: Word) -> Word | None:
    after = word.following
    return after if after and after.form in _SHADED else None


def _is_in_name(word: Word) -> bool:
    is_listed = word.form in lexicon.NAME_MODIFIERS or f"{word.form} {_head(word).form}" in lexicon.NAMES
    return is_listed and word.following is word.head and _head(word).is_noun


def _is_bare_verb(word: Word) -> bool:
    return word.is_verb and not objects(word)


def _is_compound(word: Word) -> bool:
    """Whether a noun is part of a compound.

    So is the "street" of "a blue and white street sign", which parsers often coordinate with the colours.
    """
    return word.is_noun and word.first_conjunct.relation in ("compound", "nmod", "amod") and word.relation != "amod"


def _is_possessive(word: Word) -> bool:
    return word.relation == "case" and _head(word).relation == "poss"


def _is_possessive_pronoun(word: Word) -> bool:
    return word.relation == "poss" and word.tag in ("PRP", "PRP$", "WP$")


def _is_material(word: Word) -> bool:
    return word.is_noun and (word.form in lexicon.MATERIALS or word.form in lexicon.COLOURS)


def _is_participle(word: Word) -> bool:
    return word.is_verb and word.token < _modified(word).token


def _is_predicate_adjective(word: Word) -> bool:
    return word.first_conjunct.relation in ("acomp", "oprd")


def _is_agent(word: Word) -> bool:
    return word.form == "by" and _head(word).is_verb and lexicon.is_passive(_head(word).form)


def _is_prepositional(word: Word) -> bool:
    return not word.is_verb and not is_thing(word)


def _is_under_verb(word: Word) -> bool:
    return _is_prepositional(word) and _head(word).is_verb


def _negated(word: Word) -> Word | None:
    """The word that a negation denies: its head or, under a copula, the predicate."""
    head = _head(word)
    return (head.child("acomp", "attr") or onward_preposition(head)) if head.is_copula else head


def _is_punctuation(word: Word) -> bool:
    return word.relation == "punct" or word.role is Role.PUNCTUATION


def _is_particle(word: Word) -> bool:
    return word.relation == "prt" and not objects(word)


def _is_predicate(word: Word) -> bool:
    return word.is_verb or bool(word.child("nsubj"))


def _copula_parent(copula: Word) -> Word:
    return _subject(copula) or copula.child("attr") or copula


def _complement(verb: Word) -> Word | None:
    return verb.child("xcomp", "acomp", "oprd")


def _referent(word: Word) -> Word | None:
    return word.referents[0] if word.referents else None


def _names_nothing(word: Word) -> bool:
    """Whether the word is a pronoun that names no person and takes up no earlier thing."""
    is_pronoun = word.tag in ("PRP", "WP", "WDT", "EX") or (word.form in lexicon.POINTERS and not word.is_noun)
    return is_pronoun and not word.name and not member(word) and word.form not in ("who", "whom")


_A, _RO, _OO, _OR, _F = RuleFamily
_ANY: tuple[str, ...] = ()
_MODIFYING = ("amod", "compound", "nmod")
_REFERRING, _NO_NOUN = "has referents", "is no noun"
_POINTING = ("PRP", "WP", "WDT", "EX", *lexicon.POINTERS)
_LINKING = (*PREPOSITION_TAGS, *ADVERB_TAGS, "prep", *lexicon.PREPOSITION_OPENERS)
_COUNTING = (Role.COLLECTIVE, "CD", "DT")
# fmt: off
RULES = (
    Rule("given", "the head of a phrase that the data has a box for", _OO, ("given",), lambda w: w.is_given, _itself),
    Rule("punctuation", "a dog [.]", _F, ("punct", "aside"), _is_punctuation, _head),
    Rule("frame", "a [photo] of a dog", _F, (Role.FRAME,), lambda w: w.role is Role.FRAME, _head),
    Rule("abstract", "a room with a calm [mood]", _F, (Role.ABSTRACT,), lambda w: w.role is Role.ABSTRACT, _itself),
    Rule("relative-pronoun", "a man [who] rides a horse", _F, lexicon.RELATIVES, _itself, antecedent),
    Rule("pronoun", "a plate with food on [it]", _OO, (_REFERRING,), lambda w: not w.is_noun, _referent, joins=True),
    Rule("mention", "dogs see a cat and the [cat] runs", _OO, (_REFERRING,), _itself, _referent, joins=True),
    Rule("determiner", "[a] dog", _F, ("det",), _is("det"), _head),
    Rule("pointer", "[it] rains", _F, _POINTING, _names_nothing, _head),
    Rule("quantifier", "[several] dogs", _F, lexicon.QUANTIFIERS, _modifier(_itself), _head),
    Rule("possessive-pronoun", "a dog on [my] bed", _F, ("poss",), _is_possessive_pronoun, _head),
    Rule("auxiliary", "a dog [is] running", _F, ("aux", "auxpass"), _is("aux", "auxpass"), _head),
    Rule("conjunction", "a man [and] a dog", _F, ("cc", "preconj"), _is("cc", "preconj"), _head),
    Rule("subordinator", "a man smiles [while] he eats", _F, ("mark",), _is("mark"), _head),
    Rule("copula", "the sky [is] blue", _F, VERB_TAGS, lambda w: w.is_copula, _copula_parent),

    Rule("collective", "a [group] of people", _OO, _COUNTING, _itself, member, joins=True),
    Rule("collective-of", "a group [of] people", _OO, ("of",), _itself, lambda w: member(_head(w)), joins=True),
    Rule("negation", "a man is [not] wearing a hat", _OR, lexicon.NEGATIONS, _itself, _negated, joins=True),
    Rule("place", "a dog on [top] of a car", _OR, (Role.PLACE, "of", *_MODIFYING), _itself, _place_opener, joins=True),
    Rule("leader", "a dog [next] to a car", _OR, _LINKING, opens_preposition, onward_preposition, joins=True),
    Rule("fixed", "a cup to [the] left of a plate", _OR, ("fixed",), _is("fixed"), _head, joins=True),
    Rule("particle", "a boy picks [up] a ball", _OR, ("prt",), _is_particle, _head, joins=True),

    Rule("name", "a [polar] bear", _OO, _MODIFYING, _modifier(_is_in_name), _head, joins=True),
    Rule("shade", "a [dark] blue car", _A, lexicon.SHADES, _itself, _shaded_colour, joins=True),
    Rule("material", "a [brick] wall", _A, _MODIFYING, _modifier(_is_material), _modified),
    Rule("compound", "a [soccer] ball", _OO, _MODIFYING, _is_compound, _modified, joins=True),
    Rule("participle", "a [smiling] girl", _A, _MODIFYING, _modifier(_is_participle), _modified),
    Rule("adjective", "a [tall] tree", _A, _MODIFYING, _modifier(lambda w: not w.is_verb), _modified),
    Rule("number", "[two] dogs", _A, ("nummod",), _is("nummod"), _head),
    Rule("position", "a dog on the [left]", _A, ("position",), _is("position"), _subject),
    Rule("predicate-adjective", "the sky is [blue]", _A, ("acomp", "oprd"), _is_predicate_adjective, _subject),
    Rule("predicate-noun", "the dog is a [poodle]", _A, ("attr",), is_predicate_noun, _subject),

    Rule("possessive", "a man ['s] hat", _OR, ("case",), _is_possessive, _itself),
    Rule("passive-agent", "a cart pulled [by] a horse", _OR, ("by",), _link(_is_agent), _itself),
    Rule("verb-preposition", "a dog sits [on] a bed", _OR, (_NO_NOUN,), _link(_is_under_verb), _itself),
    Rule("noun-preposition", "a dog [on] a bed", _OR, (_NO_NOUN,), _link(_is_prepositional), _itself),
    Rule("relative-verb", "a man who [rides] a horse", _OR, ("relcl",), _link(_is("relcl")), _itself),
    Rule("participle-verb", "a man [riding] a horse", _OR, ("acl",), _link(_is("acl")), _itself),
    Rule("transitive-verb", "a man [rides] a horse", _OR, _ANY, _link(_is_predicate), _itself),

    Rule("preposition-object", "a dog on a [bed]", _RO, ("pobj",), _is_object("pobj"), _itself),
    Rule("direct-object", "a man rides a [horse]", _RO, ("dobj", "dative"), _is_object("dobj", "dative"), _itself),
    Rule("subject", "a [man] rides a horse", _RO, ("nsubj",), _is_object("nsubj"), _itself),
    Rule("possessor", "a [man] 's hat", _OO, ("poss",), _is_object("poss"), _itself),
    Rule("conjunct", "a man and a [dog]", _OO, ("conj",), _is_object("conj"), _itself),
    Rule("noun", "a [dog] on a bed", _OO, _ANY, is_thing, _itself),

    Rule("prepositional-verb", "a dog [sits] on a bed", _OR, VERB_TAGS, _is_bare_verb, onward_preposition, joins=True),
    Rule("light-verb", "a boy [tries] to catch a ball", _F, VERB_TAGS, _is_bare_verb, _complement),
    Rule("action", "a dog [runs]", _A, VERB_TAGS, _is_bare_verb, _subject),
    Rule("loose-adjective", "a dog , [wet] from the rain", _A, ADJECTIVE_TAGS, _itself, _subject),
    Rule("adverb", "a dog runs [quickly]", _F, ADVERB_TAGS, _itself, _head),
    Rule("other", "a place [for] resting", _F, _ANY, _itself, _head),
)
# fmt: on
_FORMS = frozenset(cue for rule in RULES for cue in rule.cues)


@lru_cache(maxsize=4096)
def _cued_rules(form: str, tag: str, relation: str, shared: str, role: Role, refers: bool) -> tuple[Rule, ...]:
    cues = {form, tag, relation, shared, role, _REFERRING if refers else "", "" if tag in NOUN_TAGS else _NO_NOUN}
    return tuple(rule for rule in RULES if not rule.cues or not cues.isdisjoint(rule.cues))


def first_rule(word: Word) -> tuple[Rule, Word]:
    """The first rule that fires on the word, with the parent that it finds. The last rule fires on any."""
    if word.is_given:
        return RULES[0], word
    relation = word.relation
    shared = word.first_conjunct.relation if relation == "conj" else relation
    form = word.form if word.form in _FORMS else ""
    for rule in _cued_rules(form, word.tag, relation, shared, word.role, bool(word.referents)):
        if rule.applies(word) and (parent := rule.parent(word)):
            return rule, parent
    return RULES[-1], word
