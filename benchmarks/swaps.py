"""Bots that swap a description's subject and object. Neither uses the parser or the scene graph of the recogniser."""

from collections.abc import Sequence

from vlparse_core.neighborhoods.descriptions import Query, parse_descriptions
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.grammar import Words
from vlparse_core.structure.sentence import NOUN_TAGS, VERB_TAGS

_AS_OBJECT = {"he": "him", "she": "her", "they": "them", "i": "me", "we": "us"}
_AS_SUBJECT = {accusative: nominative for nominative, accusative in _AS_OBJECT.items()}
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
_SINGULAR_VERBS = {plural: singular for singular, plural in _PLURAL_VERBS.items()}
_COPULAS = {"is", "are", "was", "were", "be", "been", "being", "am"}


def swapped_phrases(queries: Sequence[Query]) -> list[Query]:
    """Each query that has a subject and a direct object, with the two phrases exchanged, by the constituency parser.

    The verb is made to agree and a pronoun takes its new case, so that no slip of grammar gives the swap away.
    """
    parses = parse_descriptions([" ".join(query.words) for query in queries])
    swaps = (_with_phrases_swapped(tree) for ((tree, _),) in parses)
    return [Query(name, new) for (name, words), new in zip(queries, swaps, strict=True) if new and new != words]


def swapped_nouns(queries: Sequence[Query], model: str = "en_core_web_sm") -> list[Query]:
    """Each query with only the head nouns of its subject and its object exchanged, by spaCy's parser.

    Failing a direct object it takes a preposition's, and so the agent of a passive too.
    """
    import spacy
    from spacy.tokens import Doc

    parser, swaps = spacy.load(model, exclude=["ner", "lemmatizer"]), []
    documents = parser.pipe(Doc(parser.vocab, list(query.words)) for query in queries)
    for (name, words), document in zip(queries, documents, strict=True):
        nouns = [token for token in document if token.tag_ in NOUN_TAGS]
        for subject in [one for one in nouns if one.dep_.startswith("nsubj") and one.head.pos_ == "VERB"][:1]:
            objects = [one for one in nouns if one.dep_ == "dobj" and one.head == subject.head]
            objects += [one for one in nouns if one.dep_ == "pobj" and one.head.head == subject.head]
            if objects and objects[0].text != subject.text:
                exchanged = {subject.i: objects[0].text, objects[0].i: subject.text}
                swaps.append(Query(name, tuple(exchanged.get(place, word) for place, word in enumerate(words))))
    return swaps


def _with_phrases_swapped(tree: Constituent) -> Words | None:
    if not ((subject := _child(tree, "NP")) and (predicate := _child(tree, "VP"))):
        return None
    while inner := _child(predicate, "VP"):
        predicate = inner
    if not (target := _child(predicate, "NP")) or predicate.leaves()[0].word in _COPULAS:
        return None
    leaves, starts = tree.leaves(), {id(node): start for start, node in tree.nodes()}
    first, second = starts[id(subject)], starts[id(target)]
    between = list(leaves[first + len(subject.leaves()) : second])
    if not (verb := next((leaf for leaf in between if leaf.label in VERB_TAGS), None)):
        return None
    middle = [_agreeing(leaf, _is_plural(target)) if leaf is verb else leaf.word for leaf in between]
    words = tree.tokens()
    rest = words[second + len(target.leaves()) :]
    return (*words[:first], *_in_case(target, _AS_SUBJECT), *middle, *_in_case(subject, _AS_OBJECT), *rest)


def _child(node: Constituent, label: str) -> Constituent | None:
    return next((child for child in node.children if child.label == label), None)


def _in_case(phrase: Constituent, forms: dict[str, str]) -> Words:
    words = phrase.tokens()
    return (forms.get(words[0], words[0]),) if len(words) == 1 else words


def _is_plural(phrase: Constituent) -> bool:
    if _child(phrase, "CC"):
        return True
    if phrase.children[0].label == "NP" and phrase.children[-1].children:
        return _is_plural(phrase.children[0])
    return phrase.leaves()[-1].label in ("NNS", "NNPS") or phrase.tokens() == ("them",)


def _agreeing(verb: Constituent, is_plural: bool) -> str:
    word = verb.word
    if word in _PLURAL_VERBS or word in _SINGULAR_VERBS:
        return (_PLURAL_VERBS if is_plural else _SINGULAR_VERBS).get(word, word)
    if verb.label == "VBZ" and is_plural:
        if word.endswith("ies") and len(word) > 4:
            return f"{word[:-3]}y"
        return word[:-2] if word.endswith(("shes", "ches", "sses", "xes")) else word.removesuffix("s")
    if verb.label == "VBP" and not is_plural:
        if word.endswith("y") and word[-2:-1] not in "aeiou":
            return f"{word[:-1]}ies"
        return word + ("es" if word.endswith(("sh", "ch", "ss", "x")) else "s")
    return word
