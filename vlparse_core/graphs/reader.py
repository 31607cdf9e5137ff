"""The scene graph of a tree, with or without relations. Tokens count from 1.

A tree with no relations first gets them from `labelling`. Any tree is then brought to one convention and one plain
order, its pronouns are resolved, and the first of the `rules` that fires on each word gives that word's part in the
graph. A node keeps the caption's words and direction.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice, product

from vlparse_core.errors import VlparseError
from vlparse_core.graphs import connectives, conventions, framing, mending
from vlparse_core.graphs.arguments import antecedent, member, objects, subjects
from vlparse_core.graphs.coreference import resolve
from vlparse_core.graphs.labelling import contradicts_tags, label
from vlparse_core.graphs.negation import is_contrasted, is_denied_twice, negation
from vlparse_core.graphs.phrases import opener_as_adverb, possessive
from vlparse_core.graphs.rules import Rule, first_rule
from vlparse_core.graphs.words import Word, linked_words, take_steps
from vlparse_core.structure import JointParse, Node, NodeType, Rewrite
from vlparse_core.structure.sentence import check_caption
from vlparse_core.structure.tree import Heads, check_tree
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.syntax.tokeniser import word_of

_OBJECT, _ATTRIBUTE = NodeType.OBJECT, NodeType.ATTRIBUTE
MOST_NODES_A_WORD = 100  # Two long lists would else give a node for every pair of their members.
_NO_RELATIONS = frozenset({None, "", "_", "dep", "root", "ROOT", "punct"})  # What files say of an untyped tree.
_STEPS = (
    connectives.conjunction,
    connectives.comparison,
    mending.activity_as_noun,
    mending.next_to_as_infinitive,
    mending.small_clause,
    mending.lost_subject,
    mending.stolen_object,
    mending.unlike_conjunct,
    mending.list_as_apposition,
    mending.complements,
    mending.noun_in_modifier,
    framing.close_up,
    framing.idiom,
    framing.asked_for,
    mending.inversion,
    framing.picture,
    mending.collective,
    mending.place,
    framing.abstract_noun,
    framing.commentary,
    framing.appearance,
    framing.clause,
    mending.noun_as_verb,
    mending.verb_without_subject,
    mending.upside_down,
    mending.state_of_part,
    mending.resumed_thing,
    mending.shared_by_conjuncts,
    negation,
)


def read_scene_graph(
    caption: TypedCaption, heads: Heads, relations: Sequence[str | None] | None = None
) -> tuple[Node, ...]:
    """The nodes of a text with a root for each sentence, in the order of their heads and without boxes.

    An object's id is its head token. So is any other node's, unless its head has a node already: "holds a fork and a
    knife" gives two, and the second is numbered after the last token.
    """
    return Reading(_prepared_words(caption.tokens, caption.tags, heads, relations)).graph()


def rewrite(tree: JointParse) -> JointParse:
    """The tree with a `scene_graph` without boxes, and with the `rewriting` that says which rule read each word."""
    check_caption(tree.tokens, tree.sentences)
    check_tree(tree.heads)
    if None in tree.heads or not conventions.has_known_tags(tree):
        raise VlparseError("Rewriting needs each word's head and tag, such as 3 and NN or NOUN.")
    tags = [conventions.penn_tag(tag) for tag in tree.tags or ()]
    return Reading(_prepared_words(tree.tokens, tags, tree.heads, tree.relations)).rewritten(tree)


def _prepared_words(
    tokens: Sequence[str], tags: Sequence[str], heads: Heads, relations: Sequence[str | None] | None
) -> list[Word]:
    """The tree's words as the rules need them."""
    is_typed = relations is not None and not _NO_RELATIONS.issuperset(relations)
    names = list(map(conventions.clearnlp_relation, relations or ())) if is_typed else [""] * len(tokens)
    words = linked_words(list(map(word_of, tokens)), tags, heads, names)
    conventions.refine_tags(words)
    conventions.set_punctuation_aside(words)
    if is_typed:
        take_steps(words, (opener_as_adverb, possessive))
        conventions.raise_function_words(words)
        astray = {word.sentence for word in words if contradicts_tags(word)}
        unlabelled = [word for word in words if word.sentence in astray and word.relation != "aside"]
        for word in unlabelled:
            word.relation = ""
        label(unlabelled)
        take_steps(words, (mending.tag_against_relation,))
    else:
        label(words)
    take_steps(words, _STEPS if conventions.is_english(words) else (mending.complements,))
    resolve(words)
    return words


class Reading:
    """The first rule that fires on each word, with the parent that it finds and the graph that follows from those."""

    def __init__(self, words: list[Word]) -> None:
        self._words = words
        self._rules: dict[Word, Rule] = {}
        self._parents: dict[Word, Word] = {}
        for word in words:
            self._rules[word], self._parents[word] = first_rule(word)
        self._types = {word: rule.family.type for word, rule in self._rules.items() if not rule.joins}
        self._node_heads = {word: (word,) if word in self._types else self._joined(word) for word in words}
        self._parts: dict[Word, list[Word]] = defaultdict(list)
        for word, heads in self._node_heads.items():
            for head in heads:
                self._parts[head].append(word)

    def rewritten(self, tree: JointParse) -> JointParse:
        """The tree that the words came from, with their graph and the rule that read each."""
        graph = self.graph()
        types = {token: node.type for node in graph for token in node.tokens}
        rewriting = tuple(
            Rewrite(types.get(word.token), self._region(word).token, self._rules[word].name) for word in self._words
        )
        return replace(
            tree, rewriting=rewriting, scene_graph=graph, alignments=None, candidates=None, boxed_phrases=None
        )

    def graph(self) -> tuple[Node, ...]:
        """The scene graph, in the order of its nodes' heads."""
        nodes: list[Node] = []
        spare_ids = count(len(self._words) + 1)
        said: dict[tuple[object, ...], int] = {}
        for word, kind in self._types.items():
            if kind is _OBJECT:
                nodes.append(Node(word.token, kind, self._name(word), self._tokens(word), word.token))
            elif kind:
                text, tokens, is_first = self._label(word), self._tokens(word), True
                for ends, is_negated in islice(self._statements(word, kind), MOST_NODES_A_WORD):
                    if (place := said.setdefault((text, ends, is_negated), len(nodes))) < len(nodes):
                        nodes[place] = replace(nodes[place], tokens=tuple(sorted({*nodes[place].tokens, *tokens})))
                        continue
                    of, subject, target = (ends[0], None, None) if len(ends) == 1 else (None, ends[0], ends[1])
                    number, is_first = word.token if is_first else next(spare_ids), False
                    nodes.append(Node(number, kind, text, tokens, word.token, None, of, subject, target, is_negated))
        return tuple(nodes)

    def _statements(self, word: Word, kind: NodeType) -> Iterator[tuple[tuple[int, ...], bool]]:
        """The objects of each node that an attribute's or a relationship's word heads, and whether it is negated."""
        is_denied = any(part.is_denied or self._rules[part].name == "negation" for part in self._parts[word])
        if kind is _ATTRIBUTE:
            said_of = self._parents[word]
            is_modifier = word.token < said_of.token and word.first_conjunct.head is said_of
            is_plain = is_modifier and self._types.get(said_of) is _OBJECT and not word.is_shared
            owners = [said_of] if is_plain else subjects(word)
            for owner, mention in self._objects(owners if said_of in owners else [self._region(said_of)]):
                yield (owner,), is_denied or (mention.is_denied and not is_modifier)
            return
        possessor = word.head if word.relation == "case" else None
        ends = ([possessor], [possessor.head]) if possessor and possessor.head else (subjects(word), objects(word))
        for (subject, one), (target, other) in product(*map(self._objects, ends)):
            if subject != target and not is_denied_twice(one, other):
                is_absent = (one.is_denied or other.is_denied) and not possessor
                yield (subject, target), is_absent or (is_denied and not is_contrasted(other))

    def _objects(self, words: Collection[Word]) -> list[tuple[int, Word]]:
        """The ids of the objects that these words name, each with the word that names it here."""
        found: dict[int, Word] = {}
        waiting = [word if word.is_given else antecedent(word) or word for word in words]
        for word in waiting:
            if members := member(word):  # "a group of men and women"
                waiting += members.conjuncts()[1:]
            for head in self._node_heads[word]:
                if self._types[head] is _OBJECT:
                    found.setdefault(head.token, word)
        return list(found.items())

    def _joined(self, word: Word) -> tuple[Word, ...]:
        """The head word of the node that the word joins, or of each object if it leads to a "they" for several."""
        passed = set()
        while word not in self._types:
            if word in passed:  # On a garbled tree, two words may join each other.
                return ()
            if len(word.referents) > 1 and self._parents[word] is word.referents[0]:
                return tuple(dict.fromkeys(one for one in word.referents if self._types.get(one) is _OBJECT))
            passed.add(word)
            word = self._parents[word]
        return (word,)

    def _region(self, word: Word) -> Word:
        """The head word of the node whose region the word shares: for an attribute, its object's."""
        passed = set()
        while word not in passed:
            passed.add(word)
            word = self._parents[word]
        return word

    def _tokens(self, head: Word) -> tuple[int, ...]:
        return tuple([part.token for part in self._parts[head]])

    def _name(self, head: Word) -> str:
        """An object's label, which is the nouns of its first mention."""
        if len(self._parts[head]) == 1:
            return head.name or head.form
        named = {head}
        for part in reversed(self._parts[head]):
            if self._rules[part].name in ("name", "compound", "fixed"):
                named.update([part] if self._parents[part] in named else [])
        return " ".join([part.name or part.form for part in self._parts[head] if part in named])

    def _label(self, head: Word) -> str:
        """An attribute's or a relationship's words, with a verb first and without the negation."""
        parts = [part for part in self._parts[head] if self._rules[part].name != "negation"]
        if head.token < parts[-1].token and parts[-1].is_verb:
            parts.insert(0, parts.pop())  # "Behind the fence stands a giraffe."
        return " ".join(["with" if part.form in ("without", "w") else part.form for part in parts])
