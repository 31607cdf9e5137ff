"""Which columns of a table, or keys of a JSON object, hold a photo's name and its captions."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.caption_lists import ELIDED, listed_texts
from vlparse_core.formats.names import folded
from vlparse_core.formats.stated_caption import RawCaption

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
        texts = [caption for column in self.captions for caption in _cell_captions(row[column], place, problems)] or [
            ""
        ]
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
