"""Files of captions: a table, JSON Lines or JSON, as the suffix says, or a `.txt` that is named after its photo."""

import re
from collections.abc import Iterator
from dataclasses import replace
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.caption_table import CaptionColumns, ColumnNames, no_columns_message, read_caption_table
from vlparse_core.formats.coco import Coco, as_coco
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.json_file import plain_number, read_json
from vlparse_core.formats.jsonl import adapter_of, numbered_records, parse_record, validated
from vlparse_core.formats.karpathy import as_karpathy, is_karpathy, is_karpathy_image, karpathy_captions
from vlparse_core.formats.raw import RawCaption
from vlparse_core.formats.text import numbered_lines, read_text
from vlparse_core.formats.visual_genome import region_descriptions
from vlparse_core.structure.sentence import Span

_SPANS = adapter_of(tuple[Span, ...])
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".txt", *_SPREADSHEETS)


def read_captions(path: Path, names: ColumnNames, problems: list[str]) -> list[RawCaption] | Coco:
    """A file's captions. Those that have COCO's ids come back keyed by them, which joins them to Visual Genome."""
    suffix = path.suffix.lower()
    if suffix in _SPREADSHEETS:
        raise VlparseError(f"{path} is a spreadsheet's own file. Save it as CSV UTF-8.")
    if suffix in (".jsonl", ".ndjson"):
        return list(_json_lines(path, names, problems))
    if suffix != ".json":
        return read_caption_table(path, names, problems)
    try:
        records = read_json(path, ignoring="segmentation")
    except VlparseError as error:
        if isinstance(error.__cause__, JSONDecodeError) and error.__cause__.msg == "Extra data":
            return list(_json_lines(path, names, problems))  # pandas and Hugging Face call JSON Lines `.json` too.
        raise
    return _json_captions(records, path, names, problems)


def flat_captions(read: list[RawCaption] | Coco) -> list[RawCaption]:
    """The captions that `read_captions` gave, as one list."""
    return [one for own in read.captions.values() for one in own] if isinstance(read, Coco) else read


def _json_captions(records: Any, path: Path, names: ColumnNames, problems: list[str]) -> list[RawCaption] | Coco:
    if is_karpathy(records):
        return as_karpathy(records, path, problems)
    if _has(records, "annotations"):
        return as_coco(records, path, problems)
    if isinstance(records, dict) and CaptionColumns.named(list(records), names):
        records = [records]
    if isinstance(records, dict):
        records, names = [{"image": photo, "caption": text} for photo, text in records.items()], ColumnNames()
    if not isinstance(records, list):
        raise VlparseError(f"{path} holds no captions. Give a list of objects, each with an `image` and a `caption`.")
    if records and _has(records[0], "regions"):
        return list(region_descriptions(records, path, problems))
    captions = []
    for number, record in enumerate(records, 1):
        with noted(problems):
            captions += _captions(record, names, f"{path.name}, entry {number}", problems)
    return captions


def _json_lines(path: Path, names: ColumnNames, problems: list[str]) -> Iterator[RawCaption]:
    for number, line in in_view(numbered_records(path)):
        place = f"{path.name}, line {number}"
        with noted(problems):
            with located(place):
                record = parse_record(line)
            yield from _captions(record, names, place, problems)


def _captions(record: Any, names: ColumnNames, place: str, problems: list[str]) -> list[RawCaption]:
    """The captions of one JSON object. As in `pairs.jsonl`, `tokens` count before a text."""
    if not isinstance(record, dict):
        raise VlparseError(f"{place}: expected an object, {{…}}, here.")
    if is_karpathy_image(record) and names == ColumnNames():
        return karpathy_captions(record, place, problems)
    is_task = isinstance(record.get("data"), dict) and "annotations" in record
    if is_task and not CaptionColumns.named(list(record), names):
        raise VlparseError(f"{place}: this is a task of Label Studio's full JSON. Export it as JSON-MIN or CSV.")
    given = {key: plain_number(value) for key, value in record.items() if value is not None}
    if not names.caption and isinstance(tokens := given.get("tokens"), list):
        if not all(isinstance(token, str) for token in tokens):
            raise VlparseError(f"{place}: `tokens` must be a list of texts.")
        with located(place):
            sentences = validated(_SPANS, given.pop("sentences", None))
        (caption,) = _captions(given | {"tokens": ""}, replace(names, caption="tokens"), place, problems)
        return [replace(caption, words=tuple(tokens), sentences=sentences)]
    if not (columns := CaptionColumns.named(list(given), names)):
        raise VlparseError(f"{place}: {no_columns_message(list(given), names)}")
    return columns.read(list(given.values()), place, problems)


def _has(record: object, key: str) -> bool:
    return isinstance(record, dict) and key in (name.strip().lower() for name in record)


_NUMBERS = re.compile(r"\d+(?:\s+-?\d*\.\d[\de-]*|\s+\d+){4,}")  # A class and a box, as YOLO's labels have them.
_MARKDOWN = re.compile(r"(?:[-*•]|\d{1,2}\.) +\S|(#{1,6} |\*\*)")  # An item of a list or, as group 1, a heading.


def read_sidecar(path: Path, photo: str, name: str) -> list[RawCaption]:
    """A caption for each line that is not blank. `name` is what messages call the file.

    A description in Markdown, which has headings or a list under a line of prose, is one caption.
    """
    lines = list(numbered_lines(path))
    if not lines:
        raise VlparseError(f"{name} is empty. Write its photo's caption in it, or remove it.")
    if all(_NUMBERS.fullmatch(line) for _, line in lines):
        raise VlparseError(f"{name} holds numbers, as a detector's labels do, and no caption. Move it elsewhere.")
    marks = [_MARKDOWN.match(line.lstrip()) for _, line in lines]
    if any(mark and (mark[1] or not marks[0]) for mark in marks):
        return [RawCaption(name, photo, read_text(path))]
    return [RawCaption(f"{name}, line {number}", photo, line) for number, line in lines]
