"""Timing."""

from collections.abc import Callable
from statistics import median
from time import perf_counter


def seconds(work: Callable[[int], object], repeats: int = 5) -> float:
    """The median over `repeats` calls, after one that warms up. `work` is told which call it is."""
    times = []
    for call in range(repeats + 1):
        start = perf_counter()
        work(call)
        times.append(perf_counter() - start)
    return median(times[1:])
