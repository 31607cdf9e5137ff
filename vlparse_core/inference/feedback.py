"""The matcher's say in the tree, for a model that has no detector's evidence to rerank its trees by."""

from collections.abc import Sequence

import numpy as np

from vlparse_core.inference.box_scores import BoxScores
from vlparse_core.inference.grounding import softmax
from vlparse_core.structure import Node, NodeType
from vlparse_core.structure.sentence import PREPOSITION_TAGS, VERB_TAGS, Span
from vlparse_core.syntax.node_types import TypedCaption

_NEAREST = 4  # How many heads on a preposition's left the grounding weighs.


def attachment_bonus(
    graph: Sequence[Node], caption: TypedCaption, scores: BoxScores, sentence: Span | None = None
) -> dict[tuple[int, int], float]:
    """The grounding's feedback, by head and child: a preposition prefers the head whose box fits its object's best.

    `graph` is a first parse's, in which a verb stands for its subject. The bonus is the log of the relationship's mean
    weight over the two nouns' boxes, less the mean of that over all its heads. Its tokens are the sentence's own.
    """
    first, last = sentence or (1, len(caption.tokens))
    stands_for = {
        token: node.head
        for node in graph
        if node.type == NodeType.OBJECT
        for token in node.tokens
        if token == node.head or (token > node.head and token + 1 not in node.tokens)  # The end of a later mention.
        if caption.tag(token) != "PRP$"
    }
    graph = [node for node in graph if first <= node.head <= last]
    for node in graph:
        verbs = [token for token in node.tokens if caption.tag(token) in VERB_TAGS and node.arguments]
        stands_for |= dict.fromkeys(verbs, int(node.arguments[0] or 0)) if verbs else {}
    bonus: dict[tuple[int, int], float] = {}
    for node in graph:
        heads = sorted(head for head in stands_for if first <= head < node.head)[-_NEAREST:]
        is_preposition = caption.tag(node.head) in PREPOSITION_TAGS and not node.negated
        if node.object and is_preposition and len({stands_for[one] for one in heads}) > 1:
            triples = [(stands_for[head], node.head, int(node.object)) for head in heads]
            target = softmax(scores.of_word(int(node.object)))
            fits = np.log(
                [
                    softmax(scores.of_word(subject)) @ np.exp(of_pairs.astype(np.float64)) @ target
                    for (subject, _, _), of_pairs in zip(triples, scores.of_triples(triples), strict=True)
                ]
            )
            arcs = [(head - first + 1, node.head - first + 1) for head in heads]
            bonus |= zip(arcs, fits - fits.mean(), strict=True)
    return bonus
