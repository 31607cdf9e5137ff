"""Alignment accuracy of the three orders: the one best node, with its type, and its boxes in order."""

from collections.abc import Iterator
from dataclasses import replace

from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType
from vlparse_core.structure.alignment import HigherAlignment, connecting_arcs, first_order, second_order
from vlparse_core.structure.box import union
from vlparse_core.structure.sentence import PREPOSITION_TAGS, VERB_TAGS

IOU_THRESHOLD = 0.5
LENIENT_CANDIDATES = 5
_PREPOSITIONS, _VERBS = PREPOSITION_TAGS | {"ADP"}, VERB_TAGS | {"VERB", "AUX"}  # Gold may have universal tags alone.


def overlap(gold: Alignment, predicted: Alignment) -> float:
    """The IoU, or the lesser of a relationship's two; 0 for another type. Several boxes count as their union."""
    if gold.type != predicted.type or not (gold.boxes and predicted.boxes):
        return 0.0
    return min(a.iou(b) for a, b in zip(targets(gold), targets(predicted), strict=True))


def targets(alignment: Alignment) -> tuple[Box, ...]:
    """The boxes that are compared: a relationship's two, or else one."""
    is_whole = alignment.type == NodeType.RELATIONSHIP or len(alignment.boxes) < 2
    return alignment.boxes if is_whole else (union(alignment.boxes),)


def is_grounded(gold: Alignment, predicted: Alignment) -> bool:
    """Zero-AA for one word."""
    return overlap(gold, predicted) >= IOU_THRESHOLD


def is_scored(gold: Alignment) -> bool:
    return bool(gold.type and gold.boxes)


def scored_groups(gold: JointParse) -> Iterator[tuple[str, HigherAlignment]]:
    """The pairs of First-AA and the triples of Second-AA, each after its metric's name."""
    graph = [_with_governing_verb(node, gold) for node in gold.scene_graph]
    for name, groups in (("first", first_order(gold.heads, graph)), ("second", second_order(gold.heads, graph))):
        yield from ((name, one) for one in groups if all(is_scored(gold.alignment(node.head)) for node in one.nodes))


def alignment_outcomes(
    gold: JointParse, predicted: JointParse | None, lenient: bool = False
) -> Iterator[tuple[str, bool]]:
    """A metric's name, and whether it was right, for each scored word, pair and triple of one sentence."""
    grounded = {}
    for token in range(1, len(gold.tokens) + 1):
        if is_scored(truth := gold.alignment(token)) and truth.type:
            offered = _offered(predicted, token, lenient) if predicted else []
            grounded[token] = any(is_grounded(truth, choice) for choice in offered)
            yield from (("all", grounded[token]), (truth.type.value, grounded[token]))

    for name, group in scored_groups(gold):
        is_joined = predicted is not None and bool(connecting_arcs(predicted.heads, group.nodes))
        yield name, is_joined and all(grounded[node.head] for node in group.nodes)


def _offered(predicted: JointParse, token: int, lenient: bool) -> list[Alignment]:
    """Leniently, as the paper's released scorer has it, any of five candidates will do, with its boxes in any order."""
    best = predicted.alignment(token)
    if not lenient:
        return [best]
    choices = [best, *predicted.candidates_of(token)[:LENIENT_CANDIDATES]]
    return [*choices, *(replace(choice, boxes=choice.boxes[::-1]) for choice in choices)]


def _with_governing_verb(node: Node, gold: JointParse) -> Node:
    head = gold.heads[node.head - 1]
    if node.type == NodeType.RELATIONSHIP and gold.tag(node.head) in _PREPOSITIONS and head:
        return replace(node, tokens=(*node.tokens, head)) if gold.tag(head) in _VERBS else node
    return node
