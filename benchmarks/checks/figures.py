"""A check's figures, with their counts and their 95% intervals from the bootstrap over photos."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float
from scipy.stats import rankdata

from vlparse_core.evaluation.ragged import Indices, Mask
from vlparse_core.evaluation.rates import (
    RESAMPLES,
    Interval,
    PhotoNumbers,
    Rate,
    Totals,
    paired_differences,
    rates_with_intervals,
)


class Figure(NamedTuple):
    """A percentage, or a difference in points, over so many `items`. It is None if there was nothing to measure."""

    percent: float | None = None
    items: int = 0
    interval: Interval | None = None

    @classmethod
    def of(cls, rate: Rate | None) -> "Figure":
        return cls(rate.percent, rate.count, rate.interval) if rate else cls()


class Versus(NamedTuple):
    """The pair's score beside SigLIP's cosine on the same items. `gain` is the first less the second."""

    score: Figure
    cosine: Figure
    gain: Figure


def share_right(photos: Sequence[str], is_right: Sequence[bool]) -> Figure:
    """The share of items that are right, given each item's photo."""
    return Figure.of(rates_with_intervals([("", _totals(photos, is_right))]).get(""))


def versus(photos: Sequence[str], by_score: Sequence[bool] | None, by_cosine: Sequence[bool]) -> Versus:
    """The shares that the score and the cosine get right. `by_score` is None for a checkpoint that gives no score."""
    if by_score is None:
        return Versus(Figure(), share_right(photos, by_cosine), Figure())
    gain = paired_differences({"": _totals(photos, by_cosine)}, {"": _totals(photos, by_score)}, seed=0)[""]
    shares = (share_right(photos, own) for own in (by_score, by_cosine))
    return Versus(next(shares), next(shares), Figure(gain.points, len(photos), gain.interval))


def resampled(photos: Sequence[str], statistic: Callable[[Indices], float | None]) -> Figure:
    """A figure that is no mean of its items. `statistic` takes the items' indices, and gives None where undefined."""
    if not photos or (value := statistic(np.arange(len(photos)))) is None:
        return Figure()
    numbers, rng = _numbered(photos), np.random.default_rng(0)
    times = rng.multinomial(numbers.count, np.full(numbers.count, 1 / numbers.count), RESAMPLES)
    samples = (statistic(np.repeat(np.arange(len(photos)), drawn[numbers.numbers])) for drawn in times)
    low, high = np.percentile([sample for sample in samples if sample is not None], (2.5, 97.5)).tolist()
    return Figure(value, len(photos), (low, high) if numbers.count > 1 else None)


def area_under_curve(values: Float[np.ndarray, "item"], is_positive: Mask) -> float | None:
    """The percentage of pairs of a positive and a negative item in which the positive is higher. A tie is a half."""
    positives, negatives = int(is_positive.sum()), int((~is_positive).sum())
    if not (positives and negatives):
        return None
    return float(100 * (rankdata(values)[is_positive].mean() - (positives + 1) / 2) / negatives)


def _numbered(photos: Sequence[str]) -> PhotoNumbers:
    numbers, names = pd.factorize(np.array(photos, object))
    return PhotoNumbers(numbers, len(names))


def _totals(photos: Sequence[str], is_right: Sequence[bool]) -> Totals:
    return _numbered(photos).totals(np.arange(len(photos)), np.array(is_right, bool))
