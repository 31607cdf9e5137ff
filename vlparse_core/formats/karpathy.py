"""Karpathy's `dataset_*.json` (Karpathy and Fei-Fei, 2015): the captions and splits of Flickr8k, Flickr30k or COCO."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vlparse_core.errors import VlparseError, noted
from vlparse_core.formats.coco import Coco
from vlparse_core.formats.json_file import JsonRow, as_row, valid_rows
from vlparse_core.formats.photo_names import in_any_folder
from vlparse_core.formats.raw import RawCaption

_PUBLISHED = ("dataset_coco.json", "dataset_flickr8k.json", "dataset_flickr30k.json")
_HEAD = 2**16  # Bytes.


class _File(JsonRow):
    images: list[Any]


class _Image(JsonRow):
    filename: str
    sentences: list[Any]
    filepath: str = ""
    split: str = ""
    cocoid: str = ""


class _Sentence(JsonRow):
    raw: str = ""
    tokens: tuple[str, ...] = ()


def seems_karpathy(path: Path) -> bool:
    """Whether a file has one of the published names or, since users change those, the layout's keys at its start."""
    if path.name.lower() in _PUBLISHED:
        return True
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD).lower()
    except OSError:
        return False
    return b'"images"' in head and b'"sentences"' in head and b'"filename"' in head


def is_karpathy(record: object) -> bool:
    """Whether a file's object lists `images` that have `sentences`, and none of COCO's `annotations`."""
    images = _field(record, "images")
    has_sentences = isinstance(images, list) and any(_field(image, "sentences") is not None for image in images)
    return has_sentences and not _field(record, "annotations")


def is_karpathy_image(record: object) -> bool:
    """Whether an object is one of those `images`, which people also save on their own."""
    sentences = _field(record, "sentences")
    has_rows = isinstance(sentences, list) and any(isinstance(sentence, dict) for sentence in sentences)
    return has_rows and _field(record, "filename") is not None


def as_karpathy(record: object, path: Path, problems: list[str]) -> list[RawCaption] | Coco:
    """The captions with their splits. Where every photo has a `cocoid`, they come keyed by it, as COCO's own do."""
    captions: dict[str, list[RawCaption]] = defaultdict(list)
    images = as_row(_File, record, path).images
    for number, image in valid_rows(_Image, images, f"{path.name}, image", problems):
        with noted(problems):
            captions[image.cocoid] += list(_captions(image, f"{path.name}, image {number}", problems))
    by_id = {key: own for key, own in captions.items() if own}
    if "" in by_id or any(caption.photo != own[0].photo for own in by_id.values() for caption in own):
        return [caption for own in by_id.values() for caption in own]
    return Coco({key: own[0].photo for key, own in by_id.items()}, by_id, {})


def karpathy_captions(record: object, place: str, problems: list[str]) -> list[RawCaption]:
    """The captions of one of the `images`."""
    return list(_captions(as_row(_Image, record, place), place, problems))


def _captions(image: _Image, place: str, problems: list[str]) -> Iterator[RawCaption]:
    """The captions of one image. `raw` counts before `tokens`, which have lost their capitals and punctuation."""
    if not image.sentences:
        raise VlparseError(f"{place}: it has no `sentences`. Give it one, or remove it.")
    # People often pour COCO's train2014/ and val2014/ into one folder.
    photo = in_any_folder(f"{image.filepath}/{image.filename}") if image.filepath else image.filename
    rows = [{"raw": sentence} if isinstance(sentence, str) else sentence for sentence in image.sentences]
    for number, sentence in valid_rows(_Sentence, rows, f"{place}, sentence", problems):
        words = sentence.raw or sentence.tokens
        yield RawCaption(f"{place}, sentence {number}", photo, words, split=image.split or None)


def _field(record: object, key: str) -> object:
    items = record.items() if isinstance(record, dict) else ()
    return next((value for name, value in items if name.strip().lower() == key), None)
