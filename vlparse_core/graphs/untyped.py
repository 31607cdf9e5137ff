"""The scene graph of a tree with no relation labels, such as the parser's. Tokens count from 1."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vlparse_core.structure import Node, NodeType
from vlparse_core.structure.sentence import PREPOSITION_TAGS, VERB_TAGS
from vlparse_core.structure.tree import Heads, ancestors, children
from vlparse_core.syntax.node_types import TypedCaption


def read_scene_graph(caption: TypedCaption, heads: Heads) -> tuple[Node, ...]:
    """The caption's nodes, in its order and without boxes. A node's id is its head token.

    A relationship word that does not join two objects gives no node, but a verb with a subject alone, as in "a dog
    runs", is that subject's attribute.
    """
    reader = _Reader(caption, heads)
    nodes = [*reader.objects(), *reader.attributes(), *reader.relationships()]
    used = {token for node in nodes for token in node.tokens}
    return tuple(sorted([*nodes, *reader.actions(used)], key=lambda node: node.head))


@dataclass(frozen=True)
class _Reader:
    caption: TypedCaption
    heads: Heads

    def objects(self) -> Iterator[Node]:
        for mention in self.caption.mentions:
            yield self._node(NodeType.OBJECT, list(mention.nouns), mention.head)

    def attributes(self) -> Iterator[Node]:
        modified = {token: mention.head for mention in self.caption.mentions for token in mention.modifiers}
        for token in self._typed(NodeType.ATTRIBUTE):
            # A predicate, as in "the sky is blue", stands before no noun and describes the subject.
            if owner := modified.get(token) or self._subject(token):
                yield self._node(NodeType.ATTRIBUTE, [token], token, of=owner)

    def relationships(self) -> Iterator[Node]:
        for token in self._typed(NodeType.RELATIONSHIP):
            if not (target := self._target(token)):
                continue
            tokens = self._phrase(token)
            subject = self._subject(min(tokens), avoiding=target)
            if subject and not self.caption.is_copula(token):
                yield self._node(NodeType.RELATIONSHIP, tokens, token, subject=subject, object=target)

    def actions(self, used: set[int]) -> Iterator[Node]:
        for token in self._typed(NodeType.RELATIONSHIP):
            is_action = self._is_verb(token) and not self.caption.is_copula(token)
            if is_action and token not in used and (owner := self._subject(token)):
                yield self._node(NodeType.ATTRIBUTE, [token], token, of=owner)

    @cached_property
    def _object_of(self) -> dict[int, int]:
        """Each noun's object, named by its head token."""
        return {token: mention.head for mention in self.caption.mentions for token in mention.nouns}

    def _node(self, kind: NodeType, tokens: list[int], head: int, **arguments: Any) -> Node:
        label = " ".join(self.caption.text(token).lower() for token in tokens)
        return Node(head, kind, label, tuple(tokens), head, **arguments)

    def _typed(self, kind: NodeType) -> list[int]:
        return [token for token, own in self.caption.types.items() if own == kind]

    def _is_verb(self, token: int) -> bool:
        return self.caption.tag(token) in VERB_TAGS

    def _first_object(self, tokens: Iterable[int], avoiding: int | None = None) -> int | None:
        return next((found for token in tokens if (found := self._object_of.get(token)) not in (None, avoiding)), None)

    def _target(self, token: int) -> int | None:
        """The object on the word's right: its child or, where the tree hangs prepositions from nouns, its head."""
        if self._marks_its_head(token):
            return self._first_object([self.heads[token - 1] or 0])
        return self._first_object(
            child
            for child in children(self.heads, token)
            if child > token and not any(map(self._marks_its_head, children(self.heads, child)))
        )

    def _marks_its_head(self, token: int) -> bool:
        is_preposition = self.caption.tag(token) in PREPOSITION_TAGS
        return is_preposition and token < (self.heads[token - 1] or 0) and not children(self.heads, token)

    def _phrase(self, token: int) -> list[int]:
        """A preposition with the words that lead up to it: "in front of", "sitting on", "standing next to"."""
        tokens = [token]
        while not self._is_verb(tokens[0]) and (before := tokens[0] - 1):
            if self.caption.types.get(before) != NodeType.RELATIONSHIP or self.caption.is_copula(before):
                break
            if self._target(before):
                break
            tokens.insert(0, before)
        return tokens

    def _subject(self, token: int, avoiding: int | None = None) -> int | None:
        """Climb the tree to the first object, or the first verb that has an object on its left."""
        for above in (token, *ancestors(self.heads, token)):
            on_left = [child for child in reversed(children(self.heads, above)) if child < min(above, token)]
            if found := self._first_object([above, *on_left] if above in self._object_of else on_left, avoiding):
                return found
        return self._first_object(range(token - 1, 0, -1), avoiding)
