"""Between photos on disk and the names that annotation files give them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PHOTO_SUFFIXES

_ABSOLUTE = re.compile(r"[/\\~]|\w+:[/\\]")  # A path from the root or a drive, or a URL.


def photo_ids(images: Iterable[str]) -> dict[str, str]:
    """Each photo's id: its file's name without the suffix, or as much more of its path as tells it from the others."""
    ids = {image: Path(image).stem for image in images}
    for depth in range(1, max((len(Path(image).parts) for image in ids), default=0) + 1):
        counts = Counter(ids.values())
        if not (shared := [image for image, name in ids.items() if counts[name] > 1]):
            break
        ids |= {image: "/".join(Path(image).parts[-depth:]) for image in shared}
    return ids


def photo_stem(name: str) -> str:
    """A name without its folders and its photo suffix."""
    last = name.replace("\\", "/").rpartition("/")[2]
    return last.rpartition(".")[0] if last.lower().endswith(PHOTO_SUFFIXES) else last


class PhotoFolders:
    """The photos under some folders. A name finds one in any letter case, with or without its suffix and folders."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.folders = list(dict.fromkeys(folder.resolve() for folder in folders))
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        seen: set[Path] = set()
        for folder in self.folders:
            if not folder.is_dir():
                raise VlparseError(f"{folder} is not a folder.")
            for path in _photos_under(folder, seen):
                self._by_stem[_key(path.stem)].append(path)

    def __str__(self) -> str:
        return " or ".join(map(str, self.folders))

    def find(self, name: str, padded: bool = False) -> str | None:
        """With `padded`, a number also finds a file whose name has zeros before it, which spreadsheets drop."""
        name = name.strip()
        stem, parts = photo_stem(name), [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
        found = self._by_stem.get(_key(stem), [])
        if not parts:
            return None
        if stem != parts[-1]:
            found = [path for path in found if _folded(path.name) == _folded(parts[-1])]
        exact = [path for path in found if _folded(path.stem) == _folded(stem)]
        found = exact or (found if padded and not stem.startswith("0") else [])
        shared = {path: _shared_folders(parts[:-1], path.parent) for path in found}
        if not _ABSOLUTE.match(name):  # Another machine's folders may differ, but a relative path must fit.
            found = [path for path in found if shared[path] == len(parts) - 1]

        def closeness(path: Path) -> tuple[int, bool, bool]:
            return (
                shared[path],
                path.stem == stem,
                any(path.parent == top.joinpath(*parts[:-1]) for top in self.folders),
            )

        best = sorted(found, key=closeness, reverse=True)
        if len(best) > 1 and closeness(best[0]) == closeness(best[1]):
            raise VlparseError(f"The photo {name!r} could be {best[0]} or {best[1]}. Give more of its path.")
        return str(best[0]) if best else None


def _photos_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Enters folders that are links, once each. Hidden files are macOS's litter."""
    if folder.resolve() not in seen:
        seen.add(folder.resolve())
        for path in sorted(path for path in folder.glob("*") if not path.name.startswith(".")):
            if path.suffix.lower() in PHOTO_SUFFIXES:
                yield path
            elif path.is_dir():
                yield from _photos_under(path, seen)


def _shared_folders(named: list[str], folder: Path) -> int:
    pairs = list(zip(reversed(named), reversed(folder.parts), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if _folded(one) != _folded(other)), len(pairs))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _key(stem: str) -> str:
    return stem.lstrip("0") if stem.isdecimal() else _folded(stem)
