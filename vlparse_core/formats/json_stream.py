"""The records of a JSON file, found one at a time, so that the file is never held whole."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import PIECE, text_pieces

TOO_DEEP = "Its lists and objects are nested past the limit of about 1,000 levels."
_LONGEST_BROKEN = 2**23  # Characters in which the end of a broken record is sought.
_LOOKAHEAD = 64  # A value or a fault this near the end of what was read may only be cut short.
_DECODER = json.JSONDecoder()
_SPACES, _SPACES_AND_COMMAS = re.compile(r"\s*"), re.compile(r"[\s,]*")
_ARRAY = re.compile(r"\[([ \t]*[{\n]|[^\n]*\s*\Z)")
_INDENTED_OBJECT = re.compile(r"\{([^\n]*[^}\s])?[ \t]*\n\s*([^{\s]|[ \t]\{)")
_BRACKET_OR_COMMA = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[][{},]')  # Strings are matched to be passed over.
_QUOTED_BRACKET, _END_OF_STRING = re.compile(r'"[^][{}]*[][{}]'), re.compile(r"\s*([,:\]}]|\Z)")
_NEXT_RECORD = re.compile(r"[\s,]*([{\]]|\Z)")
_END_OF_ARRAY = re.compile(r"\}\s*\]\Z")
_END_OF_VALUE = re.compile(r"[ \t]*([,\]\n]|\Z)")


class BrokenRecord(str):
    """The text of a record that is not JSON. `cause` places the fault in the file, which the text alone cannot."""

    cause: str

    def __new__(cls, text: str, cause: str) -> "BrokenRecord":
        record = super().__new__(cls, text)
        record.cause = cause
        return record


def record_texts(path: Path) -> Iterator[tuple[int, str]]:
    """Each record's first line and its text. The file is read once, so it may be a pipe."""
    pieces, line = text_pieces(path), 1
    for piece in pieces:  # A title or a comment is a bad record, and says nothing of the layout.
        if piece.lstrip().startswith(("[", "{")) or not piece.endswith("\n"):
            head = [piece, *_up_to_text(pieces)]
            start, pieces = "".join(head).lstrip(), chain(head, pieces)
            is_by_line = not (_ARRAY.match(start) or _INDENTED_OBJECT.match(start))
            yield from _lines(pieces, line) if is_by_line else _Window(path, pieces, line).records()
            return
        if not piece.isspace():
            yield line, piece.strip()
        line += 1


def member_texts(path: Path) -> Iterator[tuple[str, str]]:
    """Each key of the one object that the file holds, with its value's text. Any fault of syntax ends the reading."""
    return _Window(path, text_pieces(path)).members()


def _up_to_text(pieces: Iterator[str]) -> Iterator[str]:
    """The pieces up to and with the first that is not blank."""
    for piece in pieces:
        yield piece
        if not piece.isspace():
            return


def _lines(pieces: Iterable[str], number: int) -> Iterator[tuple[int, str]]:
    parts = []
    for piece in chain(pieces, "\n"):
        parts.append(piece)
        if piece.endswith("\n"):
            if line := "".join(parts).strip():
                yield number, line
            number, parts = number + 1, []


class _Window:
    """The part of a file that is being read. `at` is the place in `text` of the file's `line` and `column`."""

    def __init__(self, path: Path, pieces: Iterator[str], line: int = 1) -> None:
        self.path, self.pieces = path, pieces
        self.text, self.at, self.line, self.column = "", 0, line, 0

    def records(self) -> Iterator[tuple[int, str]]:
        """The items of the arrays, and the values that stand outside any. A comma too many or too few costs nothing."""
        in_array, last_line = False, 0
        while first := self._next(_SPACES_AND_COMMAS):
            if first == ("]" if in_array else "["):
                in_array = not in_array
                self._take(1)
                continue
            line, is_whole = self.line, True
            try:
                value, length = self._decoded()
                if not (isinstance(value, dict) or _END_OF_VALUE.match(self.text, self.at + length)):
                    raise json.JSONDecodeError("Expecting an object", self.text, self.at)
                yield line, self._take(length)
            except VlparseError:
                raise
            except (ValueError, RecursionError) as error:
                cause = self._cause(error)
                text = self._take(self._broken_length(cause, starts_line=line > last_line))
                is_whole = self.at < len(self.text)
                yield line, BrokenRecord(text, cause)
            in_array, last_line = in_array and is_whole, self.line
        if in_array:
            yield last_line or 1, BrokenRecord("", "The list has no closing ]. The file may have been cut short.")

    def members(self) -> Iterator[tuple[str, str]]:
        """Each key of the one object, with its value's text."""
        try:
            self._expect("{")
            if not (is_open := self._next(_SPACES) != "}"):
                self._take(1)
            while is_open:
                self._expect('"', length=0)
                key, length = self._decoded()
                self._take(length)
                self._expect(":")
                self._next(_SPACES)
                yield str(key), self._take(self._decoded()[1])
                is_open = self._expect(",", "}") == ","
            if self._next(_SPACES):
                raise json.JSONDecodeError("Extra data", self.text, self.at)
        except VlparseError:
            raise
        except (ValueError, RecursionError) as error:
            raise VlparseError(f"{self.path}: {self._cause(error)}") from error

    def _expect(self, *marks: str, length: int = 1) -> str:
        """The next character that is no space, which must be one of the marks."""
        if self._next(_SPACES) not in marks:
            raise json.JSONDecodeError(f"Expecting {' or '.join(map(repr, marks))}", self.text, self.at)
        return self._take(length)

    def _read_more(self) -> bool:
        """Read further, and return whether there was more.

        What is unread at least doubles, so that a long record is decoded few times.
        """
        parts, wanted = [self.text[self.at :]], max(PIECE, len(self.text) - self.at)
        for piece in self.pieces:
            parts.append(piece)
            if (wanted := wanted - len(piece)) <= 0:
                break
        if len(parts) > 1:
            self.text, self.at = "".join(parts), 0
        return len(parts) > 1

    def _place(self, length: int) -> tuple[int, int]:
        """The line and the column, from 0, that lie `length` characters ahead."""
        end = self.at + length
        if lines := self.text.count("\n", self.at, end):
            return self.line + lines, end - self.text.rindex("\n", self.at, end) - 1
        return self.line, self.column + length

    def _take(self, length: int) -> str:
        self.line, self.column = self._place(length)
        self.at += length
        return self.text[self.at - length : self.at]

    def _next(self, gap: re.Pattern[str]) -> str:
        """The character after the gap, which is passed. It is empty at the end of the file."""
        while True:
            if found := gap.match(self.text, self.at):
                self._take(len(found[0]))
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def _decoded(self) -> tuple[object, int]:
        """The value that starts here, with the length of its text."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
                if end + _LOOKAHEAD < len(self.text) or not self._read_more():
                    return value, end - self.at
            except json.JSONDecodeError as error:
                is_cut = error.pos + _LOOKAHEAD >= len(self.text) or error.msg.startswith("Unterminated string")
                if not (is_cut and self._read_more()):
                    raise

    def _cause(self, error: Exception) -> str:
        if isinstance(error, json.JSONDecodeError):
            line, column = self._place(error.pos - self.at)
            return f"This is not JSON. {error.msg.removesuffix(' at')} at line {line}, column {column + 1}."
        return TOO_DEEP if isinstance(error, RecursionError) else f"This is not JSON. {error}."

    def _broken_length(self, cause: str, starts_line: bool) -> int:
        """The length of a record that is not JSON: to where its brackets close, or else to where its indent ends."""
        is_last = False  # Whether the text reaches the end of the file.
        while True:
            indent_end = self._indent_end() if starts_line else None
            end, is_matched = self._brackets_end(indent_end or len(self.text))
            if (end := end or indent_end) and (is_last or end + _LOOKAHEAD < len(self.text)):
                return end - self.at
            if is_last or len(self.text) - self.at > _LONGEST_BROKEN:
                break
            is_last = not self._read_more()
        rest = self.text[self.at :].rstrip()
        is_cut_short = is_matched and not _END_OF_ARRAY.search(rest)
        is_indented = starts_line and "\n" in rest and not self._is_flat()
        if is_last and (is_cut_short or is_indented or "{" not in rest[1:]):
            return len(self.text) - self.at
        raise VlparseError(
            f"{self.path}, line {self.line}: {cause} Where the next record starts cannot be told, so mend this one."
        )

    def _is_flat(self) -> bool:
        """Whether this record's keys are indented no further than it is, so that indents tell nothing."""
        return bool(re.compile(rf'\{{[^\n]*\n[ \t]{{0,{self.column}}}"').match(self.text, self.at))

    def _indent_end(self) -> int | None:
        """The end of the line before the next that opens a record or closes the array."""
        closing = rf"|[ \t]{{0,{self.column - 1}}}\]" if self.column else r"|\]\s*\Z"
        found = re.compile(rf"\n([ \t]{{0,{self.column}}}\{{{closing})").search(self.text, self.at)
        return found.start() if found and not self._is_flat() else None

    def _brackets_end(self, limit: int) -> tuple[int | None, bool]:
        """Where all brackets are closed and a record follows, if before `limit`, and whether each matched its own."""
        awaited: list[str] = []
        for token in _BRACKET_OR_COMMA.finditer(self.text, self.at, limit):
            if _QUOTED_BRACKET.match(token[0]) and not _END_OF_STRING.match(self.text, token.end()):
                return None, False  # A quote is missing, so what seems a string may be the start of other records.
            if token[0] in ("{", "["):
                awaited.append("}" if token[0] == "{" else "]")
            elif token[0] in ("}", "]"):
                if token[0] == "]" and not awaited and token.start() > self.at:
                    return token.start(), True
                if not awaited or awaited.pop() != token[0]:
                    return None, False
            if token[0] in ("}", "]", ",") and not awaited and _NEXT_RECORD.match(self.text, token.end()):
                return token.end(), True
        return None, True
