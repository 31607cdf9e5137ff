"""Tables of a grounding and a sentence a row, as typed or as spreadsheets save them, and MSVD's own CSV."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.formats.caption_table import (
    CAPTION_KEYS,
    ELIDED,
    PHOTO_KEYS,
    ROWS_ABOVE_HEADER,
    SEPARATORS,
    column_key,
    listed_texts,
    table_rows,
    too_many_cells,
)
from vlparse_core.formats.text import folded, read_text

_GROUNDING = ("grounding", "groundingid", "video", "videoid", "vid", "clip", *PHOTO_KEYS)
_SENTENCE = (*CAPTION_KEYS, "query", "tree")
_PLAIN_HEADERS = ("sentence", "caption", "description")
_LIST_TOP = 10
_COLUMN_NAME = re.compile(r"[^\s.!?]*(?: [^\s.!?]+){0,2}")
_NUMBERS = re.compile(r"[-\d.,:]*\d")
_NO_SENTENCES = "Put the descriptions in a column, under a header that calls the columns `grounding` and `sentence`."
_NEW_ROW = r"\S+"  # What a line starts with when it is a row, and no second line of a cell.
_TopRows = dict[str, list[tuple[int, list[str]]]]


class Description(NamedTuple):
    """One sentence about a grounding, with its place in its file.

    `fault` says why the row cannot be used, if it cannot.
    """

    grounding: str
    sentence: str
    place: str = ""
    fault: str = ""

    def checked_sentence(self) -> str:
        if self.fault:
            raise VlparseError(self.fault)
        return self.sentence


def read_descriptions(path: Path) -> list[Description]:
    return descriptions_in(read_text(path), path)


def is_table(text: str, path: Path) -> bool:
    """Whether a text is a table, rather than a list of sentences or trees.

    Without a header, a comma counts only where no prose has one.
    """
    tops = _top_rows(text.split("\n"))
    if any(_is_header(row) for rows in tops.values() for _, row in rows) or _header_without_sentences(tops):
        return True
    marks = SEPARATORS if path.suffix.lower() in (".csv", ".tsv") else "\t"
    if any(2 * sum(len(row) > 1 and row[0][:1] not in "()" for _, row in tops[one]) > len(tops[one]) for one in marks):
        return True
    return len(tops["\t"]) > 1 and all(re.match(r"[\w.-]+[,;]([^\s\d]|\S*$)", row[0]) for _, row in tops["\t"])


def descriptions_in(text: str, path: Path) -> list[Description]:
    """The descriptions in a table's text.

    A header is optional. Without one, all that follows the first separator is the sentence.
    """
    lines = text.split("\n")
    tops = _top_rows(lines)
    if not all(tops.values()):
        raise VlparseError(f"{path} is empty.")
    for separator, rows in tops.items():
        for number, header in rows:
            if _is_header(header):
                below = table_rows(lines, separator, number, _NEW_ROW)
                return _under_header(path, list(map(column_key, header)), below, separator)
    if found := _header_without_sentences(tops):
        number, header = found
        shown = ", ".join(repr(cell) for cell in header[:8])
        raise VlparseError(f"{path}, line {number}: the table has no sentence column, only {shown}. {_NO_SENTENCES}")

    def fit(mark: str) -> tuple[int, int]:
        """How well a separator fits. The best splits the most rows, and comes first in them."""
        return sum(len(row) > 1 for _, row in tops[mark]), -sum(len(row[0]) for _, row in tops[mark])

    separator = "\t" if 2 * fit("\t")[0] >= len(tops["\t"]) else max(SEPARATORS, key=fit)
    if 2 * fit(separator)[0] < len(tops[separator]):
        number = next(number for number, row in tops[separator] if len(row) == 1)
        raise VlparseError(f"{path}, line {number}: expected a grounding, a tab and a sentence.")
    return _without_header(path, list(table_rows(lines, separator, 0, _NEW_ROW)), separator)


def without_header(text: str) -> str:
    """A list of sentences or trees, with any header and the title above that left blank, so that lines keep count."""
    lines = text.split("\n")
    names = [
        (index, column_key(line).removesuffix("s")) for index, line in enumerate(lines[:_LIST_TOP]) if line.strip()
    ]
    for index, name in names:
        # Below the top line, a word such as "text" is likelier a description than a header.
        if name in _PLAIN_HEADERS or (index == names[0][0] and name in _SENTENCE and name != "tree"):
            return "\n" * (index + 1) + "\n".join(lines[index + 1 :])
    return text


def with_header_doubted(descriptions: Sequence[Description]) -> list[Description]:
    """The descriptions, with a fault on a first row that seems to be a header with unknown names.

    That is a bare word beside a name such as `video`, or either of the two above groundings that all have several rows.
    """
    groups = list(by_grounding(descriptions).values())
    if len(groups) > 1 and len(groups[0]) == 1:
        first = descriptions[0]
        signs = bool(re.fullmatch(r"\w+", folded(first.sentence))), column_key(first.grounding) in _GROUNDING
        if all(signs) or (any(signs) and all(len(group) > 1 for group in groups[1:])):
            fault = "This seems to be a header, and is left out. Call the columns `grounding` and `sentence`."
            return [first._replace(fault=fault), *descriptions[1:]]
    return list(descriptions)


def by_grounding(descriptions: Iterable[Description]) -> dict[str, list[Description]]:
    """The descriptions grouped by grounding, each under its first spelling.

    Neither letter case nor Unicode form tells groundings apart.
    """
    groups: dict[str, list[Description]] = {}
    for description in descriptions:
        groups.setdefault(folded(description.grounding), []).append(description)
    return {group[0].grounding: group for group in groups.values()}


def find_grounding(name: str, groundings: Collection[str]) -> str:
    """The spelling that a name has among the groundings."""
    wanted = folded(name)
    found = name if name in groundings else next((one for one in groundings if folded(one) == wanted), None)
    if found is None:
        longer = [f" One is called {one!r}." for one in groundings if name and folded(one).startswith(wanted)]
        raise VlparseError(f"No descriptions have the grounding {name[:60]!r}.{''.join(longer[:1])}")
    return found


def _top_rows(lines: list[str]) -> _TopRows:
    """The first rows, under each separator."""
    return {mark: list(islice(table_rows(lines, mark, 0, _NEW_ROW), ROWS_ABOVE_HEADER)) for mark in SEPARATORS}


def _is_header(row: list[str]) -> bool:
    keys = set(map(column_key, row))
    return not (keys.isdisjoint(_GROUNDING) or keys.isdisjoint(_SENTENCE))


def _header_without_sentences(tops: _TopRows) -> tuple[int, list[str]] | None:
    """The line and the cells of a header that names the groundings' column, in a table that has none for sentences."""
    split = {number for rows in tops.values() for number, row in rows if len(row) > 1}
    for rows in tops.values():
        for index, (number, header) in enumerate(rows):
            below = [row for _, row in rows[index + 1 :]]
            if len(header) > 1:
                if _heads_no_sentences(header, below):
                    return number, header
                break  # Only titles stand above a header.
            is_one_column = number not in split and 2 * sum(line in split for line, _ in rows[index:]) <= len(below)
            if is_one_column and _heads_groundings_alone(header[0], below, is_first=not index):
                return number, header
    return None


def _heads_no_sentences(header: list[str], below: list[list[str]]) -> bool:
    """Whether a row is a header that names groundings but no sentences.

    Of two columns, the second may hold sentences under a name of the user's own.
    """
    keys = list(map(column_key, header))
    is_header = (
        not set(keys).isdisjoint(_GROUNDING)
        and all(_COLUMN_NAME.fullmatch(cell) for cell in header)
        and 2 * sum(len(row) > 1 for row in below) >= len(below)
        and not (keys[0] and any(column_key(row[0]) == keys[0] for row in below))  # Or a grounding is called "photo".
    )
    return is_header and not (len(keys) == 2 and keys[0] in _GROUNDING and _ends_in_sentences(below))


def _heads_groundings_alone(name: str, below: list[list[str]], is_first: bool) -> bool:
    """Whether a line is the header of a single column of groundings.

    A line such as "photo" may be a description, which "grounding" and "video_id" are not.
    """
    key = column_key(name)
    if key == "grounding":
        return True
    is_header = key.endswith("id") or (is_first and bool(below))
    return key in _GROUNDING and is_header and not _ends_in_sentences(below)


def _ends_in_sentences(rows: list[list[str]]) -> bool:
    return 2 * sum(len(row[-1].split()) > 1 for row in rows) >= max(len(rows), 1)


def _without_header(path: Path, rows: list[tuple[int, list[str]]], separator: str) -> list[Description]:
    """The descriptions of a table that has no header, and so has the grounding first."""
    whole = [(number, row) for number, row in rows if len(row) > 1]
    mend = "Put the grounding and then the sentence, or add a header that calls them `grounding` and `sentence`."
    if separator == "\t" and 2 * sum(len(list(filter(None, row))) > 2 for _, row in whole) > len(whole):
        raise VlparseError(f"{path}: its rows have over two cells. {mend}")
    if all(row[0].count(" ") > 1 and " " not in row[-1] for _, row in whole):
        raise VlparseError(f"{path}: its sentences seem to come first. {mend}")
    top, *rest = ("".join(row[1:]) for _, row in whole)
    if " " not in top and all(map(_NUMBERS.fullmatch, rest or [top])):
        raise VlparseError(f"{path}: the table has no sentence column, only names and numbers. {_NO_SENTENCES}")
    names = {row[0] for _, row in whole}
    untitled = ((number, row) for number, row in rows if number >= whole[0][0] or row[0] in names)
    return [one for number, row in untitled for one in _descriptions(path, number, row[0], row[1:], separator)]


def _under_header(
    path: Path, keys: list[str], rows: Iterable[tuple[int, list[str]]], separator: str
) -> list[Description]:
    """The descriptions of the rows below a header.

    In MSVD's CSV, a clip is a video with a start and an end, and the rows in other languages are passed over.
    """
    grounding, sentence = (next(keys.index(key) for key in named if key in keys) for named in (_GROUNDING, _SENTENCE))
    clip = [keys.index(key) for key in ("start", "end")] if {"start", "end"} <= set(keys) else []
    descriptions = []
    for number, row in rows:
        row += [""] * (len(keys) - len(row))
        is_shifted = len(row) > len(keys) and sentence < len(keys) - 1
        is_english = "language" not in keys or re.match("(?i)en|$", row[keys.index("language")])
        if (is_shifted or is_english) and list(map(column_key, row)) != keys:
            name = "_".join(row[column] for column in (grounding, *clip))
            read = _descriptions(path, number, name, [row[sentence], *row[len(keys) :]], separator)
            descriptions += [read[0]._replace(fault=too_many_cells(row, keys, separator))] if is_shifted else read
    return descriptions


def _descriptions(path: Path, number: int, grounding: str, cells: Sequence[str], separator: str) -> list[Description]:
    """The row's description, or one for each sentence of a list in its cell."""
    row = Description(" ".join(grounding.split()), f"{separator} ".join(cells), f"{path.name}, line {number}")
    try:
        sentences, is_elided = listed_texts(row.sentence)
        read = [row._replace(sentence=sentence) for sentence in sentences or [""]]
        read += [row._replace(sentence="...", fault=ELIDED)] * is_elided
    except VlparseError as error:
        read = [row._replace(fault=str(error))]
    return [one._replace(sentence=" ".join(one.sentence.split())) for one in read]
