"""Whether one alignment is right: it has the gold's type, and its boxes in order."""

from vlparse_core.structure import Alignment, Box, NodeType
from vlparse_core.structure.box import union

IOU_THRESHOLD = 0.5
LENIENT_CANDIDATES = 5


def overlap(gold: Alignment, predicted: Alignment) -> float:
    """The IoU of two alignments, or the lesser of a relationship's two. It is 0 if their types differ.

    An object's or an attribute's several boxes count as their union.
    """
    if gold.type != predicted.type or not (gold.boxes and predicted.boxes):
        return 0.0
    return min(a.iou(b) for a, b in zip(targets(gold), targets(predicted), strict=True))


def targets(alignment: Alignment) -> tuple[Box, ...]:
    """The boxes that are compared: a relationship's two, or else the union of all."""
    is_whole = alignment.type == NodeType.RELATIONSHIP or len(alignment.boxes) < 2
    return alignment.boxes if is_whole else (union(alignment.boxes),)


def is_grounded(gold: Alignment, predicted: Alignment) -> bool:
    """Whether one word's alignment is right by Zero-AA."""
    return overlap(gold, predicted) >= IOU_THRESHOLD


def is_scored(gold: Alignment) -> bool:
    """Whether a gold alignment has the type and the boxes that scoring needs."""
    return bool(gold.type and gold.boxes)
