"""Apply the rules to a tree, and read the text scene graph off the result, as nodes and as plain facts.

A node keeps the caption's words and direction. A fact is worded as text scene graphs such as FACTUAL's are, with a
verb's lemma and the active voice, so that "a cart pulled by a horse" and "a horse pulls a cart" state the same.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product

from vlparse_core.graphs.rewriting import lexicon
from vlparse_core.graphs.rewriting.arguments import antecedent, objects, subjects
from vlparse_core.graphs.rewriting.rules import RULES, Rule
from vlparse_core.graphs.rewriting.typed_tree import Word, typed_words
from vlparse_core.structure import JointParse, Node, NodeType, Rewrite
from vlparse_core.structure.sentence import VERB_TAGS


def rewrite(tree: JointParse, given_objects: Collection[int] = ()) -> JointParse:
    """The tree with its `rewriting` and a `scene_graph` without boxes.

    `given_objects` are the tokens, from 1, that are known to be objects.

    A word heads a node for each of its subjects and objects: in "a man and a boy ride a horse", "ride" heads two.
    """
    matches = _RuleMatches(typed_words(tree, given_objects))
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
