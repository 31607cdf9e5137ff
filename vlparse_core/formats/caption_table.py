"""Captions in a CSV or TSV file, as spreadsheets save it and people type it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from vlparse_core.errors import VlparseError, noted
from vlparse_core.formats.caption_columns import CaptionColumns, ColumnNames, column_key, no_columns_message
from vlparse_core.formats.photo import PHOTO_SUFFIXES
from vlparse_core.formats.photo_names import photo_stem
from vlparse_core.formats.photo_paths import plain_file_name
from vlparse_core.formats.stated_caption import RawCaption
from vlparse_core.formats.text import read_text

SEPARATORS = "\t,;|"
ROWS_ABOVE_HEADER = 20
_PHOTO_CELL = rf"[^\n]*({'|'.join(map(re.escape, PHOTO_SUFFIXES))})"


def read_caption_table(path: Path, names: ColumnNames, problems: list[str]) -> list[RawCaption]:
    """The captions of a CSV or TSV file, whose separator and header are found. A bad row goes into `problems`."""
    lines = read_text(path).split("\n")
    separator, start, header, columns = _layout(path, lines, names)
    captions = []
    for number, row in table_rows(lines, separator, start):
        place = f"{path.name}, line {number}"
        with noted(problems):
            if len(row) > len(header):
                raise VlparseError(f"{place}: {too_many_cells_message(row, header, separator)}")
            if not any(row[columns.captions[0] :][:1]):
                row = _with_caption_parted(row, header, columns.captions[0])
            if _lacks_a_separator(row, lines[number - 1], separator, columns):
                mend = f"Put {separator!r} between its cells."
                raise VlparseError(f"{place}: it has too few cells for the table's {len(header)} columns. {mend}")
            if row != header:  # Tables that were put end to end repeat it.
                captions += columns.read(row + [""] * (len(header) - len(row)), place, problems)
    return captions


def too_many_cells_message(row: list[str], header: list[str], separator: str) -> str:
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
