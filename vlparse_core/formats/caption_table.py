"""Captions in a CSV or TSV file, as spreadsheets save it and people type it.

A cell may hold a list of texts, as Python, pandas, NumPy or JSON write one. The rules for which columns hold a photo's
name and its captions serve for the keys of a JSON object too.
"""

import ast
import csv
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.photo import PHOTO_SUFFIXES
from vlparse_core.formats.photo_names import photo_stem, plain_file_name
from vlparse_core.formats.raw import RawCaption
from vlparse_core.formats.text import folded, read_text

ELIDED = (
    "NumPy wrote `...` for the middle of this list, so those texts are not in the file. "
    "Call .tolist() on each array, and save the table again."
)
_STRING = r"""[bu]?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_ITEM = rf"(?:(?:np|numpy)\.(?:str|bytes)_\({_STRING}\)|{_STRING}|\.\.\.|None|null|(?:np\.)?nan|NaN|<NA>)"
_ITEMS = rf"\s*(?:{_ITEM}(?:\s*,\s*|\s+|(?=[\])])))*+"  # NumPy prints no commas.
_LIST = re.compile(
    rf"""\[(?P<plain>{_ITEMS})\]
    | (?:(?:np\.|numpy\.)?array|list)\(\[(?P<array>{_ITEMS})\](?:,\s*(?:shape=\([\d,\ ]*\)|dtype=[\w<>|'".()]+?))*\)
    | \((?=\s*{_ITEM}\s*,)(?P<tuple>{_ITEMS})\)""",
    re.VERBOSE | re.DOTALL,
)
_PART = re.compile(rf"{_STRING}|\.\.\.", re.DOTALL)
_LIST_START = re.compile(r"""(?:(?:np\.)?array\(|list\(|\[\s*)*\[\s*(?:np\.str_\()?[bu]?['"]""")
_BETWEEN_ITEMS = re.compile(r"""['"][\])]*(?:,\s*|\s+)(?:\[|np\.str_\()?[bu]?['"]""")
_LIST_END = re.compile(r"""['"]\)?\s*\][\])]*(?:,\s*dtype=\S+)?\Z""")


class CellTexts(NamedTuple):
    """The texts in one cell. `is_elided` says that NumPy wrote `...` in place of some."""

    texts: list[str]
    is_elided: bool = False


def listed_texts(cell: str) -> CellTexts:
    """The texts of a list, or else the cell itself, such as `[Left] A dog`. Missing values are passed over."""
    text = cell.strip()
    if found := _LIST.fullmatch(text):
        parts = _PART.findall(found[found.lastgroup or 0])
        strings = [part for part in parts if part != "..."]
        if strings or not parts:
            return CellTexts(list(map(_string_value, strings)), len(strings) < len(parts))
    elif _looks_like_a_list(text):
        raise _broken_list()
    return CellTexts([cell])


def _looks_like_a_list(text: str) -> bool:
    """Whether a text that is no well-formed list was meant as one.

    A word processor may have curled its quotation marks. With words after its last bracket, it is a caption.
    """
    text = re.sub("[‘’“”]", "'", text)
    return bool(_LIST_START.match(text) and _BETWEEN_ITEMS.search(text) and ("]" not in text or _LIST_END.search(text)))


def _string_value(literal: str) -> str:
    """The text of a quoted string.

    JSON is tried first, since it writes an emoji as two escapes that Python would leave apart.
    """
    with suppress(ValueError):
        return str(json.loads(literal))
    try:
        with warnings.catch_warnings(action="ignore"):  # Of a backslash that starts no escape.
            value = ast.literal_eval(literal.replace("\n", "\\n"))
        return value.decode() if isinstance(value, bytes) else str(value)
    except (ValueError, SyntaxError) as error:
        raise _broken_list() from error


def _broken_list() -> VlparseError:
    return VlparseError(
        "The cell looks like a list of texts, but is cut short, nested or wrongly quoted. "
        "Write it as ['One text.', 'Another.'], or give each text its own row."
    )


# In order of preference, and without case, spaces or underscores.
_PHOTO_WORDS = ("image", "photo", "img", "picture")
PHOTO_KEYS = (
    *(word + end for end in ("path", "filepath", "file", "filename") for word in _PHOTO_WORDS),
    *("filename", "filepath", "path", "file"),
    *(word + end for end in ("", "s", "name", "id", "url") for word in _PHOTO_WORDS),
    "captioning",  # Label Studio's template for captions calls the photo so.
    *("name", "url", "id"),
)
CAPTION_KEYS = ("caption", "captiontext", "sentence", "text", "description", "comment", "alttext", "raw")
_SPLIT = ("split", "set", "subset", "partition")
_ID = ("captionid", "sentenceid", "sentid", "id")
_SEVERAL_TEXTS = re.compile(r'\s*\{\s*"text"\s*:')


@dataclass(frozen=True)
class ColumnNames:
    """The user's own names for the two columns, where the usual ones do not serve."""

    photo: str | None = None
    caption: str | None = None


@dataclass(frozen=True)
class CaptionColumns:
    """The positions in a row of the photo's name, the captions, the split and the caption's id."""

    photo: int
    captions: tuple[int, ...]
    split: int | None = None
    id: int | None = None

    @classmethod
    def named(cls, header: Sequence[str], names: ColumnNames) -> "CaptionColumns | None":
        """The columns that a header names, or None if it lacks a photo's or a caption's.

        Numbered columns, such as `caption_1` and `caption_2`, each hold a caption.
        """
        keys = [column_key(cell) for cell in header]

        def first(wanted: Sequence[str]) -> int | None:
            return next((keys.index(key) for key in wanted if key in keys), None)

        photo, own_id = first([column_key(names.photo)] if names.photo else PHOTO_KEYS), first(_ID)
        if photo is None:
            return None
        for word in [column_key(names.caption)] if names.caption else CAPTION_KEYS:
            captions = tuple(n for n, key in enumerate(keys) if re.fullmatch(rf"{re.escape(word)}(s|\d*)", key))
            if captions:
                return cls(photo, captions, first(_SPLIT), None if own_id == photo else own_id)
        return None

    def read(self, row: Sequence[object], place: str, problems: list[str]) -> list[RawCaption]:
        """The row's captions. A list that lacks some of its own is noted in `problems`."""

        def text(column: int | None) -> str:
            return "" if column is None or row[column] is None else str(row[column]).strip()

        if not text(self.photo):
            raise VlparseError(f"{place}: it names no photo. Give the photo in every row.")
        texts = [one for column in self.captions for one in _cell_captions(row[column], place, problems)] or [""]
        own_id = text(self.id) if len(texts) == 1 else ""
        return [RawCaption(place, text(self.photo), one, own_id or None, text(self.split) or None) for one in texts]


def no_columns_message(header: Sequence[str], names: ColumnNames) -> str:
    """The message for a header that lacks a photo's or a caption's column."""
    found = ", ".join(repr(cell[:30]) for cell in header[:8])
    return (
        f"Found no {names.photo or 'image'!r} and {names.caption or 'caption'!r} among {found}. "
        "Call them so, or give their names with --photo-column and --caption-column."
    )


def _cell_captions(cell: object, place: str, problems: list[str]) -> list[str]:
    """The texts of a cell, which may hold a list. Label Studio writes several as `{"text": […]}`."""
    if isinstance(cell, str) and _SEVERAL_TEXTS.match(cell):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if isinstance(cell, dict) and list(cell) == ["text"]:
        cell = cell["text"]
    if isinstance(cell, str):
        with located(place):
            cell, is_elided = listed_texts(cell)
        problems += [f"{place}: {ELIDED}"] * is_elided
    items: list[Any] = cell if isinstance(cell, list) else [] if cell is None else [cell]
    if not all(isinstance(item, str) for item in items):
        raise VlparseError(f"{place}: a caption must be a text, or a list of texts.")
    return [item for item in items if item.strip()]


def column_key(name: str) -> str:
    """A column's name as it is compared: without case, spaces, underscores or marks."""
    return re.sub(r"[\W_]", "", folded(name))


SEPARATORS = "\t,;|"
ROWS_ABOVE_HEADER = 20
_PHOTO_CELL = rf"[^\n]*({'|'.join(map(re.escape, PHOTO_SUFFIXES))})"


def read_caption_table(path: Path, names: ColumnNames, problems: list[str]) -> list[RawCaption]:
    """The captions of a CSV or TSV file, whose separator and header are found. A bad row goes into `problems`."""
    lines = read_text(path).split("\n")
    separator, start, header, columns = _layout(path, lines, names)
    captions = []
    for number, row in in_view(table_rows(lines, separator, start)):
        place = f"{path.name}, line {number}"
        with noted(problems):
            if len(row) > len(header):
                raise VlparseError(f"{place}: {too_many_cells(row, header, separator)}")
            if not any(row[columns.captions[0] :][:1]):
                row = _with_caption_parted(row, header, columns.captions[0])
            if _lacks_a_separator(row, lines[number - 1], separator, columns):
                mend = f"Put {separator!r} between its cells."
                raise VlparseError(f"{place}: it has too few cells for the table's {len(header)} columns. {mend}")
            if row != header:  # Tables that were put end to end repeat it.
                captions += columns.read(row + [""] * (len(header) - len(row)), place, problems)
    return captions


def too_many_cells(row: list[str], header: list[str], separator: str) -> str:
    """The message for a row that is longer than its header."""
    return (
        f"it has {len(row)} cells, and the table {len(header)} columns. "
        f'Put "quotation marks" around a text that holds {separator!r}.'
    )


def _with_caption_parted(row: list[str], header: list[str], caption: int) -> list[str]:
    """The row, with any caption that ran into its number set apart, as in one row of Kaggle's Flickr30k."""
    for column, (name, cell) in enumerate(zip(header, row, strict=False)):
        if column_key(name).endswith(("number", "index")) and (joined := re.fullmatch(r"(\d+)\s+(.+)", cell)):
            parted = row + [""] * (len(header) - len(row))
            parted[column], parted[caption] = joined.groups()
            return parted
    return row


def _lacks_a_separator(row: list[str], line: str, separator: str, columns: CaptionColumns) -> bool:
    """Whether the row ends before its caption's column. A photo's name alone is rather a row with an empty caption."""
    is_short = max(len(row) - 1, line.count(separator)) < columns.captions[0]
    return is_short and not (len(row) == 1 and _is_photo(row[0]))


def _layout(path: Path, lines: list[str], names: ColumnNames) -> tuple[str, int, list[str], CaptionColumns]:
    """The separator, the line after which the rows start, the header and its columns."""
    tops = [(mark, *row) for mark in SEPARATORS for row in islice(table_rows(lines, mark), ROWS_ABOVE_HEADER)]
    if not tops:
        raise VlparseError(f"{path} is empty.")
    for separator, number, row in sorted(tops, key=lambda top: (top[1], len(top[2]))):
        if columns := CaptionColumns.named(row, names):
            return separator, number, row, columns
    first = sorted((top for top in tops if top[1] == tops[0][1]), key=lambda top: len(top[2][0]))
    for separator, _, row in first:
        if len(row) > 1 and _is_photo(row[0]) and names == ColumnNames():
            return separator, 0, ["image", "caption"], CaptionColumns(0, (1,))
    _, number, widest = max(tops, key=lambda top: (len(top[2]) > 1, -top[1], len(top[2])))
    raise VlparseError(f"{path}, line {number}: {no_columns_message(widest, names)}")


def table_rows(
    lines: list[str], separator: str, start: int = 0, first_cell: str = _PHOTO_CELL
) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, with its first line's number, and without empty cells at its end.

    A line whose quotation marks are not CSV's, as in `"Stop" on a sign`, is taken as it stands. So an open one never
    swallows the rows after it, which are known by the pattern of their `first_cell`.
    """
    swallowed = re.compile(rf"\n{first_cell}\s*{re.escape(separator)}", re.IGNORECASE)
    while start < len(lines):
        rest = (lines[index].rstrip(" ") + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            row, taken = next(reader), reader.line_num
        except csv.Error:
            taken = 0
        if not taken or any(map(swallowed.search, row)):
            row, taken = lines[start].split(separator), 1
        row = [cell.strip() for cell in row]
        while row and not row[-1]:
            row.pop()
        if row:
            yield start + 1, row
        start += taken


def _is_photo(cell: str) -> bool:
    return photo_stem(file := plain_file_name(cell)) != file
