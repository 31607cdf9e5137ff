"""Apply the rules to a tree, and read the text scene graph off the result."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product

from vlparse_core.graphs.rewriting.arguments import antecedent, objects, subjects
from vlparse_core.graphs.rewriting.conventions import typed_words
from vlparse_core.graphs.rewriting.repairs import repair
from vlparse_core.graphs.rewriting.rules import RULES, Rule
from vlparse_core.graphs.rewriting.word import Word
from vlparse_core.structure import JointParse, Node, NodeType, Rewrite


def rewrite(tree: JointParse, given_objects: Collection[int] = ()) -> JointParse:
    """The tree with its `rewriting` and a `scene_graph` without boxes.

    `given_objects` are the tokens, from 1, that are known to be objects.

    A word heads a node for each of its subjects and objects: in "a man and a boy ride a horse", "ride" heads two.
    """
    words = typed_words(tree, given_objects)
    repair(words)
    matches = _RuleMatches(words)
    graph = matches.graph()
    types = {token: node.type for node in graph for token in node.tokens}
    rewriting = tuple(
        Rewrite(types.get(word.token), matches.parent(word).token, matches.rules[word].name) for word in matches.words
    )
    return replace(tree, rewriting=rewriting, scene_graph=graph, alignments=None, candidates=None, boxed_phrases=None)


class _RuleMatches:
    """The first rule that fires on each word, with the parent that it finds and the graph that follows from those."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.rules: dict[Word, Rule] = {}
        self._rule_parent: dict[Word, Word] = {}
        for word in words:
            self.rules[word], self._rule_parent[word] = next(
                (rule, parent) for rule in RULES if rule.applies(word) and (parent := rule.parent(word))
            )
        self._parts: dict[Word, list[Word]] = defaultdict(list)
        for word in words:
            self._parts[self._node_head(word)].append(word)

    def parent(self, word: Word) -> Word:
        """The head word of the node whose region the word shares: for an attribute, its object's."""
        for _ in self.words:  # Bounded, since on a garbled tree two words may name each other.
            if self._rule_parent[word] is word:
                break
            word = self._rule_parent[word]
        return word

    def graph(self) -> tuple[Node, ...]:
        """The scene graph, in the order of its nodes' heads.

        Objects are numbered by their head word, and the other nodes after the last token.
        """
        things = [self._node(word, NodeType.OBJECT) for word in self.words if self._heads_node(word, NodeType.OBJECT)]
        others = [replace(node, id=number) for number, node in enumerate(self._statements(), len(self.words) + 1)]
        return tuple(sorted([*things, *others], key=lambda node: node.head))

    def _statements(self) -> Iterator[Node]:
        """The attribute and relationship nodes, which have no ids of their own yet."""
        for word in self.words:
            if self._heads_node(word, NodeType.ATTRIBUTE):
                said_of = self._rule_parent[word]
                for owner in self._object_heads(subjects(word) if said_of in subjects(word) else [self.parent(word)]):
                    yield replace(self._node(word, NodeType.ATTRIBUTE), of=owner)
            elif self._heads_node(word, NodeType.RELATIONSHIP):
                for subject, target in product(*map(self._object_heads, _relationship_ends(word))):
                    if subject != target:
                        yield replace(self._node(word, NodeType.RELATIONSHIP), subject=subject, object=target)

    def _node_head(self, word: Word) -> Word:
        """The head word of the node that the word is part of."""
        for _ in self.words:
            if self.rules[word].joins:
                word = self._rule_parent[word]
        return word

    def _heads_node(self, word: Word, kind: NodeType) -> bool:
        return self.rules[word].family.type == kind and not self.rules[word].joins

    def _object_heads(self, words: list[Word]) -> list[int]:
        """The head tokens of the object nodes that these words name."""
        heads = [self._node_head(word if word.is_given else antecedent(word) or word) for word in words]
        return list(dict.fromkeys(head.token for head in heads if self._heads_node(head, NodeType.OBJECT)))

    def _node(self, head: Word, kind: NodeType) -> Node:
        parts = self._parts[head]
        label = " ".join(part.form for part in parts)
        return Node(head.token, kind, label, tuple(part.token for part in parts), head.token)


def _relationship_ends(word: Word) -> tuple[list[Word], list[Word]]:
    """A relationship word's subjects and objects. A possessive leads from the owner to what is owned."""
    owner = word.head
    if word.relation == "case" and owner and owner.head:
        return [owner], [owner.head]
    return subjects(word), objects(word)
