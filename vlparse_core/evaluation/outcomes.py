"""Outcomes, one for each item that a metric scores, and the rates that they add up to."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Outcome = tuple[int, Key, bool]  # The sentence's place among the joined ones, the metric, and whether it was right.
Interval = tuple[float, float]


@dataclass(frozen=True)
class Rate:
    """`interval` is in percent, where one was estimated."""

    right: int
    count: int
    interval: Interval | None = None

    @property
    def percent(self) -> float | None:
        return 100 * self.right / self.count if self.count else None


def rates(outcomes: Iterable[Outcome[Key]]) -> dict[Key, Rate]:
    seen = Counter((key, right) for _, key, right in outcomes)
    return {key: Rate(seen[key, True], seen[key, True] + seen[key, False]) for key, _ in seen}
