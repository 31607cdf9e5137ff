"""Whole JSON files, and the rows inside them that several datasets' formats share."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, TypeAdapter, model_validator

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.json_stream import TOO_DEEP, member_texts
from vlparse_core.formats.jsonl import refuse_authors_layout, validated
from vlparse_core.formats.photo import Size
from vlparse_core.formats.text import read_text
from vlparse_core.structure import Box

_Row = TypeVar("_Row", bound="JsonRow")


class JsonRow(BaseModel):
    """A JSON object whose keys may be in any letter case, and whose ids may be numbers or strings."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _given(cls, record: Any) -> Any:
        if not isinstance(record, dict):
            raise VlparseError("Expected an object, {…}, here.")
        return {key.strip().lower(): plain_number(value) for key, value in record.items() if value is not None}


class BoxRow(JsonRow):
    """Visual Genome's and GQA's box: the top left corner, width and height."""

    x: float
    y: float
    w: NonNegativeFloat
    h: NonNegativeFloat

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.x + self.w, self.y + self.h)


class SizedRow(JsonRow):
    """A photo whose size may be left out, or given as 0."""

    width: NonNegativeFloat = 0
    height: NonNegativeFloat = 0

    @property
    def size(self) -> Size | None:
        return Size(self.width, self.height) if self.width and self.height else None


def plain_number(value: Any) -> Any:
    """The value, with a whole float as an int, since pandas saves the id 7 as 7.0 if its column has a gap."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def read_json(path: Path, ignoring: str | None = None) -> Any:
    """The value that a JSON file holds.

    Every value under the key `ignoring` is dropped as it is read, to save memory.
    """
    value = _decoded(read_text(path), path, ignoring)
    refuse_authors_layout(path, value[0] if isinstance(value, list) and value else value)
    if isinstance(value, dict):  # COCO's annotations point into its images, and Karpathy's images stand alone.
        for key in [key for key in ("annotations", "images") if isinstance(value.get(key), list)][:1]:
            value[key] = list(in_view(value[key]))
    return list(in_view(value)) if isinstance(value, list) else value


def each_member(path: Path) -> Iterator[tuple[str, Any]]:
    """The keys and values of the object that a file holds, one at a time."""
    keys: set[str] = set()
    for key, text in in_view(member_texts(path)):
        if key in keys:
            raise _duplicate_key(path, key)
        keys.add(key)
        refuse_authors_layout(path, value := _decoded(text, path))
        yield key, value


def _decoded(text: str, path: Path, ignoring: str | None = None) -> Any:
    def as_record(items: list[tuple[str, Any]]) -> dict[str, Any]:
        record = dict(items)
        if len(record) < len(items):
            ((key, _),) = Counter(key for key, _ in items).most_common(1)
            raise _duplicate_key(path, key)
        record.pop(ignoring or "", None)
        return record

    try:
        return json.loads(text, object_pairs_hook=as_record)
    except RecursionError as error:
        raise VlparseError(f"{path}: {TOO_DEEP}") from error
    except VlparseError:
        raise
    except ValueError as error:  # Also of a number with thousands of digits.
        raise VlparseError(f"{path} is not JSON. {error}.") from error


def _duplicate_key(path: Path, key: str) -> VlparseError:
    return VlparseError(f"{path}: the key {key!r} stands twice in one object. Remove or rename one.")


def as_row(kind: type[_Row], record: object, place: object) -> _Row:
    """The record as a row of this kind. An error names `place` and the key at fault."""
    with located(place):
        return validated(_adapter(kind), record)


def valid_rows(
    kind: type[_Row], records: Sequence[Any] | Mapping[str, Any], name: str, problems: list[str]
) -> Iterator[tuple[str, _Row]]:
    """Each row with its key, or its number from 1. A bad one goes into `problems`, under `name` and that key."""
    for key, record in records.items() if isinstance(records, Mapping) else enumerate(records, 1):
        key = str(key).encode(errors="backslashreplace").decode()  # A lone surrogate could not be stored.
        with noted(problems):
            yield key.strip(), as_row(kind, record, f"{name} {key}")


@cache
def _adapter(kind: type[_Row]) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
