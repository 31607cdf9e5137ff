"""Files of captions: a table, JSON Lines or JSON, as the name says."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.caption_columns import ColumnNames, Columns, no_columns
from vlparse_core.formats.caption_table import read_caption_table
from vlparse_core.formats.coco import Coco, as_coco
from vlparse_core.formats.json_file import plain_number, read_json
from vlparse_core.formats.jsonl import parse_record
from vlparse_core.formats.stated_caption import StatedCaption
from vlparse_core.formats.text import numbered_lines
from vlparse_core.formats.visual_genome import region_descriptions

_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".txt", *_SPREADSHEETS)


def read_captions(path: Path, names: ColumnNames, problems: list[str]) -> list[StatedCaption] | Coco:
    """COCO's own file comes back whole, since its ids join it to Visual Genome."""
    suffix = path.suffix.lower()
    if suffix in _SPREADSHEETS:
        raise VlparseError(f"{path} is a spreadsheet's own file. Save it as CSV UTF-8.")
    if suffix in (".jsonl", ".ndjson"):
        return list(_json_lines(path, names, problems))
    if suffix != ".json":
        return read_caption_table(path, names, problems)
    records = read_json(path, ignoring="segmentation")
    if _has(records, "annotations"):
        return as_coco(records, path, problems)
    if isinstance(records, dict):
        records, names = [{"image": photo, "caption": text} for photo, text in records.items()], ColumnNames()
    if not isinstance(records, list):
        raise VlparseError(f"{path} holds no captions. Give a list of objects, each with an `image` and a `caption`.")
    if records and _has(records[0], "regions"):
        return list(region_descriptions(records, path, problems))
    captions = []
    for number, record in enumerate(records, 1):
        with noted(problems):
            captions += _captions(record, names, f"{path.name}, entry {number}")
    return captions


def _json_lines(path: Path, names: ColumnNames, problems: list[str]) -> Iterator[StatedCaption]:
    for number, line in numbered_lines(path):
        place = f"{path.name}, line {number}"
        with noted(problems):
            with located(place):
                record = parse_record(line)
            yield from _captions(record, names, place)


def _captions(record: Any, names: ColumnNames, place: str) -> list[StatedCaption]:
    """As in `pairs.jsonl`, `tokens` count before a text."""
    if not isinstance(record, dict):
        raise VlparseError(f"{place}: expected an object, {{…}}, here.")
    given = {key: plain_number(value) for key, value in record.items() if value is not None}
    if not names.caption and isinstance(tokens := given.get("tokens"), list):
        if not all(isinstance(token, str) for token in tokens):
            raise VlparseError(f"{place}: `tokens` must be a list of texts.")
        (caption,) = _captions(given | {"tokens": ""}, replace(names, caption="tokens"), place)
        return [replace(caption, words=tuple(tokens))]
    if not (columns := Columns.named(list(given), names)):
        raise VlparseError(f"{place}: {no_columns(list(given), names)}")
    return columns.read(list(given.values()), place)


def _has(record: object, key: str) -> bool:
    return isinstance(record, dict) and key in (name.strip().lower() for name in record)
