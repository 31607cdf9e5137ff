"""How a batch ends when some of its inputs failed."""

from collections.abc import Iterable, Iterator, Sequence

import typer

from vlparse_core.errors import SOME_FAILED
from vlparse_core.progress import console
from vlparse_core.structure import Failure, JointParse

_SHOWN = 10


def noting_failures(results: Iterable[JointParse | Failure], problems: list[str]) -> Iterator[JointParse | Failure]:
    for number, result in enumerate(results, 1):
        if isinstance(result, Failure):
            problems.append(f"{f'Input {number}' if result.id is None else result.id}: {result.error}")
        yield result


def finish(message: str, problems: Sequence[str]) -> None:
    console.print(message)
    list_problems(problems)


def list_problems(problems: Sequence[str]) -> None:
    """Ends the command, if there are any."""
    if problems:
        console.print(f"{len(problems):,} of the inputs failed, and any others were kept:", style="yellow")
        for problem in problems[:_SHOWN]:
            console.print(f"  {problem}")
        if len(problems) > _SHOWN:
            console.print(f"  and {len(problems) - _SHOWN:,} more.")
        raise typer.Exit(SOME_FAILED)
