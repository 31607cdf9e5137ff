"""Gold from Flickr30k Entities. Objects are its boxed phrases; attributes and relationships are rule-derived.

This gold is frozen: tests/annotation/test_real_gold.py holds its digest, so that no rule moves it unnoticed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from vlparse_core.formats.flickr import Phrase
from vlparse_core.graphs.rewriting.conventions import is_typed
from vlparse_core.graphs.rewriting.graph import rewrite
from vlparse_core.structure import Box, BoxedPhrase, JointParse, Node, NodeType
from vlparse_core.structure.alignment import head_alignments
from vlparse_core.structure.box import union
from vlparse_core.structure.sentence import NOUN_TAGS

NOTE = "Objects are Flickr30k Entities' boxed phrases. Attribute and relationship gold is rule-derived from the trees."
_ADJECTIVAL = ("amod", "conj")


def with_boxed_phrases(tree: JointParse, phrases: Sequence[Phrase], boxes: Mapping[str, Sequence[Box]]) -> JointParse:
    """The tree with the nodes and alignments that its boxed phrases give.

    Without a typed tree, those are objects alone.
    """
    by_head = {head_noun(tree, phrase.tokens): phrase for phrase in phrases}
    boxed = {head: phrase for head, phrase in by_head.items() if boxes.get(phrase.entity)}
    nodes = [
        Node(head, NodeType.OBJECT, tree.tokens[head - 1].lower(), (head,), head, union(boxes[phrase.entity]))
        for head, phrase in boxed.items()
    ]
    if is_typed(tree):
        # A pronoun counts as an object without a box, so that no gold rests on a guess at what it stands for.
        pronouns = [token for token in range(1, len(tree.tokens) + 1) if tree.tag(token) == "PRP"]
        rewritten = rewrite(tree, {*boxed, *pronouns})
        tree, nodes = rewritten, sorted([*nodes, *_derived(rewritten, boxed)], key=lambda node: node.head)
    return replace(
        tree,
        scene_graph=tuple(nodes),
        alignments=head_alignments(nodes, len(tree.tokens)),
        boxed_phrases=tuple(
            BoxedPhrase(tuple(phrase.tokens), head, tuple(boxes[phrase.entity]), phrase.categories)
            for head, phrase in boxed.items()
        ),
    )


def head_noun(tree: JointParse, phrase: range) -> int:
    """The token that attaches outside the phrase. Among several, or with no tree, the last noun or else word."""
    tops = [token for token in phrase if tree.heads[token - 1] not in phrase] or phrase
    return max(tops, key=lambda token: (tree.tag(token) in NOUN_TAGS, not tree.is_punctuation(token), token))


def _derived(rewritten: JointParse, boxed: Mapping[int, Phrase]) -> Iterator[Node]:
    """The attribute and relationship nodes, at most one a word.

    They are a phrase's adjectival modifiers, and the prepositions and verbs between two entities.
    """
    phrase_of: dict[object, int] = {token: head for head, phrase in boxed.items() for token in phrase.tokens}
    taken = set()
    for node in rewritten.scene_graph:
        ends = [phrase_of[end] for end in node.arguments if end in phrase_of]
        if node.head in taken or not ends:
            continue
        if node.type == NodeType.ATTRIBUTE:
            is_modifier = (rewritten.relations or ())[node.head - 1] in _ADJECTIVAL
            if is_modifier and node.of in boxed and phrase_of.get(node.head) == node.of:
                taken.add(node.head)
                yield node
        elif len({boxed[end].entity for end in ends}) == 2 and rewritten.tag(node.head) != "POS":
            taken.add(node.head)
            yield replace(node, subject=ends[0], object=ends[1])
