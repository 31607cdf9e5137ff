"""Rates of right items, with intervals from the percentile bootstrap over photos.

A photo's sentences share its boxes and words, so they are drawn together.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from jaxtyping import Float, Int, Real

from vlparse_core.evaluation.ragged import NONE, Indices, Mask, codes_of

Key = TypeVar("Key", bound=Hashable)
Interval = tuple[float, float]
_ITEMS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Rate:
    """How many items were right, of how many. `interval` is in percent, where one was estimated.

    In a mean of the sentences' scores, an item may be partly right.
    """

    right: int | float
    count: int
    interval: Interval | None = None

    @property
    def percent(self) -> float | None:
        return 100 * self.right / self.count if self.count else None


class Totals(NamedTuple):
    """How many of a metric's items were right in each photo, and how many were scored."""

    right: Real[np.ndarray, "photo"]
    scored: Int[np.ndarray, "photo"]

    @property
    def photos(self) -> int:
        """The number of photos that have any of the items."""
        return int(np.count_nonzero(self.scored))

    def rate(self) -> Rate:
        return Rate(self.right.sum().item(), int(self.scored.sum()))


@dataclass(frozen=True)
class PhotoNumbers:
    """The number of each sentence's photo, from 0. A sentence that is not counted has the number after the last."""

    numbers: Indices
    count: int

    @classmethod
    def of(cls, names: pa.Array, sentences: Indices, among: int) -> "PhotoNumbers":
        """Number the photos that these `sentences` name, in that order. `among` is the number of all sentences.

        A sentence that names no photo counts as a photo of its own.
        """
        codes = codes_of(names.dictionary_encode())
        own, photos = pd.factorize(np.where(codes == NONE, len(codes) + np.arange(len(codes)), codes))
        numbers = np.full(among, len(photos))
        numbers[sentences] = own
        return cls(numbers, len(photos))

    def counts(self, sentences: Indices) -> Int[np.ndarray, "photo"]:
        """The number of items in each photo, given each item's sentence."""
        counts = np.zeros(self.count + 1, np.int32)
        for start in range(0, len(sentences), _ITEMS_AT_ONCE):
            counts += np.bincount(self.numbers.take(sentences[start : start + _ITEMS_AT_ONCE]), minlength=len(counts))
        return counts[:-1]

    def sums(self, sentences: Indices, values: Indices) -> Int[np.ndarray, "photo"]:
        """The sum of the values in each photo, given each value's sentence."""
        return np.bincount(self.numbers.take(sentences), values, self.count + 1)[:-1].astype(int)

    def means(self, sentences: Indices, scores: Float[np.ndarray, "item"]) -> Totals:
        """The totals of the mean of some scores from 0 to 1, given each one's sentence."""
        return Totals(np.bincount(self.numbers.take(sentences), scores, self.count + 1)[:-1], self.counts(sentences))

    def totals(self, sentences: Indices, holds: Mask) -> Totals:
        """The totals of some items, given each item's sentence and whether it was right."""
        return Totals(self.counts(sentences.compress(holds)), self.counts(sentences))

    def totals_by(self, keys: Indices, sentences: Indices, holds: Mask) -> Iterator[tuple[int, Totals]]:
        """The items' totals for each key that occurs, in order. Keys are small, and a negative one is left out."""
        for key in range(int(keys.max(initial=0)) + 1):
            if len(rows := np.flatnonzero(keys == key)):
                yield key, self.totals(sentences.take(rows), holds.take(rows))


RESAMPLES = 2000
FEWEST_PHOTOS = 6  # Fewer all favour one of two equal systems more than one time in twenty.
TOO_FEW_PHOTOS = f"Where there is no p, the photos are too few: it takes {FEWEST_PHOTOS} to show a difference."
_PERCENTILES = (2.5, 97.5)
# These bound the memory, however many photos and metrics there are.
_DRAWS_A_BATCH, _TOTALS_A_PASS = 2**22, 2**22
_DRAWS_IN_CACHE = 2**15  # So many draws stay in the processor's cache.
_EXACT_IN_FLOAT32 = 2**24


@dataclass(frozen=True)
class Difference:
    """One metric of two systems on the same gold. `interval` is that of `points`, and `p` is two-sided."""

    a: Rate
    b: Rate
    interval: Interval | None
    p: float | None

    @property
    def points(self) -> float:
        """B's percentage less A's, in points."""
        if self.a.count != self.b.count:
            return 100 * (self.b.right / self.b.count - self.a.right / self.a.count)
        return 100 * (self.b.right - self.a.right) / self.a.count


@dataclass(frozen=True)
class Mean:
    """The mean of a figure over runs with different seeds, in percent or in points. `runs` has each run's own."""

    runs: tuple[float, ...]
    count: int
    interval: Interval | None

    @property
    def value(self) -> float:
        return sum(self.runs) / len(self.runs)


def rates_with_intervals(totals: Iterable[tuple[Key, Totals]], seed: int = 0) -> dict[Key, Rate]:
    """Each metric's rate with its 95% interval. A metric with nothing to score is left out.

    Drawing the resamples is most of the cost, so ask for many metrics at once.
    """
    return {key: replace(rate, interval=_interval(samples)) for key, rate, samples in _resampled(totals, seed)}


def paired_differences(a: Mapping[Key, Totals], b: Mapping[Key, Totals], seed: int) -> dict[Key, Difference]:
    """B less A for each metric that scores something of both. Each resample scores both on the same photos."""
    gains: dict[Key, Any] = {key: 0 for key in a if key in b and a[key].scored.any() and b[key].scored.any()}

    def terms() -> Iterator[tuple[tuple[Key, int], Totals]]:
        for key in gains:
            if np.array_equal(a[key].scored, b[key].scored):
                yield (key, 1), Totals(b[key].right - a[key].right, a[key].scored)
            else:  # As for a precision, the items depend on the system.
                yield from (((key, 1), b[key]), ((key, -1), a[key]))

    for (key, sign), _, samples in _resampled(terms(), seed):
        gains[key] += sign * samples
    return {key: Difference(a[key].rate(), b[key].rate(), *_tested(own, a[key].photos)) for key, own in gains.items()}


def paired_p_values(
    seeds: Mapping[Key, Sequence[Totals]], rivals: Mapping[Key, Key], seed: int
) -> dict[Key, float | None]:
    """For each key of `rivals`, the p-value of its mean over `seeds` less its rival's, on the same resamples."""
    means: dict[Key, Any] = dict.fromkeys(seeds, 0)
    terms = (((key, place), own) for key, runs in seeds.items() for place, own in enumerate(runs))
    for (key, _), _, samples in _resampled(terms, seed):
        means[key] += samples / len(seeds[key])
    gains = {key: (means[key] - means[rival]).round(9) for key, rival in rivals.items()}  # So that a tie stays one.
    return {key: _tested(own, seeds[key][0].photos)[1] for key, own in gains.items()}


def over_seeds(runs: Sequence[Mapping[Key, Totals]], less: Sequence[Mapping[Key, Totals]] = ()) -> dict[Key, Mean]:
    """Each metric's mean over several runs, less the run in the same place of `less` if that is given.

    A resample draws both runs and photos anew.
    """
    totals = [dict(own) for own in runs]
    for own, others in zip(totals, less, strict=bool(less)):
        own |= {key: Totals(own[key].right - other.right, other.scored) for key, other in others.items()}
    resampled = [{key: _defined(samples) for key, _, samples in _resampled(own.items(), 0)} for own in totals]
    rng, means = np.random.default_rng(1), {}
    for key in resampled[0]:
        samples = np.array([own[key] for own in resampled])
        drawn = np.take_along_axis(samples, rng.integers(len(runs), size=samples.shape), 0).mean(0)
        percents = tuple(float(100 * own[key].right.sum() / own[key].scored.sum()) for own in totals)
        interval = _tested(drawn, totals[0][key].photos)[0] if less else _interval(drawn)
        means[key] = Mean(percents, int(totals[0][key].scored.sum()), interval)
    return means


def _resampled(
    totals: Iterable[tuple[Key, Totals]], seed: int
) -> Iterator[tuple[Key, Rate, Float[np.ndarray, "resample"]]]:
    """Each metric's rate, and its percentage in each resample: NaN where the resample holds none of its items.

    A metric whose items all lie in one photo shows no spread, and is NaN throughout.
    """
    remaining = ((key, own) for key, own in totals if own.scored.any())
    for first in remaining:
        photos = len(first[1].scored)
        metrics = dict(chain([first], islice(remaining, _TOTALS_A_PASS // photos)))
        # Sums of whole numbers are exact in either type, and float32 takes half the time.
        is_small = photos * max(int(own.scored.max()) for own in metrics.values()) <= _EXACT_IN_FLOAT32
        is_small &= not any(own.right.dtype.kind == "f" for own in metrics.values())
        table = np.array(list(metrics.values()), np.float32 if is_small else np.float64).reshape(-1, photos)
        sums = np.concatenate([table @ times.T for times in _draws(photos, seed, table.dtype)], 1).astype(float)
        for (key, own), (right, scored) in zip(metrics.items(), sums.reshape(-1, 2, RESAMPLES), strict=True):
            kept = (scored > 0) & (own.photos > 1)
            yield key, own.rate(), 100 * right / np.where(kept, scored, np.nan)


def _draws(photos: int, seed: int, kind: np.dtype) -> Iterator[Float[np.ndarray, "resample photo"]]:
    """Yield how many times each photo is drawn, a batch of resamples at a time. Each batch overwrites the last."""
    rng = np.random.default_rng(seed)
    times = np.empty((min(max(_DRAWS_A_BATCH // photos, 1), RESAMPLES), photos), kind)
    step = max(_DRAWS_IN_CACHE // photos, 1)
    for done in range(0, RESAMPLES, len(times)):
        batch = times[: RESAMPLES - done]
        for rows in (batch[first : first + step] for first in range(0, len(batch), step)):
            cells = rng.integers(photos, size=rows.shape)
            cells[1:] += photos * np.arange(1, len(rows))[:, None]
            rows[:] = np.bincount(cells.ravel(), minlength=rows.size).reshape(rows.shape)
        yield batch


def _defined(samples: Float[np.ndarray, "resample"]) -> Float[np.ndarray, "resample"]:
    return samples[~np.isnan(samples)]


def _interval(samples: Float[np.ndarray, "resample"]) -> Interval | None:
    if not len(samples := _defined(samples)):
        return None
    low, high = np.percentile(samples, _PERCENTILES).tolist()
    return low, high


def _tested(differences: Float[np.ndarray, "resample"], photos: int) -> tuple[Interval | None, float | None]:
    """A difference's interval and p-value, or neither if they would claim it from fewer than `FEWEST_PHOTOS`."""
    interval = _interval(differences)
    if interval is None or (photos < FEWEST_PHOTOS and not interval[0] <= 0 <= interval[1]):
        return None, None
    return interval, _p(_defined(differences), photos)


def _p(differences: Float[np.ndarray, "resample"], photos: int) -> float:
    """The two-sided p-value: twice the share of resamples on the rarer side of zero.

    One is added to both counts, since no number of resamples can show that p = 0. Nor is p below the chance that
    all the `photos` favour one of two equal systems.
    """
    rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    return min(2 * max((rarer + 1) / (len(differences) + 1), 0.5**photos), 1.0)
