"""Progress bars and notes, on standard error so that standard output holds results alone."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from io import StringIO
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

Item = TypeVar("Item")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
listeners: list[Callable[[str, int, int | None], None]] = []  # Each is told the description, the count and the total.


class _Overheard(StringIO):
    """Takes the console's notes in the terminal's place."""


@contextmanager
def overheard() -> Iterator[list[str]]:
    """Yield a list that has the block's notes once it ends. They are not printed, and no bar is drawn."""
    lines: list[str] = []
    console.file = notes = _Overheard()
    try:
        yield lines
    finally:
        console.file = None  # type: ignore[assignment]  # It then follows standard error again.
        lines += Text.from_ansi(notes.getvalue()).plain.splitlines()


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items under a progress bar."""
    if isinstance(console.file, _Overheard):
        yield from items
        return
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, redirect_stdout=False) as bar:
        for done, item in enumerate(bar.track(items, total=total, description=description)):
            for listener in listeners:
                listener(description, done, len(items) if isinstance(items, Sized) else total)
            yield item


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 photo" or "2,000 photos"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
