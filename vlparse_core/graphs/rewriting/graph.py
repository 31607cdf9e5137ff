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
    """The tree with its `rewriting` and a `scene_graph` without boxes. `given_objects` are tokens known to be objects.

    A word heads a node for each of its subjects and objects: in "a man and a boy ride a horse", "ride" heads two.
    """
    words = typed_words(tree, given_objects)
    repair(words)
    reading = _Reading(words)
    graph = reading.graph()
    types = {token: node.type for node in graph for token in node.tokens}
    rewriting = tuple(
        Rewrite(types.get(word.token), reading.parent(word).token, reading.rules[word].name) for word in reading.words
    )
    return replace(tree, rewriting=rewriting, scene_graph=graph, alignments=None, candidates=None, boxed_phrases=None)


class _Reading:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.rules: dict[Word, Rule] = {}
        self._found: dict[Word, Word] = {}
        for word in words:
            self.rules[word], self._found[word] = next(
                (rule, parent) for rule in RULES if rule.applies(word) and (parent := rule.parent(word))
            )
        self._parts: dict[Word, list[Word]] = defaultdict(list)
        for word in words:
            self._parts[self._node_head(word)].append(word)

    def parent(self, word: Word) -> Word:
        """The head word of the node whose region the word shares: for an attribute, its object's."""
        for _ in self.words:  # Bounded, since on a garbled tree two words may name each other.
            if self._found[word] is word:
                break
            word = self._found[word]
        return word

    def graph(self) -> tuple[Node, ...]:
        """Objects are numbered by their head word, and the other nodes after the last token."""
        things = [self._node(word, NodeType.OBJECT) for word in self.words if self._heads(word, NodeType.OBJECT)]
        others = [replace(node, id=number) for number, node in enumerate(self._statements(), len(self.words) + 1)]
        return tuple(sorted([*things, *others], key=lambda node: node.head))

    def _statements(self) -> Iterator[Node]:
        for word in self.words:
            if self._heads(word, NodeType.ATTRIBUTE):
                said_of = self._found[word]
                for owner in self._things(subjects(word) if said_of in subjects(word) else [self.parent(word)]):
                    yield replace(self._node(word, NodeType.ATTRIBUTE), of=owner)
            elif self._heads(word, NodeType.RELATIONSHIP):
                for subject, target in product(*map(self._things, _ends(word))):
                    if subject != target:
                        yield replace(self._node(word, NodeType.RELATIONSHIP), subject=subject, object=target)

    def _node_head(self, word: Word) -> Word:
        for _ in self.words:
            if self.rules[word].joins:
                word = self._found[word]
        return word

    def _heads(self, word: Word, kind: NodeType) -> bool:
        return self.rules[word].family.type == kind and not self.rules[word].joins

    def _things(self, words: list[Word]) -> list[int]:
        """The object nodes that these words name."""
        heads = [self._node_head(word if word.is_given else antecedent(word) or word) for word in words]
        return list(dict.fromkeys(head.token for head in heads if self._heads(head, NodeType.OBJECT)))

    def _node(self, head: Word, kind: NodeType) -> Node:
        parts = self._parts[head]
        label = " ".join(part.form for part in parts)
        return Node(head.token, kind, label, tuple(part.token for part in parts), head.token)


def _ends(word: Word) -> tuple[list[Word], list[Word]]:
    owner = word.head
    if word.relation == "case" and owner and owner.head:
        return [owner], [owner.head]
    return subjects(word), objects(word)
