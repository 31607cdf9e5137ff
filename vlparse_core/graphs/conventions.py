"""Tags and relations of any scheme, brought to the Penn tags and the ClearNLP relations that the rules read.

In ClearNLP's convention a preposition heads its object, and a copula its predicate. Each change is recognised from the
arcs themselves, so nobody has to name the scheme.
"""

from collections.abc import Sequence
from functools import lru_cache

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.words import Role, Word
from vlparse_core.structure import JointParse
from vlparse_core.structure.sentence import PENN_TAGS, PUNCTUATION_TAGS
from vlparse_core.syntax.node_types import AS_PENN
from vlparse_core.syntax.word_classes import role_of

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
_MARK_TAGS = PUNCTUATION_TAGS | {"UH"}
_LINK_OPENERS, _LINK_MARKS = ("http", "https", "www"), frozenset(":/.?=&%#@")
_CLAUSE_RELATIONS = ("nsubj", "csubj", "expl", "aux", "auxpass", "mark", "advcl", "parataxis", "neg")
# For a word, the tags that a universal tag or a tagger's slip gives it, and the tag that it should have.
_FINER_TAGS = {
    form: (coarse.split(), fine)
    for forms, coarse, fine in (
        (lexicon.POSSESSIVE_PRONOUNS - {"her"}, "PRP DT", "PRP$"),
        ((lexicon.COPULAS | lexicon.HAVE | lexicon.DO) - {"'s"}, "MD", "VBZ"),
        (lexicon.NEGATIONS, "RP", "RB"),
        (("who", "whom", "what"), "PRP", "WP"),
        (("which", "that"), "PRP", "WDT"),
        (("'s", "'"), "RP", "POS"),
        (("to",), "RP", "TO"),
        (("there",), "PRP", "EX"),
        (("&", "+"), "SYM NN NNP IN", "CC"),
        (("cannot",), "VB VBD VBP VBZ NN", "MD"),
        (("i", "me"), "NN NNP FW LS", "PRP"),
        (lexicon.INDEFINITES, "PRP", "NN"),
    )
    for form in forms
}
_BY_CONTEXT = lexicon.COLOURS | {"can", "'s", "w", "her", "dozen", "couple", "upside", "down"}
_BY_CONTEXT |= {"few", "many", "most", "several"}


def has_known_tags(tree: JointParse) -> bool:
    """Whether the tree has Penn or universal tags. Induced classes are neither, though their punctuation looks so."""
    tags = [tag.upper() for tag in tree.tags or () if tag]
    return any(tag in PENN_TAGS or tag in AS_PENN for tag in tags) and not any(map(role_of, tags))


def is_typed(tree: JointParse) -> bool:
    """Whether the tree has all its heads, with relations, and Penn or universal tags."""
    return has_known_tags(tree) and None not in tree.heads and any(tree.relations or ())


def is_english(words: Sequence[Word]) -> bool:
    """Whether the text may be English, by its determiners. Other languages share nouns with it, such as "image"."""
    determiners = [word.form in lexicon.DETERMINERS for word in words if word.tag == "DT"]
    return 2 * sum(determiners) >= len(determiners)


def penn_tag(tag: str | None) -> str:
    return AS_PENN.get(upper := (tag or "").upper(), upper)


@lru_cache(maxsize=256)
def clearnlp_relation(relation: str | None) -> str:
    name = (relation or "dep").lower()
    general = name.partition(":")[0]
    return _RELATIONS.get(name) or _RELATIONS.get(general, general)


def refine_tags(words: Sequence[Word]) -> None:
    """Give English words the Penn tags that universal ones are too coarse for, or that taggers often miss."""
    for word in words:
        if (finer := _FINER_TAGS.get(word.form)) and word.tag in finer[0]:
            word.tag = finer[1]
        elif word.tag == "VBZ" and word.form.endswith(("ing", "ed")):
            word.tag = "VBG" if word.form.endswith("ing") else "VBN"
        elif word.form in _BY_CONTEXT and word.tag not in PUNCTUATION_TAGS:
            word.tag = _tag_in_context(word, word.preceding, word.following) or word.tag


def _tag_in_context(word: Word, before: Word | None, after: Word | None) -> str | None:
    form = word.form
    if form in lexicon.COLOURS:  # "tiny and gray"
        is_conjunct = before and before.tag == "CC" and before.preceding and before.preceding.is_adjective
        return "JJ" if is_conjunct and word.is_noun else None
    if form in ("upside", "down"):  # "an upside down car"
        is_first = form == "upside" and after and after.form == "down"
        return "RB" if is_first else "JJ" if before and before.form == "upside" else None
    if form == "can":
        return "NN" if before and before.form in lexicon.CANNED else None
    if form == "'s":
        return "VBZ" if word.tag == "MD" else None
    if not after:
        return None
    if form == "w":
        return "IN" if after.form == "/" else None
    if form in ("her", "dozen", "couple"):
        before_noun = {"her": "PRP$", "dozen": "CD", "couple": "DT" if after.tag == "NNS" else None}[form]
        return before_noun if after.is_noun or after.is_adjective else None
    return "NN" if after.form == "of" else None  # "most of"


def set_punctuation_aside(words: Sequence[Word]) -> None:
    """Take punctuation, emoji, hashtags, links and interjections out of the tree. A head among them leaves an heir."""
    for word in words:
        if word.form in _LINK_OPENERS or (word.form == "@" and word.sentence and not word.preceding):
            for part in _address(word):
                part.tag = "NFP"
        is_plain = len(word.form) > 1 and word.form.isalpha() and word.tag not in _MARK_TAGS
        if is_plain and word.form not in lexicon.INTERJECTIONS and not (word.preceding and word.preceding.form == "#"):
            continue
        if _is_punctuation(word):
            if below := word.dependents:
                verbs = [one for one in below if one.is_verb and one.relation not in ("amod", "aux")]
                named = [one for one in below if one.is_noun and one.following is word]
                heir = next(iter([*named, *verbs, *(one for one in below if one.is_noun)]), below[0])
                word.give_way(heir, below)
            word.set_aside(Role.PUNCTUATION)


def _address(word: Word) -> list[Word]:
    """The pieces into which the tokeniser has cut a link or a "@name", given the first."""
    parts = [word]
    while (after := parts[-1].following) and (after.form in _LINK_MARKS or parts[-1].form in _LINK_MARKS):
        parts.append(after)
    return parts if len(parts) > 1 and parts[1].form not in lexicon.DETERMINERS else []


def _is_punctuation(word: Word) -> bool:
    if word.tag in _MARK_TAGS or word.form in lexicon.INTERJECTIONS:
        return True
    if word.form in ("&", "@", "+") or (word.tag == "POS" and word.form == "'"):
        return False
    if word.preceding and word.preceding.form == "#" and word.form.isalpha():  # A hashtag after the caption.
        is_after = bool(word.preceding.preceding or word.sentence)
        return is_after and (not word.following or word.following.form == "#")
    if len(word.form) == 1 and word.form in "dpo3" and word.preceding and word.preceding.form in (":", ";", "<"):
        return word.following is None or not word.following.form.isalnum()  # The mouth of ":D".
    return not word.form.isalnum() and not any(map(str.isalnum, word.form))


def raise_function_words(words: Sequence[Word]) -> None:
    """Make heads of the copulas and prepositions that Stanford's and the universal relations hang from content."""
    for copula in [word for word in words if word.relation == "cop"]:
        if copula.head:
            _raise_copula(copula, copula.head)
    for noun in words if any(word.relation in ("case", "obl") for word in words) else ():
        _raise_prepositions(noun)


def _raise_copula(copula: Word, predicate: Word) -> None:
    for child in list(predicate.dependents):
        is_clause = child.relation == "conj" and (child.is_verb or bool(child.child("cop")))
        is_outside = child.relation == "obl" and not predicate.is_adjective and not predicate.is_adverb
        if child.relation in _CLAUSE_RELATIONS or is_clause or is_outside or child.form in ("not", "n't"):
            child.attach(copula, child.relation)
    relation = "acomp" if predicate.is_adjective else "advmod" if predicate.is_adverb else "attr"
    predicate.hang_from(copula, predicate.relation, relation)
    copula.role, copula.tag = Role.COPULA, copula.tag if copula.is_verb else "VBZ"


def _raise_prepositions(noun: Word) -> None:
    """Make the noun's case markers its heads. Several, as in "from behind a tree", form a chain."""
    for preposition in noun.children("case") if noun.relation != "poss" else ():
        if noun.relation == "conj" and noun.head and noun.head.relation == "pobj":  # "on a bed and under a lamp"
            noun.attach(noun.head.head, "conj")
        noun.hang_from(preposition, noun.relation if noun.relation in ("conj", "root") else "prep", "pobj")
    if noun.relation == "obl":
        noun.relation = "npadvmod"
