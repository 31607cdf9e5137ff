"""How many of a metric's items were right: in all, and in each photo."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from jaxtyping import Int

from vlparse_core.evaluation.flat.ragged import NONE, Indices, Mask, codes_of

Key = TypeVar("Key", bound=Hashable)
Interval = tuple[float, float]
_ITEMS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Rate:
    """How many items were right, of how many. `interval` is in percent, where one was estimated."""

    right: int
    count: int
    interval: Interval | None = None

    @property
    def percent(self) -> float | None:
        return 100 * self.right / self.count if self.count else None


class Totals(NamedTuple):
    """How many of a metric's items were right in each photo, and how many were scored."""

    right: Int[np.ndarray, "photo"]
    scored: Int[np.ndarray, "photo"]

    def rate(self) -> Rate:
        return Rate(int(self.right.sum()), int(self.scored.sum()))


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

    def totals(self, sentences: Indices, holds: Mask) -> Totals:
        """The totals of some items, given each item's sentence and whether it was right."""
        return Totals(self.counts(sentences.compress(holds)), self.counts(sentences))

    def totals_by(self, keys: Indices, sentences: Indices, holds: Mask) -> Iterator[tuple[int, Totals]]:
        """The items' totals for each key that occurs, in order. Keys are small, and a negative one is left out."""
        for key in range(int(keys.max(initial=0)) + 1):
            if len(rows := np.flatnonzero(keys == key)):
                yield key, self.totals(sentences.take(rows), holds.take(rows))
