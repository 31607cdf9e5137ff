"""The captions that an installed package's layout yields, as the contents of a dataset.

Each is a dict with its `text` or `tokens`, and optionally its `image`, `id` and `split`. The other keys of
`parses.jsonl`, such as `heads` and `alignments`, are its gold, and need `tokens`.
"""

from collections.abc import Callable, Iterable
from os.path import isfile, normpath
from pathlib import Path
from typing import cast

from pydantic import AliasChoices, Field

from vlparse_core.datasets.builder import DatasetBuilder
from vlparse_core.datasets.layouts import LAYOUTS
from vlparse_core.datasets.sources import find_photos, folder_of, no_photo_found, photo_folders_of
from vlparse_core.datasets.splits import Splitting
from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.json_file import JsonRow, as_row
from vlparse_core.formats.jsonl import outside_records, parse_record, to_parse
from vlparse_core.formats.photo import anchored
from vlparse_core.formats.raw import RawCaption
from vlparse_core.store.dataset import Contents
from vlparse_core.structure.tree import check_tree

_GOLD_KEYS = ("heads", "alignments", "scene_graph", "boxed_phrases", "brackets", "triples")


class _CaptionRow(JsonRow):
    text: str = Field("", validation_alias=AliasChoices("text", "caption"))
    tokens: tuple[str, ...] = ()
    sentences: tuple[tuple[int, int], ...] | None = None
    image: str = ""
    id: str | None = None
    split: str | None = None


def import_records(source: Path, layout: str, images: Path | None, splitting: Splitting) -> Contents:
    """The dataset that the named layout reads from `source`. A bad caption is listed, and costs no other."""
    folder = folder_of(source)
    read = cast(Callable[[Path], Iterable[object]], LAYOUTS[layout])
    captions, problems = [], list[str]()
    for number, text in outside_records(read, source.absolute()):
        with noted(problems):
            captions.append((number, _caption(text, f"{source.name}, caption {number}")))
    names = [caption.photo for _, caption in captions if caption.photo]
    # A path that leads to a file is taken as it is, even outside the source. Other names are sought.
    home = (images or folder).resolve()
    photos = {name: path for name in names if isfile(path := normpath(anchored(name, home)))}  # noqa: PTH113
    others = [name for name in names if name not in photos]
    found, lost = find_photos(others, photo_folders_of(source, images)) if others else ({}, {})
    if names and not (photos := photos | found):
        raise no_photo_found(lost.values())
    builder = DatasetBuilder([*problems, *lost.values()], has_photos=bool(names), lost_photos=len(lost))
    for number, caption in captions:
        if photo := photos.get(caption.photo) if names else str(number):
            builder.add(photo, None, [caption])
        elif not caption.photo:
            builder.problems.append(f"{caption.place}: it lacks the `image` that others have.")
    return builder.contents(splitting)


def _caption(text: str, place: str) -> RawCaption:
    with located(place):
        record = parse_record(text)
        if gold := to_parse(record) if any(record.get(key) for key in _GOLD_KEYS) else None:
            check_tree(gold.heads)
    row = as_row(_CaptionRow, record, place)
    if not (words := gold.tokens if gold else row.tokens or row.text):
        raise VlparseError(f"{place}: it has no `text` and no `tokens`. Give one of them.")
    return RawCaption(place, row.image, words, row.id, row.split, gold, row.sentences)
