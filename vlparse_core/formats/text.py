"""Text files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from vlparse_core.errors import VlparseError


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError as error:
        raise VlparseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise VlparseError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    with _opened(path) as file:
        return file.read()


def each_line(path: Path) -> Iterator[tuple[int, str]]:
    """Stripped, with their numbers from 1."""
    with _opened(path) as file:
        yield from enumerate(map(str.strip, file), 1)


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank."""
    return ((number, line) for number, line in each_line(path) if line)
