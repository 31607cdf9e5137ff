"""A typed tree as the rules read it: words that know their place in it, in one convention, with slips mended.

Stanford, ClearNLP and Universal Dependencies trees are all brought to ClearNLP's convention: a preposition heads its
object, and a copula its predicate. Each change is recognised from the arcs themselves, so nobody has to name the
scheme. The slips are those that parsers trained on whole sentences make on captions.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from vlparse_core.errors import VlparseError
from vlparse_core.graphs.rewriting import lexicon
from vlparse_core.structure import JointParse
from vlparse_core.structure.sentence import (
    ADJECTIVE_TAGS,
    ADVERB_TAGS,
    NOUN_TAGS,
    PENN_TAGS,
    PREPOSITION_TAGS,
    VERB_TAGS,
    check_caption,
)
from vlparse_core.structure.tree import check_tree


@dataclass(eq=False)
class Word:
    """A word of a typed tree.

    `token` counts from 1, and `form` is in lower case. `is_given` says that the data itself calls the word an object.
    """

    token: int
    form: str
    tag: str
    relation: str
    is_given: bool
    sentence: list["Word"] = field(repr=False)
    head: "Word | None" = field(default=None, repr=False)

    def children(self, *relations: str) -> list["Word"]:
        """The word's children that have one of these relations, or all of them if none is named."""
        return [word for word in self.sentence if word.head is self and (not relations or word.relation in relations)]

    def child(self, *relations: str) -> "Word | None":
        """The first child that has one of these relations."""
        return next(iter(self.children(*relations)), None)

    def conjuncts(self) -> list["Word"]:
        """The word and those coordinated with it, whether they hang from the first or form a chain."""
        return [self, *(word for child in self.children("conj") for word in child.conjuncts())]

    def hang_from(self, upper: "Word", upper_relation: str, relation: str) -> None:
        """Give this word's place in the tree to `upper`, and become its child."""
        upper.head, upper.relation = self.head, upper_relation
        self.head, self.relation = upper, relation

    @property
    def first_conjunct(self) -> "Word":
        return self.head.first_conjunct if self.head and self.relation == "conj" else self

    @property
    def following(self) -> "Word | None":
        return self.sentence[self.token] if self.token < len(self.sentence) else None

    @property
    def is_noun(self) -> bool:
        return self.tag in NOUN_TAGS

    @property
    def is_verb(self) -> bool:
        return self.tag in VERB_TAGS

    @property
    def is_adjective(self) -> bool:
        return self.tag in ADJECTIVE_TAGS

    @property
    def is_adverb(self) -> bool:
        return self.tag in ADVERB_TAGS

    @property
    def is_preposition(self) -> bool:
        return not self.is_verb and (self.tag in PREPOSITION_TAGS or self.relation == "prep")


_RELATION_SYNONYMS = {
    "acl": "partmod vmod infmod",
    "auxpass": "aux:pass",
    "case": "possessive",
    "compound": "nn flat",
    "dative": "iobj",
    "det": "predet",
    "dobj": "obj",
    "fixed": "mwe",
    "npadvmod": "tmod obl:tmod obl:npmod obl:unmarked nmod:tmod nmod:npmod nmod:unmarked",
    "nsubj": "nsubjpass",
    "nummod": "num",
    "poss": "nmod:poss",
    "prep": "agent",
    "prt": "compound:prt",
    "relcl": "rcmod acl:relcl",
}
_RELATIONS = {other: name for name, others in _RELATION_SYNONYMS.items() for other in others.split()}
_UNIVERSAL_TAGS = {"NOUN": "NN", "PROPN": "NNP", "PRON": "PRP", "VERB": "VB", "AUX": "VB", "ADJ": "JJ", "ADV": "RB"}
_UNIVERSAL_TAGS |= {"ADP": "IN", "SCONJ": "IN", "NUM": "CD", "DET": "DT", "CCONJ": "CC", "PART": "RP"}
_CLAUSE_RELATIONS = ("nsubj", "csubj", "expl", "aux", "auxpass", "mark", "advcl", "parataxis", "neg")


def typed_words(tree: JointParse, objects: Collection[int] = ()) -> list[Word]:
    """The tree's words, in ClearNLP's convention and with a parser's usual slips mended.

    `objects` are the tokens, from 1, that the data calls objects.
    """
    check_caption(tree.tokens)
    check_tree(tree.heads)
    if not is_typed(tree):
        raise VlparseError("Rewriting needs each word's head, relation and tag, such as 3, nsubj and NN or NOUN.")
    words: list[Word] = []
    for token, (form, relation) in enumerate(zip(tree.tokens, tree.relations or (), strict=True), 1):
        tag = (tree.tag(token) or "").upper()
        name = "punct" if tree.is_punctuation(token) else _clearnlp_relation((relation or "dep").lower())
        form = form.lower().replace("’", "'")
        words.append(Word(token, form, _UNIVERSAL_TAGS.get(tag, tag), name, token in objects, words))
    for word, head in zip(words, tree.heads, strict=True):
        word.head = words[head - 1] if head else None
    to_convention = (_raise_copula, _raise_prepositions)
    for mend in (*to_convention, _activity_as_noun, _next_to_as_infinitive, _noun_as_verb):
        for word in words:
            mend(word)
    return words


def is_typed(tree: JointParse) -> bool:
    """Whether the tree has all its heads, and the relations and tags that rewriting needs."""
    has_tags = any(tag.upper() in PENN_TAGS or tag.upper() in _UNIVERSAL_TAGS for tag in tree.tags or () if tag)
    return has_tags and None not in tree.heads and any(tree.relations or ())


def _clearnlp_relation(name: str) -> str:
    general = name.partition(":")[0]
    return _RELATIONS.get(name) or _RELATIONS.get(general, general)


def _raise_copula(predicate: Word) -> None:
    """Make a copula that hangs from its predicate the head of the clause."""
    if not (copula := predicate.child("cop")):
        return
    for child in predicate.children():
        is_clause = child.relation == "conj" and (child.is_verb or bool(child.child("cop")))
        is_outside = child.relation == "obl" and not predicate.is_adjective and not predicate.is_adverb
        if child.relation in _CLAUSE_RELATIONS or is_clause or is_outside or child.form in ("not", "n't"):
            child.head = copula
    relation = "acomp" if predicate.is_adjective else "advmod" if predicate.is_adverb else "attr"
    predicate.hang_from(copula, predicate.relation, relation)


def _raise_prepositions(noun: Word) -> None:
    """Make the noun's case markers its heads. Several, as in "from behind a tree", form a chain."""
    for preposition in noun.children("case") if noun.relation != "poss" else ():
        if noun.relation == "conj" and noun.head and noun.head.relation == "pobj":  # "on a bed and under a lamp"
            noun.head = noun.head.head
        noun.hang_from(preposition, noun.relation if noun.relation in ("conj", "root") else "prep", "pobj")
    if noun.relation == "obl":
        noun.relation = "npadvmod"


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
