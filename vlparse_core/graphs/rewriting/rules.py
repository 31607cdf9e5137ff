"""The rules, in the order in which they are tried. The first that finds a parent for a word gives it its type."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from vlparse_core.graphs.rewriting import lexicon
from vlparse_core.graphs.rewriting.arguments import (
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
from vlparse_core.graphs.rewriting.typed_tree import Word
from vlparse_core.structure import NodeType


class RuleFamily(StrEnum):
    """The group that a rule belongs to, which decides the node type of the words that it fires on."""

    OBJECT_ATTRIBUTE = "object–attribute"
    RELATIONSHIP_OBJECT = "relationship–object"
    OBJECT_OBJECT = "object–object"
    OBJECT_RELATIONSHIP = "object–relationship"
    FUNCTION = "function words"

    @property
    def type(self) -> NodeType | None:
        others = {
            RuleFamily.OBJECT_ATTRIBUTE: NodeType.ATTRIBUTE,
            RuleFamily.OBJECT_RELATIONSHIP: NodeType.RELATIONSHIP,
        }
        return None if self == RuleFamily.FUNCTION else others.get(self, NodeType.OBJECT)


ParentFinder = Callable[[Word], Word | None]
Condition = Callable[[Word], object]


@dataclass(frozen=True)
class Rule:
    """A rewriting rule, which fires on a word that it `applies` to and finds a `parent` for.

    In `example`, that is the word in brackets. With `joins`, the word is part of its parent's node.
    """

    name: str
    example: str
    family: RuleFamily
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
    return lambda word: word.first_conjunct.relation in ("amod", "compound", "nmod") and condition(word)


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
    return after if after and after.form in lexicon.COLOURS | {"colored", "coloured"} else None


def _is_in_name(word: Word) -> bool:
    is_listed = word.form in lexicon.NAME_MODIFIERS or f"{word.form} {_head(word).form}" in lexicon.NAMES
    return is_listed and word.following is word.head and _head(word).is_noun


def _is_copula(word: Word) -> bool:
    return word.is_verb and word.form in lexicon.COPULAS


def _is_bare_verb(word: Word) -> bool:
    return word.is_verb and not objects(word)


def _is_passive(verb: Word) -> bool:
    is_active = verb.form.endswith(("ing", "s")) or verb.tag == "VBP"
    return verb.is_verb and not is_active and verb.form not in lexicon.PLACEMENT_PARTICIPLES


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
    return word.is_noun and word.form in lexicon.MATERIALS | lexicon.COLOURS


def _is_participle(word: Word) -> bool:
    return word.is_verb and word.token < _modified(word).token


def _is_predicate_adjective(word: Word) -> bool:
    return word.first_conjunct.relation in ("acomp", "oprd")


def _is_agent(word: Word) -> bool:
    return word.form == "by" and _is_passive(_head(word))


def _is_prepositional(word: Word) -> bool:
    return not word.is_verb and not is_thing(word)


def _is_under_verb(word: Word) -> bool:
    return _is_prepositional(word) and _head(word).is_verb


def _negated(word: Word) -> Word | None:
    """The word that a negation denies: its head or, under a copula, the predicate."""
    head = _head(word)
    return (head.child("acomp", "attr") or onward_preposition(head)) if _is_copula(head) else head


_A, _RO, _OO, _OR, _F = RuleFamily
# fmt: off
RULES = (
    Rule("given", "the head of a phrase that the data has a box for", _OO, lambda w: w.is_given, _itself),
    Rule("punctuation", "a dog [.]", _F, _is("punct"), _head),
    Rule("relative-pronoun", "a man [who] rides a horse", _F, lambda w: w.form in lexicon.RELATIVES, antecedent),
    Rule("pronoun", "a plate with food on [it]", _F, lambda w: w.form in ("it", "them"), antecedent),
    Rule("determiner", "[a] dog", _F, _is("det"), _head),
    Rule("pointer", "[this] is a park", _F, lambda w: w.form in lexicon.POINTERS and w.relation != "pobj", _head),
    Rule("quantifier", "[several] dogs", _F, _modifier(lambda w: w.form in lexicon.QUANTIFIERS), _head),
    Rule("possessive-pronoun", "a man rides [his] horse", _F, _is_possessive_pronoun, _head),
    Rule("auxiliary", "a dog [is] running", _F, _is("aux", "auxpass"), _head),
    Rule("conjunction", "a man [and] a dog", _F, _is("cc", "preconj"), _head),
    Rule("subordinator", "a man smiles [while] he eats", _F, _is("mark"), _head),
    Rule("copula", "the sky [is] blue", _F, _is_copula, lambda w: _subject(w) or w.child("attr") or w),

    Rule("collective", "a [group] of people", _OO, member, member, joins=True),
    Rule("collective-of", "a group [of] people", _OO, lambda w: w.form == "of", lambda w: member(_head(w)), joins=True),
    Rule("negation", "a man is [not] wearing a hat", _OR, lambda w: w.form in lexicon.NEGATIONS, _negated, joins=True),
    Rule("place", "a dog in [front] of a car", _OR, _place_opener, _place_opener, joins=True),
    Rule("leader", "a dog [next] to a car", _OR, opens_preposition, onward_preposition, joins=True),
    Rule("fixed", "a road closed because [of] snow", _OR, _is("fixed"), _head, joins=True),
    Rule("particle", "a boy picks [up] a ball", _OR, lambda w: _is("prt")(w) and not objects(w), _head, joins=True),

    Rule("name", "a [polar] bear", _OO, _modifier(_is_in_name), _head, joins=True),
    Rule("shade", "a [dark] blue car", _A, lambda w: w.form in lexicon.SHADES, _shaded_colour, joins=True),
    Rule("material", "a [brick] wall", _A, _modifier(_is_material), _modified),
    Rule("compound", "a [soccer] ball", _OO, _is_compound, _modified, joins=True),
    Rule("participle", "a [smiling] girl", _A, _modifier(_is_participle), _modified),
    Rule("adjective", "a [tall] tree", _A, _modifier(lambda w: not w.is_verb), _modified),
    Rule("number", "[two] dogs", _A, _is("nummod"), _head),
    Rule("predicate-adjective", "the sky is [blue]", _A, _is_predicate_adjective, _subject),
    Rule("predicate-noun", "the dog is a [poodle]", _A, is_predicate_noun, _subject),

    Rule("possessive", "a man ['s] hat", _OR, _is_possessive, _itself),
    Rule("passive-agent", "a cart pulled [by] a horse", _OR, _link(_is_agent), _itself),
    Rule("verb-preposition", "a dog sits [on] a bed", _OR, _link(_is_under_verb), _itself),
    Rule("noun-preposition", "a dog [on] a bed", _OR, _link(_is_prepositional), _itself),
    Rule("relative-verb", "a man who [rides] a horse", _OR, _link(_is("relcl")), _itself),
    Rule("participle-verb", "a man [riding] a horse", _OR, _link(_is("acl")), _itself),
    Rule("transitive-verb", "a man [rides] a horse", _OR, _link(lambda w: w.is_verb or w.child("nsubj")), _itself),

    Rule("preposition-object", "a dog on a [bed]", _RO, _is_object("pobj"), _itself),
    Rule("direct-object", "a man rides a [horse]", _RO, _is_object("dobj", "dative"), _itself),
    Rule("subject", "a [man] rides a horse", _RO, _is_object("nsubj"), _itself),
    Rule("possessor", "a [man] 's hat", _OO, _is_object("poss"), _itself),
    Rule("conjunct", "a man and a [dog]", _OO, _is_object("conj"), _itself),
    Rule("noun", "a [dog] on a bed", _OO, is_thing, _itself),

    Rule("prepositional-verb", "a dog [sits] on a bed", _OR, _is_bare_verb, onward_preposition, joins=True),
    Rule("light-verb", "a boy [tries] to catch a ball", _F, _is_bare_verb, lambda w: w.child("xcomp", "acomp", "oprd")),
    Rule("action", "a dog [runs]", _A, _is_bare_verb, _subject),
    Rule("loose-adjective", "a dog , [wet] from the rain", _A, lambda w: w.is_adjective, _subject),
    Rule("adverb", "a dog runs [quickly]", _F, lambda w: w.is_adverb, _head),
    Rule("other", "a place [for] resting", _F, _itself, _head),
)
# fmt: on
