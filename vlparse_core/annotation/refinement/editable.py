"""Editable parses: joint parses in the one form that annotators edit and that answers are compared in.

An editable parse has no posteriors or scores. Its alignments hold each word's type alone, so that a word can be an
attribute or a relationship before it has its objects. An object's id is its head token, whatever the source called it.
Every `token` and `head` counts from 1, and 0 is the root. To be saved, or to be gold, a parse must pass `check`
(Lou et al., 2022, section 3.3).
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count

from vlparse_core.errors import VlparseError
from vlparse_core.graphs.implied import with_implied_graph
from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType
from vlparse_core.structure.box import union
from vlparse_core.structure.scene_graph import NodeId, linked_nodes
from vlparse_core.structure.tree import ancestors


def as_editable(parse: JointParse) -> JointParse:
    """The parse in its editable form.

    Objects that share a head word become one, with the union of their boxes, as the metrics read them. Nodes
    without words are left out.
    """
    graph = linked_nodes(with_implied_graph(parse).scene_graph)
    head_of: dict[NodeId | None, int] = {node.id: node.head for node in graph}
    nodes = []
    for node in graph:
        boxes = [other.box for other in graph if other.head == node.head and other.box]
        box = union(boxes) if boxes and node.type == NodeType.OBJECT else None
        bare = Node(node.head, node.type, node.label, tuple(sorted({node.head, *node.tokens})), node.head, box)
        bare = replace(bare, negated=node.negated)
        nodes.append(linked(bare, tuple(head_of[argument] for argument in node.arguments)))
    types = {} if parse.scene_graph else {token: parse.alignment(token).type for token in tokens_of(parse)}
    plain = JointParse(
        id=parse.id,
        tokens=parse.tokens,
        tags=parse.tags,
        heads=parse.heads,
        relations=parse.relations,
        image=parse.image,
        sentences=parse.sentences,
    )
    return with_graph(plain, nodes, types)


def with_graph(parse: JointParse, nodes: Iterable[Node], types: Mapping[int, NodeType | None]) -> JointParse:
    """The editable parse with these nodes, less any that has lost an object.

    A word in no node has the type in `types`, or keeps the one that it had.
    """
    unique = {(node.head, node.type, arguments_of(node)): node for node in nodes}
    objects = {head for head, kind, _ in unique if kind == NodeType.OBJECT}
    spare, taken = count(len(parse.tokens) + 1), set(objects)
    graph = []
    for (head, kind, arguments), node in sorted(unique.items()):
        if objects.issuperset(arguments):
            graph.append(replace(node, id=head if kind == NodeType.OBJECT or head not in taken else next(spare)))
            taken.add(head)
    in_nodes = {token: node.type for node in graph for token in node.tokens}
    typed = {token: parse.alignment(token).type for token in tokens_of(parse)} | dict(types) | in_nodes
    return replace(parse, scene_graph=tuple(graph), alignments=tuple(map(Alignment, typed.values())))


def with_tags(parse: JointParse, tags: Iterable[str | None]) -> JointParse:
    """The parse with these tags, one for each token."""
    own = tuple(tags)
    return replace(parse, tags=own if any(own) else None)


def new_node(parse: JointParse, kind: NodeType, head: int, tokens: Iterable[int] = ()) -> Node:
    """A node that is labelled with its words, and as yet has no box or objects."""
    numbers = tuple(sorted({head, *tokens}))
    return Node(head, kind, " ".join(parse.tokens[token - 1].lower() for token in numbers), numbers, head)


def linked(node: Node, arguments: tuple[int, ...]) -> Node:
    """The attribute with its object, or the relationship with its subject and object."""
    if node.type == NodeType.RELATIONSHIP:
        return replace(node, subject=arguments[0], object=arguments[1])
    return replace(node, of=arguments[0]) if arguments else node


def arguments_of(node: Node) -> tuple[int, ...]:
    """The head tokens of the objects that a node of an editable parse speaks of."""
    return tuple(argument for argument in node.arguments if isinstance(argument, int))


def tokens_of(parse: JointParse) -> range:
    """The numbers of the parse's tokens, from 1."""
    return range(1, len(parse.tokens) + 1)


def sentence_of(parse: JointParse, token: int) -> range:
    """The numbers of the tokens in this token's sentence."""
    return next(range(first, last + 1) for first, last in parse.sentence_spans if token <= last)


def nodes_with(parse: JointParse, token: int) -> list[Node]:
    """The nodes that the token is part of."""
    return [node for node in parse.scene_graph if token in node.tokens]


def headed_by(parse: JointParse, token: int) -> list[Node]:
    """The nodes whose head is this token."""
    return [node for node in parse.scene_graph if node.head == token]


def box_of(parse: JointParse, token: int | None) -> Box | None:
    """The box of the object that the word is in."""
    return next((node.box for node in parse.scene_graph if token in node.tokens and node.box), None)


def word_name(parse: JointParse, token: int | None) -> str:
    """The word in quotes for a message, with its number if the caption has it twice."""
    if not token:
        return "not given" if token is None else "the root"
    word = parse.tokens[token - 1]
    return f"“{word}” (word {token})" if is_repeated(parse, token) else f"“{word}”"


def is_repeated(parse: JointParse, token: int) -> bool:
    """Whether the caption has this token's word more than once, in any letter case."""
    return sum(other.casefold() == parse.tokens[token - 1].casefold() for other in parse.tokens) > 1


_UNLINKED = {
    NodeType.OBJECT: "is an object word, but is aligned to no object node. Draw its box",
    NodeType.ATTRIBUTE: "is an attribute word, but describes no object. Give it one",
    NodeType.RELATIONSHIP: "is a relationship word, but is aligned to no relationship node. Give it its two objects",
}


class Aspect(StrEnum):
    """The things that are decided for each word."""

    HEAD = "head"
    TAG = "tag"
    TYPE = "type"
    LINK = "link"
    NEGATION = "negation"


@dataclass(frozen=True)
class Problem:
    """A reason why a parse cannot be saved, with the tokens to flag, counted from 1."""

    tokens: tuple[int, ...]
    aspect: Aspect
    message: str


def problems(parse: JointParse) -> list[Problem]:
    """Each cycle among the heads, and each word whose type and nodes do not fit together."""
    return [*_cycles(parse), *_misalignments(parse)]


def check(parse: JointParse) -> None:
    """Refuse a parse that has problems, with all their messages."""
    if found := problems(parse):
        raise VlparseError(" ".join(problem.message for problem in found))


def gaps(parse: JointParse, start: JointParse) -> list[Problem]:
    """The words that would have no head in the gold, or have lost their tag. They may be saved after a warning.

    `start` is the sample as it came. One that never had a tree needs none, and nor does punctuation that had no head.
    """
    headless = tuple(
        token
        for token, (head, first) in enumerate(zip(parse.heads, start.heads, strict=True), 1)
        if head is None and (first is not None or (parse.has_tree and not parse.is_punctuation(token)))
    )
    untagged = tuple(token for token in tokens_of(parse) if start.tag(token) and not parse.tag(token))
    lacking = ((headless, Aspect.HEAD, ", and such a word's arc is not scored"), (untagged, Aspect.TAG, ""))
    return [
        Problem(own, aspect, f"The gold would have no {aspect} for {', '.join(word_name(parse, t) for t in own)}{so}.")
        for own, aspect, so in lacking
        if own
    ]


def _cycles(parse: JointParse) -> Iterator[Problem]:
    for token in tokens_of(parse):
        above = tuple(dict.fromkeys(ancestors(parse.heads, token)))
        if above and token == min(above) == above[-1]:
            words = " → ".join(word_name(parse, other) for other in (token, *reversed(above[:-1]), token))
            yield Problem(above, Aspect.HEAD, f"The heads form a cycle: {words}. Give one of these another head.")


def _misalignments(parse: JointParse) -> Iterator[Problem]:
    for token in tokens_of(parse):
        if (kind := parse.alignment(token).type) and not nodes_with(parse, token):
            yield Problem((token,), Aspect.LINK, f"{word_name(parse, token)} {_UNLINKED[kind]}, or another type.")
        elif any(node.subject is not None and node.subject == node.object for node in headed_by(parse, token)):
            message = f"{word_name(parse, token)} relates an object to itself. Give it two different objects."
            yield Problem((token,), Aspect.LINK, message)
