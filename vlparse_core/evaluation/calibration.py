"""How far a system's confidence can be believed, and how well it finds the system's own mistakes.

Items of equal confidence have no order. Where a cut falls among them, each side takes its share of their mistakes.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from vlparse_core.evaluation.ragged import Mask

BINS = 15
Confidences = Float[np.ndarray, "item"]


@dataclass(frozen=True)
class Calibration:
    """The calibration of `count` items, of which so many are `wrong`.

    `error` is the expected calibration error in points, over `BINS` bins that hold equally many items.

    `least_sure_share` is the percentage of the wrong items that lie in the least sure tenth of all, or None if no item
    is wrong. That tenth reaches up to the confidence `least_sure_up_to`.
    """

    error: float
    least_sure_share: float | None
    least_sure_up_to: float
    wrong: int
    count: int


def calibration_of(confidences: Confidences, is_right: Mask) -> Calibration | None:
    """The calibration of items with these confidences, from 0 to 1, or None if there are none."""
    if not (count := len(confidences)):
        return None
    every, wrong = np.sort(confidences), np.sort(confidences[~is_right])
    cuts = np.unique(np.arange(BINS + 1) * count // BINS)
    right = np.diff(cuts) - np.diff([_wrong_among_first(cut, every, wrong) for cut in cuts])
    error = abs(np.add.reduceat(every, cuts[:-1], dtype=float) - right).sum() / count
    share = 100 * _wrong_among_first(count / 10, every, wrong) / len(wrong) if len(wrong) else None
    return Calibration(float(100 * error), share, _last_of(count / 10, every), len(wrong), count)


def _last_of(items: float, every: Confidences) -> float:
    return float(every[max(int(np.ceil(items)) - 1, 0)])


def _wrong_among_first(items: float, every: Confidences, wrong: Confidences) -> float:
    """The number of wrong items among so many of the least sure. Both arrays are sorted."""
    edge = _last_of(items, every)
    below, through = every.searchsorted(edge, "left"), every.searchsorted(edge, "right")
    wrong_below, wrong_through = wrong.searchsorted(edge, "left"), wrong.searchsorted(edge, "right")
    return float(wrong_below + (wrong_through - wrong_below) * (items - below) / (through - below))
