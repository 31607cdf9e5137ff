"""What an annotator can do to a draft. Each edit returns a new draft, which may not pass the checks yet."""

from collections.abc import Iterable
from dataclasses import replace

from vlparse_core.annotation.refinement.drafts import arguments_of, headed_by, linked, new_node, with_graph
from vlparse_core.structure import ROOT, Box, JointParse, Node, NodeType
from vlparse_core.structure.box import union


def attach(draft: JointParse, token: int, head: int | None) -> JointParse:
    """A new root takes the old one as its child, so that a caption keeps one root."""
    heads = [token if head == ROOT == old else old for old in draft.heads]
    heads[token - 1] = head
    return replace(draft, heads=tuple(heads))


def retype(draft: JointParse, token: int, kind: NodeType | None) -> JointParse:
    """The word leaves its nodes and starts afresh. An attribute that hangs from an object describes it."""
    gone = {word: None for node in headed_by(draft, token) for word in node.tokens}
    nodes = [_without(draft, node, token) for node in draft.scene_graph if node.head != token]
    if kind == NodeType.OBJECT:
        nodes.append(new_node(draft, kind, token))
    elif kind == NodeType.ATTRIBUTE:
        owners = [node for node in nodes if node.type == NodeType.OBJECT and draft.heads[token - 1] in node.tokens]
        nodes += [linked(new_node(draft, kind, token), (owner.head,)) for owner in owners]
    return with_graph(draft, nodes, {**gone, token: kind})


def join(draft: JointParse, token: int, head: int) -> JointParse:
    """Make the word part of the nodes that `head` heads, as "tennis" is of "racket"."""
    apart = retype(draft, token, None)
    nodes = [_reworded(draft, node, (*node.tokens, token)) if node.head == head else node for node in apart.scene_graph]
    return with_graph(apart, nodes, {})


def set_box(draft: JointParse, token: int, box: Box | None) -> JointParse:
    """Move the box of the word's object. A word that is in no object becomes one."""
    if not any(_is_object_of(node, token) for node in draft.scene_graph):
        draft = retype(draft, token, NodeType.OBJECT)
    nodes = [replace(node, box=box) if _is_object_of(node, token) else node for node in draft.scene_graph]
    return with_graph(draft, nodes, {})


def candidate_boxes(start: JointParse, token: int) -> list[Box]:
    """The boxes that the sample came with for this word as an object, best first."""
    ranked = start.candidates_of(token)
    return list(dict.fromkeys(union(one.boxes) for one in ranked if one.type == NodeType.OBJECT and one.boxes))


def links_of(draft: JointParse, token: int) -> list[tuple[int, ...]]:
    """For each attribute that the word heads, its object; for each relationship, its subject and object."""
    kind = draft.alignment(token).type
    return [arguments_of(node) for node in headed_by(draft, token) if node.type == kind and node.arguments]


def set_links(draft: JointParse, token: int, links: Iterable[tuple[int, ...]]) -> JointParse:
    """Give an attribute word its objects, or a relationship word its pairs of them, each by its head token."""
    kind = draft.alignment(token).type
    if kind not in (NodeType.ATTRIBUTE, NodeType.RELATIONSHIP):
        return draft
    own = [node for node in headed_by(draft, token) if node.type == kind]
    model = own[0] if own else new_node(draft, kind, token)
    others = [node for node in draft.scene_graph if node not in own]
    return with_graph(draft, [*others, *(linked(model, link) for link in links)], {})


def drop_link(draft: JointParse, token: int, link: tuple[int, ...]) -> JointParse:
    """A word that loses its last link loses its type too."""
    others = [other for other in links_of(draft, token) if other != link]
    return set_links(draft, token, others) if others else retype(draft, token, None)


def joinable(draft: JointParse, token: int) -> list[int]:
    """The head words of the nodes that the word could be part of."""
    kind = draft.alignment(token).type
    return sorted(
        {node.head for node in draft.scene_graph if kind in (None, node.type) or token in node.tokens} - {token}
    )


def _is_object_of(node: Node, token: int) -> bool:
    return node.type == NodeType.OBJECT and token in node.tokens


def _without(draft: JointParse, node: Node, token: int) -> Node:
    return _reworded(draft, node, set(node.tokens) - {token}) if token in node.tokens else node


def _reworded(draft: JointParse, node: Node, tokens: Iterable[int]) -> Node:
    words = new_node(draft, node.type, node.head, tokens)
    return replace(node, label=words.label, tokens=words.tokens)
