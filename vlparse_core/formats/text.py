"""Text files, and the forms in which names are compared.

macOS writes "é" as "e" and an accent, and most other systems as one character.
"""

import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from vlparse_core.errors import VlparseError

PIECE = 2**16  # Characters.
_ENCODING = "utf-8-sig"


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, without any byte order mark."""
    try:
        return path.read_text(encoding=_ENCODING)
    except (UnicodeDecodeError, OSError) as error:
        raise _unreadable(path, error, 0) from error


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers from 1."""
    number = 0
    try:
        with path.open(encoding=_ENCODING) as file:
            for number, line in enumerate(map(str.strip, file), 1):
                if line:
                    yield number, line
    except (UnicodeDecodeError, OSError) as error:
        raise _unreadable(path, error, number) from error


def text_pieces(path: Path) -> Iterator[str]:
    """The whole text, a line at a time. A line longer than `PIECE` comes in several pieces."""
    lines_read = 0
    try:
        with path.open(encoding=_ENCODING) as file:
            while piece := file.readline(PIECE):
                lines_read += piece[-1] == "\n"
                yield piece
    except (UnicodeDecodeError, OSError) as error:
        raise _unreadable(path, error, lines_read) from error


def bounded_lines(path: Path, longest: int) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their indents and their numbers from 1. One past `longest` is cut short.

    It is still longer than that, so the caller can tell, and the rest of it is never held.
    """
    number, line = 1, ""
    for piece in chain(text_pieces(path), "\n"):
        line += piece if len(line) <= longest else ""
        if piece.endswith("\n"):
            if not line.isspace():
                yield number, line if len(line) > longest else line.rstrip()
            number, line = number + 1, ""


def leading_lines(path: Path, count: int) -> list[str]:
    """The first lines that are not blank. They end, even within one, once they have `PIECE` characters."""
    lines, length = [], 0
    for piece in islice((piece for piece in text_pieces(path) if not piece.isspace()), count):
        lines.append(piece.rstrip())
        if (length := length + len(piece)) >= PIECE:
            break
    return lines


def leading_text(path: Path) -> str:
    """The first thousand characters or more, from the first that is no space."""
    start = ""
    for piece in text_pieces(path):
        if len(start := (start + piece).lstrip()) >= 1000:
            break
    return start


def _unreadable(path: Path, error: UnicodeDecodeError | OSError, lines_read: int) -> VlparseError:
    if isinstance(error, OSError):
        return VlparseError(f"Cannot read {path}: {error.strerror}.")
    line = lines_read + len(error.object[: error.start + 1].splitlines())
    return VlparseError(
        f"{path}, line {line}: this is not UTF-8 text. Save it as UTF-8. "
        'In Excel, that is Save As with the type "CSV UTF-8", and not "CSV" or "Unicode Text".'
    )


def composed(name: str) -> str:
    """The name in Unicode's composed form, NFC."""
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """The name in composed form and without letter case."""
    return composed(name).casefold()
