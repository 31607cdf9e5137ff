"""Text files."""

from collections.abc import Iterator
from pathlib import Path

from vlparse_core.errors import VlparseError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise VlparseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise VlparseError(f"Cannot read {path}: {error.strerror}.") from error


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers from 1."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield number, line.strip()
