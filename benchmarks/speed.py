"""Speed, as ratios within one run: `python benchmarks/speed.py`."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

import torch

from vlparse_core import Parser
from vlparse_core.charts import DMVDistribution
from vlparse_core.formats.photo import read_photo


def seconds(work: Callable[[int], object], repeats: int = 5) -> float:
    """The median over `repeats` calls, after one that warms up. `work` is told which call it is."""
    times = []
    for call in range(repeats + 1):
        start = perf_counter()
        work(call)
        times.append(perf_counter() - start)
    return median(times[1:])


def kernel_against_reference(batch: int = 16, words: int = 12) -> float:
    scores = torch.randn(batch, words), torch.randn(batch, words, words, 2), torch.randn(batch, words, 2, 2, 2)

    def time_of(backend: str) -> float:
        return seconds(lambda _: DMVDistribution(*scores, torch.full((batch,), words), backend).marginals)

    return time_of("reference") / time_of("numba")


def detector_against_caption_edit() -> float:
    parser, pixels = Parser.load(), read_photo("sample:coffee")
    colours = ["red", "brown", "white", "orange", "dark", "pale"]  # A new phrase each time, as in a real edit.
    edit = seconds(lambda call: parser.parse("sample:coffee", f"A spoon lies beside a {colours[call]} cup on a table."))
    extractor = parser.sight.extractor
    assert extractor is not None
    return seconds(lambda _: extractor.regions(pixels)) / edit


if __name__ == "__main__":
    print(f"Marginals, reference time over numba time: {kernel_against_reference():.0f}")
    print(f"A detector pass over a parse after editing the caption: {detector_against_caption_edit():.1f}")
