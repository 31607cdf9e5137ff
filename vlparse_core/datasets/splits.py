"""Train, dev and test: as files name them, or drawn by photo."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import composed

SPLITS = ("train", "dev", "test")
_SPELLINGS = {
    **dict.fromkeys(("train", "training", "restval"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


@dataclass(frozen=True)
class Splitting:
    """How photos are dealt to splits.

    `name` takes every photo, and `shares` are train's, dev's and test's. With neither, the files' splits count.
    """

    name: str | None = None
    shares: tuple[int, ...] | None = None
    seed: int = 0

    @classmethod
    def parse(cls, text: str | None, seed: int) -> "Splitting":
        """The splitting that `--split` and `--seed` ask for."""
        if text is None:
            return cls(seed=seed)
        if text.strip()[:1].isalpha():
            return cls(split_name(text))
        match = re.fullmatch(r"(\d{1,3})[/,:](\d{1,3})[/,:](\d{1,3})", text.replace(" ", ""))
        if not match or sum(shares := tuple(map(int, match.groups()))) != 100:
            raise VlparseError(f"--split {text} is neither a name nor percentages that add up to 100, as in 80/10/10.")
        return cls(shares=shares, seed=seed)


def split_name(text: str) -> str:
    """The split that a text names, with "val" and the like as ours.

    It becomes a file's name, so it must be a plain word.
    """
    name = composed(text).strip().lower()
    if not re.fullmatch(r"\w[\w-]{0,39}", name):
        raise VlparseError(f"{text!r} cannot name a split. Use one word, such as train, dev or test.")
    return _SPELLINGS.get(name, name)


def split_in(file_name: str) -> str | None:
    """The one split that a name such as `captions_val2017.json` speaks of."""
    found = {_SPELLINGS[word] for word in re.findall(r"[a-z]+", composed(file_name).lower()) if word in _SPELLINGS}
    return found.pop() if len(found) == 1 else None


def split_of_file(path: Path) -> str | None:
    """The split that a file's name speaks of, or else its folder's."""
    return split_in(path.name) or split_in(path.parent.name)


def draw_splits(photos: Collection[str], shares: tuple[int, ...], seed: int) -> dict[str, str]:
    """Each photo's split. Ranking by a hash makes it depend on neither the order of the rows nor Python's version."""
    ranked = sorted(photos, key=lambda photo: hashlib.sha256(f"{seed} {photo}".encode(errors="replace")).digest())
    (_, largest), *others = sorted(zip(shares, SPLITS, strict=True), key=lambda pair: -pair[0])
    splits: list[str] = []
    for share, split in others:
        if share:  # Even a few photos give each split one, as long as the largest keeps one.
            splits += [split] * min(max(round(share * len(ranked) / 100), 1), len(ranked) - len(splits) - 1)
    return dict(zip(ranked, splits + [largest] * (len(ranked) - len(splits)), strict=True))
