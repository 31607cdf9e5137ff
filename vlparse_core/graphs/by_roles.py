"""The scene graph of a tree over induced word classes. It reads their roles alone, and so serves any language."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from vlparse_core.structure import ROOT, Node, NodeType
from vlparse_core.structure.tree import Heads
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.syntax.tokeniser import word_of
from vlparse_core.syntax.word_classes import Role, role_of


def graph_by_roles(caption: TypedCaption, heads: Heads) -> tuple[Node, ...]:
    """The nodes of a text with a root for each sentence, numbered as `read_scene_graph` numbers them.

    - Neighbouring object words that an arc joins are one object.
    - An attribute describes the nearest object above it.
    - A relationship leads from that object to each of its own. But a predicate that hangs from no object leads from
      its own first one, if that comes before it or there is none above, since subjects come before objects.
    - A predicate with no object of its own joins its first link that has one, and otherwise is an attribute.
    """
    tree, spare_ids = _Tree(caption, heads), count(len(heads) + 1)
    nodes: list[Node] = []
    for token, kind in caption.types.items():
        if kind == NodeType.OBJECT:
            if tree.object_of(token) == token:
                nodes.append(tree.node(token, kind, token, tree.compound(token)))
        elif (subject := tree.subject(token)) and (targets := tree.targets(token)):
            above = tree.head(token)
            tokens = sorted({token, above}) if tree.joined_link(above) == token else [token]
            for place, target in enumerate(targets):
                number = next(spare_ids) if place else token
                nodes.append(tree.node(number, kind, token, tokens, subject=subject, object=target))
        elif subject and tree.role(token) != Role.LINK and not tree.joined_link(token):
            nodes.append(tree.node(token, NodeType.ATTRIBUTE, token, [token], of=subject))
    return tuple(nodes)


class _Tree:
    """A tree's tokens, with what their roles make of them."""

    def __init__(self, caption: TypedCaption, heads: Heads) -> None:
        self._caption, self._heads = caption, heads
        self._children: dict[int, list[int]] = defaultdict(list)
        for token in range(1, len(heads) + 1):
            self._children[self.head(token)].append(token)
        self._runs = {token: mention.nouns for mention in caption.mentions for token in mention.nouns}

    def head(self, token: int) -> int:
        return self._heads[token - 1] or ROOT

    def role(self, token: int) -> Role | None:
        return role_of(self._caption.tag(token))

    def node(self, number: int, kind: NodeType, head: int, tokens: list[int], **ends: int) -> Node:
        label = " ".join(word_of(self._caption.text(token)) for token in tokens)
        of, subject, target = map(ends.get, ("of", "subject", "object"))
        return Node(number, kind, label, tuple(tokens), head, None, of, subject, target)

    def object_of(self, token: int) -> int:
        """The head word of the object that an object word is part of."""
        while self.head(token) in self._runs[token]:
            token = self.head(token)
        return token

    def compound(self, head: int) -> list[int]:
        return [token for token in self._runs[head] if self.object_of(token) == head]

    def subject(self, token: int) -> int | None:
        """The object that an attribute or a relationship speaks of."""
        line = [token, *self._above(token)]
        for one in line:
            if one in self._runs:
                return self.object_of(one)
            first = next(iter(self._objects_under(one)), one)
            if first < one and self.role(one) == Role.PREDICATE and self.head(one) not in self._runs:
                return first
        return next((thing for one in reversed(line) for thing in self._objects_under(one)), None)

    def targets(self, token: int) -> list[int]:
        """The objects that a relationship word leads to."""
        if self._caption.types.get(token) != NodeType.RELATIONSHIP:
            return []
        return [thing for thing in self._objects_under(token) if thing != self.subject(token)]

    def joined_link(self, token: int) -> int | None:
        """The link with which a predicate makes one relationship, as "runs" does with "on"."""
        if self.role(token) != Role.PREDICATE or self.targets(token):
            return None
        return next((one for one in self._children[token] if self.role(one) == Role.LINK and self.targets(one)), None)

    def _above(self, token: int) -> Iterator[int]:
        while (token := self.head(token)) != ROOT:
            yield token

    def _objects_under(self, token: int) -> list[int]:
        return [child for child in self._children[token] if child in self._runs]
