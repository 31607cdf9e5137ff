"""Every ratio of docs/results.md, each from one run: `python -m benchmarks.speed WORK [PART]...`.

WORK keeps the generated features and runs for the next call.
"""

from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import torch
import typer

from benchmarks import charts, training
from benchmarks.cost import seconds
from vlparse_core.progress import console

CPU, CUDA = torch.device("cpu"), torch.device("cuda")
RELEASE = "ae6790d"  # The last that grounded by the matcher alone, without the photo's evidence.


class Part(StrEnum):
    CHARTS = "charts"
    STEP = "step"
    RANKS = "ranks"
    EDIT = "edit"
    START = "start"
    RELEASE = "release"
    WORDS = "words"
    SCALING = "scaling"
    MEMORY = "memory"
    DEMO = "demo"
    BROWSING = "browsing"
    GPU = "gpu"


def of_charts(work: Path, batch: int = 64, device: torch.device = CPU) -> None:
    for words in charts.WORDS:
        theirs, ours = charts.against_torch_struct(batch, words, device)
        times = f"{1000 * ours:.2f} ms against {1000 * theirs:.1f}"
        print(
            f"Charts on {device}, {batch} sentences of {words} words: {theirs / ours:.0f} times torch-struct ({times})"
        )


def of_step(work: Path) -> None:
    (time, memory), (dense_time, dense_memory) = training.step_costs(work / "step")
    print(
        f"A training step, against reference charts with dense matching: {dense_time / time:.1f} times as fast "
        f"({1000 * time:.0f} ms against {1000 * dense_time:.0f}), in 1/{dense_memory / memory:.1f} of the memory "
        f"({memory / 1e6:.0f} MB against {dense_memory / 1e6:.0f})"
    )
    pace, by_length = (training.captions_a_second(work / "small-corpus", 600, 32, CPU, on) for on in (False, True))
    print(
        f"Training on the CPU, batch 32: {pace:,.0f} captions a second, and {by_length / pace:.2f} times that by length"
    )


def of_ranks(work: Path) -> None:
    loss, gradient = training.rank_differences(work / "ranks")
    print(f"Two ranks differ from one process by {loss:.0e} of the loss and {gradient:.0e} of the gradient")


def of_edit(work: Path) -> None:
    from vlparse_core import Parser
    from vlparse_core.formats.photo import read_photo

    parser, pixels = Parser.load(device="cpu"), read_photo("sample:coffee")
    # A new phrase each time, as in a real edit.
    colours = ["red", "brown", "white", "orange", "dark", "pale", "green", "blue", "grey", "pink", "black", "yellow"]
    captions = (f"A spoon lies beside a {colour} cup on a table." for colour in colours)
    extractor = parser.features.extractor
    assert extractor is not None
    drawn = seconds(lambda _: parser.parse("sample:coffee", next(captions), score=False))
    scored = seconds(lambda _: parser.scored(parser.parse("sample:coffee", next(captions), score=False)))
    detector = seconds(lambda _: extractor.regions(pixels))
    for what, edit in (("A parse after editing the caption", drawn), ("That parse with its score", scored)):
        print(
            f"{what}: 1/{detector / edit:.1f} of a detector pass ({1000 * edit:.0f} ms against {1000 * detector:.0f})"
        )


def of_start(work: Path) -> None:
    from benchmarks import starting

    starting.main()


def of_release(work: Path, release: str, captions: int = 2_500) -> None:
    from benchmarks.release import predict_seconds

    ours, theirs = predict_seconds(work / f"release-{captions}", release, captions)
    print(
        f"`predict --no-score` on {captions:,} captions from cached features: {ours / theirs:.2f} times the time of "
        f"{release} ({ours:.1f} s against {theirs:.1f})"
    )


def of_words(work: Path) -> None:
    from benchmarks.words import paces

    for how, (ours, theirs) in paces().items():
        print(
            f"Words alone, {how}: {ours / theirs:.2f} times the pace of en_core_web_sm "
            f"({ours:,.0f} captions a second against {theirs:,.0f})"
        )


def of_scaling(work: Path) -> None:
    from benchmarks.scaling import command_costs

    least, small, large = (command_costs(work / f"dataset-{size}", size) for size in (10, 2_000, 20_000))
    for command, (start, _) in least.items():
        (time, memory), (more_time, more_memory) = small[command], large[command]
        print(
            f"`{command}` on 20,000 captions against 2,000: {more_time / time:.1f} times the time ({more_time:.1f} s "
            f"against {time:.1f}), or {(more_time - start) / (time - start):.1f} without its start, and "
            f"{more_memory / memory:.2f} times the memory ({more_memory / 1e6:,.0f} MB against {memory / 1e6:,.0f})"
        )


def of_memory(work: Path) -> None:
    from benchmarks import memory

    memory.measure(work)


def of_demo(work: Path) -> None:
    from benchmarks import demo_memory

    demo_memory.main()


def of_browsing(work: Path) -> None:
    from benchmarks import browsing

    browsing.main(work / "browsing")


def of_gpu(work: Path) -> None:
    if not torch.cuda.is_available():
        print("Charts and training on a GPU: not measured, as there is none.")
        return
    of_charts(work, 256, CUDA)
    pace = training.captions_a_second(work / "large-corpus", 20_000, 256, CUDA)
    print(f"Training on {torch.cuda.get_device_name()}, batch 256: {pace:,.0f} captions a second")


def main(
    work: Path,
    parts: Annotated[list[Part] | None, typer.Argument(show_default="all")] = None,
    release: Annotated[str, typer.Option(help="The git revision or the checkout of the part `release`.")] = RELEASE,
) -> None:
    console.quiet = True
    torch.set_num_threads(1)
    measures: list[Callable[[Path], None]] = [of_charts, of_step, of_ranks, of_edit, of_start]
    measures += partial(of_release, release=release), of_words, of_scaling, of_memory, of_demo, of_browsing, of_gpu
    for part, measure in zip(Part, measures, strict=True):
        if not parts or part in parts:
            measure(work)


if __name__ == "__main__":
    typer.run(main)
