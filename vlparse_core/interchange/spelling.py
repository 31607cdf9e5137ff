"""What stays the same when another system spells a token or names a photo in its own way."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from os.path import isfile
from pathlib import Path
from urllib.parse import unquote

from vlparse_core.formats import brackets
from vlparse_core.formats.photo import anchored
from vlparse_core.formats.photo_names import as_uploaded, path_readings, photo_stem
from vlparse_core.formats.text import composed, folded

_ESCAPES = {escape.lower(): bracket for escape, bracket in brackets.ESCAPES.items()}
_ESCAPES |= {"\\/": "/", "@-@": "-", "–": "-", "—": "--", "‘": "'", "’": "'"}
_ESCAPES |= dict.fromkeys(("``", "''", "“", "”"), '"') | {"`": "'"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
_ENTITY = re.compile(r"&#?\w+;")
_NUMBERED = re.compile(r"(?:coco_[a-z]+\d{4}_)?0*(\d+)")


@lru_cache(maxsize=2**16)
def normalised(token: str) -> str:
    """The token in lower case, and without the escapes of the Penn Treebank and of HTML."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), token)
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], unicodedata.normalize("NFKD", text).casefold())


@lru_cache(maxsize=2**16)
def letters(token: str) -> str:
    """The letters and digits alone, without accents. Every tokenisation of a caption has the same, in one order."""
    return "".join(filter(str.isalnum, normalised(token)))


def caption_letters(tokens: Iterable[str]) -> str:
    """The `letters` of all the tokens, run together."""
    return "".join(map(letters, tokens))


def letter_ranges(tokens: Iterable[str]) -> list[range]:
    """Where each token lies among the caption's letters. A mark's range is empty."""
    return [range(*ends) for ends in pairwise([0, *accumulate(len(letters(token)) for token in tokens)])]


def photo_keys(image: str) -> tuple[str, str]:
    """The photo's name with its folder's, and alone. `val2014/COCO_val2014_000000000139.jpg` is `139`."""
    *_, folder, file = ["", *folded(image.strip()).replace("\\", "/").split("/")]
    name = numbered[1] if (numbered := _NUMBERED.fullmatch(photo_stem(file))) else photo_stem(file)
    return f"{folder}/{name}", name


def other_photo_keys(image: str) -> list[tuple[str, str]]:
    """The `photo_keys` that a path has once a URL's escapes and query, or a labelling tool's prefix, are taken off."""
    return [photo_keys("/".join([*reading.folders, reading.file])) for reading in path_readings(image)]


def uploaded_name(image: str) -> str:
    """The name, as in `photo_keys`, that a labelling tool gives this photo when it is uploaded."""
    return photo_keys(as_uploaded(composed(image).replace("\\", "/").rpartition("/")[2]))[1]


def resolved_photo(image: str, folder: Path) -> str:
    """The absolute path of a photo that a file in `folder` names, in either Unicode form.

    Another machine's path loses its outer folders, one by one, until the rest leads from `folder` to a file.
    """
    literal = anchored(image, folder)
    return next(filter(isfile, chain([literal], _other_paths(image, folder))), literal)


def _other_paths(image: str, folder: Path) -> Iterator[str]:
    names = [image, unquote(image)]
    for reading in path_readings(image):
        parts = [*reading.folders, reading.file]
        names += ["/".join(parts[first:]) for first in range(len(parts) if reading.is_foreign else 0)]
    for name in dict.fromkeys(names):
        yield from (anchored(form, folder) for form in (name, composed(name), unicodedata.normalize("NFD", name)))


def id_key(caption_id: str | int | None) -> str | None:
    """An id as the text that it is compared by."""
    return None if caption_id is None else composed(str(caption_id))


def photo_of(image: str | None, caption_id: str | int | None) -> str:
    """The name of a caption's photo: its `image`, or else the start of an id of the form `PHOTO#NUMBER`, or else ""."""
    return image or str(caption_id).rpartition("#")[0]
