"""Tables with a `caption` and its `scene_graph` in FACTUAL's notation, as CSV or TSV."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.formats.caption_table import (
    CAPTION_KEYS,
    PHOTO_KEYS,
    ROWS_ABOVE_HEADER,
    SEPARATORS,
    column_key,
    table_rows,
    too_many_cells,
)
from vlparse_core.formats.factual import COMMA, EXPORTED_COLUMNS, to_notation
from vlparse_core.formats.jsonl import to_parse
from vlparse_core.formats.photo import PHOTO_SUFFIXES
from vlparse_core.formats.raw import RawParse
from vlparse_core.formats.tables import defused
from vlparse_core.formats.text import bounded_lines
from vlparse_core.formats.triples import Words
from vlparse_core.structure import Failure, JointParse

_GRAPH_KEYS = ("scenegraph", "scenegraphs", "graph", "triples")
_ID_KEYS = ("id", "captionid", "sentenceid", "regionid")
_LONGEST = 2**17  # Characters of a line, which is also the most that `csv` takes in a cell.
_LINES_A_ROW = 200
_DEFUSED = re.compile(r"^'(?=\s*[=+@-])")
_WHOLE = re.compile(r"^(\d+)\.0$")  # As pandas writes a column of ids that has a gap.
_RESERVED = re.compile(rf"[()]|{COMMA.pattern}")


class _Header(NamedTuple):
    """A table's separator, its header with that one's place among the lines, and the columns that are read."""

    separator: str
    line: int
    cells: list[str]
    caption: int
    graph: int

    def cell(self, row: Sequence[str], keys: Sequence[str]) -> str:
        """The row's cell in the first of these columns that the table has, or an empty text."""
        own = dict(zip(map(column_key, self.cells), row, strict=False))
        return _DEFUSED.sub("", next((own[key] for key in keys if key in own), ""))


def holds_graphs(lines: Sequence[str]) -> bool:
    """Whether a file that starts with these lines is a table of scene graphs, even one that lacks its captions."""
    return _header(lines) is not None or "scenegraph" in map(column_key, re.split(f"[{SEPARATORS}]", lines[0]))


def _header(lines: Sequence[str]) -> _Header | None:
    for number, line in enumerate(lines[:ROWS_ABOVE_HEADER], 1):
        for separator in SEPARATORS if re.search("graph|triples", line, re.IGNORECASE) else ():
            for _, cells in table_rows([line], separator):
                keys = [column_key(cell) for cell in cells]
                found = [[keys.index(key) for key in wanted if key in keys] for wanted in (CAPTION_KEYS, _GRAPH_KEYS)]
                if all(found):
                    return _Header(separator, number, cells, found[0][0], found[1][0])
    return None


def raw_graphs(path: Path) -> Iterator[RawParse]:
    """Each row's parse, with its fault if it has one. An id that comes again gets a number, as in `7-2`."""
    lines = bounded_lines(path, _LONGEST)
    ahead = deque(islice(lines, _LINES_A_ROW))
    if not (header := _header([line for _, line in ahead])):
        raise VlparseError(f"{path} has no columns `caption` and `scene_graph`. Name them so in its first row.")
    for _ in range(header.line):
        ahead.popleft()
    ids = Counter[str]()
    while ahead:
        number, line = ahead[0]
        row, taken = _row(ahead, header)
        for _ in range(taken):
            ahead.popleft()
        ahead.extend(islice(lines, taken))
        if row and row != header.cells and not line.startswith("```"):  # Tables that were put end to end repeat it.
            ids[name := _WHOLE.sub(r"\1", header.cell(row, _ID_KEYS))] += 1
            own = (name if ids[name] == 1 else f"{name}-{ids[name]}") if name else None
            try:
                if len(line) > _LONGEST:
                    raise VlparseError(f"The row has over {_LONGEST:,} characters, which is the limit. Split it.")
                yield RawParse(_parse(row, header, own))
            except VlparseError as error:
                yield RawParse(Failure(own, fault := f"{path}, line {number}: {error}"), fault)


def _row(ahead: deque[tuple[int, str]], header: _Header) -> tuple[list[str], int]:
    """The next row's cells, and how many lines it takes. An open quotation mark never swallows the rows after it."""
    if ahead[0][1].count('"') % 2:
        reader = csv.reader((f"{line}\n" for _, line in ahead), delimiter=header.separator, strict=True)
        try:
            row = [cell.strip() for cell in next(reader)]
        except csv.Error:
            row = []
        has_graph = header.graph < len(row) and row[header.graph][:1] in ("(", "")
        if has_graph and not any(re.search(r"\)\W*\n", cell) for cell in row[: header.graph]):
            return row[: len(header.cells)], reader.line_num
    return next((row for _, row in table_rows([ahead[0][1]], header.separator)), []), 1


def _parse(row: list[str], header: _Header, name: str | None) -> JointParse:
    if (extra := len(row) - len(header.cells)) > 0:  # A graph that was typed without quotation marks.
        end = header.graph + extra + 1
        if not row[header.graph].startswith("("):
            raise VlparseError(too_many_cells(row, header.cells, header.separator).capitalize())
        row = [*row[: header.graph], ",".join(row[header.graph : end]), *row[end:]]
    record = {"id": name, "text": header.cell(row, CAPTION_KEYS), "scene_graph": header.cell(row, _GRAPH_KEYS)}
    photo = header.cell(row, PHOTO_KEYS)
    return to_parse(record | {"image": photo if photo.lower().endswith(tuple(PHOTO_SUFFIXES)) else None})


def write_graphs(path: Path, graphs: Iterable[tuple[JointParse, Sequence[Words]]], separator: str) -> list[str]:
    """Write each parse with its triples, and return a message for whatever the notation cannot hold."""
    problems = []
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter=separator)
        table.writerow(EXPORTED_COLUMNS)
        for number, (parse, triples) in enumerate(graphs, 1):
            plain = [tuple(_RESERVED.sub(" ", part).strip() or "_" for part in triple) for triple in triples]
            if any(_RESERVED.search(part) for triple in triples for part in triple):
                name = f"Sentence {number}" if parse.id is None else parse.id
                problems.append(f"{name}: a label lost a comma or a bracket, which FACTUAL's notation cannot hold.")
            table.writerow(map(defused, (" ".join(parse.tokens), to_notation(plain), parse.id, parse.image)))
    return problems
