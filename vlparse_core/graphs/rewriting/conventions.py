"""Stanford, ClearNLP and Universal Dependencies trees, brought to the one convention that the rules read.

That is ClearNLP's: a preposition heads its object, and a copula its predicate. Each change is recognised from the arcs
themselves, so nobody has to name the scheme.
"""

from collections.abc import Collection

from vlparse_core.errors import VlparseError
from vlparse_core.graphs.rewriting.word import Word
from vlparse_core.structure import JointParse
from vlparse_core.structure.sentence import PENN_TAGS, check_caption
from vlparse_core.structure.tree import check_tree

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
    """The tree's words, in ClearNLP's convention. `objects` are the tokens, from 1, that the data calls objects."""
    check_caption(tree.tokens)
    check_tree(tree.heads)
    if not is_typed(tree):
        raise VlparseError("Rewriting needs each word's head, relation and tag, such as 3, nsubj and NN or NOUN.")
    words: list[Word] = []
    for token, (form, relation) in enumerate(zip(tree.tokens, tree.relations or (), strict=True), 1):
        tag = (tree.tag(token) or "").upper()
        name = "punct" if tree.is_punctuation(token) else _clearnlp_relation((relation or "dep").lower())
        words.append(
            Word(token, form.lower().replace("’", "'"), _UNIVERSAL_TAGS.get(tag, tag), name, token in objects, words)
        )
    for word, head in zip(words, tree.heads, strict=True):
        word.head = words[head - 1] if head else None
    for raise_function_word in (_raise_copula, _raise_prepositions):
        for word in words:
            raise_function_word(word)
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
