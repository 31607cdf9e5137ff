"""Alignment accuracy of the three orders: the one best node, with its type, and its boxes in order."""

from collections.abc import Iterator
from dataclasses import replace

from vlparse_core.structure import Alignment, JointParse, Node, NodeType
from vlparse_core.structure.alignment import connecting_arcs, first_order, second_order
from vlparse_core.structure.box import union
from vlparse_core.structure.sentence import PREPOSITION_TAGS, VERB_TAGS

IOU_THRESHOLD = 0.5
LENIENT_CANDIDATES = 5
_PREPOSITIONS, _VERBS = PREPOSITION_TAGS | {"ADP"}, VERB_TAGS | {"VERB", "AUX"}  # Gold may have universal tags alone.


def is_grounded(gold: Alignment, predicted: Alignment) -> bool:
    """Zero-AA for one word. Several boxes for one object or attribute count as their union."""
    if gold.type != predicted.type or not (gold.boxes and predicted.boxes):
        return False
    if gold.type == NodeType.RELATIONSHIP:
        return all(a.iou(b) >= IOU_THRESHOLD for a, b in zip(gold.boxes, predicted.boxes, strict=True))
    return union(gold.boxes).iou(union(predicted.boxes)) >= IOU_THRESHOLD


def alignment_outcomes(
    gold: JointParse, predicted: JointParse | None, lenient: bool = False
) -> Iterator[tuple[str, bool]]:
    """A metric's name, and whether it was right, for each scored word, pair and triple of one sentence."""
    grounded = {}
    for token in range(1, len(gold.tokens) + 1):
        if (truth := gold.alignment(token)).type and truth.boxes:
            offered = _offered(predicted, token, lenient) if predicted else []
            grounded[token] = any(is_grounded(truth, choice) for choice in offered)
            yield from (("all", grounded[token]), (truth.type.value, grounded[token]))

    graph = [_with_governing_verb(node, gold) for node in gold.scene_graph]
    for name, groups in (("first", first_order(gold.heads, graph)), ("second", second_order(gold.heads, graph))):
        for group in groups:
            if all(node.head in grounded for node in group.nodes):
                is_joined = predicted is not None and bool(connecting_arcs(predicted.heads, group.nodes))
                yield name, is_joined and all(grounded[node.head] for node in group.nodes)


def _offered(predicted: JointParse, token: int, lenient: bool) -> list[Alignment]:
    """Leniently, as the paper's released scorer has it, any of five candidates will do, with its boxes in any order."""
    best = predicted.alignment(token)
    if not lenient:
        return [best]
    choices = [best, *(predicted.candidates[token - 1][:LENIENT_CANDIDATES] if predicted.candidates else ())]
    return [*choices, *(replace(choice, boxes=choice.boxes[::-1]) for choice in choices)]


def _with_governing_verb(node: Node, gold: JointParse) -> Node:
    head = gold.heads[node.head - 1]
    if node.type == NodeType.RELATIONSHIP and gold.tag(node.head) in _PREPOSITIONS and head:
        return replace(node, tokens=(*node.tokens, head)) if gold.tag(head) in _VERBS else node
    return node
