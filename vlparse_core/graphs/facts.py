"""A scene graph as plain facts, worded as text scene graphs such as FACTUAL's are.

A fact has a verb's base form and the active voice, so that "a cart pulled by a horse" and "a horse pulls a cart" state
the same.
"""

from collections.abc import Iterator

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.conventions import penn_tag
from vlparse_core.graphs.inflection import base_form
from vlparse_core.structure import JointParse, Node, NodeType
from vlparse_core.structure.sentence import VERB_TAGS
from vlparse_core.syntax.tokeniser import word_of

Fact = tuple[str] | tuple[str, str, str]

_OBJECT_SYNONYMS = {
    "he": "man",
    "she": "woman",
    "they": "people",
    "someone": "person",
    "guy": "person",
    "guys": "people",
}
_OBJECT_SYNONYMS |= {
    "cell phone": "cellphone",
    "surf board": "surfboard",
    "side walk": "sidewalk",
    "wet suit": "wetsuit",
}
_OBJECT_SYNONYMS |= {
    "counter top": "countertop",
    "hotdog": "hot dog",
    "tee shirt": "t-shirt",
    "skate board": "skateboard",
}
_ATTRIBUTE_SYNONYMS = lexicon.NUMBERS | {"wood": "wooden"}
_RELATIONSHIP_SYNONYMS = {"'s": "have", "'": "have", "full of": "have", "dress in": "wear", "have on": "wear"}
_PREPOSITION_SYNONYMS = {
    "beneath": "under",
    "underneath": "under",
    "below": "under",
    "inside of": "inside",
    "atop": "on top of",
}
_REVERSED = {"of": "have", "cover in": "cover", "cover with": "cover"}
_CONTAINERS = {"plate": "on", "tray": "on"} | dict.fromkeys(("glass", "bowl", "bottle", "cup", "box", "vase"), "in")


def facts(parse: JointParse) -> list[Fact]:
    """The facts that a parse's scene graph states.

    They are `(object, "is", attribute)`, `(subject, relationship, object)`, and `(object,)` if nothing is said of it.
    What the caption denies starts with "not".
    """
    names = {node.id: _OBJECT_SYNONYMS.get(node.label, node.label) for node in parse.scene_graph}
    stated: list[Fact] = []
    for node in parse.scene_graph:
        ends = [names[end] for end in node.arguments if end is not None] or [names[node.id]]
        if node.type == NodeType.RELATIONSHIP:
            subject, link, target = _relationship_fact(parse, node, *ends)
            stated.append((subject, "not " * node.negated + link, target))
        else:
            stated += [(ends[0], "is", "not " * node.negated + one) for one in _attributes(parse, node)]
    mentioned = {name for fact in stated for name in fact[::2]}
    alone = [names[node.id] for node in parse.scene_graph if node.type == NodeType.OBJECT]
    return list(dict.fromkeys([*stated, *((name,) for name in alone if name not in mentioned)]))


def _attributes(parse: JointParse, node: Node) -> Iterator[str]:
    if node.type == NodeType.ATTRIBUTE:
        if node.label != "one":
            yield _ATTRIBUTE_SYNONYMS.get(node.label, node.label)
        return
    for word in (word_of(parse.tokens[token - 1]) for token in node.tokens if token < node.head):
        if word == "group" or word in lexicon.PORTIONS:
            yield "group of" if word == "group" else word


def _relationship_fact(parse: JointParse, node: Node, subject: str, target: str) -> tuple[str, str, str]:
    first, *rest = node.label.split() or [""]
    tags = {word_of(parse.tokens[token - 1]): penn_tag(parse.tag(token)) for token in node.tokens}
    is_verb = tags.get(first) in VERB_TAGS or (first.endswith("ing") and first != "during")
    words = [base_form(first) if is_verb else first, *rest]
    label = " ".join(_PREPOSITION_SYNONYMS.get(word, word) for word in words)
    if is_verb and rest[-1:] == ["by"] and lexicon.is_passive(first):
        return target, " ".join(words[:-1]), subject
    if label == "of" and (where := _CONTAINERS.get(subject.split()[-1])):
        return target, where, subject
    if label in ("in", "with") and target.split()[-1] in lexicon.CLOTHES:
        return subject, "wear", target
    if label in _REVERSED:
        return target, _REVERSED[label], subject
    return subject, _RELATIONSHIP_SYNONYMS.get(label) or _PREPOSITION_SYNONYMS.get(label, label), target
