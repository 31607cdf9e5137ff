"""The sentences of a file with a numbered row a token, as CoNLL and the paper's predictions have."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from vlparse_core.errors import VlparseError
from vlparse_core.structure.tree import HeadError

Line = tuple[int, str]  # With its number.

_FIRST_ROW = re.compile(r"(1|1-\d+|0\.\d+)\s")
_WORD_ROW = re.compile(r"\d+\s")
_ROW_NUMBER = re.compile(r"\d{1,9}")
_HEADER = re.compile(r"id\s+form\s", re.IGNORECASE)


class RowError(VlparseError):
    """A fault in one row of a sentence, with the number of its line."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(frozen=True)
class Block:
    """One sentence's rows, with the number of its first line. `comments` are its lines of the form `# key = value`."""

    line: int
    comments: dict[str, str] = field(default_factory=dict)
    rows: list[Line] = field(default_factory=list)
    parts: list["Block"] = field(default_factory=list)  # Where it joins the sentences of one caption.

    def add_comments(self, comments: Iterable[Line]) -> None:
        """Add the comments that have a key and a value."""
        pairs = (text[1:].partition("=") for _, text in comments)
        self.comments.update({key.strip(): value.strip() for key, _, value in pairs if value.strip()})

    def line_of(self, error: VlparseError) -> int:
        """The line of the row at fault, or else the sentence's first line."""
        words = [number for number, row in self.rows if _WORD_ROW.match(row)]
        if isinstance(error, HeadError) and error.token <= len(words):
            return words[error.token - 1]
        return error.line if isinstance(error, RowError) else self.line


def blocks(lines: Iterable[Line]) -> Iterator[Block]:
    """The sentences among lines that are not blank.

    The rows' numbers tell sentences apart, so blank lines may be many or none.
    """
    block, has_words = None, False
    comments: list[Line] = []
    for number, line in _without_titles(lines):
        if line.startswith("#"):
            comments.append((number, line))
            continue
        if block is None or _starts_sentence(block.rows[-1], comments, (number, line), has_words):
            if block:
                closing = _adjacent_comments(comments, block.rows[-1][0], number)
                block.add_comments(comments[:closing])
                comments = comments[closing:]
                yield block
            # Comments that stand apart head the file, or a sentence without rows, if this one has its own.
            comments = comments[len(comments) - _adjacent_comments(comments[::-1], number) :] or comments
            block, has_words = Block(comments[0][0] if comments else number), False
        block.add_comments(comments)
        block.rows.append((number, line))
        comments, has_words = [], has_words or bool(_WORD_ROW.match(line))
    if block:
        block.add_comments(comments[: _adjacent_comments(comments, block.rows[-1][0])])
        yield block


def check_numbers(numbered: Iterable[tuple[int, object]]) -> None:
    """Refuse words that are not numbered 1, 2, 3 and so on. Each comes as its line and the number in its row."""
    for token, (line, given) in enumerate(numbered, 1):
        if str(given) != str(token):
            raise RowError(line, f"The tokens are not numbered 1, 2, 3 and so on. This should be {token}.")


def _without_titles(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines, less titles and column headers.

    A file with no row at all has no title either, and is refused for what it holds.
    """
    title: Line | None = None
    has_rows = False
    for number, line in lines:
        has_rows = has_rows or (not line.startswith("#") and _is_row(line))
        if not (has_rows or line.startswith("#")):
            title = title or (number, line)
        elif not _HEADER.match(line):
            yield number, line
    if title and not has_rows:
        yield title


def _is_row(line: str) -> bool:
    cells = line.split("\t")
    return bool(_FIRST_ROW.match(line)) or (len(cells) >= 4 and any(map(str.isdigit, cells)))


def _starts_sentence(last: Line, comments: list[Line], row: Line, has_words: bool) -> bool:
    """Whether a row starts a sentence: as a first row, or after a blank line unless the numbers just run on."""
    has_blank = row[0] - last[0] > len(comments) + 1
    if _FIRST_ROW.match(row[1]):
        return has_words or (has_blank and not _FIRST_ROW.match(last[1]))
    before, after = (int(found[0]) if (found := _ROW_NUMBER.match(line)) else 0 for _, line in (last, row))
    return has_blank and (bool(comments) or after - before not in (0, 1))


def _adjacent_comments(comments: list[Line], line: int, unless: int | None = None) -> int:
    """How many of the comments follow on from a line with no blank one between, or 0 if they reach `unless` too."""
    count = sum(abs(number - line) == step for step, (number, _) in enumerate(comments, 1))
    return 0 if line + count + 1 == unless else count
