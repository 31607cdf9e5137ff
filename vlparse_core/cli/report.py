"""How a batch ends when some of its inputs failed."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import typer

from vlparse_core.api.failures import noting_failures as noting_failures
from vlparse_core.errors import SOME_FAILED, VlparseError
from vlparse_core.progress import console

PROBLEMS_SHOWN = 10


def advise_relinking(source: Path) -> None:
    """Say how to mend a dataset or a run whose photos are lost, before each of them fails."""
    from vlparse_core.store import relinking

    with suppress(VlparseError):  # The command itself says what is wrong with its source.
        for store in relinking.stores_in(source, depth=0):
            if lost := relinking.first_lost(store, relinking.some_photos(store)):
                mend = shlex.join(["vlparse", "relink", str(source), "--images", "FOLDER"])
                console.print(f"There is no {lost}. If the photos have moved, run: {mend}", style="yellow")


def finish(message: str, problems: Sequence[str], count: int = 0) -> None:
    """Print a command's last message, and then its problems as `list_problems` does."""
    console.print(message)
    list_problems(problems, count)


def list_problems(problems: Sequence[str], count: int = 0) -> None:
    """Print the first problems and end the command with status 3, if there are any.

    `count` is their number, where `problems` are only the first.
    """
    if count := count or len(problems):
        console.print(f"{count:,} of the inputs failed, and any others were kept:", style="yellow")
        for problem in problems[:PROBLEMS_SHOWN]:
            console.print(f"  {problem}")
        if count > PROBLEMS_SHOWN:
            console.print(f"  and {count - PROBLEMS_SHOWN:,} more.")
        raise typer.Exit(SOME_FAILED)
