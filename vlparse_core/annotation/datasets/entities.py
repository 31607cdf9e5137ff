"""Gold from Flickr30k Entities: the head noun of each boxed phrase is an object, aligned to the union of its boxes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from vlparse_core.formats.flickr import Phrase
from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType
from vlparse_core.structure.box import union
from vlparse_core.structure.sentence import NOUN_TAGS


def with_boxed_phrases(tree: JointParse, phrases: Sequence[Phrase], boxes: Mapping[str, Sequence[Box]]) -> JointParse:
    alignments: list[Alignment | None] = [None] * len(tree.tokens)
    nodes: list[Node] = []
    for phrase in phrases:
        if boxes.get(phrase.entity):
            head, box = head_noun(tree, phrase.tokens), union(boxes[phrase.entity])
            alignments[head - 1] = Alignment(NodeType.OBJECT, (box,))
            nodes.append(Node(len(nodes) + 1, NodeType.OBJECT, tree.tokens[head - 1].lower(), (head,), head, box))
    return replace(tree, alignments=tuple(alignments), scene_graph=tuple(nodes))


def head_noun(tree: JointParse, phrase: range) -> int:
    """The token that attaches outside the phrase. Among several, or with no tree, the last noun or else word."""
    tops = [token for token in phrase if tree.heads[token - 1] not in phrase] or phrase
    return max(tops, key=lambda token: (tree.tag(token) in NOUN_TAGS, not tree.is_punctuation(token), token))
