"""What an annotator can do to an editable parse.

Each edit returns a new parse, which may not pass the checks yet. Every `token` and `head` counts from 1, and 0 is the
root.
"""

from collections.abc import Iterable
from dataclasses import replace

from vlparse_core.annotation.refinement.editable import (
    arguments_of,
    headed_by,
    linked,
    new_node,
    sentence_of,
    tokens_of,
    with_graph,
    with_tags,
)
from vlparse_core.formats.conll import UNIVERSAL_TAGS
from vlparse_core.graphs.denials import affirmed
from vlparse_core.graphs.mentions import mentions
from vlparse_core.structure import ROOT, Box, JointParse, Node, NodeType
from vlparse_core.structure.box import union
from vlparse_core.structure.sentence import PENN_TAGS


def attach(parse: JointParse, token: int, head: int | None) -> JointParse:
    """Give the token another head in its sentence, and leave the parse as it is for a head in any other.

    A new root takes the old one as its child, so that each sentence keeps one root.
    """
    sentence = sentence_of(parse, token)
    if head and head not in sentence:
        return parse
    heads = [token if head == ROOT == old and child in sentence else old for child, old in enumerate(parse.heads, 1)]
    heads[token - 1] = head
    return replace(parse, heads=tuple(heads))


def set_tag(parse: JointParse, token: int, tag: str | None) -> JointParse:
    """Give the word another part-of-speech tag, or none. A known tag may be typed in any letter case."""
    typed = "".join((tag or "").split()).strip("_")  # CoNLL has no room for spaces, and writes _ for no tag.
    new = typed.upper() if typed not in (parse.tags or ()) and typed.upper() in PENN_TAGS | UNIVERSAL_TAGS else typed
    return with_tags(parse, (new or None if other == token else parse.tag(other) for other in tokens_of(parse)))


def tag_choices(*parses: JointParse) -> list[str]:
    """The tags that these parses have, with the rest of the Penn or the universal set, whichever fits them better."""
    own = {tag for parse in parses for tag in parse.tags or () if tag}
    return sorted(own | max(PENN_TAGS, UNIVERSAL_TAGS, key=lambda tags: len(own & tags)), key=_letters_first)


def _letters_first(tag: str) -> tuple[bool, str]:
    return not tag[0].isalpha(), tag


def retype(parse: JointParse, token: int, kind: NodeType | None) -> JointParse:
    """Give the word another type, so that it leaves its nodes and starts afresh.

    A new attribute that hangs from an object describes it.
    """
    freed = {other: None for node in headed_by(parse, token) for other in node.tokens}
    nodes = [_without_token(parse, node, token) for node in parse.scene_graph if node.head != token]
    if kind == NodeType.OBJECT:
        nodes.append(new_node(parse, kind, token))
    elif kind == NodeType.ATTRIBUTE:
        owners = [node for node in nodes if node.type == NodeType.OBJECT and parse.heads[token - 1] in node.tokens]
        nodes += [linked(new_node(parse, kind, token), (owner.head,)) for owner in owners]
    return with_graph(parse, nodes, {**freed, token: kind})


def join(parse: JointParse, token: int, head: int) -> JointParse:
    """Make the word part of the nodes that `head` heads, as "tennis" is of "racket"."""
    apart = retype(parse, token, None)
    nodes = [_with_token(parse, node, token) if node.head == head else node for node in apart.scene_graph]
    return with_graph(apart, nodes, {})


def set_box(parse: JointParse, token: int, box: Box | None) -> JointParse:
    """Move the box of the word's object. A word that is in no object becomes one."""
    if not any(_is_object_of(node, token) for node in parse.scene_graph):
        parse = retype(parse, token, NodeType.OBJECT)
    nodes = [replace(node, box=box) if _is_object_of(node, token) else node for node in parse.scene_graph]
    return with_graph(parse, nodes, {})


def candidate_boxes(start: JointParse, token: int) -> list[Box]:
    """The boxes that the sample came with for this word as an object, best first."""
    ranked = start.candidates_of(token)
    return list(dict.fromkeys(union(one.boxes) for one in ranked if one.type == NodeType.OBJECT and one.boxes))


def links_of(parse: JointParse, token: int) -> list[tuple[int, ...]]:
    """For each attribute that the word heads, its object; for each relationship, its subject and object."""
    kind = parse.alignment(token).type
    return [arguments_of(node) for node in headed_by(parse, token) if node.type == kind and node.arguments]


def set_links(parse: JointParse, token: int, links: Iterable[tuple[int, ...]]) -> JointParse:
    """Give an attribute word its objects, or a relationship word its pairs of them, each by its head token.

    A link that stays keeps its node's words and negation, and a new one takes those of a link that goes.
    """
    kind = parse.alignment(token).type
    if kind not in (NodeType.ATTRIBUTE, NodeType.RELATIONSHIP):
        return parse
    own, links = {arguments_of(node): node for node in headed_by(parse, token) if node.type == kind}, list(links)
    template = [*(node for link, node in own.items() if link not in links), *own.values(), new_node(parse, kind, token)]
    others = [node for node in parse.scene_graph if node not in own.values()]
    return with_graph(parse, [*others, *(own.get(link) or linked(template[0], link) for link in links)], {})


def set_negated(parse: JointParse, token: int, link: tuple[int, ...], negated: bool) -> JointParse:
    """Say whether the caption denies one of the word's links. A node that it does not loses its label's "not"."""
    nodes = [
        replace(node, negated=negated, label=node.label if negated else affirmed(node.label))
        if node.head == token and link and arguments_of(node) == link
        else node
        for node in parse.scene_graph
    ]
    return with_graph(parse, nodes, {})


def drop_link(parse: JointParse, token: int, link: tuple[int, ...]) -> JointParse:
    """Remove one of the word's links. A word that loses its last link loses its type too."""
    others = [other for other in links_of(parse, token) if other != link]
    return set_links(parse, token, others) if others else retype(parse, token, None)


def joinable(parse: JointParse, token: int) -> list[int]:
    """The head words of the nodes that the word could be part of."""
    kind = parse.alignment(token).type
    return sorted(
        {node.head for node in parse.scene_graph if kind in (None, node.type) or token in node.tokens} - {token}
    )


def _is_object_of(node: Node, token: int) -> bool:
    return node.type == NodeType.OBJECT and token in node.tokens


def _with_token(parse: JointParse, node: Node, token: int) -> Node:
    return _relabelled(parse, node, (*node.tokens, token))


def _without_token(parse: JointParse, node: Node, token: int) -> Node:
    return _relabelled(parse, node, set(node.tokens) - {token}) if token in node.tokens else node


def _relabelled(parse: JointParse, node: Node, tokens: Iterable[int]) -> Node:
    """The node with these words. Its label is its head's mention, so a pronoun or a later mention changes none."""
    changed = replace(node, tokens=tuple(sorted({node.head, *tokens})))
    old, new = (next(run for run in mentions(parse, one) if node.head in run) for one in (node, changed))
    return changed if new == old else replace(changed, label=new_node(parse, node.type, node.head, new).label)
