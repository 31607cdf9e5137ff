"""What stays the same when another system spells a token or names a photo in its own way."""

import html
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise

from vlparse_core.formats import brackets
from vlparse_core.formats.photo_names import photo_stem

_ESCAPES = {escape.lower(): bracket for escape, bracket in brackets.ESCAPES.items()}
_ESCAPES |= {"\\/": "/", "@-@": "-", "–": "-", "—": "--", "‘": "'", "’": "'"}
_ESCAPES |= dict.fromkeys(("``", "''", "“", "”"), '"') | {"`": "'"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
_ENTITY = re.compile(r"&#?\w+;")
_NUMBERED = re.compile(r"(?:coco_[a-z]+\d{4}_)?0*(\d+)")


@lru_cache(maxsize=2**16)
def plain(token: str) -> str:
    """In lower case, and without the escapes of the Penn Treebank and of HTML."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), token)
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], unicodedata.normalize("NFKD", text).casefold())


@lru_cache(maxsize=2**16)
def letters(token: str) -> str:
    """The letters and digits alone, without accents. Every tokenisation of a caption has the same, in one order."""
    return "".join(filter(str.isalnum, plain(token)))


def caption_letters(tokens: Iterable[str]) -> str:
    return "".join(map(letters, tokens))


def letter_ranges(tokens: Iterable[str]) -> list[range]:
    """Where each token lies among the caption's letters. A mark's range is empty."""
    return [range(*ends) for ends in pairwise([0, *accumulate(len(letters(token)) for token in tokens)])]


def photo_keys(image: str) -> tuple[str, str]:
    """The photo's name with its folder's, and alone. `val2014/COCO_val2014_000000000139.jpg` is `139`."""
    *_, folder, file = ["", *unicodedata.normalize("NFC", image.strip()).casefold().replace("\\", "/").split("/")]
    name = numbered[1] if (numbered := _NUMBERED.fullmatch(photo_stem(file))) else photo_stem(file)
    return f"{folder}/{name}", name


def photo_of(image: str | None, caption_id: str | int | None) -> str:
    """An id of the form `PHOTO#NUMBER` names a photo too. Empty if nothing does."""
    return image or str(caption_id).rpartition("#")[0]
