"""How a batch ends when some of its inputs failed."""

from collections.abc import Iterable, Iterator, Sequence

import typer

from vlparse_core.errors import SOME_FAILED
from vlparse_core.progress import console
from vlparse_core.structure import Failure, JointParse

PROBLEMS_SHOWN = 10


def noting_failures(results: Iterable[JointParse | Failure], problems: list[str]) -> Iterator[JointParse | Failure]:
    for number, result in enumerate(results, 1):
        if isinstance(result, Failure):
            problems.append(f"{f'Input {number}' if result.id is None else result.id}: {result.error}")
        yield result


def finish(message: str, problems: Sequence[str], count: int = 0) -> None:
    console.print(message)
    list_problems(problems, count)


def list_problems(problems: Sequence[str], count: int = 0) -> None:
    """Ends the command, if there are any. `count` is their number, where `problems` are only the first."""
    if count := count or len(problems):
        console.print(f"{count:,} of the inputs failed, and any others were kept:", style="yellow")
        for problem in problems[:PROBLEMS_SHOWN]:
            console.print(f"  {problem}")
        if count > PROBLEMS_SHOWN:
            console.print(f"  and {count - PROBLEMS_SHOWN:,} more.")
        raise typer.Exit(SOME_FAILED)
