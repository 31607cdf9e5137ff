"""The peak memory of commands that stream, at two sizes: `python -m benchmarks.memory WORK [COMMAND]...`.

WORK keeps the generated inputs for the next call.
"""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.cost import Cost, command_cost
from benchmarks.generated_files import GeneratedFiles
from vlparse_core.errors import SOME_FAILED

SIZES = (20_000, 200_000)


class Command(StrEnum):
    """The commands that are measured, each with one kind of input."""

    IMPORT_DATASET = "import-dataset"
    IMPORT_GOLD = "import-gold"
    IMPORT_ALONE = "import-alone"
    IMPORT_SPANS = "import-spans"
    IMPORT_TREES = "import-trees"
    EXPORT_JSONL = "export-jsonl"
    EXPORT_CONLLU = "export-conllu"
    EXPORT_FILE = "export-file"
    START_RUN = "start-run"
    START_DATASET = "start-dataset"
    START_FILE = "start-file"


def _arguments(command: Command, files: GeneratedFiles) -> tuple[object, ...]:
    """The command's arguments, of which the last is the name of its output."""
    match command:
        case Command.IMPORT_DATASET:
            return "import", files.parses(), "--dataset", files.dataset(), "run"
        case Command.IMPORT_GOLD:
            return "import", files.parses(), "--gold", files.gold(), "run"
        case Command.IMPORT_ALONE:
            return "import", files.parses(), "run"
        case Command.IMPORT_SPANS:
            return "import", files.spans(), "--dataset", files.dataset(), "run"
        case Command.IMPORT_TREES:
            return "import", files.trees(), "--dataset", files.dataset(), "run"
        case Command.EXPORT_JSONL:
            return "export", files.run(), "parses.jsonl"
        case Command.EXPORT_CONLLU:
            return "export", files.run(), "parses.conllu"
        case Command.EXPORT_FILE:
            return "export", files.parses(), "parses.conllu"
        case Command.START_RUN:
            return "annotate", "start", files.run(), "refinement"
        case Command.START_DATASET:
            return "annotate", "start", files.dataset(), "refinement"
        case Command.START_FILE:
            return "annotate", "start", files.parses(), "refinement"


def _cost(command: Command, files: GeneratedFiles) -> Cost:
    *arguments, output = _arguments(command, files)
    status = SOME_FAILED if command == Command.IMPORT_SPANS else 0
    with TemporaryDirectory(dir=files.work) as folder:
        return command_cost(*arguments, "--output", Path(folder, str(output)), status=status)


def measure(work: Path, commands: Sequence[Command] = tuple(Command), sizes: tuple[int, int] = SIZES) -> None:
    """Print each command's peak memory and time at the two sizes."""
    inputs = [GeneratedFiles(work / "memory", size) for size in sizes]
    for command in commands:
        small, large = (_cost(command, files) for files in inputs)
        print(
            f"{command} on {sizes[1]:,} sentences against {sizes[0]:,}: {large.peak_bytes / small.peak_bytes:.2f} "
            f"times the memory ({large.peak_bytes / 1e6:,.0f} MB against {small.peak_bytes / 1e6:,.0f}), "
            f"in {large.seconds:.0f} s against {small.seconds:.0f}",
            flush=True,
        )


def main(
    work: Path,
    commands: Annotated[list[Command] | None, typer.Argument(show_default="all")] = None,
    sizes: Annotated[tuple[int, int], typer.Option(help="The two numbers of sentences.")] = SIZES,
) -> None:
    measure(work, commands or tuple(Command), sizes)


if __name__ == "__main__":
    typer.run(main)
