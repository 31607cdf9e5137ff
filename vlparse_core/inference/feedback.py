"""The grounding's say in attachment: a preposition prefers the head whose box goes best with its object's."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from vlparse_core.inference.evidence import Evidence
from vlparse_core.inference.grounding import softmax
from vlparse_core.structure import Node, NodeType
from vlparse_core.structure.sentence import PREPOSITION_TAGS, VERB_TAGS

_NEAREST = 4  # The heads on a preposition's left that are weighed.


def attachment_bonus(graph: Sequence[Node], tags: Sequence[str], evidence: Evidence) -> Float[np.ndarray, "head child"]:
    """By indices of tokens, from 0. `graph` is a first parse's, in which a verb stands for its subject.

    The bonus is the log of the relationship's mean weight over the two nouns' boxes, less the mean for all its heads.
    """
    stands_for = {node.head: node.head for node in graph if node.type == NodeType.OBJECT}
    for node in graph:
        verbs = [token for token in node.tokens if tags[token - 1] in VERB_TAGS and node.arguments]
        stands_for |= dict.fromkeys(verbs, int(node.arguments[0] or 0)) if verbs else {}
    bonus = np.zeros((len(tags), len(tags)), np.float32)
    for node in graph:
        heads = sorted(head for head in stands_for if head < node.head)[-_NEAREST:]
        if node.object and tags[node.head - 1] in PREPOSITION_TAGS and len({stands_for[head] for head in heads}) > 1:
            triples = [(stands_for[head], node.head, int(node.object)) for head in heads]
            target = softmax(evidence.of_word(int(node.object)))
            fits = np.log(
                [
                    softmax(evidence.of_word(subject)) @ np.exp(scores.astype(np.float64)) @ target
                    for (subject, _, _), scores in zip(triples, evidence.of_triples(triples), strict=True)
                ]
            )
            bonus[np.array(heads) - 1, node.head - 1] = fits - fits.mean()
    return bonus
