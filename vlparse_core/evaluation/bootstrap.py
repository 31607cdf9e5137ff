"""The percentile bootstrap over photos. A photo's sentences share its boxes and words, so they are drawn together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.outcomes import Interval, Key, Outcome, Rate
from vlparse_core.structure import JointParse

RESAMPLES = 2000
_PERCENTILES = (2.5, 97.5)
_DRAWS_A_BATCH = 2**20  # Bounds the memory, however many photos there are.


@dataclass(frozen=True)
class Difference:
    """Two systems on the same items. `interval` is of `points`, and `p` is two-sided."""

    a: Rate
    b: Rate
    interval: Interval | None
    p: float | None

    @property
    def points(self) -> float:
        """B less A, in percentage points."""
        return 100 * (self.b.right - self.a.right) / self.a.count


@dataclass(frozen=True)
class Mean:
    """Of runs with different seeds, in percent or in points."""

    runs: tuple[float, ...]
    count: int
    interval: Interval | None

    @property
    def value(self) -> float:
        return sum(self.runs) / len(self.runs)


class _Totals(NamedTuple):
    right: Int[np.ndarray, "photo"]
    scored: Int[np.ndarray, "photo"]

    def rate(self, interval: Interval | None = None) -> Rate:
        return Rate(int(self.right.sum()), int(self.scored.sum()), interval)


def photo_numbers(joined: Sequence[Joined]) -> list[int]:
    """Each sentence's photo, from 0: by its image, or else its id before `#`, or else a photo of its own."""
    numbers: dict[str | int, int] = {}
    return [numbers.setdefault(_photo(*one) or place, len(numbers)) for place, one in enumerate(joined)]


def rates_with_intervals(outcomes: Iterable[Outcome[Key]], photos: Sequence[int], seed: int) -> dict[Key, Rate]:
    totals = _by_photo(outcomes, photos)
    return {key: totals[key].rate(_interval(samples)) for key, samples in _resampled(totals, seed).items()}


def paired_differences(
    a: Iterable[Outcome[Key]], b: Iterable[Outcome[Key]], photos: Sequence[int], seed: int
) -> dict[Key, Difference]:
    """Each resample scores both systems on the same photos. A metric that one of them lacks is left out."""
    of_a, of_b = _by_photo(a, photos), _by_photo(b, photos)
    gains = {key: _Totals(of_b[key].right - own.right, own.scored) for key, own in of_a.items() if key in of_b}
    return {
        key: Difference(of_a[key].rate(), of_b[key].rate(), _interval(samples), _p(samples))
        for key, samples in _resampled(gains, seed).items()
    }


def over_seeds(
    runs: Sequence[Iterable[Outcome[Key]]], photos: Sequence[int], less: Sequence[Iterable[Outcome[Key]]] = ()
) -> dict[Key, Mean]:
    """The mean of several runs, each less its fellow in `less`. A resample draws both runs and photos anew."""
    totals = [_by_photo(outcomes, photos) for outcomes in runs]
    for own, outcomes in zip(totals, less, strict=bool(less)):
        own |= {
            key: _Totals(own[key].right - other.right, other.scored)
            for key, other in _by_photo(outcomes, photos).items()
        }
    resampled, chance, means = [_resampled(own, 0) for own in totals], np.random.default_rng(1), {}
    for key in totals[0]:
        samples = np.array([own[key] for own in resampled])
        drawn = np.take_along_axis(samples, chance.integers(len(runs), size=samples.shape), 0).mean(0)
        percents = tuple(float(100 * own[key].right.sum() / own[key].scored.sum()) for own in totals)
        means[key] = Mean(percents, int(totals[0][key].scored.sum()), _interval(drawn))
    return means


def _photo(gold: JointParse, predicted: JointParse | None) -> str | None:
    return gold.image or (predicted.image if predicted else None) or str(gold.id or "").rpartition("#")[0]


def _by_photo(outcomes: Iterable[Outcome[Key]], photos: Sequence[int]) -> dict[Key, _Totals]:
    size = max(photos) + 1
    cells: dict[Key, list[int]] = defaultdict(list)
    for sentence, key, right in outcomes:
        cells[key].append(photos[sentence] + size * right)
    counts = {key: np.bincount(own, minlength=2 * size).reshape(2, size) for key, own in cells.items()}
    return {key: _Totals(right, wrong + right) for key, (wrong, right) in counts.items()}


def _resampled(totals: Mapping[Key, _Totals], seed: int) -> dict[Key, Float[np.ndarray, "resample"]]:
    """Each metric's percentage in the resamples that hold any of its items. One photo shows no spread, so has none."""
    if not totals:
        return {}
    table = np.array(list(totals.values()), float)  # [metric, right or scored, photo]
    sums = np.concatenate([np.tensordot(table, times.T, 1) for times in _draws(table.shape[-1], seed)], -1)
    percentages = {}
    for key, (right, scored) in zip(totals, sums, strict=True):
        kept = (scored > 0) & (np.count_nonzero(totals[key].scored) > 1)
        percentages[key] = 100 * right[kept] / scored[kept]
    return percentages


def _draws(photos: int, seed: int) -> Iterator[Int[np.ndarray, "resample photo"]]:
    """How many times each photo is drawn, a batch of resamples at a time."""
    chance, batch = np.random.default_rng(seed), max(_DRAWS_A_BATCH // photos, 1)
    for done in range(0, RESAMPLES, batch):
        drawn = chance.integers(photos, size=(min(batch, RESAMPLES - done), photos))
        cells = drawn + photos * np.arange(len(drawn))[:, None]
        yield np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)


def _interval(samples: Float[np.ndarray, "resample"]) -> Interval | None:
    if not len(samples):
        return None
    low, high = np.percentile(samples, _PERCENTILES).tolist()
    return low, high


def _p(differences: Float[np.ndarray, "resample"]) -> float | None:
    """Twice the share of resamples on the rarer side of zero. One is added, as no number of them shows p = 0."""
    rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    return min(2 * (rarer + 1) / (len(differences) + 1), 1.0) if len(differences) else None
