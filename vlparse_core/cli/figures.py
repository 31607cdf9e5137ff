"""What `evaluate` and `compare` share: their options, and how they print."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Column, Table
from typer import Option, echo

from vlparse_core.formats.parse_formats import listed_suffixes
from vlparse_core.progress import console

SYSTEM = f"A {listed_suffixes()} file, a run folder, or a built-in run such as sample:synthetic-shipped."
GoldFile = Annotated[Path | None, Option(help=f"A {listed_suffixes()} file.", show_default="the run's")]
Phrases = Annotated[bool, Option("--phrases", help="Add phrase recall, pointing accuracy and the upper bound.")]
Seed = Annotated[int, Option(min=0, help="Seeds the bootstrap.")]


def print_table(rows: Sequence[Mapping[str, str]], title: str | None = None) -> None:
    """Print rows of text as a table, or nothing if there are none."""
    if rows:
        first, *others = rows[0]
        columns = (Column(other, justify="right", overflow="fold") for other in others)
        table = Table(Column(first, overflow="fold"), *columns, box=None, title=title, title_justify="left")
        for row in rows:
            table.add_row(*row.values())
        # A file or a pipe has no width to keep to.
        Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(table)
        echo()


def print_remarks(remarks: Iterable[str], as_json: bool) -> None:
    """Print remarks under a table, so that they are saved with it, or with `as_json` to standard error.

    One that was said already is left out, since a run's note may hold its gold's.
    """
    said = ""
    for remark in remarks:
        if remark not in said:
            said += remark
            (console.print if as_json else echo)(remark)
