"""A detector's patches: the bytes that their features are kept in, and the boxes that they describe."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int8

from vlparse_core.structure.box import Box, iou
from vlparse_core.vision.regions import Regions

_LARGEST_BYTE = 127
_NEAR = 0.8  # A patch predicts nearly a given box if its IoU with it is this share of the best patch's.


def quantised(
    features: Float[np.ndarray, "patch feature"],
) -> tuple[Int8[np.ndarray, "patch feature"], Float[np.ndarray, "patch"]]:
    """Unit vectors as bytes, and for each the step that makes a unit vector of its bytes again.

    What `dequantised` gives comes back as the same bytes and steps, so a cache returns exactly what it was given.
    """
    codes = np.rint(features * (_LARGEST_BYTE / np.abs(features).max(1, keepdims=True).clip(1e-9)))
    return codes.astype(np.int8), (1 / np.linalg.norm(codes.astype(np.float64), axis=1).clip(1)).astype(np.float32)


def dequantised(
    codes: Int8[np.ndarray, "patch feature"], steps: Float[np.ndarray, "patch"]
) -> Float[np.ndarray, "patch feature"]:
    return codes * steps[:, None]


def described_boxes(patches: Regions, boxes: Sequence[Box]) -> Regions:
    """Given boxes as regions. Each borrows the features of the most confident patch that predicts nearly that box.

    OWL-ViT cannot pool over a box.
    """
    given = np.array(boxes, np.float32)
    overlaps = iou(given.T[..., None].astype(np.float64), patches.boxes.T, np.maximum, np.minimum)
    chosen = np.where(overlaps >= _NEAR * overlaps.max(1, keepdims=True), patches.confidence, -np.inf).argmax(1)
    columns = (patches.features, patches.shift, patches.scale, patches.confidence)
    features, shift, scale, confidence = (column[chosen] for column in columns)
    return Regions(patches.size, given, features, shift, scale, confidence, patches)


def unsuppressed(
    boxes: Float[np.ndarray, "patch 4"], confidence: Float[np.ndarray, "patch"], most_iou: float, count: int
) -> list[int]:
    """The first `count` boxes that greedy non-maximum suppression keeps. Torchvision's takes seconds to import."""
    left, kept = np.argsort(-confidence, kind="stable"), list[int]()
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    while len(left) and len(kept) < count:
        kept.append(best := int(left[0]))
        others = boxes[left := left[1:]]
        sides = np.minimum(others[:, 2:], boxes[best, 2:]) - np.maximum(others[:, :2], boxes[best, :2])
        shared = sides.clip(0).prod(1)
        left = left[shared <= most_iou * (areas[left] + areas[best] - shared)]
    return kept
