"""Whether an alignment is right: it has the gold's type, and its boxes in order.

The first functions judge one alignment, for the pictures. The classes judge arrays of them, for the metrics.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Float

from vlparse_core.evaluation.ragged import NONE, Indices, Mask, filled, lengths, mask_of, members_of, starts_of
from vlparse_core.structure import Alignment, Box, NodeType
from vlparse_core.structure.box import iou, union

IOU_THRESHOLD = 0.5
LENIENT_CANDIDATES = 5


def targets(alignment: Alignment) -> tuple[Box, ...]:
    """The boxes that are compared: a relationship's two, or else the union of all."""
    is_whole = alignment.type == NodeType.RELATIONSHIP or len(alignment.boxes) < 2
    return alignment.boxes if is_whole else (union(alignment.boxes),)


def is_grounded(gold: Alignment, predicted: Alignment) -> bool:
    """Whether one word's alignment is right by Zero-AA: it has the gold's type, and each box reaches the threshold."""
    if gold.type != predicted.type or not (gold.boxes and predicted.boxes):
        return False
    return all(a.iou(b) >= IOU_THRESHOLD for a, b in zip(targets(gold), targets(predicted), strict=True))


def is_scored(gold: Alignment) -> bool:
    """Whether a gold alignment has the type and the boxes that scoring needs."""
    return bool(gold.type and gold.boxes)


Boxes = Float[np.ndarray, "corner box"]
TYPES = tuple(kind.value for kind in NodeType)
OBJECT, ATTRIBUTE, RELATIONSHIP = map(TYPES.index, (NodeType.OBJECT, NodeType.ATTRIBUTE, NodeType.RELATIONSHIP))


_ious = partial(iou, greater=np.maximum, lesser=np.minimum)


def type_codes(names: pa.Array) -> Indices:
    """The index in `TYPES` of each node type's name, or NONE."""
    return filled(pc.index_in(names, pa.array(TYPES)), NONE)


@dataclass(frozen=True)
class BoxLists:
    """Many lists of boxes, laid end to end. `counts` has each list's length."""

    boxes: Boxes
    counts: Indices

    @classmethod
    def of(cls, lists: pa.Array) -> "BoxLists":
        edges = lists.flatten().flatten().to_numpy(zero_copy_only=False)
        return cls(np.ascontiguousarray(edges.reshape(-1, 4).T), lengths(lists))

    def nth(self, place: int) -> Boxes:
        """The box at this place of each list. A list that is too short gives a box with no area."""
        padded = np.pad(self.boxes, ((0, 0), (0, 1)))
        return padded.take(np.where(self.counts > place, starts_of(self.counts) + place, NONE), 1)

    def unions(self) -> Boxes:
        """The smallest box around each list's boxes."""
        unions, several = self.nth(0), np.flatnonzero(self.counts > 1)
        if len(several):
            boxes, starts = self.boxes.take(members_of(self.counts, several)[1], 1), starts_of(self.counts[several])
            unions[:2, several] = np.minimum.reduceat(boxes[:2], starts, 1)
            unions[2:, several] = np.maximum.reduceat(boxes[2:], starts, 1)
        return unions

    def hits(self, chosen: Indices, targets: Boxes) -> tuple[Indices, Indices]:
        """Find the boxes that reach the IoU threshold with target `i` in list `chosen[i]`.

        Returns the index of the target and that of the box, for each one found.
        """
        owners, members = members_of(self.counts, chosen)
        found = _ious(self.boxes.take(members, 1), targets.repeat(self.counts[chosen], 1)) >= IOU_THRESHOLD
        return owners[found], members[found]

    def cover(self, chosen: Indices, targets: Boxes) -> Mask:
        """Whether list `chosen[i]` has a box that reaches the IoU threshold with target `i`."""
        return mask_of(self.hits(chosen, targets)[0], len(chosen))


@dataclass(frozen=True)
class FlatAlignments:
    """Many alignments as arrays. `first` and `second` are a relationship's two boxes, or else both the union of all."""

    type: Indices
    has_boxes: Mask
    first: Boxes
    second: Boxes

    @classmethod
    def of(cls, structs: pa.Array) -> "FlatAlignments":
        kinds, lists = type_codes(pc.struct_field(structs, "type")), BoxLists.of(pc.struct_field(structs, "boxes"))
        has_two, unions = kinds == RELATIONSHIP, lists.unions()
        return cls(kinds, lists.counts > 0, *(np.where(has_two, lists.nth(place), unions) for place in (0, 1)))

    @property
    def swapped(self) -> "FlatAlignments":
        return FlatAlignments(self.type, self.has_boxes, self.second, self.first)

    def take(self, rows: Indices) -> "FlatAlignments":
        return FlatAlignments(
            self.type[rows], self.has_boxes[rows], self.first.take(rows, 1), self.second.take(rows, 1)
        )

    def overlap(self, other: "FlatAlignments") -> Float[np.ndarray, "alignment"]:
        """Each alignment's IoU with its match in `other`: the lesser of a relationship's two, or 0 for another type."""
        least = np.minimum(_ious(self.first, other.first), _ious(self.second, other.second))
        return np.where(self.type == other.type, least, 0)

    def agree(self, other: "FlatAlignments") -> Mask:
        """The function `is_grounded`, for each alignment and the one in the same place of `other`."""
        return self.overlap(other) >= IOU_THRESHOLD
