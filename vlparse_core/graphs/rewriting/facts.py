"""A rewritten tree's scene graph as plain statements, worded as text scene graphs such as FACTUAL's are.

A node keeps the caption's words and direction. A fact has a verb's lemma and the active voice, so that "a cart pulled
by a horse" and "a horse pulls a cart" state the same.
"""

from collections.abc import Iterator

from vlparse_core.graphs.rewriting import lexicon
from vlparse_core.structure import JointParse, Node, NodeType
from vlparse_core.structure.sentence import VERB_TAGS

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
    """The facts that a rewritten parse states.

    They are `(object, "is", attribute)`, `(subject, relationship, object)`, and `(object,)` if nothing is said of it.
    """
    names = {node.id: _object_name(parse, node) for node in parse.scene_graph if node.type == NodeType.OBJECT}
    stated: list[Fact] = []
    for node in parse.scene_graph:
        if node.type == NodeType.RELATIONSHIP:
            stated.append(_relationship_fact(parse, node, *(names[end] for end in node.arguments if end is not None)))
        else:
            owner = names[node.id if node.of is None else node.of]
            stated += [(owner, "is", attribute) for attribute in _attributes(parse, node)]
    mentioned = {name for fact in stated for name in fact[::2]}
    return list(dict.fromkeys([*stated, *((name,) for name in names.values() if name not in mentioned)]))


def _node_words(parse: JointParse, node: Node, rule: str = "") -> list[str]:
    """The node's words in lower case, or only those whose rule's name starts with `rule`."""
    return [
        parse.tokens[token - 1].lower()
        for token in node.tokens
        if parse.rewriting and parse.rewriting[token - 1].rule.startswith(rule)
    ]


def _object_name(parse: JointParse, node: Node) -> str:
    name = " ".join(_node_words(parse, node)[len(_node_words(parse, node, "collective")) :])
    return _OBJECT_SYNONYMS.get(name, name)


def _attributes(parse: JointParse, node: Node) -> Iterator[str]:
    if node.type == NodeType.ATTRIBUTE and node.label != "one":
        yield _ATTRIBUTE_SYNONYMS.get(node.label, node.label)
    for word in _node_words(parse, node, "collective"):
        if word == "group" or word in lexicon.PORTIONS:
            yield "group of" if word == "group" else word


def _relationship_fact(parse: JointParse, node: Node, subject: str, target: str) -> Fact:
    words = [_base_form(parse, token) for token in node.tokens]
    label = " ".join(_PREPOSITION_SYNONYMS.get(word, word) for word in words)
    if _node_words(parse, node, "passive-agent") and len(words) > 1:
        return target, " ".join(words[:-1]), subject
    if label == "of" and (where := _CONTAINERS.get(subject.split()[-1])):
        return target, where, subject
    if label in ("in", "with") and target.split()[-1] in lexicon.CLOTHES:
        return subject, "wear", target
    if label in _REVERSED:
        return target, _REVERSED[label], subject
    return subject, _RELATIONSHIP_SYNONYMS.get(label) or _PREPOSITION_SYNONYMS.get(label, label), target


def _base_form(parse: JointParse, token: int) -> str:
    if activity := lexicon.ACTIVITIES.get(parse.tokens[token - 1].lower()):  # A parser may have taken it for a noun.
        return activity
    is_verb = (parse.tag(token) or "").upper() in {*VERB_TAGS, "VERB"}
    return ((parse.lemmas[token - 1] if is_verb and parse.lemmas else None) or parse.tokens[token - 1]).lower()
