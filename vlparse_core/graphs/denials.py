"""What a caption denies: the wording of a negated node, and the objects that it does not say are there."""

import re

from vlparse_core.structure import JointParse, Node, NodeType
from vlparse_core.structure.scene_graph import NodeId
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS

_DENIAL = re.compile(
    r"\b(?:not?|non|none|never|neither|nor|cannot|without|lack(?:s|ed|ing)?|missing|(?:free|devoid) of)\b|n['’]t\b",
    re.IGNORECASE,
)
_DENIED = {"with": "without", "has": "has no", "have": "have no", "having": "having no"}
_BEFORE_DENIED = {"not", "n't", "n’t", "neither", "nor"}  # "Not a dog" is "no dog".
_DEFINITE = {"the", "this", "that", "these", "those", "his", "her", "its", "their", "my", "your", "our"}


def is_denial(label: str) -> bool:
    """Whether a label has a word that denies, such as "not" or "without"."""
    return bool(_DENIAL.search(label))


def stated(node: Node) -> str:
    """The node's label, which for a negated node says so exactly once."""
    if not node.negated or is_denial(node.label):
        return node.label
    return _DENIED.get(node.label.lower(), f"not {node.label}")


def affirmed(label: str) -> str:
    """The label without its words that deny, unless it has no others."""
    return " ".join(_DENIAL.sub("", re.sub(r"(?i)\bwithout\b", "with", label)).split()) or label


def unasserted(parse: JointParse) -> set[NodeId]:
    """The ids of the objects that only a denial brings in, as "there is no dog" and "not wearing a hat" do.

    "Not on the sofa" takes the sofa for granted, and so does a caption that goes on to speak of it.
    """
    graph, found = parse.scene_graph, set()
    denied = {name for node in graph if node.negated for name in node.arguments}
    related = {name for node in graph for name in (node.subject, node.object)}
    asserted = related - denied
    for thing in (node for node in graph if node.type == NodeType.OBJECT and node.id not in asserted):
        determiner, incoming = _determiner(parse, thing), [node for node in graph if node.object == thing.id]
        is_had = any(stated(node).lower().startswith(("with", "has no", "have no")) for node in incoming)
        is_known = parse.tag(thing.head) in ("PRP", "NNP") or (determiner in _DEFINITE and not is_had)
        is_spoken_of = max(thing.tokens, default=0) > thing.head or not all(node.negated for node in incoming)
        if determiner == "no" or thing.label == "nobody" or (incoming and not is_known and not is_spoken_of):
            found.add(thing.id)
    return found


def _determiner(parse: JointParse, thing: Node) -> str:
    """The word before the object's first noun and its modifiers, in lower case: "a" in "a no parking sign"."""
    attributes = (node for node in parse.scene_graph if node.type == NodeType.ATTRIBUTE and node.of == thing.id)
    modifiers = {token for node in attributes for token in node.tokens}
    for token in range(min((thing.head, *thing.tokens)) - 1, 0, -1):
        if token not in modifiers and parse.tag(token) not in ADJECTIVE_TAGS | ADVERB_TAGS | {",", "HYPH"}:
            words = [word.lower() for word in parse.tokens[max(token - 2, 0) : token]]
            if words[-1] in ("a", "an", "any") and words[0] in _BEFORE_DENIED:
                return "no"
            return words[0] if words in (["a", "no"], ["the", "no"]) else words[-1]
    return ""
