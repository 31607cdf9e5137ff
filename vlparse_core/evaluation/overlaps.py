"""The F1 of two sets, from how many items match, how many the gold wants and how many the prediction offers."""

import numpy as np
from jaxtyping import Float

from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.ragged import NONE, Indices, Mask
from vlparse_core.evaluation.rates import PhotoNumbers, Totals

RIGHT, MISSED, INVENTED = MATCHES = ("right", "missed", "invented")


def match_codes(is_wanted: Mask, is_offered: Mask, is_judged: Mask) -> Indices:
    """Each item's index in `MATCHES`, or NONE where the gold does not judge it."""
    return np.select([~is_judged, is_wanted & is_offered, is_wanted], [NONE, 0, 1], 2)


def f1_of(matched: Indices, wanted: Indices, offered: Indices) -> Float[np.ndarray, "set"]:
    """Each pair of sets' F1, from 0 to 1. Two empty sets agree."""
    both = wanted.astype(int) + offered
    return np.where(both > 0, 2.0 * matched / np.maximum(both, 1), 1.0)


def sentence_scores(scored: Table) -> Float[np.ndarray, "sentence"]:
    """The F1 of each row of a table of counts. A sentence that was not answered has 0, even if nothing was wanted."""
    return f1_of(scored["matched"], scored["wanted"], scored["offered"]) * scored["is_answered"]


def mean_f1(photos: PhotoNumbers, sentences: Indices, matched: Indices, wanted: Indices, offered: Indices) -> Totals:
    """The totals of the mean of the sentences' own F1."""
    return photos.means(sentences, f1_of(matched, wanted, offered))


def pooled_f1(photos: PhotoNumbers, sentences: Indices, matched: Indices, wanted: Indices, offered: Indices) -> Totals:
    """F1 as a share: of the gold's items and the predicted ones together, those that are matched."""
    return Totals(2 * photos.sums(sentences, matched), photos.sums(sentences, wanted) + photos.sums(sentences, offered))
