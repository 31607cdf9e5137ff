"""A scene graph as plain facts, worded as text scene graphs such as FACTUAL's are.

A fact has a verb's base form and the active voice, so that "a cart pulled by a horse" and "a horse pulls a cart" state
the same.
"""

from collections.abc import Iterator

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.conventions import penn_tag
from vlparse_core.graphs.inflection import base_form, singular
from vlparse_core.structure import JointParse, Node, NodeType
from vlparse_core.structure.scene_graph import given_triples
from vlparse_core.structure.sentence import NOUN_TAGS, VERB_TAGS
from vlparse_core.syntax.tokeniser import word_of

Triple = tuple[str, str, str]
Fact = tuple[str, ...]  # A triple, or an object alone.

_OBJECT_SYNONYMS = {
    **{"he": "man", "she": "woman", "they": "people", "guys": "people"},
    **dict.fromkeys(("someone", "somebody", "guy", "who"), "person"),
    **{name: name.replace(" ", "") for name in ("cell phone", "surf board", "side walk", "wet suit", "counter top")},
    **{"skate board": "skateboard", "hotdog": "hot dog", "tee shirt": "t-shirt", "t shirt": "t-shirt"},
}
_ATTRIBUTE_SYNONYMS = lexicon.NUMBERS | {"wood": "wooden", "multicolored": "multi-colored"}
_VERB_SYNONYMS = {"lie": "lay"}
_PREPOSITION_SYNONYMS = {
    **dict.fromkeys(("beneath", "underneath", "below"), "under"),
    **{"inside of": "inside", "atop": "on top of", "in between": "between", "off of": "off", "toward": "towards"},
    **{f"down {word}": word for word in ("on", "in", "at")},
}
_PLACE_PREPOSITIONS = {
    **{place: f"on {place} of" for place in ("side", "top", "bottom", "edge", "back", "middle")},
    **{"center": "on middle of", "left": "at the left of", "right": "on the right side of", "end": "in end of"},
}
_RELATIONSHIP_SYNONYMS = {"'s": "have", "'": "have", "full of": "have", "hold up": "hold"}
_RELATIONSHIP_SYNONYMS |= {"dress in": "wear", "have on": "wear"}
_REVERSED = {"of": "have", "cover in": "cover", "cover with": "cover"}
_CONTAINERS = {"plate": "on", "tray": "on"} | dict.fromkeys(("glass", "bowl", "bottle", "cup", "box", "vase"), "in")


def facts(parse: JointParse) -> list[Fact]:
    """The facts that a parse's scene graph states.

    They are `(object, "is", attribute)`, `(subject, relationship, object)`, and `(object,)` if nothing is said of it.
    What the caption denies starts with "not". A graph that was read from triples states those, exactly as given.
    """
    if (given := given_triples(graph := parse.scene_graph)) is not None:
        return given
    names = {node.id: _OBJECT_SYNONYMS.get(node.label, node.label) for node in graph if node.type == NodeType.OBJECT}
    related = {(node.subject, node.object) for node in graph if node.type == NodeType.RELATIONSHIP}
    stated: list[Fact] = []
    for node in graph:
        ends = [names[end] for end in node.arguments if end is not None]
        if node.type == NodeType.OBJECT:
            stated += [(names[node.id], "is", portion) for portion in _portions(parse, node)]
            continue
        if node.type == NodeType.ATTRIBUTE:
            fact = _attribute_fact(node.label, *ends)
        else:  # "A plate with food on it" states only that the food is on the plate.
            is_restated = node.label in ("with", "has") and (node.object, node.subject) in related
            fact = None if is_restated else _relationship_fact(parse, node, *ends)
        if fact and node.negated:
            fact = (fact[0], "is", f"not {fact[2]}") if fact[1] == "is" else (fact[0], f"not {fact[1]}", fact[2])
        stated += [fact] if fact else []
    mentioned = {name for fact in stated for name in fact[::2]}
    return list(dict.fromkeys([*stated, *((name,) for name in names.values() if name not in mentioned)]))


def _portions(parse: JointParse, thing: Node) -> Iterator[str]:
    """The attributes that "a group of" and "a slice of" give."""
    for word in (word_of(parse.tokens[token - 1]) for token in thing.tokens if token < thing.head):
        if (word == "group" or word in lexicon.PORTIONS) and word not in thing.label.split():
            yield "group of" if word == "group" else word


def _attribute_fact(label: str, owner: str) -> Triple | None:
    first, _, last = label.rpartition(" ")
    if first and last in ("background", "foreground"):
        return owner, "in", last
    if first and last == "covered":
        return first, "cover", owner
    return None if label == "one" else (owner, "is", _ATTRIBUTE_SYNONYMS.get(label, label))


def _preposition(words: list[str]) -> str:
    """The usual wording of a preposition, which may have a place word."""
    place = next((word for word in words if word in _PLACE_PREPOSITIONS), None)
    if place and len(words) > 1 and words[:2] != ["in", "back"]:
        return _PLACE_PREPOSITIONS[place] if words[-1] == "of" or place in ("left", "right") else " ".join(words)
    text = " ".join(word for word in words if word != "the")
    return _PREPOSITION_SYNONYMS.get(text, text)


def _relationship_fact(parse: JointParse, node: Node, subject: str, target: str) -> Triple:
    first, *rest = words = node.label.split() or [""]
    tags = {word_of(parse.tokens[token - 1]): penn_tag(parse.tag(token)) for token in node.tokens}
    if tags.get(first) in VERB_TAGS | NOUN_TAGS or (first.endswith("ing") and first != "during"):
        verb = _VERB_SYNONYMS.get(base_form(first), base_form(first))
        if rest[-1:] == ["by"] and lexicon.is_passive(first):
            return target, " ".join([verb, *rest[:-1]]), subject
        label = f"{verb} {_preposition(rest)}".strip()
    else:
        label = _preposition(words)
    if label == "of" and (where := _CONTAINERS.get(subject.rpartition(" ")[2])):
        return target, where, subject
    noun = target.rpartition(" ")[2]
    if label in ("in", "with") and (noun in lexicon.CLOTHES or singular(noun) in lexicon.CLOTHES):
        return subject, "wear", target
    if label in _REVERSED:
        return target, _REVERSED[label], subject
    return subject, _RELATIONSHIP_SYNONYMS.get(label, label), target
